package object

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
)

// IndexKey selects objects in an Index. The zero IndexKey selects all.
type IndexKey struct {
	by  indexName
	ref Ref
	// value is a UID, or the value of the label whose key is ref.Name.
	value string
}

type indexName uint8

const (
	byName indexName = iota + 1
	byNamespace
	byLabel
	byPodTemplateLabel
	byOwner
	byInvolvedObject
)

// NameKey selects one object.
func NameKey(ref Ref) IndexKey { return IndexKey{by: byName, ref: ref} }

// OwnerKey selects the objects with an owner reference to the UID, as their controller or not.
func OwnerKey(uid types.UID) IndexKey { return IndexKey{by: byOwner, value: string(uid)} }

// InvolvedObjectKey selects the Events about the object with the UID.
func InvolvedObjectKey(uid types.UID) IndexKey {
	return IndexKey{by: byInvolvedObject, value: string(uid)}
}

// referenceKey goes by name only where there is no UID, as in a file that was written by hand.
func referenceKey(by indexName, uid types.UID, kind, namespace, name string) IndexKey {
	if uid != "" {
		return IndexKey{by: by, value: string(uid)}
	}
	return IndexKey{by: by, ref: Ref{schema.GroupKind{Kind: kind}, namespace, name}}
}

func namespaceKey(kind schema.GroupKind, namespace string) IndexKey {
	return IndexKey{by: byNamespace, ref: Ref{Kind: kind, Namespace: namespace}}
}

// LabelSource says which of an object's labels a selector applies to.
type LabelSource uint8

// The sources of labels.
const (
	OwnLabels LabelSource = iota
	PodTemplateLabels
)

// Of returns those labels of an object.
func (s LabelSource) Of(obj *unstructured.Unstructured) labels.Set {
	if s == OwnLabels {
		return obj.GetLabels()
	}
	set, _, _ := unstructured.NestedStringMap(obj.Object, "spec", "template", "metadata", "labels")
	return set
}

func (s LabelSource) key(kind schema.GroupKind, namespace, label, value string) IndexKey {
	key := IndexKey{by: byLabel, ref: Ref{kind, namespace, label}, value: value}
	if s == PodTemplateLabels {
		key.by = byPodTemplateLabel
	}
	return key
}

// SelectorKeys returns one or more keys. Each of them selects at least the
// objects of the kind and namespace that the selector matches. An empty
// namespace is that of cluster-scoped objects.
func SelectorKeys(kind schema.GroupKind, namespace string, selector labels.Selector, source LabelSource) []IndexKey {
	var keys []IndexKey
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if value, exact := selector.RequiresExactMatch(r.Key()); exact {
			keys = append(keys, source.key(kind, namespace, r.Key(), value))
		}
	}
	if len(keys) == 0 {
		return []IndexKey{namespaceKey(kind, namespace)}
	}
	return keys
}

// appendKeys appends each key that selects an object, once, except for its NameKey.
func appendKeys(keys []IndexKey, ref Ref, obj *unstructured.Unstructured) []IndexKey {
	keys = append(keys, IndexKey{}, namespaceKey(ref.Kind, ref.Namespace))
	for _, owner := range obj.GetOwnerReferences() {
		if key := referenceKey(byOwner, owner.UID, owner.Kind, ref.Namespace, owner.Name); !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	for _, source := range []LabelSource{OwnLabels, PodTemplateLabels} {
		for label, value := range source.Of(obj) {
			keys = append(keys, source.key(ref.Kind, ref.Namespace, label, value))
		}
	}
	if IsEvent(ref.Kind) {
		namespace := cmp.Or(involved(obj, "namespace"), ref.Namespace)
		keys = append(keys, referenceKey(byInvolvedObject, InvolvedUID(obj), involved(obj, "kind"), namespace, involved(obj, "name")))
	}
	return keys
}

func keysOf(ref Ref, obj *unstructured.Unstructured) []IndexKey {
	return appendKeys(make([]IndexKey, 0, 8), ref, obj)
}

// InvolvedUID returns the UID of the object that an Event is about.
func InvolvedUID(event *unstructured.Unstructured) types.UID {
	return types.UID(involved(event, "uid"))
}

// involved returns a field of an Event's object reference, in either API group.
func involved(event *unstructured.Unstructured, field string) string {
	core, _, _ := unstructured.NestedString(event.Object, "involvedObject", field)
	newer, _, _ := unstructured.NestedString(event.Object, "regarding", field)
	return cmp.Or(core, newer)
}
