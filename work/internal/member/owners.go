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

// owners are those of an object, besides the Work at hand.
type owners struct {
	// ours means that the Work at hand is one too.
	ours  bool
	works []*api.Work
	// foreign are no Works of this member's. leftBehind are AppliedWorks whose Work is gone, or has let go of the object.
	foreign, leftBehind []metav1.OwnerReference
}

func isAppliedWork(ref metav1.OwnerReference) bool {
	return ref.Kind == api.AppliedWorkKind && strings.HasPrefix(ref.APIVersion, api.Group+"/")
}

// isOurs goes by the name, so that it also holds for an AppliedWork that was deleted and made again.
func (p *pass) isOurs(ref metav1.OwnerReference) bool {
	return isAppliedWork(ref) && ref.Name == p.work.Name
}

func (p *pass) owns(obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetOwnerReferences(), p.isOurs)
}

func (p *pass) otherOwners(ctx context.Context, t *task, obj *unstructured.Unstructured) (o owners, _ *setback) {
	for _, ref := range obj.GetOwnerReferences() {
		if p.isOurs(ref) {
			continue
		}
		if !isAppliedWork(ref) {
			o.foreign = append(o.foreign, ref)
			continue
		}
		l, err := p.readLedger(ctx, ref.Name)
		if err != nil {
			return o, unread(err).about("read its owner, the AppliedWork " + ref.Name)
		}
		if l != nil && l.Spec.WorkNamespace != p.Hub.Namespace {
			o.foreign = append(o.foreign, ref)
			continue
		}
		switch w, err := p.Hub.Work(ctx, ref.Name); {
		case errors.Is(err, hub.ErrGone), err == nil && t.letGo(w):
			o.leftBehind = append(o.leftBehind, ref)
		case err != nil:
			return o, unknown(err).about("read its owner, the Work " + ref.Name + " on the hub")
		default:
			o.works = append(o.works, w)
		}
	}
	return o, nil
}

// objection says why the Work may not write the object. Joining another Work takes the consent of both.
func (o owners) objection(strategy api.Strategy, ours bool) *setback {
	reason := api.FailedToTakeOver
	if ours {
		reason = api.ManifestApplyFailed
	}
	if len(o.foreign) > 0 && !strategy.AllowCoOwnership {
		return refused(reason, ownedByOthers, fmt.Sprintf("%s %s owns the object; set allowCoOwnership to share it", o.foreign[0].Kind, o.foreign[0].Name))
	}
	for _, w := range o.works {
		if !strategy.AllowCoOwnership || !ours && !w.Strategy.AllowCoOwnership {
			// The other Work may change its mind, or lose its finalizer, with no change on the member.
			return refused(reason, ownedByOthers, fmt.Sprintf("the Work %s owns the object; set allowCoOwnership on both to share it", w.Name)).retried(soon)
		}
	}
	return nil
}

// rival names the Work behind a conflict, if its manifest contradicts the task's.
// Two Works that move to one new value must not hold each other to the old one.
func (o owners) rival(c ssa.Conflict, t *task) string {
	for _, w := range o.works {
		if managerOf(w.Name) != c.Manager {
			continue
		}
		if other, _ := t.twinIn(w); other != nil && !agree(other.body().Object, t.body().Object, "", c.Field) {
			return w.Name
		}
	}
	return ""
}

// twinIn finds another Work's manifest for the same object. With none, unsure means that one which does not decode may be it.
func (t *task) twinIn(w *api.Work) (twin *task, unsure bool) {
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

// agree reports whether the fields that both have are equal. The contested
// one has to be equal as a whole, as it may be a map that the server does not merge.
func agree(a, b any, path, contested string) bool {
	left, isMap := a.(map[string]any)
	right, bothMaps := b.(map[string]any)
	if !isMap || !bothMaps || path == contested {
		return reflect.DeepEqual(a, b)
	}
	for key, value := range left {
		if other, shared := right[key]; shared && !agree(value, other, path+"."+key, contested) {
			return false
		}
	}
	return true
}

// letGo reports that another Work no longer wants the task's object. Waiting for it to prune
// that would never end for a Namespace or a CRD, which stays while the task's Work uses it.
func (t *task) letGo(w *api.Work) bool {
	twin, unsure := t.twinIn(w)
	return w.DeletionTimestamp != nil || twin == nil && !unsure
}
