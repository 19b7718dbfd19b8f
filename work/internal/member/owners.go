package member

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/hub"
)

// owners are the owners of an object.
type owners struct {
	// ours means that the Work being reconciled is one. The other fields leave it out.
	ours  bool
	works []*api.Work
	// foreign are not Works of this member. stale are AppliedWorks whose Work is gone, or has dropped the object.
	foreign, stale []metav1.OwnerReference
	// moved means that a Work which is still on the hub has dropped the object.
	moved bool
}

func isAppliedWork(ref metav1.OwnerReference) bool {
	return ref.Kind == api.AppliedWorkKind && strings.HasPrefix(ref.APIVersion, api.Group+"/")
}

// isOurs goes by the name, so that it also holds for an AppliedWork that was deleted and created again.
func (r *reconciler) isOurs(ref metav1.OwnerReference) bool {
	return isAppliedWork(ref) && ref.Name == r.work.Name
}

func (r *reconciler) owns(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), r.isOurs)
}

func (r *reconciler) otherOwners(ctx context.Context, t *task, obj *unstructured.Unstructured) (o owners, _ *applyError) {
	for _, ref := range obj.GetOwnerReferences() {
		if r.isOurs(ref) {
			continue
		}
		if !isAppliedWork(ref) {
			o.foreign = append(o.foreign, ref)
			continue
		}
		store := r.newStore(ref.Name)
		if _, err := store.Load(ctx); err != nil {
			return o, classifyRead(err).wrap("read its owner, the AppliedWork " + ref.Name)
		}
		if store.ofOtherMember() {
			o.foreign = append(o.foreign, ref)
			continue
		}
		switch w, err := r.Hub.Get(ctx, ref.Name); {
		case errors.Is(err, hub.ErrNotFound), err == nil && t.droppedBy(w):
			o.stale, o.moved = append(o.stale, ref), o.moved || err == nil
		case err != nil:
			return o, unknown(err).wrap("read its owner, the Work " + ref.Name + " on the hub")
		default:
			o.works = append(o.works, w)
		}
	}
	return o, nil
}

// checkCoOwnership returns why the Work may not write the object. Joining another Work takes the consent of both.
func (o owners) checkCoOwnership(strategy api.Strategy, ours bool) *applyError {
	reason := api.FailedToTakeOver
	if ours {
		reason = api.ManifestApplyFailed
	}
	if len(o.foreign) > 0 && !strategy.AllowCoOwnership {
		return failed(reason, ownedByOthers, fmt.Sprintf("%s %s owns the object; set allowCoOwnership to share it", o.foreign[0].Kind, o.foreign[0].Name))
	}
	for _, w := range o.works {
		if !strategy.AllowCoOwnership || !ours && !w.Strategy.AllowCoOwnership {
			// The other Work may change its strategy, or lose its finalizer, with no change on the member.
			return failed(reason, ownedByOthers, fmt.Sprintf("the Work %s owns the object; set allowCoOwnership on both to share it", w.Name)).withRetry(retryFast)
		}
	}
	return nil
}

// conflictingWork returns the name of the Work behind a conflict, if its manifest contradicts the task's.
// Two Works that move to one new value must not hold each other to the old one.
func (o owners) conflictingWork(c ssa.Conflict, t *task) string {
	for _, w := range o.works {
		if fieldManager(w.Name) != c.Manager {
			continue
		}
		if other, _ := t.findIn(w); other != nil && !agree(other.body().Object, t.body().Object, "", c.Field) {
			return w.Name
		}
	}
	return ""
}

// findIn returns another Work's manifest for the same object. If there is none,
// unsure means that a manifest which does not decode may be for it.
func (t *task) findIn(w *api.Work) (match *task, unsure bool) {
	for _, raw := range w.Manifests {
		other := &task{}
		if other.decode(0, raw) != nil {
			unsure = true
		} else if other.ID.GroupKind() == t.ID.GroupKind() && other.ID.Name == t.ID.Name &&
			(!t.resource.Namespaced || cmp.Or(other.ID.Namespace, metav1.NamespaceDefault) == t.ID.Namespace) {
			other.ID, other.resource = t.ID, t.resource
			return other, false
		}
	}
	return nil, unsure || w.Unsupported != ""
}

// agree reports whether the fields that both have are equal. The conflicting
// one has to be equal as a whole, as it may be a map that the server does not merge.
func agree(a, b any, path, conflicting string) bool {
	left, isMap := a.(map[string]any)
	right, bothMaps := b.(map[string]any)
	if !isMap || !bothMaps || path == conflicting {
		return reflect.DeepEqual(a, b)
	}
	for key, value := range left {
		if other, shared := right[key]; shared && !agree(value, other, path+"."+key, conflicting) {
			return false
		}
	}
	return true
}

// droppedBy reports whether another Work no longer wants the task's object. Waiting for it to prune
// that would never end for a Namespace or a CRD, which stays while the task's Work uses it.
func (t *task) droppedBy(w *api.Work) bool {
	match, unsure := t.findIn(w)
	return w.DeletionTimestamp != nil || match == nil && !unsure
}
