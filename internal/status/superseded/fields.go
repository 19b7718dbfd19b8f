package superseded

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/object/managed"
)

// removedByController reports whether the field is there for a controller to remove.
func removedByController(path fieldpath.Path) bool {
	return managed.Under(path, "metadata") || managed.Under(path, "spec", "schedulingGates") || managed.Under(path, "spec", "suspend")
}

// ignored reports whether a change of the field leaves the object the same version.
func ignored(path fieldpath.Path) bool {
	last := path[len(path)-1]
	return managed.Under(path, "status") || managed.Named(last, "kubectl.kubernetes.io/restartedAt") || managed.Named(last, corev1.LastAppliedConfigAnnotation) ||
		managed.Under(path, "metadata") && !managed.Under(path, "metadata", "labels") && !managed.Under(path, "metadata", "annotations")
}

func isZero(obj *unstructured.Unstructured, path fieldpath.Path) bool {
	count, _ := managed.Lookup(obj.Object, path)
	return count == int64(0)
}
