package object

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ConfigOf returns the ConfigMaps and the Secrets that a workload's containers read, and whether each is required.
func ConfigOf(workload *unstructured.Unstructured) map[Ref]bool {
	refs := map[Ref]bool{}
	visitMaps("", PodSpec(workload), func(field string, fields map[string]any) {
		ref := Ref{Namespace: workload.GetNamespace()}
		switch field {
		case "configMap", "configMapRef", "configMapKeyRef":
			ref.Kind.Kind = "ConfigMap"
		case "secret", "secretRef", "secretKeyRef":
			ref.Kind.Kind = "Secret"
		}
		if ref.Name = cmp.Or(text(fields, "name"), text(fields, "secretName")); ref.Name != "" && ref.Kind.Kind != "" {
			refs[ref] = refs[ref] || fields["optional"] != true
		}
	})
	return refs
}

// Needs returns the objects that a workload, an Ingress or a route names, and cannot work without.
func Needs(obj *unstructured.Unstructured) (refs []Ref) {
	add := func(kind, namespace, name string) {
		if name != "" {
			refs = append(refs, Ref{Kind: schema.GroupKind{Kind: kind}, Namespace: cmp.Or(namespace, obj.GetNamespace()), Name: name})
		}
	}
	for ref, required := range ConfigOf(obj) {
		if required {
			refs = append(refs, ref)
		}
	}
	add("ServiceAccount", "", text(PodSpec(obj), "serviceAccountName"))
	routes := strings.HasSuffix(obj.GroupVersionKind().Group, "networking.k8s.io")
	visitMaps("", obj.Object["spec"], func(field string, fields map[string]any) {
		switch {
		case field == "imagePullSecrets":
			add("Secret", "", text(fields, "name"))
		case field == "persistentVolumeClaim":
			add("PersistentVolumeClaim", "", text(fields, "claimName"))
		case routes && (field == "service" || field == "backendRefs"):
			add(cmp.Or(text(fields, "kind"), "Service"), text(fields, "namespace"), text(fields, "name"))
		case routes && (field == "tls" || field == "certificateRefs"):
			add("Secret", text(fields, "namespace"), cmp.Or(text(fields, "secretName"), text(fields, "name")))
		}
	})
	return refs
}

// visitMaps calls visit for each map in a value, with the name of the field that has it, or has its list.
func visitMaps(field string, value any, visit func(field string, fields map[string]any)) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			visitMaps(field, item, visit)
		}
	case map[string]any:
		visit(field, value)
		for name, inner := range value {
			visitMaps(name, inner, visit)
		}
	}
}

func text(fields map[string]any, name string) string {
	s, _ := fields[name].(string)
	return s
}
