package prune

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/object"
)

func entry(kind, name string, uid types.UID) inventory.Entry {
	return inventory.Entry{Ref: object.Ref{Kind: schema.GroupKind{Kind: kind}, Name: name}, UID: uid}
}

func TestSelect(t *testing.T) {
	type entries = []inventory.Entry
	kept, alias, intent, left := entry("A", "kept", "1"), entry("A", "alias", "2"), entry("A", "intent", ""), entry("A", "left", "3")
	inv := inventory.Inventory{kept.Ref: kept, alias.Ref: alias, intent.Ref: intent, left.Ref: left}
	for name, c := range map[string]struct {
		desired Desired
		want    Selection
	}{
		"nothing is desired": {Desired{}, Selection{Candidates: entries{alias, intent, kept, left}}},
		"some is": {
			Desired{Refs: sets.New(kept.Ref), UIDs: sets.New[types.UID]("1", "2", "")},
			Selection{Candidates: entries{intent, left}, Aliases: entries{alias}},
		},
		"it is not known what is": {
			Desired{Refs: sets.New(kept.Ref), UIDs: sets.New[types.UID]("2"), Incomplete: true},
			Selection{Withheld: entries{intent, left}, Aliases: entries{alias}},
		},
	} {
		if diff := cmp.Diff(c.want, Select(inv, c.desired)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestDecide(t *testing.T) {
	const liveUID = "live"
	recorded, replaced, intent := entry("A", "a", liveUID), entry("A", "a", "old"), entry("A", "a", "")
	ours, shared, theirs := Claims{Ours: true}, Claims{Ours: true, Others: true}, Claims{Others: true}
	for name, c := range map[string]struct {
		entry       inventory.Entry
		claims      Claims
		terminating bool
		want        decision
	}{
		"recorded and marked":                 {entry: recorded, claims: ours, want: deleteObject},
		"recorded, and its mark was removed":  {entry: recorded, want: deleteObject},
		"recorded and terminating":            {entry: recorded, claims: ours, terminating: true, want: awaitDeletion},
		"shared":                              {entry: recorded, claims: shared, want: orphan},
		"shared and terminating":              {entry: recorded, claims: shared, terminating: true, want: orphan},
		"adopted by another":                  {entry: recorded, claims: theirs, want: forget},
		"replaced":                            {entry: replaced, want: forget},
		"replaced by a copy with the mark":    {entry: replaced, claims: ours, want: orphan},
		"written just before a crash":         {entry: intent, claims: ours, want: deleteObject},
		"never written, and the name is used": {entry: intent, want: forget},
		"joined just before a crash":          {entry: intent, claims: shared, want: orphan},
		"a system namespace":                  {entry: entry("Namespace", "kube-system", liveUID), claims: ours, want: orphan},
		"another namespace":                   {entry: entry("Namespace", "shop", liveUID), claims: ours, want: deleteObject},
		"another kind named default":          {entry: entry("A", "default", liveUID), claims: ours, want: deleteObject},
	} {
		live := &unstructured.Unstructured{}
		live.SetUID(liveUID)
		if c.terminating {
			live.SetDeletionTimestamp(new(metav1.Now()))
		}
		if got := decide(c.entry, live, c.claims); got != c.want {
			t.Errorf("%s: got %d, want %d", name, got, c.want)
		}
	}
}
