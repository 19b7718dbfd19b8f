package inventory

import (
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/object"
)

var (
	namespaceKind = schema.GroupKind{Kind: "Namespace"}
	crdKind       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// IsParent reports whether deleting the object deletes others that have no
// owner reference to it, as deleting a Namespace or a CRD does.
func IsParent(ref object.Ref) bool { return ref.Kind == namespaceKind || ref.Kind == crdKind }

// Parents returns the Namespace and the CRD that the object would be deleted with. They need not exist.
func (e Entry) Parents() []object.Ref {
	return []object.Ref{{Kind: namespaceKind, Name: e.Ref.Namespace}, {Kind: crdKind, Name: e.Resource + "." + e.Ref.Kind.Group}}
}

// Index finds the owners whose inventories may have entries under a parent. It
// may name too many, but never too few. The zero value is empty, and safe for concurrent use.
type Index struct {
	mu      sync.Mutex
	parents map[string]sets.Set[object.Ref]
}

// Add records entries that the owner has, or is about to have.
func (x *Index) Add(owner string, inv Inventory) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.parents == nil {
		x.parents = map[string]sets.Set[object.Ref]{}
	}
	if x.parents[owner] == nil {
		x.parents[owner] = sets.New[object.Ref]()
	}
	for _, e := range inv {
		x.parents[owner].Insert(e.Parents()...)
	}
}

// Delete removes an owner whose inventory is gone.
func (x *Index) Delete(owner string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	delete(x.parents, owner)
}

// Owners returns the sorted names of the owners that may have entries under the parent.
func (x *Index) Owners(parent object.Ref) (owners []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for owner, parents := range x.parents {
		if parents.Has(parent) {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners)
	return owners
}
