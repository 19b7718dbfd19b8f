package watchcache

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// A sortedList keeps objects in order of namespace and name. It collects changes
// and merges them when it is next read, so a read costs a binary search for each
// changed object and one copy of the pointers, and never a sort of them all.
type sortedList struct {
	// sorted is never modified, as readers hold it.
	sorted []*unstructured.Unstructured
	// changes has nil for an object that is to be removed.
	changes map[types.NamespacedName]*unstructured.Unstructured
}

// newSortedList takes ownership of the slice.
func newSortedList(objects []*unstructured.Unstructured) *sortedList {
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int { return compareNames(nameOf(a), nameOf(b)) })
	return &sortedList{sorted: objects}
}

// set adds or replaces the named object, or removes it if obj is nil.
func (l *sortedList) set(name types.NamespacedName, obj *unstructured.Unstructured) {
	if l.changes == nil {
		l.changes = map[types.NamespacedName]*unstructured.Unstructured{}
	}
	l.changes[name] = obj
}

// objects returns the objects in order, or nil if there are none.
func (l *sortedList) objects() []*unstructured.Unstructured {
	if len(l.changes) > 0 {
		l.sorted, l.changes = l.merged(), nil
	}
	if len(l.sorted) == 0 {
		return nil
	}
	return slices.Clip(l.sorted)
}

func (l *sortedList) merged() []*unstructured.Unstructured {
	rest := l.sorted
	merged := make([]*unstructured.Unstructured, 0, len(rest)+len(l.changes))
	for _, name := range slices.SortedFunc(maps.Keys(l.changes), compareNames) {
		i, found := slices.BinarySearchFunc(rest, name, func(obj *unstructured.Unstructured, name types.NamespacedName) int {
			return compareNames(nameOf(obj), name)
		})
		merged, rest = append(merged, rest[:i]...), rest[i:]
		if found {
			rest = rest[1:]
		}
		if obj := l.changes[name]; obj != nil {
			merged = append(merged, obj)
		}
	}
	return append(merged, rest...)
}

func nameOf(obj *unstructured.Unstructured) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

func compareNames(a, b types.NamespacedName) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}
