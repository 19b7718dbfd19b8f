package ssa

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/object"
)

// Body returns a copy of the manifest as it is sent. hasStatus means that its kind has a status subresource.
func Body(manifest *unstructured.Unstructured, namespace string, hasStatus bool) *unstructured.Unstructured {
	obj := manifest.DeepCopy()
	obj.SetNamespace(namespace)
	// What kubectl get adds would pin the write to an object that may be long gone.
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if hasStatus {
		delete(obj.Object, "status")
	}
	dropNulls(obj)
	dropEmptyProtocols(obj)
	dropControlled(obj)
	if IsSecret(obj) {
		foldStringData(obj)
	}
	return obj
}

// dropEmptyProtocols leaves a port's protocol to its default if it is "". That is
// part of the port's key, so each apply would take it for a new port, and add it again.
func dropEmptyProtocols(obj *unstructured.Unstructured) {
	pod := object.PodSpec(obj)
	holders := slices.Concat(itemsOf(pod, "containers"), itemsOf(pod, "initContainers"))
	if spec, _ := obj.Object["spec"].(map[string]any); obj.GroupVersionKind().GroupKind().String() == "Service" {
		holders = append(holders, spec)
	}
	for _, holder := range holders {
		for _, port := range itemsOf(holder, "ports") {
			if port["protocol"] == "" {
				delete(port, "protocol")
			}
		}
	}
}

// itemsOf returns the maps in a list that is a field of a map, without copying them.
func itemsOf(fields map[string]any, name string) (found []map[string]any) {
	items, _ := fields[name].([]any)
	for _, item := range items {
		if item, isMap := item.(map[string]any); isMap {
			found = append(found, item)
		}
	}
	return found
}

const (
	deploymentRevision = "deployment.kubernetes.io/revision"
	daemonSetRevision  = "deprecated.daemonset.template.generation"
)

// dropControlled removes the fields that Kubernetes overwrites, whatever a manifest says. The next apply would conflict over them.
func dropControlled(obj *unstructured.Unstructured) {
	switch obj.GroupVersionKind().GroupKind().String() {
	case "Deployment.apps":
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", deploymentRevision)
	case "DaemonSet.apps":
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", daemonSetRevision)
	case "ClusterRole.rbac.authorization.k8s.io":
		if obj.Object["aggregationRule"] != nil {
			delete(obj.Object, "rules")
		}
	}
}

// DropClusterLocal removes the metadata that is valid only on the cluster that
// an object was read from. On another cluster, an owner reference would get the
// object garbage-collected at once, and a controller would overwrite a revision.
func DropClusterLocal(obj *unstructured.Unstructured) {
	for _, field := range []string{"ownerReferences", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	// The last is KubeFleet's copy of the whole manifest.
	for _, key := range []string{deploymentRevision, daemonSetRevision, "kubernetes-fleet.io/last-applied-configuration"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", key)
	}
	if len(obj.GetAnnotations()) == 0 {
		obj.SetAnnotations(nil)
	}
}
