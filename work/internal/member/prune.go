package member

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

// longestPruneRetry is the longest delay between two checks of what has not gone yet.
const longestPruneRetry = 10 * time.Second

// prune adds the UIDs of the applied objects to the inventory, and removes what has left the Work.
func (r *reconciler) prune(ctx context.Context) {
	if r.store == nil {
		r.retryPrune(r.previous.summary.NotPruned)
		return
	}
	blocker := slices.IndexFunc(r.tasks, func(t *task) bool { return t.blocksPrune })
	desired := prune.Desired{Refs: sets.New[object.Ref](), UIDs: sets.New[types.UID](), Incomplete: blocker >= 0}
	for _, t := range r.tasks {
		if t.ID.Resource != "" { // Without one, not even its namespace is certain.
			desired.Refs.Insert(t.ID.Ref())
		}
		if t.Reason == api.IsApplied && t.uid != "" {
			r.inventory.Put(newEntry(t.ID, t.uid))
			desired.UIDs.Insert(t.uid)
		}
		if t.driftedUID != "" { // KubeFleet's agent does not record such an object.
			r.inventory.Put(newEntry(t.ID, t.driftedUID))
		}
	}
	selection := prune.Select(r.inventory, desired)
	if withheld := selection.Withheld; len(withheld) > 0 {
		r.result.summary.NotPruned = fmt.Sprintf("nothing is pruned until %s is applied or removed; so far that keeps %s",
			status.Name(r.tasks[blocker].ID), firstOf(withheld[0], len(withheld)))
	}
	for _, e := range selection.Candidates {
		r.useKind(e.APIKind())
	}
	due := r.pruneDue(selection.Candidates)
	if time.Now().Before(due) {
		selection.Candidates, r.result.pruneDelayed = nil, true
		r.result.requeue(due)
	}
	pruner := prune.Pruner{
		Conn: r.Conn, Tracker: r.Kinds.Tracker, Store: r.store, Owner: workOwner{r}, Concurrency: concurrency, OnChange: r.onPruned, Keep: r.keepMoved(due),
	}
	remaining, err := pruner.Prune(ctx, r.inventory, selection)
	switch {
	case err != nil:
		r.retryPrune(classifySave(err).Why.Message)
	case len(remaining) > 0:
		r.retryPrune(fmt.Sprintf("%s: %s", firstOf(remaining[0].Entry, len(remaining)), remaining[0].Why))
	}
}

func firstOf(first inventory.Entry, count int) string {
	if count > 1 {
		return fmt.Sprintf("%s (and %d more)", first.Ref, count-1)
	}
	return first.Ref.String()
}

func (r *reconciler) onPruned(e inventory.Entry, action prune.Action) {
	if action == prune.Orphaned {
		r.OnChange(r.work.Name, Released, e.Ref) // The log and the metrics call it that.
	} else {
		r.OnChange(r.work.Name, Deleted, e.Ref)
	}
}

func (r *reconciler) retryPrune(why string) {
	r.result.summary.NotPruned = why
	r.result.requeue(time.Now().Add(r.result.pruneBackoff.Next(nil)))
}

// finalize removes all that a deleted Work has on the member, and then its finalizer. If the member is leaving the fleet, its objects stay.
func (r *reconciler) finalize(ctx context.Context) error {
	r.result.summary.Deleting = true
	if !slices.Contains(r.work.Finalizers, api.Finalizer) && r.result.deferred == nil {
		return nil
	}
	switch left, err := r.Hub.DeletedByLeave(ctx, r.work); {
	case err != nil:
		r.retryPrune(err.Error())
		return nil
	case left:
		return r.Hub.RemoveFinalizer(ctx, r.work)
	}
	r.useKind(AppliedWorkKind())
	store := r.newStore(r.work.Name)
	inv, err := store.Load(ctx)
	switch {
	case apierrors.IsNotFound(err) && r.discover(ctx, AppliedWorkKind(), time.Now()).State == apis.Absent:
	case err != nil:
		r.retryPrune("read the AppliedWork: " + kube.Describe(err))
	case store.stored != nil && !store.ofOtherMember():
		if deferred, err := r.deferCleanUp(ctx, store.stored); deferred {
			return err
		}
		r.store, r.inventory = store, inv
		r.prune(ctx)
		if r.pruned() {
			r.deleteAppliedWork(ctx)
		}
	}
	if !r.pruned() {
		return nil
	}
	return r.Hub.RemoveFinalizer(ctx, r.work)
}

func (r *reconciler) pruned() bool { return r.result.summary.NotPruned == "" && !r.result.pruneDelayed }

func (r *reconciler) deleteAppliedWork(ctx context.Context) {
	err := r.Conn.Delete(ctx, appliedWorks(), r.work.Name, prune.IfUnchanged(r.store.stored))
	if err != nil && !kube.ObjectNotFound(err, r.work.Name) {
		r.retryPrune("delete the AppliedWork: " + kube.Describe(err))
		return
	}
	r.index.Delete(r.work.Name)
}

// A workOwner is the Work as a prune.Owner. Its mark is an owner reference to its AppliedWork.
type workOwner struct{ r *reconciler }

func (o workOwner) Claims(_ inventory.Entry, live *unstructured.Unstructured) prune.Claims {
	all := live.GetOwnerReferences()
	ours := filter(all, o.r.isOurs)
	return prune.Claims{Ours: len(ours) > 0, Others: len(ours) < len(all)}
}

func (o workOwner) Orphan(ctx context.Context, col kube.Collection, live *unstructured.Unstructured) error {
	_, err := o.r.orphan(ctx, col, live, filter(live.GetOwnerReferences(), o.r.isOurs)...)
	return err
}

func (o workOwner) Neighbors(ctx context.Context, parent object.Ref) ([]inventory.Store, error) {
	if err := o.r.loadIndex(ctx); err != nil {
		return nil, err
	}
	var stores []inventory.Store
	for _, work := range o.r.index.Owners(parent) {
		if work != o.r.work.Name {
			stores = append(stores, o.r.newStore(work))
		}
	}
	return stores, nil
}
