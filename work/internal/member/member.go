// Package member brings a cluster in line with one Work at a time: it applies,
// compares and prunes.
//
// It writes no object before that is recorded in the Work's AppliedWork, and
// deletes none unless the record and the object agree that it is the Work's alone.
package member

import (
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/status"
)

// atOnce bounds one Work's requests in flight.
const atOnce = 8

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
	// Changed hears of each change to an object.
	Changed func(work string, action Action, id api.Identifier)

	tenants tenants
}

// Placement is what one Sync has made of a Work. It does not change afterwards, and may be nil.
type Placement struct {
	UID types.UID
	// Again, if set, is when the next Sync is due with no change to anything.
	Again time.Time

	summary status.Work
	items   []item
	ledger  types.UID
	pruning kube.Backoff
}

// Sync acts on a Work that has just been read, and does only what is due since
// the Placement before. Its error is the hub's, and then that Placement stands.
func (c *Cluster) Sync(ctx context.Context, w *api.Work, before *Placement) (*Placement, error) {
	p := &pass{Cluster: c, work: w, manager: managerOf(w.Name), result: &Placement{
		UID: w.UID, summary: status.Work{Generation: w.Generation, Size: w.Size}, pruning: kube.Backoff{First: firstRetry, Longest: longestPruneRetry},
	}}
	if before != nil && before.UID == w.UID {
		p.before = *before
		if p.result.ledger = before.ledger; before.summary.Generation == w.Generation {
			p.result.pruning = before.pruning
		}
	}
	var err error
	switch {
	case w.DeletionTimestamp != nil:
		err = p.cleanUp(ctx)
	case w.Unsupported != "":
		p.decline()
	default:
		err = p.place(ctx)
	}
	if err != nil {
		return nil, err
	}
	return p.finish(ctx), nil
}

// Status is the Work's, by the latest verdicts. There is none while one is still to come.
func (p *Placement) Status() (status.Work, bool) {
	if p == nil || p.summary.Deleting && p.summary.Remains == "" {
		return status.Work{}, false
	}
	w := p.summary
	for _, it := range p.items {
		m := it.Manifest
		switch view := it.watch.View(); {
		case w.DiffOnly && m.Succeeded() && view.Unreadable():
			m.Outcome = status.Outcome{Why: view.Verdict}
		case m.Reason == api.IsApplied && m.Verdict.State != health.Available:
			if m.Verdict, m.Generation = view.Verdict, view.Generation; !view.Seen {
				return status.Work{}, false
			}
		}
		w.Manifests = append(w.Manifests, m)
	}
	return w, true
}

// Retire stops the watches that the next Placement has no use for.
func (p *Placement) Retire(ctx context.Context, next *Placement) {
	for watch := range p.watches().Difference(next.watches()) {
		watch.Stop(ctx)
	}
}

func (p *Placement) watches() sets.Set[*follow.Watch] {
	all := sets.New[*follow.Watch]()
	if p != nil {
		for _, it := range p.items {
			all.Insert(it.watch)
		}
	}
	return all.Delete(nil)
}

func (p *Placement) again(at time.Time) {
	if !at.IsZero() && (p.Again.IsZero() || at.Before(p.Again)) {
		p.Again = at
	}
}

func each[T any](items []T, do func(T)) {
	turns := make(chan struct{}, atOnce)
	var running sync.WaitGroup
	for _, item := range items {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			do(item)
		})
	}
	running.Wait()
}

func those[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}
