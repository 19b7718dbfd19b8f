apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: appliedworks.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  scope: Cluster
  names: {kind: AppliedWork, listKind: AppliedWorkList, plural: appliedworks, singular: appliedwork, categories: [fleet]}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          description: An AppliedWork records and owns what one Work has on this cluster. Deleting it deletes those objects.
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [workName, workNamespace]
              properties:
                workName: {type: string}
                workNamespace: {type: string}
            status:
              type: object
              properties:
                appliedResources:
                  description: An entry with no uid is for an object that the agent was about to write.
                  type: array
                  items:
                    type: object
                    required: [ordinal]
                    properties: { {{- template "identifier"}}, uid: {type: string}}
