package gate_test

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// An object is a custom resource. The type parameter makes a distinct Go type for each kind.
type object[K any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Colour string `json:"colour"`
	} `json:"spec"`
}

type objectList[K any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []object[K] `json:"items"`
}

type (
	gadgetKind struct{}
	widgetKind struct{}

	gadget  = object[gadgetKind]
	gadgets = objectList[gadgetKind]
	widget  = object[widgetKind]
)

func (o *object[K]) clone() *object[K] {
	out := *o
	o.DeepCopyInto(&out.ObjectMeta)
	return &out
}

func (o *object[K]) DeepCopyObject() runtime.Object { return o.clone() }

func (l *objectList[K]) DeepCopyObject() runtime.Object {
	out := &objectList[K]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].clone())
	}
	return out
}

func register[K any](scheme *runtime.Scheme, group, kind string) {
	version := schema.GroupVersion{Group: group, Version: "v1"}
	scheme.AddKnownTypeWithName(version.WithKind(kind), &object[K]{})
	scheme.AddKnownTypeWithName(version.WithKind(kind+"List"), &objectList[K]{})
	metav1.AddToGroupVersion(scheme, version)
}

func colour(obj client.Object) []string { return []string{obj.(*gadget).Spec.Colour} }

func name(obj client.Object) []string { return []string{obj.GetName()} }
