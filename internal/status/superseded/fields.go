package superseded

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"
)

// replicas must not be modified.
var replicas = fieldpath.MakePathOrDie("spec", "replicas")

func under(path fieldpath.Path, names ...string) bool {
	return len(path) >= len(names) && slices.EqualFunc(path[:len(names)], names, named)
}

func named(element fieldpath.PathElement, name string) bool {
	return element.FieldName != nil && *element.FieldName == name
}

func inTemplate(path fieldpath.Path) bool {
	return under(path, "spec", "template") || under(path, "spec", "jobTemplate")
}

// removedByController reports whether the field is there for a controller to remove.
func removedByController(path fieldpath.Path) bool {
	return under(path, "metadata") || under(path, "spec", "schedulingGates") || under(path, "spec", "suspend")
}

// ignored reports whether a change of the field leaves the object the same version.
func ignored(path fieldpath.Path) bool {
	last := path[len(path)-1]
	return under(path, "status") || named(last, "kubectl.kubernetes.io/restartedAt") || named(last, corev1.LastAppliedConfigAnnotation) ||
		under(path, "metadata") && !under(path, "metadata", "labels") && !under(path, "metadata", "annotations")
}

// lookup returns the JSON value at a path of managedFields.
func lookup(obj *unstructured.Unstructured, path fieldpath.Path) (found any, ok bool) {
	found = obj.Object
	for _, element := range path {
		found, ok = child(found, element)
		if !ok {
			return nil, false
		}
	}
	return found, true
}

func child(parent any, element fieldpath.PathElement) (any, bool) {
	if element.FieldName != nil {
		fields, _ := parent.(map[string]any)
		found, ok := fields[*element.FieldName]
		return found, ok
	}
	items, _ := parent.([]any)
	for i, item := range items {
		switch {
		case element.Index != nil && *element.Index == i,
			element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item)),
			element.Key != nil && hasKey(item, *element.Key):
			return item, true
		}
	}
	return nil, false
}

func hasKey(item any, key value.FieldList) bool {
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(key, func(f value.Field) bool { return !value.Equals(f.Value, value.NewValueInterface(fields[f.Name])) })
}

// empty reports whether Go's omitempty would drop the value.
func empty(v any) bool {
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

func isZero(obj *unstructured.Unstructured, path fieldpath.Path) bool {
	count, _ := lookup(obj, path)
	return count == int64(0)
}
