package managed

import (
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Replicas returns the path of a workload's replica count.
func Replicas() fieldpath.Path { return fieldpath.Path{Field("spec"), Field("replicas")} }

// Field returns the path element for a field of a map.
func Field(name string) fieldpath.PathElement { return fieldpath.PathElement{FieldName: &name} }

// Append returns a new path that ends with the element.
func Append(path fieldpath.Path, element fieldpath.PathElement) fieldpath.Path {
	return append(slices.Clip(path), element)
}

// Format returns the path as a message names it.
func Format(path fieldpath.Path) string { return strings.TrimPrefix(path.String(), ".") }

// FormatAll is Format for several paths.
func FormatAll(paths []fieldpath.Path) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = Format(path)
	}
	return names
}

// InPodTemplate reports whether the path is in the template of a workload or a CronJob.
func InPodTemplate(path fieldpath.Path) bool {
	return Under(path, "spec", "template") || Under(path, "spec", "jobTemplate")
}

// Under reports whether the path begins with these fields.
func Under(path fieldpath.Path, names ...string) bool {
	return len(path) >= len(names) && slices.EqualFunc(path[:len(names)], names, Named)
}

// Named reports whether the element is the field of that name.
func Named(element fieldpath.PathElement, name string) bool {
	return element.FieldName != nil && *element.FieldName == name
}

// Lookup returns the JSON value at a path in an object.
func Lookup(obj map[string]any, path fieldpath.Path) (found any, ok bool) {
	found = obj
	for _, element := range path {
		found, ok = child(found, element)
		if !ok {
			return nil, false
		}
	}
	return found, true
}

// Remove deletes the field of a map that the path ends in, if the object has it.
func Remove(obj map[string]any, path fieldpath.Path) {
	parent, _ := Lookup(obj, path[:len(path)-1])
	fields, _ := parent.(map[string]any)
	if name := path[len(path)-1].FieldName; name != nil {
		delete(fields, *name)
	}
}

func child(parent any, element fieldpath.PathElement) (any, bool) {
	if element.FieldName != nil {
		fields, _ := parent.(map[string]any)
		found, ok := fields[*element.FieldName]
		return found, ok
	}
	items, _ := parent.([]any)
	for i, item := range items {
		if element.Index != nil && *element.Index == i || element.Index == nil && element.Equals(ListKeys{element}.Of(item)) {
			return item, true
		}
	}
	return nil, false
}

// Empty reports whether Go's omitempty would drop the value.
func Empty(v any) bool {
	switch v := v.(type) {
	case nil:
		return true
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return reflect.ValueOf(v).IsZero()
}
