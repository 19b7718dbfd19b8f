package apply

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// actionOf returns what a write did. Except in a dry run, before holds only metadata.
func actionOf(before, after *unstructured.Unstructured, dryRun bool) wait.Action {
	var same bool
	switch {
	case before == nil || before.GetUID() != after.GetUID():
		return wait.Created
	case dryRun:
		same = diff.Equal(before, after)
	case before.GetResourceVersion() == after.GetResourceVersion():
		same = true
	case !ssa.Manages(kube.FieldManager, before) && !ssa.Manages(kube.FieldManager, after):
		// The manifest sets nothing but its name. The server still rewrites the managed fields once.
		same = true
	default:
		// A controller may have written the status in between.
		same = after.GetGeneration() > 0 && after.GetGeneration() == before.GetGeneration() && sameMetadata(before, after)
	}
	if same {
		return wait.Unchanged
	}
	return wait.Configured
}

func sameMetadata(a, b *unstructured.Unstructured) bool {
	return maps.Equal(a.GetLabels(), b.GetLabels()) && maps.Equal(a.GetAnnotations(), b.GetAnnotations()) &&
		reflect.DeepEqual(a.GetFinalizers(), b.GetFinalizers()) && reflect.DeepEqual(a.GetOwnerReferences(), b.GetOwnerReferences())
}
