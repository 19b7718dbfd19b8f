package manifest

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Unique drops identical duplicates, and returns an error if two different
// objects have the same group, kind, namespace and name. namespaceOf returns
// the namespace that an object will be applied to. An object with only a
// generateName is never a duplicate.
func Unique(objects []Object, namespaceOf func(Object) string) ([]Object, error) {
	type identity struct {
		kind            schema.GroupKind
		namespace, name string
	}
	seen := make(map[identity]Object, len(objects))
	unique := make([]Object, 0, len(objects))
	for _, obj := range objects {
		id := identity{obj.GroupVersionKind().GroupKind(), namespaceOf(obj), obj.GetName()}
		first, repeated := seen[id]
		switch {
		case !repeated || id.name == "":
			seen[id] = obj
			unique = append(unique, obj)
		case !reflect.DeepEqual(withoutNamespace(first), withoutNamespace(obj)):
			return nil, errorAt(obj.Source, "%s is also defined, differently, at %s; remove or rename one", obj, first.Source)
		}
	}
	return unique, nil
}

func withoutNamespace(obj Object) map[string]any {
	fields := maps.Clone(obj.Object)
	metadata, _ := fields["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	delete(metadata, "namespace")
	fields["metadata"] = metadata
	return fields
}
