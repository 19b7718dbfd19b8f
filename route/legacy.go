package route

import (
	"maps"
)

// convertV1beta1Ingress returns a copy of a v1beta1 Ingress, which old dumps hold, with its backends
// in the v1 form.
func convertV1beta1Ingress(fields map[string]any) map[string]any {
	spec, ok := convertBackends(fields["spec"]).(map[string]any)
	if !ok {
		return fields
	}
	if backend, ok := spec["backend"]; ok {
		spec["defaultBackend"] = backend
	}
	fields = maps.Clone(fields)
	fields["spec"] = spec
	return fields
}

func convertBackends(value any) any {
	switch v := value.(type) {
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = convertBackends(item)
		}
		return items
	case map[string]any:
		if name, old := v["serviceName"]; old {
			key := "number"
			if _, named := v["servicePort"].(string); named {
				key = "name"
			}
			return map[string]any{"service": map[string]any{"name": name, "port": map[string]any{key: v["servicePort"]}}}
		}
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = convertBackends(field)
		}
		return fields
	}
	return value
}
