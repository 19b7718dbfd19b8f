package applier

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/phrase"
)

// undone returns what kubectl rollout undo has put back in the pod template, and the manifest lacks.
// No apply would conflict over that, and yet the pods are those of another version.
func (w *writer) undone(live *unstructured.Unstructured) []fieldpath.Path {
	if live == nil || !ssa.Manages(managed.UndoManager, live) || !ssa.Manages(w.opts.FieldManager, live) {
		return nil
	}
	return diff.Undone(w.body, live)
}

func undoneError(paths []fieldpath.Path) applyError {
	return applyError{Verdict: failed(Conflict, fmt.Sprintf(
		"%q has added %s, which the file lacks; somebody changed that by hand, as with kubectl rollout undo: remove it with --force-conflicts, or copy the change into the file",
		managed.UndoManager, phrase.List(managed.FormatAll(paths))))}
}

// isSpelling returns a function that reports whether a conflict is only over how a value is written, such as 0.5 for 500m, or over a default.
func (w *writer) isSpelling(live *unstructured.Unstructured) func(ssa.Conflict) bool {
	same := diff.SameFields(w.body, live)
	return func(c ssa.Conflict) bool {
		return live != nil && !c.Scale && !managed.IsController(c.Manager) && same(c.Field)
	}
}

// leftoverWarnings name the fields that stay though the manifest lacks them: another deploy tool's, and those added to a pod template by hand.
func (w *writer) leftoverWarnings(written *unstructured.Unstructured) (warnings []string) {
	for _, e := range written.GetManagedFields() {
		if e.Manager == w.opts.FieldManager || e.Subresource != "" || !managed.IsTool(e.Manager) {
			continue
		}
		added := slices.DeleteFunc(diff.Added(w.body, written, e.Manager), func(path fieldpath.Path) bool {
			return managed.Under(path, "metadata") || managed.IsManual(e.Manager) && !managed.InPodTemplate(path)
		})
		if len(added) > 0 {
			warnings = append(warnings, fmt.Sprintf("%q has also set %s, which the file lacks; that stays until it is removed by hand", e.Manager, phrase.List(managed.FormatAll(added))))
		}
	}
	return warnings
}
