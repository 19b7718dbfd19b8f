package gate_test

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A thing is a custom object. The parameter gives each kind a Go type of its own.
type thing[K any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Colour string `json:"colour"`
	} `json:"spec"`
}

type things[K any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []thing[K] `json:"items"`
}

type (
	gadgetKind struct{}
	widgetKind struct{}

	gadget  = thing[gadgetKind]
	gadgets = things[gadgetKind]
	widget  = thing[widgetKind]
)

func (t *thing[K]) clone() *thing[K] {
	out := *t
	t.DeepCopyInto(&out.ObjectMeta)
	return &out
}

func (t *thing[K]) DeepCopyObject() runtime.Object { return t.clone() }

func (l *things[K]) DeepCopyObject() runtime.Object {
	out := &things[K]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].clone())
	}
	return out
}

func register[K any](scheme *runtime.Scheme, group, kind string) {
	version := schema.GroupVersion{Group: group, Version: "v1"}
	scheme.AddKnownTypeWithName(version.WithKind(kind), &thing[K]{})
	scheme.AddKnownTypeWithName(version.WithKind(kind+"List"), &things[K]{})
	metav1.AddToGroupVersion(scheme, version)
}

func colour(obj client.Object) []string { return []string{obj.(*gadget).Spec.Colour} }

func name(obj client.Object) []string { return []string{obj.GetName()} }
