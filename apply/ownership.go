package apply

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
)

const lastApplied = corev1.LastAppliedConfigAnnotation

// managed reports whether upyet owns any field of the object.
func managed(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == kube.FieldManager })
}

// predecessors are the managers under which kubectl apply wrote the object.
// Its server-side manager counts only until upyet has applied, after which it
// is somebody else's partial apply.
func predecessors(live *unstructured.Unstructured) sets.Set[string] {
	names := sets.New[string]()
	annotation := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", lastApplied))
	ours := managed(live)
	for _, e := range live.GetManagedFields() {
		switch {
		case e.Subresource != "" || e.FieldsV1 == nil || !strings.HasPrefix(e.Manager, "kubectl"):
		case e.Manager == "kubectl-client-side-apply",
			e.Manager == "kubectl" && e.Operation == metav1.ManagedFieldsOperationApply && !ours,
			len(csaupgrade.FindFieldsOwners([]metav1.ManagedFieldsEntry{e}, metav1.ManagedFieldsOperationUpdate, annotation)) > 0 && e.Manager != "kubectl-edit":
			names.Insert(e.Manager)
		}
	}
	return names
}

// takeOver makes the fields that kubectl applied upyet's own before applying,
// so that one which has left the file goes away, and a changed one is no conflict.
func (w *write) takeOver(live *unstructured.Unstructured) error {
	if live == nil || w.opts.DryRun {
		return nil
	}
	entries, managers := live.GetManagedFields(), predecessors(live)
	if len(managers) == 0 {
		return nil
	}
	for i, e := range entries {
		if managers.Has(e.Manager) && e.Subresource == "" {
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate // The only kind that csaupgrade moves.
			if ssa.IsSecret(live) && e.FieldsV1 != nil {
				ssa.FoldOwnedStringData(e.FieldsV1)
			}
		}
	}
	live = live.DeepCopy()
	live.SetManagedFields(entries)
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, managers, kube.FieldManager)
	if err != nil || patch == nil {
		return nil //nolint:nilerr // Ownership that cannot be read stays, and the apply reports any conflict with it.
	}
	_, err = w.conn.JSONPatch(w.writing, w.collection(w.n), w.n.id.name, patch)
	if kube.ObjectNotFound(err, w.n.id.name) {
		return nil
	}
	return err
}

// resolveConflicts reports whether the apply is worth sending again: without
// a replica count that an autoscaler owns, or, in a dry run, by force in
// place of the take-over that a dry run cannot make.
func (w *write) resolveConflicts(err error, live *unstructured.Unstructured) (retry, force bool) {
	var inherited sets.Set[string]
	if w.opts.DryRun && live != nil {
		inherited = predecessors(live)
	}
	var scaled []ssa.Conflict
	for _, c := range ssa.Conflicts(err) {
		switch {
		case c.Scale:
			scaled = append(scaled, c)
		case inherited.Has(c.Manager):
			force = true
		default:
			return false, false
		}
	}
	for _, c := range scaled {
		unstructured.RemoveNestedField(w.body.Object, strings.Split(strings.TrimPrefix(c.Field, "."), ".")...)
		w.warnings = append(w.warnings, fmt.Sprintf(
			"%s is left as %q scaled it; remove it from the file, or take it back with --force-conflicts", c.Field, c.Manager))
	}
	return force || len(scaled) > 0, force
}
