// Package object names Kubernetes objects, and finds them in memory by name,
// owner and label. It does no I/O.
package object

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Ref names an object. With no Name it stands for its kind in its namespace.
type Ref struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// String returns the kind and the name, as in "Deployment shop/web".
func (r Ref) String() string {
	switch {
	case r.Namespace == "":
		return strings.TrimSpace(r.Kind.Kind + " " + r.Name)
	case r.Name == "":
		return r.Kind.Kind + " in " + r.Namespace
	}
	return r.Kind.Kind + " " + r.Namespace + "/" + r.Name
}

// RefTo returns the Ref of an object.
func RefTo(obj *unstructured.Unstructured) Ref {
	return Ref{obj.GroupVersionKind().GroupKind(), obj.GetNamespace(), obj.GetName()}
}

// IsEvent reports whether a kind is Event, in either of its two API groups.
func IsEvent(kind schema.GroupKind) bool {
	return kind.Kind == "Event" && (kind.Group == "" || kind.Group == "events.k8s.io")
}
