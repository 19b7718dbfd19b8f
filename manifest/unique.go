package manifest

import (
	"maps"
	"reflect"

	"github.com/upyet/upyet/internal/object"
)

// Unique drops identical duplicates, and returns an error if two different
// objects have the same group, kind, namespace and name. namespaceOf returns
// the namespace that an object will be applied to. An object with only a
// generateName is never a duplicate.
func Unique(objects []Object, namespaceOf func(Object) string) ([]Object, error) {
	seen := make(map[object.Ref]Object, len(objects))
	unique := make([]Object, 0, len(objects))
	for _, obj := range objects {
		ref := object.Ref{Kind: obj.GroupVersionKind().GroupKind(), Namespace: namespaceOf(obj), Name: obj.GetName()}
		first, duplicate := seen[ref]
		switch {
		case !duplicate || ref.Name == "":
			seen[ref] = obj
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
