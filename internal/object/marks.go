package object

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The labels and annotations that say which release an object belongs to.
const (
	// ApplySetLabel has the ID of an ApplySet, which is kubectl's or a release of upyet.
	ApplySetLabel = "applyset.kubernetes.io/part-of"

	HelmNameAnnotation      = "meta.helm.sh/release-name"
	HelmNamespaceAnnotation = "meta.helm.sh/release-namespace"
	HelmHookAnnotation      = "helm.sh/hook"
	ManagedByLabel          = "app.kubernetes.io/managed-by"
)

// IsHelmHook reports whether Helm would run the object as a hook.
func IsHelmHook(obj metav1.Object) bool {
	_, isHook := obj.GetAnnotations()[HelmHookAnnotation]
	return isHook
}

// HelmRelease returns the namespace and the name of the Helm release that has marked the object, or "".
func HelmRelease(obj metav1.Object) string {
	annotations := obj.GetAnnotations()
	if annotations[HelmNameAnnotation] == "" {
		return ""
	}
	return annotations[HelmNamespaceAnnotation] + "/" + annotations[HelmNameAnnotation]
}
