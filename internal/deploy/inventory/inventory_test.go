package inventory_test

import (
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/object"
)

func ref(kind, namespace, name string) object.Ref {
	return object.Ref{Kind: schema.ParseGroupKind(kind), Namespace: namespace, Name: name}
}

// An AppliedWork stores the entries in this order.
func TestSorted(t *testing.T) {
	want := []inventory.Entry{
		{Ordinal: 0, Ref: ref("Z.z", "z", "z"), Resource: "zs"},
		{Ordinal: 1, Ref: ref("Z.a", "z", "z"), Resource: "as"},
		{Ordinal: 1, Ref: ref("A.a", "a", "z"), Resource: "bs"},
		{Ordinal: 1, Ref: ref("A.a", "b", "a"), Resource: "bs"},
		{Ordinal: 1, Ref: ref("A.a", "b", "b"), Resource: "bs"},
		{Ordinal: 1, Ref: ref("A.b", "a", "a"), Resource: "as"},
	}
	inv := inventory.Inventory{}
	for _, e := range want {
		inv.Put(inventory.Entry{Ref: e.Ref, Version: "replaced"})
		inv.Put(e)
	}
	if got := inv.Sorted(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestIndexKeepsAnOwnerUntilItIsDeleted(t *testing.T) {
	cache := inventory.Entry{Ref: ref("Cache.example.com", "shop", "a"), Resource: "caches"}
	config := inventory.Entry{Ref: ref("ConfigMap", "shop", "a"), Resource: "configmaps"}
	var index inventory.Index
	index.Add("b", inventory.Inventory{cache.Ref: cache})
	index.Add("b", inventory.Inventory{}) // The save that drops the entry may fail.
	index.Add("a", inventory.Inventory{config.Ref: config})
	index.Add("deleted", inventory.Inventory{cache.Ref: cache})
	index.Delete("deleted")
	for parent, want := range map[object.Ref][]string{
		ref("Namespace", "", "shop"):  {"a", "b"},
		ref("Namespace", "", "other"): nil,
		ref("CustomResourceDefinition.apiextensions.k8s.io", "", "caches.example.com"): {"b"},
	} {
		if got := index.Owners(parent); !inventory.IsParent(parent) || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", parent, got, want)
		}
	}
}
