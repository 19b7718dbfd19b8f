package prune

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/object"
)

// Desired is what the owner wants to keep.
type Desired struct {
	Refs sets.Set[object.Ref]
	// UIDs are those of the desired objects that have been written.
	UIDs sets.Set[types.UID]
	// Incomplete means that for some manifest it is not known which object it is, or whether that is in place.
	Incomplete bool
}

// Selection is the entries of an inventory that are not desired.
type Selection struct {
	// Candidates may be pruned.
	Candidates []inventory.Entry
	// Withheld would be candidates if Desired were complete.
	Withheld []inventory.Entry
	// Aliases name a desired object in another API group that also serves it. Only the entry goes.
	Aliases []inventory.Entry
}

// Select returns what has left the inventory, in the inventory's order. It does no I/O.
func Select(inv inventory.Inventory, desired Desired) Selection {
	var s Selection
	for _, e := range inv.Sorted() {
		switch {
		case desired.Refs.Has(e.Ref):
		case e.UID != "" && desired.UIDs.Has(e.UID):
			s.Aliases = append(s.Aliases, e)
		case desired.Incomplete:
			s.Withheld = append(s.Withheld, e)
		default:
			s.Candidates = append(s.Candidates, e)
		}
	}
	return s
}

// Claims is what a live object says about its owners.
type Claims struct {
	// Ours means that it has the mark of the owner that is pruning, such as an owner reference.
	Ours bool
	// Others means that somebody else owns it, alone or too.
	Others bool
}

// A decision is what to do about a candidate.
type decision int

const (
	// forget leaves the object as it is, and drops the entry.
	forget decision = iota
	orphan
	awaitDeletion
	deleteObject
)

// decide allows a deletion only if the entry and the live object agree that it is this owner's alone.
func decide(e inventory.Entry, live *unstructured.Unstructured, claims Claims) decision {
	recorded := e.UID == live.GetUID()
	if e.UID == "" {
		recorded = claims.Ours // The entry was saved before a write, which may not have happened.
	}
	deletable := recorded && !claims.Others && !isSystemNamespace(e.Ref)
	switch {
	case deletable && live.GetDeletionTimestamp() != nil:
		return awaitDeletion
	case deletable:
		return deleteObject
	case claims.Ours:
		return orphan
	}
	return forget
}

// isSystemNamespace reports whether ref is a namespace that the server refuses to delete.
func isSystemNamespace(ref object.Ref) bool {
	return ref.Kind == schema.GroupKind{Kind: "Namespace"} &&
		slices.Contains([]string{metav1.NamespaceDefault, metav1.NamespaceSystem, metav1.NamespacePublic}, ref.Name)
}
