package apply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/wait"
)

// canDryRun reports whether the server can validate the object. It cannot if the
// Namespace or the CRD exists only in the input, and the node is then marked.
func (r *run) canDryRun(n *node) bool {
	switch {
	case n.Namespace != nil && r.nodes.of(n.Namespace).action == wait.Created:
		r.markNotValidated(n, fmt.Sprintf("%s exists only in the input", n.Namespace.Ref))
	case n.CRD != nil && n.resource.Kind == "":
		r.markNotValidated(n, fmt.Sprintf("%s, or this version of it, exists only in the input", n.CRD.Ref))
	default:
		return true
	}
	return false
}

func (r *run) markNotValidated(n *node, why string) {
	r.reportUnwritten(n, health.Verdict{State: health.Untrackable, Reason: NotValidated, Message: "not validated: " + why}, wait.NotApplied, false)
	n.written.fire() // Those that come after it need not wait.
}

func (r *run) recordDryRun(n *node) {
	if n.action == wait.Created && n.Stage == plan.Configuration {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.dryRunCreated = append(r.dryRunCreated, n.Ref.Name)
	}
}

// causedByDryRun reports whether a real run would not get this error: it is
// about an account, a role or a class that the dry run did not really create,
// or comes from a schema that the dry run did not really change.
func (w *writer) causedByDryRun(e applyError) bool {
	if crd := w.nodes.of(w.n.CRD); crd != nil && crd.action == wait.Configured && e.Reason == Invalid {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.dryRunCreated, func(name string) bool {
		return strings.Contains(e.Message, strconv.Quote(name)+" not found") || strings.Contains(e.Message, "with name "+name+" was found")
	})
}
