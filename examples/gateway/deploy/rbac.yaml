# The least RBAC that the gateway needs. It may name kinds that are not installed.
apiVersion: v1
kind: Namespace
metadata:
  name: example-gateway
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: example-gateway
  namespace: example-gateway
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: example-gateway
rules:
  - apiGroups: [""]
    resources: [services, namespaces]
    verbs: [list, watch]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, ingressclasses]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses/status]
    verbs: [update]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gatewayclasses, gateways, httproutes, referencegrants]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gatewayclasses/status, gateways/status, httproutes/status]
    verbs: [update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: example-gateway
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: example-gateway}
subjects:
  - {kind: ServiceAccount, name: example-gateway, namespace: example-gateway}
