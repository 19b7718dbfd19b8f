package applier

import (
	"fmt"
	"time"

	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/wait"
)

// awaitDependencies waits until the node may be written, and reports whether it may.
func (r *run) awaitDependencies(n *node) bool {
	for _, first := range n.After {
		if !r.awaitWritten(n, r.nodes.of(first)) {
			return false
		}
	}
	for _, d := range n.DependsOn {
		if dependency := r.nodes.of(d.Node); dependency != nil && (!r.awaitWritten(n, dependency) || !r.awaitAvailable(n, dependency)) {
			return false
		}
	}
	for _, d := range n.DependsOn {
		if d.Node == nil && !r.awaitExternal(n, d.Ref, "not in the input") {
			return false
		}
	}
	if n.resource.Kind != "" {
		return true
	}
	var since time.Time
	if n.CRD != nil {
		since = r.nodes.of(n.CRD).writtenAt
	}
	return r.awaitKind(n, since, r.opts.Wait.Once)
}

func (r *run) awaitWritten(n, dependency *node) bool {
	if dependency.Stage <= n.Stage {
		<-dependency.unblocksStage.done
	}
	if dependency.written.fired() {
		return true
	}
	r.markWaiting(n, fmt.Sprintf("waits for %s to be applied", dependency.Ref))
	select {
	case <-dependency.ended.done:
		return dependency.written.fired()
	case <-r.waitCtx.Done():
		return false
	}
}

func (r *run) awaitAvailable(n, dependency *node) bool {
	if r.opts.Wait.Once {
		return true
	}
	if dependency.matches(r.opts.Wait.Skip) {
		return r.awaitExternal(n, dependency.Ref, "skipped")
	}
	if r.opts.NoWait {
		return r.awaitExternal(n, dependency.Ref, "not waited for otherwise")
	}
	if dependency.Stage < plan.Workloads {
		// Such an object is available at once, so its dependents keep their place in the order.
		select {
		case <-dependency.available.done:
		case <-time.After(time.Second):
		}
	}
	if dependency.available.fired() {
		return true
	}
	r.markWaiting(n, fmt.Sprintf("waits for %s to be available", dependency.Ref))
	select {
	case <-dependency.available.done:
		return true
	case <-r.waitCtx.Done():
		return false
	}
}

// markWaiting lets later stages start without the node, because what it waits for may need them.
func (r *run) markWaiting(n *node, message string) {
	r.reportUnwritten(n, notYet(WaitingForDependency, message), wait.NotApplied, false)
	n.unblocksStage.fire()
}
