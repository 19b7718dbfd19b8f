package release

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/release/internal/record"
	"github.com/upyet/upyet/wait"
)

// left returns the objects that have left the input, and that the deploy deals with.
func (d *deploy) left() (entries []inventory.Entry) {
	for _, o := range d.index.Sorted() {
		// A rollback undoes a deploy even if that pruned nothing.
		if o.Left && (d.opts.Prune != PruneNone || d.target != nil && o.Added > d.target.Number) {
			entries = append(entries, o.Entry())
		}
	}
	return entries
}

func (d *deploy) newPruning() *pruning {
	p := d.session.newPruning()
	p.desired = d.desired
	for _, obj := range d.in.objects {
		p.noteNeeds(obj.Unstructured, cmp.Or(obj.GetNamespace(), d.name.Namespace))
	}
	if d.target != nil {
		p.rollbackTo = d.target.Number
	}
	return p
}

// pruneLeft records the deploy so far, and prunes. It deletes nothing unless the record can be written.
func (d *deploy) pruneLeft() {
	entries := d.left()
	if len(entries) == 0 {
		return
	}
	ctx, cancel := d.timeLeft(finishTimeout)
	defer cancel()
	if slices.ContainsFunc(entries, func(e inventory.Entry) bool { return d.mayPrune(d.index.Objects[e.Ref]) }) && !d.save(ctx) {
		return
	}
	d.pruned = d.newPruning().run(entries)
}

// A pruning deletes some objects of the session's index, and waits until they have gone. It is a prune.Owner.
type pruning struct {
	*session
	keeper
	// recorded is the index as the pruning found it.
	recorded map[object.Ref]record.Object
	// desired are the objects of the input, which an entry under another name may stand for.
	desired sets.Set[types.UID]
	// rollbackTo is the revision that a rollback returns to. final means that no record will be left to keep anything in.
	rollbackTo int
	final      bool
	// unrecorded means that the index has objects that the user has named, and that are in no release.
	unrecorded bool
	tracker    *discovery.Tracker

	mu sync.Mutex
	// deleted are the objects that are known to be on their way out. released says why others have left the record and stay.
	deleted  sets.Set[object.Ref]
	released map[object.Ref]string
	// unrestored are the released objects that a rollback could not put back.
	unrestored sets.Set[object.Ref]
	// neededBy maps what must stay to an object that needs it.
	neededBy map[object.Ref]object.Ref
}

func (s *session) newPruning() *pruning {
	return &pruning{
		session: s, recorded: maps.Clone(s.index.Objects), deleted: sets.New[object.Ref](),
		released: map[object.Ref]string{}, unrestored: sets.New[object.Ref](), neededBy: map[object.Ref]object.Ref{},
	}
}

// run returns an item for each object that it has found. It removes those that have gone or were released from the index.
func (p *pruning) run(entries []inventory.Entry) (items []wait.Item) {
	if len(entries) == 0 {
		return nil
	}
	ctx, cancel := p.timeLeft(finishTimeout)
	defer cancel()
	p.tracker = discovery.Start(ctx, p.newClient())
	defer p.tracker.Stop()
	pruner := prune.Pruner{
		Conn: p.conn, Tracker: p.tracker.Tracker, Store: indexStore{p.session}, Owner: p, Keep: p.keep, OnChange: p.onChange,
		Concurrency: cmp.Or(max(p.opts.Apply.Wait.Concurrency, 0), wait.DefaultConcurrency), AwaitPods: true, DryRun: p.opts.Apply.DryRun,
	}
	inv, _ := pruner.Store.Load(ctx) // It is in memory.

	shown := map[object.Ref]wait.Item{}
	backoff, failing, began := kube.Backoff{First: 20 * time.Millisecond, Longest: time.Second}, kube.FailureTimer{}, time.Now()
	for candidates := entries; len(candidates) > 0; {
		remaining, _ := pruner.Prune(ctx, inv, prune.Selection{Candidates: candidates})
		if ctx.Err() != nil && len(shown) > 0 {
			break // The pass before says more.
		}
		permanent := failing.Expired(slices.ContainsFunc(remaining, isPermanent))
		p.show(candidates, remaining, permanent, shown)
		candidates = nil
		for _, r := range remaining {
			if o := p.index.Objects[r.Ref]; r.Kept {
				o.Kept = true
				p.index.Objects[r.Ref] = o
			} else {
				candidates = append(candidates, r.Entry)
			}
		}
		// With no time to wait, a deletion still gets a moment, as the next batch waits for it.
		once := p.opts.Apply.Wait.Once && time.Since(began) > kube.StartupGrace
		if len(candidates) > 0 && (permanent || once || pruner.DryRun && !slices.ContainsFunc(remaining, hasFailed) || !kube.Sleep(ctx, backoff.Next(nil), nil)) {
			break
		}
	}
	for _, e := range entries {
		if item, found := shown[e.Ref]; found {
			items = append(items, item)
		}
	}
	return items
}

func hasFailed(r prune.Remaining) bool { return r.Err != nil }

func isPermanent(r prune.Remaining) bool { return r.Err != nil && kube.Classify(r.Err).IsPermanent() }

func (p *pruning) onChange(e inventory.Entry, action prune.Action) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if action == prune.Deleted {
		p.deleted.Insert(e.Ref)
	}
}

// An indexStore is the session's index as an inventory.Store. Saving changes only the index in memory: an
// entry whose object has gone does no harm, so the record is written once, with the outcome.
type indexStore struct{ *session }

func (s indexStore) Owner() string { return "the release" }

func (s indexStore) Load(context.Context) (inventory.Inventory, error) {
	inv := make(inventory.Inventory, len(s.index.Objects))
	for _, o := range s.index.Objects {
		inv.Put(o.Entry())
	}
	return inv, nil
}

func (s indexStore) Save(_ context.Context, inv inventory.Inventory) error {
	for ref := range s.index.Objects {
		if _, kept := inv[ref]; !kept {
			delete(s.index.Objects, ref)
		}
	}
	return nil
}
