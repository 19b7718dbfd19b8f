package managed

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// ListKeys says how the items of a list are told apart: by some of their fields, or by their values.
type ListKeys struct{ example fieldpath.PathElement }

// KeysOf returns the keys of a list, as its owners have them. ok is false if the list is atomic, or has no owner.
func KeysOf(owners ...Fields) (keys ListKeys, ok bool) {
	for _, f := range owners {
		if parts := f.parts(); len(parts) > 0 && (parts[0].Key != nil || parts[0].Value != nil) {
			return ListKeys{parts[0]}, true
		}
	}
	return ListKeys{}, false
}

// Of returns the path element of an item.
func (k ListKeys) Of(item any) fieldpath.PathElement {
	if k.example.Key == nil {
		return fieldpath.PathElement{Value: new(value.NewValueInterface(item))}
	}
	fields, _ := item.(map[string]any)
	key := make(value.FieldList, len(*k.example.Key))
	for i, f := range *k.example.Key {
		v := fields[f.Name]
		// These are the defaults of Kubernetes' own keys.
		if v == nil && f.Name == "protocol" {
			v = "TCP"
		} else if v == nil && f.Value.IsString() {
			v = ""
		}
		key[i] = value.Field{Name: f.Name, Value: value.NewValueInterface(v)}
	}
	return fieldpath.PathElement{Key: &key}
}

// OfManifest is Of for the items of a manifest, which may leave a key to a custom kind's default. Such
// an item is taken for one that its manager owns, that has the rest of its key, and that no other item names.
func (k ListKeys) OfManifest(items []any, owned Fields) []fieldpath.PathElement {
	keys := make([]fieldpath.PathElement, len(items))
	for i, item := range items {
		keys[i] = k.Of(item)
	}
	for i, item := range items {
		if k.example.Key == nil || owned.Child(keys[i]).Any() || !k.lacksDefault(item) {
			continue
		}
		for _, candidate := range owned.parts() {
			if agrees(item, candidate) && !slices.ContainsFunc(keys, candidate.Equals) {
				keys[i] = candidate
				break
			}
		}
	}
	return keys
}

// lacksDefault reports whether the item lacks a field of the key whose default Of cannot know.
func (k ListKeys) lacksDefault(item any) bool {
	fields, _ := item.(map[string]any)
	return len(*k.example.Key) > 1 && slices.ContainsFunc(*k.example.Key, func(f value.Field) bool { return fields[f.Name] == nil && f.Name != "protocol" })
}

// agrees reports whether the item has the key, apart from the fields that it lacks.
func agrees(item any, key fieldpath.PathElement) bool {
	fields, _ := item.(map[string]any)
	return key.Key != nil && !slices.ContainsFunc(*key.Key, func(f value.Field) bool {
		return fields[f.Name] != nil && !value.Equals(f.Value, value.NewValueInterface(fields[f.Name]))
	})
}
