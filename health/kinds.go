package health

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func builtIn(kind schema.GroupKind) rule {
	switch kind.String() {
	case "Deployment.apps", "Deployment.extensions":
		return typed(deployment)
	case "StatefulSet.apps":
		return typed(statefulSet)
	case "DaemonSet.apps", "DaemonSet.extensions":
		return typed(daemonSet)
	case "ReplicaSet.apps", "ReplicaSet.extensions":
		return typed(replicaSet)
	case "ReplicationController":
		return typed(replicationController)
	case "Job.batch":
		return typed(job)
	case "CronJob.batch":
		return typed(cronJob)
	case "Pod":
		return typed(pod)
	case "Service":
		return typed(service)
	case "Ingress.networking.k8s.io", "Ingress.extensions":
		return typed(ingress)
	case "PersistentVolumeClaim":
		return typed(claim)
	case "PersistentVolume":
		return typed(volume)
	case "ResourceClaim.resource.k8s.io":
		return resourceClaim
	case "PodDisruptionBudget.policy":
		return typed(disruptionBudget)
	case "HorizontalPodAutoscaler.autoscaling":
		return autoscaler
	case "CustomResourceDefinition.apiextensions.k8s.io":
		return definition
	case "APIService.apiregistration.k8s.io":
		return apiService
	case "Namespace":
		return typed(namespace)
	case "Node":
		return node
	}
	return nil
}

// IsData reports whether a built-in kind has nothing to wait for. Metadata
// alone is enough to judge such an object, so a caller need not fetch a
// Secret's data.
func IsData(kind schema.GroupKind) bool {
	among := func(kinds ...string) bool { return slices.Contains(kinds, kind.Kind) }
	switch kind.Group {
	case "":
		return among("ConfigMap", "Secret", "ServiceAccount", "LimitRange", "ResourceQuota", "Endpoints", "PodTemplate", "Event")
	case "apps":
		return among("ControllerRevision")
	case "networking.k8s.io":
		return among("NetworkPolicy", "IngressClass", "IPAddress")
	case "storage.k8s.io":
		return among("CSIDriver", "CSINode", "StorageClass", "CSIStorageCapacity", "VolumeAttributesClass")
	case "scheduling.k8s.io":
		return among("PriorityClass", "Workload")
	case "resource.k8s.io":
		return among("DeviceClass", "ResourceClaimTemplate", "ResourceSlice", "DeviceTaintRule")
	case "certificates.k8s.io":
		return among("ClusterTrustBundle")
	case "rbac.authorization.k8s.io", "admissionregistration.k8s.io", "flowcontrol.apiserver.k8s.io",
		"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "node.k8s.io":
		return true
	}
	return false
}
