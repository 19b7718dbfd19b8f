# The least RBAC that "upyet wait" and "upyet status" need for the workloads and
# Services of one namespace, with causes and logs. Apply it with -n.
apiVersion: v1
kind: ServiceAccount
metadata: {name: upyet}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: upyet-observer}
rules:
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods, replicationcontrollers, services, persistentvolumeclaims, configmaps, events]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  - apiGroups: [discovery.k8s.io]
    resources: [endpointslices]
    verbs: [list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes, referencegrants]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: upyet-observer}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: upyet-observer}
subjects: [{kind: ServiceAccount, name: upyet}]
