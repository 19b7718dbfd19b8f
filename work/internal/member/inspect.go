package member

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
)

// maxClockSkew allows for the difference between the member's clock and the agent's.
const maxClockSkew = time.Minute

// inspect reads the object, and either sets a pending write or the outcome of the task.
func (r *reconciler) inspect(ctx context.Context, t *task) {
	live, err := r.Conn.Find(ctx, t.collection(), t.ID.Name)
	if err != nil {
		if apierrors.IsNotFound(err) {
			r.Kinds.Tracker.Recheck(t.kind, time.Now())
		}
		t.fail(classifyRead(err))
		return
	}
	switch gone := live == nil || live.GetDeletionTimestamp() != nil; {
	case r.diffOnly():
		r.reportDiff(ctx, t, live)
	case gone && r.expiredAfterFinishing(t):
		return
	case live == nil:
		t.pending = &pendingWrite{}
	case gone:
		t.fail(notYet(health.Deleting, "the old object is still being deleted; it is made again once it has gone"))
	default:
		if failure := r.checkOwnership(ctx, t, live); failure != nil {
			t.fail(failure)
		}
	}
	if !t.isPending() {
		r.ensureWatch(ctx, t, live, "")
	}
}

// checkOwnership returns why the Work may not write an object that exists. Otherwise it sets a pending write, if one is needed.
func (r *reconciler) checkOwnership(ctx context.Context, t *task, live *unstructured.Unstructured) *applyError {
	strategy := r.work.Strategy
	ours := r.owns(live) || r.inventory[t.ID.Ref()].UID == live.GetUID()
	others, failure := r.otherOwners(ctx, t, live)
	if failure != nil {
		return failure
	}
	takesOver := !ours && !others.moved
	if takesOver && strategy.WhenToTakeOver == api.Never && len(others.works) == 0 {
		return failed(api.NotTakenOver, alreadyExists, "the object exists, and whenToTakeOver is Never; delete it on the member, or allow the take-over")
	}
	if takesOver && strategy.WhenToTakeOver == api.Never {
		return failed(api.NotTakenOver, ownedByOthers, "the Work "+others.works[0].Name+" owns the object, and whenToTakeOver is Never").withRetry(retryFast)
	}
	if failure := others.checkCoOwnership(strategy, ours); failure != nil {
		return failure
	}
	if takesOver && strategy.WhenToTakeOver == api.IfNoDiff {
		differences, failure := r.compare(ctx, t, live, r.work.Strategy.Comparison)
		if failure != nil {
			failure.Reason = api.FailedToTakeOver
			return failure
		}
		if len(differences) > 0 {
			failure := failed(api.FailedToTakeOver, alreadyExists, "the object exists with another "+differences[0].Path+", and whenToTakeOver is IfNoDiff; see diffDetails")
			failure.Differences = differences
			return failure
		}
	}
	// Whoever changes or removes a field takes it out of the Work's field set, so while that is unchanged nothing has drifted.
	unchanged := ours && t.uid == live.GetUID() && t.ownedFields == r.digestOwnedFields(live)
	if ours {
		if failure := r.checkDrift(ctx, t, live, unchanged); failure != nil {
			return failure
		}
	}
	if unchanged && len(others.stale) == 0 {
		r.markAppliedWithDrift(t, live)
	} else {
		others.ours = ours
		t.pending = &pendingWrite{live, others}
	}
	return nil
}

// expiredAfterFinishing reports whether the missing object is a Job that its ttlSecondsAfterFinished
// has deleted, which must not be run again. If so, it sets the outcome of the task.
func (r *reconciler) expiredAfterFinishing(t *task) bool {
	ttl, hasTTL, _ := unstructured.NestedInt64(t.source.Object, "spec", "ttlSecondsAfterFinished")
	switch {
	case !hasTTL || t.ID.GroupKind().String() != "Job.batch":
		return false
	case t.expired():
		return true
	case time.Now().Add(maxClockSkew).Before(t.created.Add(time.Duration(ttl) * time.Second)):
		return false // Its TTL cannot have expired, so someone has deleted it.
	case t.watch.Judges():
		// The watch knows how it ended, or soon will, and triggers another Reconcile if it was cut short.
		if t.watch.View().Verdict.State == health.Missing {
			return false
		}
		t.markApplied()
		t.fingerprint = t.watch.View().Fingerprint
		return true
	case r.inventory[t.ID.Ref()].UID == "" || !r.reportedAvailable(t.ID):
		return false
	}
	t.markApplied()
	t.Verdict = health.Verdict{State: health.Available, Reason: health.Completed, Message: "completed, and was deleted by its ttlSecondsAfterFinished"}
	if r.Objects.Skips(t.resource, t.ID.Name) {
		t.Verdict = follow.Skipped()
	}
	return true
}

// reportedAvailable reports whether the Work's status, perhaps from an earlier agent, has the manifest as available in this generation.
func (r *reconciler) reportedAvailable(id api.Identifier) bool {
	s := api.ReadStatus(r.work.Object)
	all := meta.FindStatusCondition(s.Conditions, string(api.Available))
	return all != nil && all.ObservedGeneration == r.work.Generation && (meta.IsStatusConditionTrue(s.Conditions, all.Type) ||
		slices.ContainsFunc(s.Manifests, func(m api.ManifestStatus) bool {
			return m.Identifier == id && meta.IsStatusConditionTrue(m.Conditions, all.Type)
		}))
}
