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

// RemoveOthers deletes from a JSON value the parts that others own, and that own has no share in. It returns the value, as a list may shrink.
func RemoveOthers(value any, own, others Fields) any {
	isTheirs := func(element fieldpath.PathElement) bool {
		return others.Child(element).Any() && !own.Child(element).Any()
	}
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			if isTheirs(Field(name)) {
				delete(value, name)
			} else if others.Field(name).Parts() {
				value[name] = RemoveOthers(field, own.Field(name), others.Field(name))
			}
		}
	case []any:
		elements, kept := others.parts(), []any{}
		for i, item := range value {
			match := slices.IndexFunc(elements, func(element fieldpath.PathElement) bool { return selects(element, i, item) })
			if match < 0 {
				kept = append(kept, item)
			} else if element := elements[match]; !isTheirs(element) {
				kept = append(kept, RemoveOthers(item, own.Child(element), others.Child(element)))
			}
		}
		return kept
	}
	return value
}

func child(parent any, element fieldpath.PathElement) (any, bool) {
	if element.FieldName != nil {
		fields, _ := parent.(map[string]any)
		found, ok := fields[*element.FieldName]
		return found, ok
	}
	items, _ := parent.([]any)
	for i, item := range items {
		if selects(element, i, item) {
			return item, true
		}
	}
	return nil, false
}

// selects reports whether the element is for the item at this index of a list.
func selects(element fieldpath.PathElement, index int, item any) bool {
	return element.Index != nil && *element.Index == index || element.Index == nil && element.Equals(ListKeys{element}.Of(item))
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
