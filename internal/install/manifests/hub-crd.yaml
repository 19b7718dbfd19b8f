apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: works.placement.kubernetes-fleet.io
spec:
  group: placement.kubernetes-fleet.io
  scope: Namespaced
  names: {kind: Work, listKind: WorkList, plural: works, singular: work, categories: [fleet]}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
        - {name: Applied, type: string, jsonPath: '.status.conditions[?(@.type=="Applied")].status'}
        - {name: Available, type: string, jsonPath: '.status.conditions[?(@.type=="Available")].status'}
        - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Available")].message'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A Work holds manifests for the member that its namespace is named after.
          type: object
          properties:
            spec:
              type: object
              properties:
                workload:
                  type: object
                  properties:
                    manifests:
                      description: Whole objects. The agent reports one that it cannot use, and applies the others.
                      type: array
                      items: {type: object, x-kubernetes-preserve-unknown-fields: true}
                applyStrategy:
                  type: object
                  properties:
                    type:
                      description: ClientSideApply, the default, overwrites other managers' fields. ReportDiff only compares.
                      type: string
                      enum: [ClientSideApply, ServerSideApply, ReportDiff]
                    serverSideApplyConfig:
                      type: object
                      properties:
                        force: {description: Lets ServerSideApply overwrite other managers' fields., type: boolean}
                    whenToTakeOver:
                      description: What to do with an object that is there already. The default is Always.
                      type: string
                      enum: [Always, IfNoDiff, Never]
                    allowCoOwnership: {description: Lets an object have other owners too., type: boolean}
                    comparisonOption:
                      description: Whether ReportDiff, IfNoDiff and IfNotDrifted compare the manifest's fields, which is the default, or all.
                      type: string
                      enum: [PartialComparison, FullComparison]
                    whenToApply:
                      description: IfNotDrifted reports a change on the member, and leaves it. The default is Always.
                      type: string
                      enum: [Always, IfNotDrifted]
                reportBackStrategy:
                  description: The agent declines any type but Disabled.
                  type: object
                  properties:
                    type: {type: string}
                    destination: {type: string}
            status:
              type: object
              properties:
                conditions:
                  type: array
                  items: {{template "condition"}}
                manifestConditions:
                  type: array
                  items:
                    type: object
                    required: [identifier, conditions]
                    properties:
                      identifier:
                        type: object
                        required: [ordinal]
                        properties: { {{- template "identifier" -}} }
                      conditions:
                        type: array
                        items: {{template "condition"}}
                      diffDetails:
                        type: object
                        properties:
                          observationTime: {type: string, format: date-time}
                          firstDiffedObservedTime: {type: string, format: date-time}
                          observedInMemberClusterGeneration: {type: integer, format: int64}
                          observedDiffs: {{template "differences"}}
                      driftDetails:
                        type: object
                        properties:
                          observationTime: {type: string, format: date-time}
                          firstDriftedObservedTime: {type: string, format: date-time}
                          observedInMemberClusterGeneration: {type: integer, format: int64}
                          observedDrifts: {{template "differences"}}
