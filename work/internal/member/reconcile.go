package member

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/work/internal/api"
)

// maxRounds bounds the rounds of one Reconcile. A manifest needs another round if the last one wrote its CRD, or if its write lost a race.
const maxRounds = 3

// A reconciler holds the state of one Reconcile.
type reconciler struct {
	*Cluster
	work     *api.Work
	manager  string
	previous Result
	result   *Result

	// tasks has one for each manifest, in order.
	tasks []*task
	// store and inventory are nil for a Work that is only compared, and if storeErr is set.
	store     *appliedWorkStore
	inventory inventory.Inventory
	storeErr  *applyError
	// kinds are all that this Reconcile has asked discovery about.
	kinds []apis.Kind
}

func (r *reconciler) diffOnly() bool { return r.work.Strategy.Type == api.ReportDiff }

func (r *reconciler) useKind(kind apis.Kind) {
	r.kinds = append(r.kinds, kind)
	r.Kinds.Use(r.work.Name, kind)
}

// rejectAll fails every manifest of a Work that asks for something unsupported.
func (r *reconciler) rejectAll() {
	r.result.summary.Unsupported = r.work.Unsupported
	for i, raw := range r.work.Manifests {
		t := &task{}
		_ = t.decode(i, raw) // It names the manifest as far as it can.
		t.fail(failed(api.ManifestApplyFailed, unsupportedOption, r.work.Unsupported))
		r.tasks = append(r.tasks, t)
	}
}

func (r *reconciler) applyAll(ctx context.Context) error {
	r.result.summary.DiffOnly = r.diffOnly()
	if !r.diffOnly() {
		if err := r.Hub.AddFinalizer(ctx, r.work); err != nil {
			return err
		}
	}
	r.newTasks()
	if !r.diffOnly() {
		r.storeErr = r.openStore(ctx)
	}
	if r.store != nil && r.store.stored.UID != r.result.appliedWorkUID {
		r.result.appliedWorkUID = r.store.stored.UID
		for _, t := range r.tasks {
			t.due, t.ownedFields = true, digest{} // Their owner references are to an earlier AppliedWork.
		}
	}
	for range maxRounds {
		if !r.applyRound(ctx) {
			break
		}
	}
	if !r.diffOnly() {
		r.prune(ctx)
	}
	return nil
}

// newTasks carries over the state of each manifest that has not changed, wherever it has moved.
func (r *reconciler) newTasks() {
	known := map[digest]manifestState{}
	for _, state := range slices.Backward(r.previous.manifests) {
		known[state.digest] = state
	}
	now := time.Now()
	for i, raw := range r.work.Manifests {
		id := digest(sha256.Sum256(fmt.Appendf(nil, "%+v%s", r.work.Strategy, raw)))
		state, found := known[id]
		delete(known, id)
		if !found || !state.Succeeded() && r.previous.summary.Generation != r.work.Generation {
			state = manifestState{digest: id}
		}
		t := &task{manifestState: state, due: state.isDue(now)}
		failure := t.decode(i, raw)
		if failure != nil {
			t.fail(failure)
		} else {
			r.useKind(t.kind)
		}
		r.tasks = append(r.tasks, t)
	}
}

// applyRound reads and writes the objects that are due, and reports whether another round would get further.
func (r *reconciler) applyRound(ctx context.Context) bool {
	for _, t := range r.tasks {
		t.pending = nil
	}
	r.resolveAll(ctx)
	due := filter(r.tasks, func(t *task) bool { return t.due && t.resource.Kind != "" })
	inParallel(due, func(t *task) {
		t.due = false
		if r.storeErr != nil {
			t.fail(r.storeErr)
		} else {
			r.inspect(ctx, t)
		}
	})
	if !slices.ContainsFunc(due, (*task).isPending) {
		return false
	}
	p := r.buildPlan()
	r.deferDependents(ctx, p)
	writes := filter(due, (*task).isPending)
	if len(writes) == 0 {
		return false
	}
	failure := r.addToInventory(ctx, writes)
	if failure != nil {
		for _, t := range writes {
			t.fail(failure)
		}
		return false
	}
	nodeOf := func(t *task) *plan.Node { return p.Nodes[t.ID.Ordinal] }
	for _, batch := range plan.WriteBatches(writes, nodeOf) {
		inParallel(batch, func(t *task) { r.write(ctx, t, nodeOf(t)) })
	}
	return r.awaitNewKinds(ctx, writes) || slices.ContainsFunc(writes, func(t *task) bool { return t.due })
}

// buildPlan returns a plan whose nodes have the indexes of the tasks.
func (r *reconciler) buildPlan() *plan.Plan {
	objects := make([]plan.Object, len(r.tasks))
	for i, t := range r.tasks {
		objects[i] = plan.Object{Ref: t.ID.Ref(), Manifest: t.source}
	}
	return plan.Build(objects, "")
}

// awaitNewKinds waits briefly for discovery to list the kinds whose CRDs have
// just been written, and reports whether a manifest needs one.
func (r *reconciler) awaitNewKinds(ctx context.Context, writes []*task) (needed bool) {
	ctx, cancel := context.WithTimeout(ctx, kube.StartupGrace)
	defer cancel()
	unserved := filter(r.tasks, func(t *task) bool { return t.source != nil && t.resource.Kind == "" })
	for _, w := range writes {
		if !w.Succeeded() || !crd.Is(w.ID.GroupKind()) {
			continue
		}
		d := crd.Read(w.source)
		for _, t := range unserved {
			if t.ID.GroupKind() == d.GroupKind && slices.Contains(d.Served, t.ID.Version) {
				discovery.Await(ctx, r.Kinds.Tracker, t.kind, time.Time{}, func(a discovery.Answer) bool { return a.State == apis.Present })
				needed = true
			}
		}
	}
	return needed
}

// discover returns an answer about a kind that is in use. One that was requested before since does not count.
func (r *reconciler) discover(ctx context.Context, kind apis.Kind, since time.Time) discovery.Answer {
	answer, _ := discovery.Await(ctx, r.Kinds.Tracker, kind, since, nil) // If ctx has ended, it is Unknown.
	return answer
}

func (r *reconciler) finish(ctx context.Context) *Result {
	for _, t := range r.tasks {
		for _, watch := range t.startedWatches {
			if watch != t.watch {
				watch.Stop(ctx)
			}
		}
		r.result.manifests = append(r.result.manifests, t.manifestState)
		r.result.requeue(t.retryAt)
		if t.edited() && time.Now().Before(t.nextRepair) {
			r.result.requeue(t.nextRepair)
		}
	}
	r.Kinds.Retain(r.work.Name, r.kinds...)
	return r.result
}
