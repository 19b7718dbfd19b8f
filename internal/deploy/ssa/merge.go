package ssa

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object/managed"
)

// Merge returns what a forced Write of the body would send the server to validate, with no
// request. It lacks the server's defaults and admission's changes. Options.Live must be set.
func Merge(body *unstructured.Unstructured, opts Options) *unstructured.Unstructured {
	opts.Manager = cmp.Or(opts.Manager, kube.FieldManager)
	merged, _ := (&writer{Options: opts, body: body}).merge()
	return merged
}

// merge does the work of server-side apply. It has no schema, so the managed
// fields tell it which lists have keys, and which values are atomic.
func (w *writer) merge() (*unstructured.Unstructured, []Conflict) {
	entries := w.ownership()
	owners := managed.Parse(entries)
	live, body := w.Live.DeepCopy(), w.body.DeepCopy()
	dropUnstored(body, live)
	for _, excluded := range excludedDefaults(live, w.body) {
		delete(excluded.of, excluded.name)
	}
	var m merger
	var root position
	root.ours, root.theirs = managed.Split(owners, w.isOurs)
	merged := &unstructured.Unstructured{Object: m.mergeMaps(root, live.Object, body.Object)}
	if len(m.emptied) > 0 {
		// The server records no owner for a map that an update has emptied, so it could never leave the manifest.
		w.editOwn(entries, fieldpath.NewSet(m.emptied...).Union)
	}
	merged.SetManagedFields(entries)

	var conflicts []Conflict
	for _, path := range m.overwritten {
		for _, e := range slices.DeleteFunc(managed.Owners(owners, path), w.isOurs) {
			conflicts = append(conflicts, Conflict{Field: path.String(), Manager: e.Manager, Scale: e.Subresource == "scale"})
		}
	}
	slices.SortStableFunc(conflicts, func(a, b Conflict) int { return strings.Compare(a.Field, b.Field) })
	return merged, conflicts
}

// A position is a value's place in the object, with what the manager and the others own of it.
type position struct {
	path         fieldpath.Path
	ours, theirs managed.Fields
}

func (p position) child(element fieldpath.PathElement) position {
	return position{managed.Append(p.path, element), p.ours.Child(element), p.theirs.Child(element)}
}

type merger struct {
	// overwritten are the fields of other managers that get another value.
	overwritten []fieldpath.Path
	// emptied are the maps that lose all of the manager's fields, and stay.
	emptied []fieldpath.Path
}

func (m *merger) merge(at position, live, desired any) any {
	atomic := (at.ours.Whole() || at.theirs.Whole()) && !at.ours.Parts() && !at.theirs.Parts()
	switch desired := desired.(type) {
	case map[string]any:
		if live, isMap := live.(map[string]any); isMap && (!atomic || len(live) == 0) {
			if len(desired) == 0 && at.ours.Parts() {
				m.emptied = append(m.emptied, at.path)
			}
			return m.mergeMaps(at, live, desired)
		}
	case []any:
		items, _ := live.([]any)
		if keys, keyed := managed.KeysOf(at.ours, at.theirs); keyed {
			return m.mergeLists(at, keys, items, desired)
		}
	}
	if live != nil && at.theirs.Whole() && !value.Equals(value.NewValueInterface(live), value.NewValueInterface(desired)) {
		m.overwritten = append(m.overwritten, at.path)
	}
	return desired
}

func (m *merger) mergeMaps(at position, live, desired map[string]any) map[string]any {
	merged := maps.Clone(live)
	for name, old := range live {
		if _, wanted := desired[name]; wanted {
			continue
		}
		child := at.child(managed.Field(name))
		// The server records no owner for an empty list with keys. An apply that empties its map removes it.
		items, isList := old.([]any)
		leftover := isList && len(items) == 0 && len(desired) == 0 && !at.theirs.Parts()
		if leftover || child.ours.Any() && !child.theirs.Any() {
			delete(merged, name)
		} else {
			merged[name] = m.withoutOurs(child, old)
		}
	}
	for name, field := range desired {
		merged[name] = m.merge(at.child(managed.Field(name)), live[name], field)
	}
	return merged
}

// mergeLists keeps the desired order, and each item of another manager before the one that it preceded.
// Items with the same key are paired in order.
func (m *merger) mergeLists(at position, keys managed.ListKeys, live, desired []any) []any {
	desiredKeys, wanted := keys.OfManifest(desired, at.ours), map[string]bool{}
	for _, key := range desiredKeys {
		wanted[key.String()] = true
	}
	old, preceding := map[string][]any{}, map[string][]any{}
	var kept []any
	for _, item := range live {
		key := keys.Of(item)
		if id := key.String(); wanted[id] {
			old[id], preceding[id], kept = append(old[id], item), append(preceding[id], kept...), nil
		} else if child := at.child(key); !child.ours.Itself() || child.theirs.Itself() {
			kept = append(kept, m.withoutOurs(child, item))
		}
	}
	merged := []any{}
	for i, item := range desired {
		key := desiredKeys[i]
		id := key.String()
		merged = append(merged, preceding[id]...)
		delete(preceding, id)
		if len(old[id]) > 0 {
			item, old[id] = m.merge(at.child(key), old[id][0], item), old[id][1:]
		}
		merged = append(merged, item)
	}
	return append(merged, kept...)
}

// withoutOurs returns a value that has left the manifest, without the parts that only the manager owns.
func (m *merger) withoutOurs(at position, live any) any {
	if !at.ours.Parts() {
		return live
	}
	switch live := live.(type) {
	case map[string]any:
		return m.mergeMaps(at, live, nil)
	case []any:
		return m.merge(at, live, []any{})
	}
	return live
}
