# Optional. With this the operator notices Perses at once and sends no request
# while idle. Without it, it polls discovery every few seconds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: monitor-operator-watch-crds
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [list, watch]
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: monitor-operator-watch-crds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitor-operator-watch-crds}
subjects:
  - {kind: ServiceAccount, name: monitor-operator, namespace: monitor-operator}
