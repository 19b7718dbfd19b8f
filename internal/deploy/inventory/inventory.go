// Package inventory is the list of the objects that one owner, such as a Work,
// has written. It does no I/O: each kind of owner implements a Store.
package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/object"
)

// Entry is one object of an inventory.
type Entry struct {
	Ref object.Ref
	// Version and Resource are those that the object was written with.
	Version, Resource string
	// Ordinal is the position of its manifest in the input.
	Ordinal int
	// UID is empty in an entry that was saved before the write. The object may then not exist, or be somebody else's.
	UID types.UID
}

// APIKind returns the kind to ask discovery for: the resource, in any version.
func (e Entry) APIKind() apis.Kind { return apis.Kind{Group: e.Ref.Kind.Group, Kind: e.Resource} }

// Inventory has one entry for each object, whatever its version.
type Inventory map[object.Ref]Entry

// Put adds the entry, or replaces the one for the same object.
func (inv Inventory) Put(e Entry) { inv[e.Ref] = e }

// Sorted returns the entries in a stable order, that of the input first.
func (inv Inventory) Sorted() []Entry {
	return slices.SortedFunc(maps.Values(inv), func(a, b Entry) int {
		return cmp.Or(a.Ordinal-b.Ordinal, strings.Compare(a.Ref.Kind.Group, b.Ref.Kind.Group), strings.Compare(a.Resource, b.Resource),
			strings.Compare(a.Ref.Namespace, b.Ref.Namespace), strings.Compare(a.Ref.Name, b.Ref.Name))
	})
}

// Store keeps one owner's inventory on the cluster. It remembers the resource version that it last read or wrote.
type Store interface {
	// Owner names the owner in a message, as in "the Work shop".
	Owner() string
	// Load reads the inventory. It is empty only if the server says that there are no entries.
	Load(ctx context.Context) (Inventory, error)
	// Save stores the inventory. It sends nothing if nothing has changed, and
	// fails if another writer has changed the stored one.
	Save(ctx context.Context, inv Inventory) error
}
