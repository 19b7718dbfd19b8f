package applier

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/phrase"
)

// releaseTakeOver also removes what was added to a pod template by hand. What was added
// elsewhere stays: it may be a Secret's only copy of a value, or a request to keep the object.
func (w *writer) releaseTakeOver(live *unstructured.Unstructured) (takeOver ssa.InheritFromKubectl) {
	if live == nil {
		return takeOver
	}
	takeOver.Managers = w.release.Inherits
	// A program that embeds Helm has another name.
	if object.HelmRelease(live) != "" {
		for _, owner := range managed.Owners(managed.Entries(live), fieldpath.MakePathOrDie("metadata", "annotations", object.HelmNameAnnotation)) {
			takeOver.Managers = append(slices.Clip(takeOver.Managers), owner.Manager)
		}
	}
	for _, e := range live.GetManagedFields() {
		if e.Subresource != "" || !managed.IsManual(e.Manager) {
			continue
		}
		for _, path := range diff.Added(w.body, live, e.Manager) {
			if managed.InPodTemplate(path) && !w.ignores(ssa.Conflict{Field: path.String(), Manager: e.Manager}) {
				takeOver.Fields = append(takeOver.Fields, path)
			}
		}
	}
	return takeOver
}

// driftWarnings name what a release's write has put back.
func (w *writer) driftWarnings(after *unstructured.Unstructured) []string {
	before := w.before
	sameManifest := w.recorded(nil) == SameManifest
	switch {
	case before == nil && sameManifest && w.n.Ref.Kind.String() != "Job.batch":
		return []string{"it had been deleted since the last deploy, and is created again"}
	case before == nil || len(w.admission) > 0:
		return nil
	}
	var paths []fieldpath.Path
	if sameManifest {
		paths = diff.Outdated(w.body, before)
	}
	entries := managed.Entries(before)
	byHand, _ := managed.Split(entries, func(e managed.Entry) bool { return managed.IsManual(e.Manager) })
	for _, path := range byHand.Leaves() {
		was, _ := managed.Lookup(before.Object, path)
		now, _ := managed.Lookup(after.Object, path)
		covered := func(other fieldpath.Path) bool { return len(other) <= len(path) && other.Equals(path[:len(other)]) }
		if !reflect.DeepEqual(was, now) && !managed.Named(path[len(path)-1], corev1.LastAppliedConfigAnnotation) && !slices.ContainsFunc(paths, covered) {
			paths = append(paths, path)
		}
	}
	if count, _ := replicasOf(before); !sameManifest && count == 0 && differ(before, after, "spec", "replicas") && len(managed.Owners(entries, managed.Replicas())) == 0 {
		paths = append(paths, managed.Replicas())
	}
	if len(paths) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("%s had been changed since the last deploy; that is undone", phrase.List(managed.FormatAll(paths)))}
}
