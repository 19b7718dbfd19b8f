package member

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

// holdBack takes the plan from each task that depends on a manifest which is
// not available. A repair does not wait, and nor does a write that changes nothing.
func (p *pass) holdBack(ctx context.Context, due []*task) {
	dependents := those(due, func(t *task) bool { return t.plan != nil && len(t.needs) > 0 && t.uid == "" })
	if len(dependents) == 0 {
		return
	}
	named := map[ssa.Reference]*task{}
	for _, t := range slices.Backward(p.tasks) {
		named[ssa.Reference{Kind: t.ID.GroupKind(), Namespace: t.ID.Namespace, Name: t.ID.Name}] = t
	}
	for _, t := range dependents {
		s, awaits := t.unmet(named)
		if s == nil {
			continue
		}
		live := t.plan.live
		if t.plan.owners.ours {
			if differences, unread := p.compare(ctx, t, live, api.PartialComparison); unread == nil && len(differences) == 0 {
				continue
			}
		}
		s.blind = true // What it replaces stays until it is there.
		t.fail(s)
		t.plan, t.awaits = nil, awaits
		p.follow(ctx, t, live, "")
	}
}

func (t *task) unmet(named map[ssa.Reference]*task) (_ *setback, awaits *int) {
	for _, r := range t.needs {
		need := named[r]
		if need == nil {
			need = named[ssa.Reference{Kind: r.Kind, Namespace: cmp.Or(r.Namespace, t.ID.Namespace), Name: r.Name}]
		}
		switch {
		case need == nil:
			name := status.Name(api.Identifier{Kind: r.Kind.Kind, Namespace: r.Namespace, Name: r.Name})
			return refused(api.ManifestApplyFailed, unsupportedOption, fmt.Sprintf("it depends on %s, which is not in this Work; add that, or remove the reference", name)), nil
		case need.plan != nil || !need.done():
			return delayed(apply.WaitingForDependency, fmt.Sprintf("waits for %s to be available", status.Name(need.ID))), new(need.ID.Ordinal)
		}
	}
	return nil, nil
}

func (it *item) done() bool {
	return it.Reason == api.IsApplied && (it.Verdict.State == health.Available || wait.Options{}.Done(it.watch.View().Verdict.State))
}

// Unblocked reports that what a manifest waits for has become available, so that a Sync is due.
func (p *Placement) Unblocked() bool {
	return slices.ContainsFunc(p.items, func(it item) bool { return it.awaits != nil && p.items[*it.awaits].done() })
}
