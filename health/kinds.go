package health

import (
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

const (
	gatewayAPI   = "gateway.networking.k8s.io"
	routeSummary = "every parent admits and accepts it, and all of every rule's weight reaches a ready backend"

	placementGroup   = "placement.kubernetes-fleet.io"
	clusterGroup     = "cluster.kubernetes-fleet.io"
	placementSummary = "its snapshot has the hub's objects as they are, and every member has that available"
	memberSummary    = "its agent has joined, reports it healthy, and still sends heartbeats"
)

// builtIn holds the methods for Kubernetes' own kinds. It never changes. Of a
// Service, an Ingress, a Gateway or a route, Judge checks only the object's own
// status; package route checks the rest of what the summary says.
var builtIn = sync.OnceValue(func() methods {
	all := methods{}
	for _, b := range []struct {
		group, kind string
		judge       judgeFunc
		summary     string
	}{
		{"apps", "Deployment", typed(deployment), "its updated, total and available replicas all equal the spec"},
		{"apps", "StatefulSet", typed(statefulSet), "all its replicas are available, and those from the partition up are updated"},
		{"apps", "DaemonSet", typed(daemonSet), "its updated and available pods equal the desired number"},
		{"apps", "ReplicaSet", typed(replicaSet), "its available replicas equal the spec"},
		{"", "ReplicationController", typed(replicationController), "its available replicas equal the spec"},
		{"batch", "Job", typed(job), "it is Complete"},
		{"batch", "CronJob", typed(cronJob), "it exists"},
		{"", "Pod", pod, "it is ready or, if it is meant to finish, has succeeded"},
		{"", "Service", typed(service), "it has a ready endpoint, and as a LoadBalancer an address"},
		{"networking.k8s.io", "Ingress", typed(ingress), "it has an address, its class and certificates exist, and every path reaches a ready backend"},
		{gatewayAPI, "Gateway", byOwnStatus, "it is programmed, its class and certificates exist, and no listener is refused"},
		{gatewayAPI, "HTTPRoute", byOwnStatus, routeSummary},
		{gatewayAPI, "GRPCRoute", byOwnStatus, routeSummary},
		{gatewayAPI, "TLSRoute", byOwnStatus, routeSummary},
		{gatewayAPI, "TCPRoute", byOwnStatus, routeSummary},
		{gatewayAPI, "UDPRoute", byOwnStatus, routeSummary},
		{"", "PersistentVolumeClaim", typed(claim), "it is Bound"},
		{"", "PersistentVolume", typed(volume), "it is Bound or Available"},
		{"resource.k8s.io", "ResourceClaim", resourceClaim, "it is allocated"},
		{"policy", disruptionBudgetKind, typed(disruptionBudget), "enough of its pods are healthy, or it has none to protect"},
		{"autoscaling", "HorizontalPodAutoscaler", autoscaler, "it is AbleToScale, and scaling is active or disabled"},
		{"apiextensions.k8s.io", "CustomResourceDefinition", customResourceDefinition, "it is established and, on a cluster, discovery lists it"},
		{"apiregistration.k8s.io", "APIService", apiService, "its Available condition is True"},
		{"", "Namespace", typed(namespace), "it is Active"},
		{"", "Node", node, "its Ready condition is True"},
		{placementGroup, "Work", work, "its member's agent reports it Applied and Available, and still sends heartbeats"},
		{placementGroup, "ClusterResourcePlacement", placement, placementSummary},
		{placementGroup, "ResourcePlacement", placement, placementSummary},
		{clusterGroup, "MemberCluster", memberCluster, memberSummary},
		{clusterGroup, "InternalMemberCluster", internalMemberCluster, memberSummary},
	} {
		all.add(Method{Group: b.group, Kind: b.kind, DecidedBy: BuiltIn, Summary: "available when " + b.summary, judge: b.judge})
	}
	for group, kinds := range dataKinds() {
		for _, kind := range kinds {
			all.add(Method{
				Group: group, Kind: kind, DecidedBy: BuiltIn, Summary: "available once it exists", Data: true,
				judge: func(*unstructured.Unstructured, Env) Verdict { return exists() },
			})
		}
	}
	return all
})

// currentGroup maps a kind of the group "extensions", which old dumps hold, to its current group.
func currentGroup(kind schema.GroupKind) schema.GroupKind {
	switch {
	case kind.Group != "extensions":
	case kind.Kind == "Ingress" || kind.Kind == "NetworkPolicy":
		kind.Group = "networking.k8s.io"
	default:
		kind.Group = "apps"
	}
	return kind
}

// dataKinds are the built-in kinds that have nothing to wait for, by group. An empty kind stands for the whole group.
func dataKinds() map[string][]string {
	return map[string][]string{
		"":                    {"ConfigMap", "Secret", "ServiceAccount", "LimitRange", "ResourceQuota", "Endpoints", "PodTemplate", "Event"},
		"apps":                {"ControllerRevision"},
		"networking.k8s.io":   {"NetworkPolicy", "IngressClass", "IPAddress"},
		"storage.k8s.io":      {"CSIDriver", "CSINode", "StorageClass", "CSIStorageCapacity", "VolumeAttributesClass"},
		"scheduling.k8s.io":   {"PriorityClass", "Workload"},
		"resource.k8s.io":     {"DeviceClass", "ResourceClaimTemplate", "ResourceSlice", "DeviceTaintRule"},
		"certificates.k8s.io": {"ClusterTrustBundle"},

		"rbac.authorization.k8s.io":    {"Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"},
		"admissionregistration.k8s.io": {"", "MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "ValidatingAdmissionPolicy"},
		"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
		"coordination.k8s.io":          {"Lease", "LeaseCandidate"},
		"discovery.k8s.io":             {"EndpointSlice"},
		"events.k8s.io":                {"Event"},
		gatewayAPI:                     {"ReferenceGrant"},
		"node.k8s.io":                  {"RuntimeClass"},
	}
}
