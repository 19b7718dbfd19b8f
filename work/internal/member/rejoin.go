package member

import (
	"context"
	"errors"
	"time"

	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/hub"
)

// After a rejoin, KubeFleet's hub may write a Work for the binding from before the leave, delete it
// with that binding, and write it again for a new one. The second cannot come while the first has
// its finalizer. So a Work that has adopted its objects lately goes first, and its objects only if it stays away.
const (
	// rejoinPeriod is how long after a join that applies, and returnTime how long the Work has to come back.
	rejoinPeriod, returnTime = 10 * time.Minute, 20 * time.Second
	// clockResolution allows for two clocks and two timestamps that have whole seconds.
	clockResolution = 3 * time.Second
)

// A deferredCleanUp is for a deleted Work that may come back. If the agent stops meanwhile, the objects stay, as after the leave.
type deferredCleanUp struct {
	work *api.Work
	due  time.Time
}

// DeferredWork returns the Work if it is to be reconciled even after it has gone from the hub. r may be nil.
func (r *Result) DeferredWork() *api.Work {
	if r == nil || r.deferred == nil {
		return nil
	}
	return r.deferred.work
}

// deferCleanUp reports whether it is too early to prune the objects of a deleted Work. If so, it lets the Work go.
func (r *reconciler) deferCleanUp(ctx context.Context, applied *api.AppliedWork) (bool, error) {
	now := time.Now()
	switch deferred := r.result.deferred; {
	case deferred == nil && r.adoptedLately(applied, now):
		r.result.deferred = &deferredCleanUp{r.work, now.Add(returnTime)}
		r.result.requeue(now) // The finalizer goes only once this Result is kept.
		return true, nil
	case deferred == nil || !now.Before(deferred.due):
		return false, nil
	}
	r.result.requeue(r.result.deferred.due)
	if err := r.Hub.RemoveFinalizer(ctx, r.work); !errors.Is(err, hub.ErrNotFound) {
		return true, err
	}
	return true, nil
}

// adoptedLately reports whether the AppliedWork is from before a recent join. Each age is by its own cluster's clock.
func (r *reconciler) adoptedLately(applied *api.AppliedWork, now time.Time) bool {
	sinceJoin := r.Hub.Conn.ServerTime(now).Sub(r.Hub.JoinedAt)
	return r.Hub.KubeFleet && sinceJoin < rejoinPeriod && r.Conn.ServerTime(now).Sub(applied.CreationTimestamp.Time) > sinceJoin+clockResolution
}
