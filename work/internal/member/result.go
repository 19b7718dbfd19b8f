package member

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/status"
)

// Result is the outcome of one Reconcile. It does not change afterwards.
type Result struct {
	// UID is the Work's.
	UID types.UID
	// RequeueAt, if set, is when the next Reconcile is due even if nothing changes.
	RequeueAt time.Time

	summary        status.Work
	manifests      []manifestState
	appliedWorkUID types.UID
	pruneBackoff   kube.Backoff
	// droppedAt has when each object that is to be pruned was first found to have left the Work.
	droppedAt map[object.Ref]time.Time
	// pruneDelayed means that one of them has left too recently.
	pruneDelayed bool
	deferred     *deferredCleanUp
}

// Status returns the Work's status, by the latest verdicts. It returns false while one is still to come,
// during the delay before pruning, and for a nil Result.
func (r *Result) Status() (status.Work, bool) {
	if r == nil || r.pruneDelayed || r.summary.Deleting && r.summary.NotPruned == "" {
		return status.Work{}, false
	}
	w := r.summary
	for _, state := range r.manifests {
		m := state.Manifest
		switch view := state.watch.View(); {
		case w.DiffOnly && m.Succeeded() && view.Unreadable():
			m.Outcome = status.Outcome{Why: view.Verdict}
		case m.Reason == api.IsApplied && !state.expired():
			if !view.Observed {
				return status.Work{}, false
			}
			m.Verdict, m.Generation = view.Verdict, view.Generation
		}
		w.Manifests = append(w.Manifests, m)
	}
	return w, true
}

// Unblocked reports whether a dependency that a manifest waits for has become available, so that a Reconcile is due.
func (r *Result) Unblocked() bool {
	return slices.ContainsFunc(r.manifests, func(m manifestState) bool { return m.waitsFor != nil && r.manifests[*m.waitsFor].available() })
}

// StopUnusedWatches stops the watches that the next Result does not have. Either may be nil.
func (r *Result) StopUnusedWatches(ctx context.Context, next *Result) {
	for watch := range r.watches().Difference(next.watches()) {
		watch.Stop(ctx)
	}
}

func (r *Result) watches() sets.Set[*follow.Watch] {
	all := sets.New[*follow.Watch]()
	if r != nil {
		for _, m := range r.manifests {
			all.Insert(m.watch)
		}
	}
	return all.Delete(nil)
}

// requeue moves RequeueAt forward to a time that is set and earlier.
func (r *Result) requeue(at time.Time) {
	if !at.IsZero() && (r.RequeueAt.IsZero() || at.Before(r.RequeueAt)) {
		r.RequeueAt = at
	}
}
