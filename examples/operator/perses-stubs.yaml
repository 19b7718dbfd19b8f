# Stubs of Perses' CRDs, with their names and no schema, for trying the operator on
# a sandbox. Do not apply them to a cluster that has Perses.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: persesdashboards.perses.dev
spec:
  group: perses.dev
  scope: Namespaced
  names: {kind: PersesDashboard, plural: persesdashboards}
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: persesdatasources.perses.dev
spec:
  group: perses.dev
  scope: Namespaced
  names: {kind: PersesDatasource, plural: persesdatasources}
  versions:
    - name: v1alpha2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
