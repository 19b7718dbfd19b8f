package ssa

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// DependsOnAnnotation lists the objects that have to be available before this one is written.
const DependsOnAnnotation = "config.kubernetes.io/depends-on"

// Reference names an object. One with no namespace may also mean an object next to the one that has it.
type Reference struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// DependsOn reads the annotation.
func DependsOn(obj *unstructured.Unstructured) (references []Reference, _ error) {
	for text := range strings.SplitSeq(obj.GetAnnotations()[DependsOnAnnotation], ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		r, ok := parseReference(text)
		if !ok {
			return nil, fmt.Errorf("%q in %s is neither GROUP/namespaces/NAMESPACE/KIND/NAME nor GROUP/KIND/NAME", text, DependsOnAnnotation)
		}
		references = append(references, r)
	}
	return references, nil
}

func parseReference(s string) (Reference, bool) {
	parts := strings.Split(s, "/")
	switch {
	case slices.Contains(parts[1:], ""), strings.ContainsAny(s, "% "), slices.Contains(parts, ".."), slices.Contains(parts, "."):
	case len(parts) == 3:
		return Reference{Kind: schema.GroupKind{Group: parts[0], Kind: parts[1]}, Name: parts[2]}, true
	case len(parts) == 5 && parts[1] == "namespaces":
		return Reference{schema.GroupKind{Group: parts[0], Kind: parts[3]}, parts[2], parts[4]}, true
	}
	return Reference{}, false
}
