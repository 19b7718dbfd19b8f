package ssa

import "k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

// keepGeneratedSelector gives a Job whose manifest has an empty selector the one that the server has
// generated for it. The selector is atomic and immutable, so the empty one could be applied only once.
func keepGeneratedSelector(body, live *unstructured.Unstructured) {
	if body.GroupVersionKind().GroupKind().String() != "Job.batch" {
		return
	}
	manual, _, _ := unstructured.NestedBool(body.Object, "spec", "manualSelector")
	selector, hasSelector, _ := unstructured.NestedMap(body.Object, "spec", "selector")
	labels, _ := selector["matchLabels"].(map[string]any)
	generated, found, _ := unstructured.NestedMap(live.Object, "spec", "selector")
	if !manual && hasSelector && len(labels) == 0 && selector["matchExpressions"] == nil && found {
		_ = unstructured.SetNestedMap(body.Object, generated, "spec", "selector") // The path exists.
	}
}
