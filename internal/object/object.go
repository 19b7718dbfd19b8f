// Package object names Kubernetes objects, and finds them in memory by name,
// owner and label. It does no I/O.
package object

import (
	"cmp"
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

// IsBuiltIn reports whether Kubernetes itself, or one of its own projects, defines the kind.
func IsBuiltIn(kind schema.GroupKind) bool {
	return !strings.Contains(kind.Group, ".") || strings.HasSuffix(kind.Group, ".k8s.io")
}

// PodSpec returns the spec of a Pod, or of the pods that a workload makes, without copying it. It is nil for other objects.
func PodSpec(obj *unstructured.Unstructured) map[string]any {
	path := []string{"spec", "template", "spec"}
	switch obj.GroupVersionKind().GroupKind().String() {
	case "Pod":
		path = []string{"spec"}
	case "CronJob.batch":
		path = append([]string{"spec", "jobTemplate"}, path...)
	}
	found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
	spec, _ := found.(map[string]any)
	return spec
}

// AutoscalerKinds returns the kinds that set a workload's replica count.
func AutoscalerKinds() []schema.GroupKind {
	return []schema.GroupKind{{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"}, {Group: "keda.sh", Kind: "ScaledObject"}}
}

// Scales reports whether an autoscaler targets the object of its namespace.
func Scales(autoscaler *unstructured.Unstructured, target Ref) bool {
	ref, _, _ := unstructured.NestedStringMap(autoscaler.Object, "spec", "scaleTargetRef")
	return cmp.Or(ref["kind"], "Deployment") == target.Kind.Kind && ref["name"] == target.Name
}
