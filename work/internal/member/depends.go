package member

import (
	"context"
	"fmt"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

// deferDependents cancels the pending write of each task that depends on a manifest
// which is not available. A repair does not wait, and nor does a write that changes nothing.
func (r *reconciler) deferDependents(ctx context.Context, p *plan.Plan) {
	for i, t := range r.tasks {
		if !t.isPending() || t.uid != "" {
			continue
		}
		failure, waitsFor := r.checkDependencies(p.Nodes[i])
		if failure == nil {
			continue
		}
		live := t.pending.live
		if t.pending.owners.ours {
			differences, notCompared := r.compare(ctx, t, live, api.PartialComparison)
			if notCompared == nil && len(differences) == 0 {
				continue
			}
		}
		failure.blocksPrune = true // It may replace an object that has left the Work, which must stay meanwhile.
		t.fail(failure)
		t.pending, t.waitsFor = nil, waitsFor
		r.ensureWatch(ctx, t, live, "")
	}
}

// checkDependencies returns why the node may not be written, and the ordinal of the manifest to wait for if waiting can help.
func (r *reconciler) checkDependencies(n *plan.Node) (_ *applyError, waitsFor *int) {
	if len(n.DependsOn) > 0 && n.Cycle != nil {
		return failed(api.ManifestApplyFailed, apply.Invalid, n.Cycle.Message()), nil
	}
	for _, d := range n.DependsOn {
		if d.Node == nil {
			return failed(api.ManifestApplyFailed, unsupportedOption, fmt.Sprintf("it depends on %s, which is not in this Work; add that, or remove the reference", d.Ref)), nil
		}
		if dependency := r.tasks[d.Node.Index]; dependency.isPending() || !dependency.available() {
			return notYet(apply.WaitingForDependency, fmt.Sprintf("waits for %s to be available", status.Name(dependency.ID))), new(d.Node.Index)
		}
	}
	return nil, nil
}
