apiVersion: v1
kind: Namespace
metadata:
  name: {{.Namespace}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: upyet-agent, namespace: {{.Namespace}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: upyet-agent, namespace: {{.Namespace}}}
rules:
  # patch is for the finalizer.
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [works], verbs: [get, list, watch, patch]}
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [works/status], verbs: [patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [upyet-agent], verbs: [get, update]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upyet-agent, namespace: {{.Namespace}}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: upyet-agent}
subjects:
  - {kind: ServiceAccount, name: upyet-agent, namespace: {{.Namespace}}}
---
# Without this the agent works too, but asks discovery every few seconds whether Work is still served.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: upyet-agent-watch-apis}
rules:
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [apiregistration.k8s.io], resources: [apiservices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: upyet-agent-watch-apis-{{.Member}}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: upyet-agent-watch-apis}
subjects:
  - {kind: ServiceAccount, name: upyet-agent, namespace: {{.Namespace}}}
