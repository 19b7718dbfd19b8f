package applier

import (
	"fmt"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/wait"
)

// writeAll returns when nothing more will be written.
func (r *run) writeAll(answers kindAnswers) {
	defer r.writers.Wait()
	reachable := false
	for _, answer := range answers {
		reachable = reachable || answer.State != apis.Unknown
	}
	for _, n := range r.nodes {
		answer := answers[n.Manifest.GroupVersionKind()]
		n.resource = answer.Resource
		switch v, never := neverServed(n, answer); {
		case never:
			r.reject(n, v)
		case answer.State == apis.Unknown || answer.State == apis.Absent && n.CRD == nil:
			r.reportUnwritten(n, answer.Verdict(), wait.NotApplied, answer.Hopeless)
		default:
			r.reportQueued(n)
		}
	}
	r.listings, r.leaving.refs = newListings(r.nodes), r.release.leaving(r.nodes)
	switch {
	case !reachable:
		return
	case r.opts.DryRun:
		r.preflight()
		r.finishDryRun()
		return
	case r.isAborted(), (!r.opts.NoPreflight || r.release != nil) && !r.preflight():
		r.warnings = append(r.warnings, "nothing was written, as not every object has passed the preflight")
		return
	case !r.begin():
		return
	}
	for stage := plan.Definitions; stage <= plan.Admission && !r.isAborted(); stage++ {
		r.validateDeferred(stage)
		if !r.isAborted() {
			r.writeStage(stage)
		}
	}
}

// writeStage starts a goroutine for each object of the stage, and returns when none blocks the stage any more.
func (r *run) writeStage(stage plan.Stage) {
	staged := r.nodes.where(func(n *node) bool { return n.Stage == stage })
	for _, n := range staged {
		r.writers.Go(func() {
			defer n.ended.fire()
			defer n.unblocksStage.fire()
			if r.awaitDependencies(n) {
				r.write(n)
			}
			if !n.written.fired() && r.waitCtx.Err() != nil {
				r.abort() // It gave up over a failure elsewhere, and later stages may need it.
			}
		})
	}
	for _, n := range staged {
		<-n.unblocksStage.done
	}
}

// abort ends all waiting for dependencies, and keeps later stages from starting. A dry run goes on, to report on every object.
func (r *run) abort() {
	if r.opts.DryRun {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.aborted = true
	r.stopWaiting()
}

func (r *run) isAborted() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.aborted || r.writeCtx.Err() != nil
}

func (r *run) reject(n *node, v health.Verdict) {
	if old, found := r.curedByPruning(n, v); found && !r.release.PrunesFirst {
		v.Message += fmt.Sprintf("; if %s, which has left the input, is in the way, use --prune before", old)
	}
	n.rejected = true
	r.abort()
	r.reportUnwritten(n, v, wait.Rejected, false)
}

func (r *run) reportQueued(n *node) {
	r.reportUnwritten(n, notYet(NotApplied, "not applied"), wait.NotApplied, false)
}

// reportUnwritten sends the wait the verdict on a node that has not been written. A permanent error aborts the run.
func (r *run) reportUnwritten(n *node, v health.Verdict, action wait.Action, permanent bool) {
	if permanent {
		r.abort()
	}
	item := n.item()
	item.Verdict, item.Action, item.Hopeless = v, action, permanent
	r.steps <- wait.Step{Index: n.Index, Item: item, Resource: n.resource}
}
