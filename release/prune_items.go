package release

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/wait"
)

// withItems appends the items of hooks or of a pruning to a report.
func (s *session) withItems(report wait.Report, items []wait.Item) wait.Report {
	if len(items) == 0 {
		return report
	}
	report.Items = slices.Concat(report.Items, items)
	report.State = s.opts.Apply.Wait.Summarize(report.Items).State
	code := s.opts.Apply.Wait.Summarize(items).ExitCode
	if report.ExitCode == wait.ExitOK || report.ExitCode == wait.ExitNotYet && code != wait.ExitOK {
		report.ExitCode = code
	}
	return report
}

// show updates the items of the candidates after one pass.
func (p *pruning) show(candidates []inventory.Entry, remaining []prune.Remaining, permanent bool, shown map[object.Ref]wait.Item) {
	byRef := map[object.Ref]*prune.Remaining{}
	for i, r := range remaining {
		byRef[r.Ref] = &remaining[i]
		if r.Terminating {
			p.deleted.Insert(r.Ref)
		}
	}
	for _, e := range candidates {
		item := wait.Item{
			Cluster: p.opts.Apply.Wait.Cluster, APIVersion: schema.GroupVersion{Group: e.Ref.Kind.Group, Version: e.Version}.String(),
			Kind: e.Ref.Kind.Kind, Namespace: e.Ref.Namespace, Name: e.Ref.Name,
		}
		item.Verdict, item.Action = p.verdictOn(e.Ref, byRef[e.Ref], permanent)
		old, wasShown := shown[e.Ref]
		switch {
		case item.Reason == "" && wasShown:
			delete(shown, e.Ref)
			p.drop(old)
		case item.Reason != "" && (item.Message != old.Message || item.State != old.State):
			shown[e.Ref] = item
			p.notify(item)
		}
	}
}

// verdictOn returns the zero Verdict for an object that had gone already. r is nil if the object has left the inventory.
func (p *pruning) verdictOn(ref object.Ref, r *prune.Remaining, permanent bool) (v health.Verdict, action wait.Action) {
	action = wait.NotApplied
	if p.deleted.Has(ref) {
		action = wait.Pruned
	}
	switch {
	case r == nil && action == wait.Pruned && p.opts.Apply.DryRun, r != nil && r.Terminating && p.opts.Apply.DryRun:
		return health.Verdict{State: health.Missing, Reason: Pruned, Message: "would be deleted"}, action
	case r == nil && action == wait.Pruned:
		return health.Verdict{State: health.Missing, Reason: Pruned, Message: "deleted"}, action
	case r == nil && p.unrestored.Has(ref):
		return health.Verdict{State: health.Failed, Reason: Released, Message: p.released[ref]}, wait.Kept
	case r == nil && p.released[ref] != "":
		return health.Verdict{State: health.Untrackable, Reason: Released, Message: p.released[ref]}, wait.Kept
	case r == nil && p.unrecorded:
		return health.Verdict{State: health.Missing, Reason: wait.NotFound, Message: "does not exist"}, ""
	case r == nil:
		return v, ""
	case r.Kept && p.neededBy[ref].Name != "":
		return health.Verdict{State: health.Untrackable, Reason: InUse, Message: r.Why}, wait.Kept
	case r.Kept:
		return health.Verdict{State: health.Untrackable, Reason: HoldsData, Message: r.Why}, wait.Kept
	case r.Terminating:
		return health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: r.Why}, action
	case r.Err != nil:
		v, _ = explain("delete it", r.Err)
		if v.State != health.Failed && permanent && v.Reason == health.Reason(kube.Forbidden) {
			v.State = health.Failed
		}
		if v.State == health.Failed && !permanent {
			v.State = health.Unknown // It may still be transient.
		}
		return v, action
	}
	return health.Verdict{State: health.NotYet, Reason: NotPruned, Message: cmp.Or(r.Why, "is deleted once others have gone")}, action
}

// whole returns the object of an item that would be pruned, or nil.
func (p *pruning) whole(item wait.Item) *unstructured.Unstructured {
	if item.Action != wait.Pruned {
		return nil
	}
	live, _ := p.findWhole(p.ctx, object.Ref{Kind: item.GroupKind(), Namespace: item.Namespace, Name: item.Name}) // The item says enough without it.
	return live
}

// findWhole reads an object of which the pruner has read the metadata.
func (p *pruning) findWhole(ctx context.Context, ref object.Ref) (*unstructured.Unstructured, error) {
	resource := p.tracker.Latest(p.recorded[ref].Entry().APIKind())[0].Resource
	return p.conn.Find(ctx, kube.Collection{Resource: resource.GroupVersionResource(), Kind: ref.Kind.Kind, Namespace: ref.Namespace}, ref.Name)
}
