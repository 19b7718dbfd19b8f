# What "upyet apply" needs besides observer.yaml. List the kinds of your manifests.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: upyet-deployer}
rules:
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, create, patch]
  - apiGroups: [""]
    resources: [configmaps, services]
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upyet-deployer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: upyet-deployer}
subjects: [{kind: ServiceAccount, name: upyet}]
