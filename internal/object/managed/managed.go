// Package managed reads an object's managedFields: which manager owns which
// field, and what kind of client that manager is. It does no I/O, and needs no schema.
package managed

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// An Entry is one of managedFields. The zero value represents a manager that is not recorded.
type Entry struct {
	metav1.ManagedFieldsEntry
	Fields *fieldpath.Set
}

// Entries returns the object's managedFields, oldest first, without those that cannot be read.
func Entries(obj *unstructured.Unstructured) []Entry { return Parse(obj.GetManagedFields()) }

// Parse is Entries for managedFields that are not part of an object.
func Parse(recorded []metav1.ManagedFieldsEntry) (entries []Entry) {
	for _, e := range recorded {
		if e.Time == nil {
			e.Time = &metav1.Time{}
		}
		if fields := FieldSet(e); !fields.Empty() {
			entries = append(entries, Entry{e, fields})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time.Time) })
	return entries
}

// FieldSet returns an entry's fields, or an empty set if they cannot be read.
func FieldSet(e metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := &fieldpath.Set{}
	if e.FieldsV1 == nil || set.FromJSON(e.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return set
}

// Owners returns the entries that have the field.
func Owners(entries []Entry, path fieldpath.Path) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return !e.Fields.Has(path) })
}

// Scaler returns the entry that has set the object's replica count through the scale subresource. It is the zero
// Entry for a count that nobody owns, as after a scale to 0. ok is false if the count was written in the object itself.
func Scaler(obj *unstructured.Unstructured) (scaler Entry, ok bool) {
	owners := Owners(Entries(obj), Replicas())
	if i := slices.IndexFunc(owners, func(e Entry) bool { return e.Subresource == "scale" }); i >= 0 {
		return owners[i], true
	}
	return Entry{}, len(owners) == 0
}

// Split returns the fields of the entries that match, and those of the others.
func Split(entries []Entry, matches func(Entry) bool) (matching, others Fields) {
	matching.below, others.below = &fieldpath.Set{}, &fieldpath.Set{}
	for _, e := range entries {
		if matches(e) {
			matching.below = matching.below.Union(e.Fields)
		} else {
			others.below = others.below.Union(e.Fields)
		}
	}
	return matching, others
}

// Fields is what some managers own of one value of an object. The zero value is nothing.
type Fields struct {
	member bool
	below  *fieldpath.Set
}

// Any reports whether they own the value, or a part of it.
func (f Fields) Any() bool { return f.member || f.Parts() }

// Itself reports whether they own the value as such, as whoever has added an item to a list does.
func (f Fields) Itself() bool { return f.member }

// Parts reports whether they own parts of the value, which is then not atomic.
func (f Fields) Parts() bool { return f.below != nil && !f.below.Empty() }

// Whole reports whether they own the value, and no part of it separately.
func (f Fields) Whole() bool { return f.member && !f.Parts() }

// Child returns what they own of a field or an item of the value.
func (f Fields) Child(element fieldpath.PathElement) Fields {
	if f.below == nil {
		return Fields{}
	}
	below, _ := f.below.Children.Get(element)
	return Fields{member: f.below.Members.Has(element), below: below}
}

// Field is Child for a field of a map.
func (f Fields) Field(name string) Fields { return f.Child(Field(name)) }

// Leaves returns the paths below the value of what they own as a whole.
func (f Fields) Leaves() (paths []fieldpath.Path) {
	if f.below != nil {
		f.below.Leaves().Iterate(func(path fieldpath.Path) { paths = append(paths, path.Copy()) })
	}
	return paths
}

// parts returns the parts of the value that they own. One may be there twice.
func (f Fields) parts() []fieldpath.PathElement {
	if f.below == nil {
		return nil
	}
	// These iterators panic if a loop leaves them early.
	return slices.AppendSeq(slices.Collect(f.below.Children.All()), f.below.Members.All())
}
