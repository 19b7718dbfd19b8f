package apply

import (
	"cmp"
	"fmt"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/wait"
)

// send returns when nothing more will be written.
func (r *run) send(answers kindAnswers) {
	defer r.running.Wait()
	reachable := false
	for _, answer := range answers {
		reachable = reachable || answer.State != apis.Unknown
	}
	for _, n := range r.plan.nodes {
		answer := answers[n.source.GroupVersionKind()]
		n.resource = answer.Resource
		switch v, never := neverServed(n, answer); {
		case never:
			r.reject(n, v)
		case answer.State == apis.Unknown || answer.State == apis.Absent && n.definition == nil:
			r.hold(n, answer.Verdict(), wait.NotApplied, answer.Hopeless)
		default:
			r.hold(n, notYet(NotApplied, "not applied"), wait.NotApplied, false)
		}
	}
	for s := ssa.Definitions; s <= ssa.Admission && reachable && !r.stopped(); s++ {
		r.sendStage(s)
	}
}

// sendStage returns when every object of the stage has been written, or has stepped aside.
func (r *run) sendStage(s ssa.Stage) {
	var nodes []*node
	for _, n := range r.plan.nodes {
		if n.stage == s {
			nodes = append(nodes, n)
		}
	}
	survey := r.newSurvey(nodes)
	for _, n := range nodes {
		r.running.Go(func() {
			defer n.ended.fire()
			defer n.aside.fire()
			if r.awaitTurn(n) {
				r.write(n, survey)
			}
			if !n.written.fired() && r.waiting.Err() != nil {
				r.stop() // It gave up over a failure elsewhere, and later stages count on it.
			}
		})
	}
	for _, n := range nodes {
		<-n.aside.done
	}
}

// awaitTurn returns when the node may be written, and reports whether it may.
func (r *run) awaitTurn(n *node) bool {
	for _, first := range n.after {
		if !r.awaitWritten(n, first) {
			return false
		}
	}
	for _, need := range n.needs {
		if !r.awaitWritten(n, need) || !r.awaitAvailable(n, need) {
			return false
		}
	}
	for _, id := range n.outside {
		if !r.awaitUnfollowed(n, id, "not in the input") {
			return false
		}
	}
	if r.opts.DryRun && !r.validatable(n) {
		return false
	}
	if n.resource.Kind != "" {
		return true
	}
	var since time.Time
	if n.definition != nil {
		since = n.definition.writtenAt
	}
	return r.awaitKind(n, since)
}

func (r *run) awaitWritten(n, first *node) bool {
	if first.stage <= n.stage {
		<-first.aside.done
	}
	if first.written.fired() {
		return true
	}
	r.standBy(n, fmt.Sprintf("waits for %s to be applied", first.id))
	select {
	case <-first.ended.done:
		return first.written.fired()
	case <-r.waiting.Done():
		return false
	}
}

func (r *run) awaitAvailable(n, need *node) bool {
	if r.opts.Wait.Once {
		return true
	}
	if need.among(r.opts.Wait.Skip) {
		return r.awaitUnfollowed(n, need.id, "skipped")
	}
	if need.stage < ssa.Workloads {
		// Such an object is available at once, so its dependents keep their place in the order.
		select {
		case <-need.available.done:
		case <-time.After(time.Second):
		}
	}
	if need.available.fired() {
		return true
	}
	r.standBy(n, fmt.Sprintf("waits for %s to be available", need.id))
	select {
	case <-need.available.done:
		return true
	case <-r.waiting.Done():
		return false
	}
}

// awaitUnfollowed waits for a dependency that the run's own wait leaves out.
func (r *run) awaitUnfollowed(n *node, id identity, why string) bool {
	if r.opts.Wait.Once {
		return true
	}
	waits := fmt.Sprintf("waits for %s, which is %s", id, why)
	r.standBy(n, waits)
	relay := func(item wait.Item) health.Verdict {
		v := notYet(WaitingForDependency, waits+": "+item.Message)
		if v.Causes = item.Causes; item.State == health.Failed || item.State == health.Unknown {
			v.State = item.State
		}
		return v
	}
	opts := r.opts.Wait
	opts.Timeout, opts.Strict, opts.Skip, opts.OnDrop = 0, false, nil, nil
	opts.OnChange = func(e wait.Event) { r.hold(n, relay(e.Item), wait.NotApplied, false) }
	target := wait.Object(id.kind.WithVersion(""), cmp.Or(id.namespace, n.id.namespace), id.name)
	report, err := wait.Until(r.waiting, r.conn.Config(), []wait.Target{target}, opts)
	if err == nil && report.ExitCode != wait.ExitOK {
		r.halt()
	}
	return err == nil && report.ExitCode == wait.ExitOK
}

// standBy lets the stages go on without the node: what it waits for may need them.
func (r *run) standBy(n *node, message string) {
	r.hold(n, notYet(WaitingForDependency, message), wait.NotApplied, false)
	n.aside.fire()
}

// stopped reports whether later stages are off.
func (r *run) stopped() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.cancelled || r.writing.Err() != nil
}

func (r *run) stop() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.cancelled = true
	r.halt()
}

func (r *run) reject(n *node, v health.Verdict) {
	r.stop()
	r.hold(n, v, wait.Rejected, false)
}

// hold reports on a node that has not been written.
func (r *run) hold(n *node, v health.Verdict, action wait.Action, hopeless bool) {
	if hopeless {
		r.stop()
	}
	item := n.item()
	item.Verdict, item.Action, item.Hopeless = v, action, hopeless
	r.steps <- wait.Step{Index: n.index, Item: item, Resource: n.resource}
}

func (n *node) item() wait.Item {
	name := cmp.Or(n.id.name, n.source.GetGenerateName())
	return wait.Item{APIVersion: n.source.GetAPIVersion(), Kind: n.id.kind.Kind, Namespace: n.namespace(), Name: name}
}

// namespace corrects the plan's guess for a kind that was not served at the start.
func (n *node) namespace() string {
	if n.resource.Kind != "" && !n.resource.Namespaced {
		return ""
	}
	return n.id.namespace
}

func notYet(reason health.Reason, message string) health.Verdict {
	return health.Verdict{State: health.NotYet, Reason: reason, Message: message}
}

func failed(reason health.Reason, message string) health.Verdict {
	return health.Verdict{State: health.Failed, Reason: reason, Message: message}
}
