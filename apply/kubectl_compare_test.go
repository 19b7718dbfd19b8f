package apply_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// content returns an object, which may be nil, without its identity, its status, kubectl's record and what the server allocates.
func content(obj *unstructured.Unstructured) map[string]any {
	if obj == nil {
		return nil
	}
	obj = obj.DeepCopy()
	for _, name := range []string{"name", "namespace", "uid", "resourceVersion", "generation", "creationTimestamp", "managedFields"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", name)
	}
	for _, key := range []string{corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision", "deprecated.daemonset.template.generation"} {
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", key)
	}
	if len(obj.GetAnnotations()) == 0 {
		obj.SetAnnotations(nil)
	}
	delete(obj.Object, "status")
	if spec, _ := obj.Object["spec"].(map[string]any); obj.GetKind() == "Service" {
		ports, _ := spec["ports"].([]any)
		for _, port := range ports {
			markAllocated(port.(map[string]any), "nodePort")
		}
		markAllocated(spec, "clusterIP", "clusterIPs", "healthCheckNodePort")
	}
	return obj.Object
}

func markAllocated(fields map[string]any, names ...string) {
	for _, name := range names {
		if fields[name] != nil {
			fields[name] = "allocated"
		}
	}
}

// asKubectlSends returns what kubectl apply sends to create the object: no nulls, but "" for an annotation's.
func asKubectlSends(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj = obj.DeepCopy()
	obj.SetAnnotations(obj.GetAnnotations())
	walk("", obj.Object, func(_ string, value any) {
		if fields, isMap := value.(map[string]any); isMap {
			maps.DeleteFunc(fields, func(_ string, field any) bool { return field == nil })
		}
	})
	return obj
}

// walk visits a JSON value and then its parts, in a fixed order. A path is like .spec.ports[0].
func walk(path string, value any, visit func(path string, value any)) {
	visit(path, value)
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			walk(path+"."+name, value[name], visit)
		}
	case []any:
		for i, item := range value {
			walk(fmt.Sprintf("%s[%d]", path, i), item, visit)
		}
	}
}

// absent stands for the JSON of a field that an object lacks.
const absent = "absent"

// jsonAt returns the JSON of the value at a path.
func jsonAt(obj map[string]any, path string) string {
	found := absent
	walk("", obj, func(at string, value any) {
		if at == path {
			raw, _ := json.Marshal(value) // It was decoded from JSON.
			found = string(raw)
		}
	})
	return found
}

// A difference has the JSON of the two values at a path.
type difference struct{ path, from, to string }

func (d difference) String() string { return fmt.Sprintf("\n\t%s: %s → %s", d.path, d.from, d.to) }

// differences returns the smallest parts in which two objects differ. Lists of different lengths differ as a whole.
func differences(from, to map[string]any) (found []difference) {
	for _, path := range differingPaths("", from, to) {
		found = append(found, difference{path, jsonAt(from, path), jsonAt(to, path)})
	}
	return found
}

func differingPaths(path string, a, b any) (paths []string) {
	mapA, isMapA := a.(map[string]any)
	mapB, isMapB := b.(map[string]any)
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	switch {
	case reflect.DeepEqual(a, b):
	case isMapA && isMapB:
		both := map[string]any{}
		maps.Copy(both, mapA)
		maps.Copy(both, mapB)
		for _, name := range slices.Sorted(maps.Keys(both)) {
			fieldA, inA := mapA[name]
			fieldB, inB := mapB[name]
			if inA && inB {
				paths = append(paths, differingPaths(path+"."+name, fieldA, fieldB)...)
			} else {
				paths = append(paths, path+"."+name)
			}
		}
	case len(listA) > 0 && len(listA) == len(listB):
		for i := range listA {
			paths = append(paths, differingPaths(fmt.Sprintf("%s[%d]", path, i), listA[i], listB[i])...)
		}
	default:
		paths = append(paths, path)
	}
	return paths
}
