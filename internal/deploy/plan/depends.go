package plan

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/object"
)

// dependsOnAnnotation lists the objects that must be available before this one is written.
const dependsOnAnnotation = "config.kubernetes.io/depends-on"

func parseDependsOn(manifest *unstructured.Unstructured) ([]object.Ref, error) {
	var refs []object.Ref
	for text := range strings.SplitSeq(manifest.GetAnnotations()[dependsOnAnnotation], ",") {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		ref, ok := parseReference(text)
		if !ok {
			return nil, fmt.Errorf("%q in %s is neither GROUP/namespaces/NAMESPACE/KIND/NAME nor GROUP/KIND/NAME", text, dependsOnAnnotation)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

func parseReference(s string) (object.Ref, bool) {
	parts := strings.Split(s, "/")
	switch {
	case slices.Contains(parts[1:], ""), strings.ContainsAny(s, "% "), slices.Contains(parts, ".."), slices.Contains(parts, "."):
	case len(parts) == 3:
		return object.Ref{Kind: schema.GroupKind{Group: parts[0], Kind: parts[1]}, Name: parts[2]}, true
	case len(parts) == 5 && parts[1] == "namespaces":
		return object.Ref{Kind: schema.GroupKind{Group: parts[0], Kind: parts[3]}, Namespace: parts[2], Name: parts[4]}, true
	}
	return object.Ref{}, false
}
