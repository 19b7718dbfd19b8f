package ssa

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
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
	if IsSecret(obj) {
		foldStringData(obj)
	}
	return obj
}

// DropClusterLocal removes the metadata that is valid only on the cluster that
// an object was read from. On another cluster, an owner reference would get the
// object garbage-collected at once, and a controller would overwrite a revision.
func DropClusterLocal(obj *unstructured.Unstructured) {
	for _, field := range []string{"ownerReferences", "deletionTimestamp", "deletionGracePeriodSeconds"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", field)
	}
	// The last is KubeFleet's copy of the whole manifest.
	for _, key := range []string{"deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation", "kubernetes-fleet.io/last-applied-configuration"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", key)
	}
	if len(obj.GetAnnotations()) == 0 {
		obj.SetAnnotations(nil)
	}
}
