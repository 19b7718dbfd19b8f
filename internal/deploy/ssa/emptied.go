package ssa

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/object/managed"
)

// empties reports whether the desired value has an empty map or list in which the manager
// owns something. An apply that removes the last part of one makes it null, or removes it.
func empties(desired any, ours managed.Fields) bool {
	if !ours.Parts() {
		return false
	}
	switch desired := desired.(type) {
	case map[string]any:
		for name, field := range desired {
			if isContainer(field) && empties(field, ours.Field(name)) {
				return true
			}
		}
		return len(desired) == 0
	case []any:
		if keys, keyed := managed.KeysOf(ours); keyed {
			for i, key := range keys.OfManifest(desired, ours) {
				if empties(desired[i], ours.Child(key)) {
					return true
				}
			}
		}
		return len(desired) == 0
	}
	return false
}

// disownDefaults gives up the fields that the body lacks, if the server has refilled an emptied
// map with defaults. An update makes them the manager's, so an apply would remove the map after all.
func (w *writer) disownDefaults(ctx context.Context) error {
	entries := w.ownership()
	if ours, _ := managed.Split(managed.Parse(entries), w.isOurs); !empties(w.body.Object, ours) {
		return nil
	}
	w.editOwn(entries, func(owned *fieldpath.Set) *fieldpath.Set {
		kept := &fieldpath.Set{}
		for path := range owned.All() {
			if _, found := managed.Lookup(w.body.Object, path); found {
				kept.Insert(path.Copy())
			}
		}
		return kept
	})
	return w.takeOver(ctx, entries)
}

// editOwn replaces the manager's fields in what ownership has returned.
func (w *writer) editOwn(entries []metav1.ManagedFieldsEntry, edit func(*fieldpath.Set) *fieldpath.Set) {
	own := slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return w.isOurs(managed.Entry{ManagedFieldsEntry: e}) })
	if own >= 0 && entries[own].FieldsV1 != nil {
		raw, _ := edit(managed.FieldSet(entries[own])).ToJSON() // Its paths were decoded from JSON.
		entries[own].FieldsV1.SetRawBytes(raw)
	}
}
