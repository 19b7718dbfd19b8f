package diff

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/upyet/upyet/internal/object/managed"
)

// hasGoType reports whether the server decodes the kind into a Go type, which is where its defaults come from.
func hasGoType(gvk schema.GroupVersionKind) bool {
	return scheme.Scheme.Recognizes(gvk) || gvk.Group == "apiextensions.k8s.io" || gvk.Group == "apiregistration.k8s.io"
}

// canonical spells the values of a Body as the server stores them, such as
// "500m" for 0.5. A value that the server would omit as empty becomes null.
func canonical(body *unstructured.Unstructured) *unstructured.Unstructured {
	if !hasGoType(body.GroupVersionKind()) {
		return body
	}
	var stored map[string]any
	typed, err := scheme.Scheme.New(body.GroupVersionKind())
	if err == nil && runtime.DefaultUnstructuredConverter.FromUnstructured(body.Object, typed) == nil {
		stored, _ = runtime.DefaultUnstructuredConverter.ToUnstructured(typed) // Kubernetes' types always convert.
	}
	return &unstructured.Unstructured{Object: asStored(body.Object, stored).(map[string]any)}
}

// asStored returns the value with the scalars of stored. It keeps a field that the Go type lacks, as a newer server may have it.
func asStored(value, stored any) any {
	switch value := value.(type) {
	case map[string]any:
		storedFields, _ := stored.(map[string]any)
		fields := make(map[string]any, len(value))
		for name, field := range value {
			fields[name] = asStored(field, storedFields[name])
		}
		if len(fields) > 0 || stored != nil {
			return fields
		}
	case []any:
		storedItems, _ := stored.([]any)
		items := make([]any, len(value))
		copy(items, storedItems)
		for i, item := range value {
			items[i] = asStored(item, items[i])
		}
		if len(items) > 0 {
			return items
		}
	}
	if stored == nil && !managed.Empty(value) {
		return value
	}
	return stored
}
