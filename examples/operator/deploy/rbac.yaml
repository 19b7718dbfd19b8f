# The least RBAC that the operator needs. It may name kinds that are not installed.
apiVersion: v1
kind: Namespace
metadata:
  name: monitor-operator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: monitor-operator
  namespace: monitor-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: monitor-operator
rules:
  - apiGroups: [operator.example.com]
    resources: [monitors]
    verbs: [list, watch]
  - apiGroups: [operator.example.com]
    resources: [monitors/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, watch, create, update]
  - apiGroups: [perses.dev]
    resources: [persesdashboards, persesdatasources]
    verbs: [get, list, watch, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: monitor-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitor-operator}
subjects:
  - {kind: ServiceAccount, name: monitor-operator, namespace: monitor-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: monitor-operator
  namespace: monitor-operator
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # The next two are for --leader-elect. A create cannot be limited by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [monitor-operator]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: monitor-operator
  namespace: monitor-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: monitor-operator}
subjects:
  - {kind: ServiceAccount, name: monitor-operator, namespace: monitor-operator}
