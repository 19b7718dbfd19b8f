package metawatch

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// Change is an object that was added, modified or deleted.
type Change struct {
	Type   watch.EventType
	Object *metav1.PartialObjectMetadata
	Kind   schema.GroupKind
}

// NameOf returns the key of an object among those of one Watcher.
func NameOf(obj *metav1.PartialObjectMetadata) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.Namespace, Name: obj.Name}
}

// Compare orders objects by namespace and name.
func Compare(a, b *metav1.PartialObjectMetadata) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

type emitFunc func(watch.EventType, *metav1.PartialObjectMetadata)

// A store holds the objects as the handler last saw them.
type store map[types.NamespacedName]*metav1.PartialObjectMetadata

func (s store) put(obj *metav1.PartialObjectMetadata, emit emitFunc) {
	old := s[NameOf(obj)]
	switch {
	case old == nil:
		emit(watch.Added, obj)
	case old.UID != obj.UID:
		emit(watch.Deleted, old)
		emit(watch.Added, obj)
	case reflect.DeepEqual(old, obj): // Equal resource versions prove nothing after a restore from backup.
		return
	default:
		emit(watch.Modified, obj)
	}
	s[NameOf(obj)] = obj
}

func (s store) remove(obj *metav1.PartialObjectMetadata, emit emitFunc) {
	if s[NameOf(obj)] != nil {
		delete(s, NameOf(obj))
		emit(watch.Deleted, obj)
	}
}

// replace makes the store equal to a full list, and emits the difference.
func (s store) replace(listed []*metav1.PartialObjectMetadata, emit emitFunc) {
	gone := maps.Clone(s)
	for _, obj := range listed {
		delete(gone, NameOf(obj))
	}
	for _, obj := range slices.SortedFunc(maps.Values(gone), Compare) {
		s.remove(obj, emit)
	}
	for _, obj := range listed {
		s.put(obj, emit)
	}
}

// diff returns the listed objects that differ from the stored ones, and nil for each that is not listed.
func (s store) diff(listed []*metav1.PartialObjectMetadata) store {
	differing := make(store, len(s))
	for name := range s {
		differing[name] = nil
	}
	for _, obj := range listed {
		if name := NameOf(obj); sameVersion(s[name], obj) {
			delete(differing, name)
		} else {
			differing[name] = obj
		}
	}
	return differing
}

// sameVersion reports whether a and b are one version of one object, or are both nil.
func sameVersion(a, b *metav1.PartialObjectMetadata) bool {
	return a == b || a != nil && b != nil && a.UID == b.UID && a.ResourceVersion == b.ResourceVersion
}
