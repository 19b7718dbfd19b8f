// Package member reconciles a cluster with a Work: it applies, compares and
// prunes. Different Works are reconciled concurrently.
//
// It writes no object before that is recorded in the Work's AppliedWork, and
// deletes none unless the record and the object agree that it is the Work's alone.
package member

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/status"
)

// concurrency bounds one Work's requests in flight.
const concurrency = 8

// Action is a change that was made to an object.
type Action string

// The actions.
const (
	Created    Action = "created"
	Configured Action = "configured"
	TakenOver  Action = "takenOver"
	Repaired   Action = "repaired"
	Released   Action = "released"
	Deleted    Action = "deleted"
)

// Cluster is the member. Calls for different Works may overlap.
type Cluster struct {
	Conn    *kube.Conn
	Hub     hub.Hub
	Kinds   *follow.Kinds
	Objects *follow.Objects
	// OnChange is called after each change to an object.
	OnChange func(work string, action Action, ref object.Ref)
	// OnMove is called with a Work that may now take an object over, as another has dropped it. It must not block.
	OnMove func(work string)

	index  appliedWorkIndex
	wanted wantedIndex
}

// Reconcile acts on a Work that has just been read, and does only what has become
// due since the previous Result, which may be nil. An error is that of a request
// to the hub, and the previous Result then stays valid.
func (c *Cluster) Reconcile(ctx context.Context, w *api.Work, previous *Result) (*Result, error) {
	r := &reconciler{Cluster: c, work: w, manager: fieldManager(w.Name), result: &Result{
		UID: w.UID, summary: status.Work{Generation: w.Generation, Size: w.Size, CauseAsReason: c.Hub.KubeFleet},
		pruneBackoff: kube.Backoff{First: firstRetry, Longest: longestPruneRetry},
	}}
	if previous != nil && previous.UID == w.UID {
		r.previous, r.result.appliedWorkUID, r.result.deferred = *previous, previous.appliedWorkUID, previous.deferred
		if previous.summary.Generation == w.Generation {
			r.result.pruneBackoff = previous.pruneBackoff
		}
	}
	var err error
	switch {
	case w.DeletionTimestamp != nil:
		err = r.finalize(ctx)
	case w.Unsupported != "":
		r.rejectAll()
	default:
		err = r.applyAll(ctx)
	}
	if err != nil {
		return nil, err
	}
	return r.finish(ctx), nil
}

// inParallel calls do for each task, and waits for all calls to return.
func inParallel(tasks []*task, do func(*task)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for _, t := range tasks {
		group.Go(func() error {
			do(t)
			return nil
		})
	}
	_ = group.Wait() // Failures are in the tasks.
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
