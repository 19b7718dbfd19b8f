package member

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
)

// After freeRepairs that follow each other within longestRepairDelay, repairs
// back off, so that a fight with another controller stays slow.
const (
	freeRepairs        = 3
	longestRepairDelay = 30 * time.Second
)

// write carries out the task's pending write. n is its node in the plan.
func (r *reconciler) write(ctx context.Context, t *task, n *plan.Node) {
	body := t.body()
	body.SetOwnerReferences([]metav1.OwnerReference{r.store.ownerReference(t.pending.live)})
	r.annotateHash(t, body)
	result, err := ssa.Write(ctx, r.Conn, t.collection(), body, r.writeOptions(t))
	obj := result.Object
	if stale := t.pending.owners.stale; err == nil && len(stale) > 0 {
		obj, err = r.orphan(ctx, t.collection(), obj, stale...)
	}
	if err != nil {
		r.failWrite(t, n, err)
		r.ensureWatch(ctx, t, result.Before, "")
		return
	}

	action, change := r.actionOf(t, result.Before, obj)
	if action != "" {
		r.OnChange(r.work.Name, action, t.ID.Ref())
	}
	if action == Repaired {
		t.recordRepair(time.Now())
	}
	t.uid, t.created, t.ownedFields = obj.GetUID(), obj.GetCreationTimestamp().Time, r.digestOwnedFields(obj)
	r.markAppliedWithDrift(t, obj)
	r.ensureWatch(ctx, t, obj, change)
}

// writeOptions let the write succeed only on what inspect has read: on nothing,
// on an object that is this Work's alone and may be overwritten, or on that version of any other.
func (r *reconciler) writeOptions(t *task) ssa.Options {
	forces, owners := r.work.Strategy.Forces(), t.pending.owners
	opts := ssa.Options{
		Manager: r.manager, Predecessor: kubeFleetManager, Live: t.pending.live, Precondition: ssa.SameVersion, Force: forces && len(owners.works) == 0,
		MayForce: func(c ssa.Conflict) bool {
			// A Work that has dropped the object, or wants the same value now, does not have to agree.
			return owners.conflictingWork(c, t) == "" && (forces || strings.HasPrefix(c.Manager, managerPrefix))
		},
	}
	if owners.ours && len(owners.works) == 0 && r.work.Strategy.WhenToApply != api.IfNotDrifted {
		opts.Precondition = ssa.SameUID
	}
	if owners.ours && len(owners.foreign) == 0 && forces {
		// Whoever wrote the object before its take-over would keep a field that leaves the manifest.
		opts.TakeOver = ssa.OwnExclusively{PeerPrefix: managerPrefix}
	}
	return opts
}

// failWrite leaves a task that has lost a race due for the next round.
func (r *reconciler) failWrite(t *task, n *plan.Node, err error) {
	for _, c := range ssa.Conflicts(err) {
		if other := t.pending.owners.conflictingWork(c, t); other != "" {
			message := fmt.Sprintf("the Work %s sets another value for %s; make the two agree", other, c.Field)
			t.fail(failed(api.ManifestApplyFailed, apply.Conflict, message).withRetry(retrySlow))
			return
		}
	}
	class := ssa.Explain(err).Class
	t.due = class == ssa.Race
	if class == ssa.KindNotFound {
		r.Kinds.Tracker.Recheck(t.kind, time.Now())
	}
	if class == ssa.NamespaceNotFound && n.Namespace != nil {
		t.fail(notYet(apply.WaitingForDependency, fmt.Sprintf("waits for %s to be applied", n.Namespace.Ref)).withRetry(retryFast))
		return
	}
	t.fail(classifyWrite(err))
}

// actionOf returns what a write did, for the log and for the watch. Both are empty if it changed nothing.
func (r *reconciler) actionOf(t *task, before, after *unstructured.Unstructured) (Action, wait.Action) {
	switch {
	case before == nil && t.uid != "":
		return Repaired, wait.Created
	case before == nil:
		return Created, wait.Created
	case !t.pending.owners.ours:
		return TakenOver, wait.Configured
	case r.Objects.Fingerprint(t.resource, before) == r.Objects.Fingerprint(t.resource, after):
		return "", ""
	case t.uid != "":
		return Repaired, wait.Configured
	}
	return Configured, wait.Configured
}

func (t *task) recordRepair(now time.Time) {
	if now.Sub(t.nextRepair) > longestRepairDelay {
		t.repairs = 0
	}
	t.repairs, t.nextRepair = t.repairs+1, now
	if beyond := t.repairs - freeRepairs; beyond > 0 {
		t.nextRepair = now.Add(min(250*time.Millisecond<<min(beyond, 8), longestRepairDelay))
	}
}

func (t *task) markApplied() {
	t.succeed(api.IsApplied, "applied", nil)
	if t.repairs > 2*freeRepairs && time.Since(t.nextRepair) < longestRepairDelay {
		t.Why.Message = "applied, but something on the member kept changing it; leave that field out of the manifest"
	}
}
