package apply

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/wait"
)

// validatable is false, and says so, for an object that the server cannot
// check because its Namespace or CRD exists only in the input.
func (r *run) validatable(n *node) bool {
	switch {
	case n.home != nil && n.home.action == wait.Created:
		r.notValidated(n, fmt.Sprintf("%s exists only in the input", n.home.id))
	case n.definition != nil && n.resource.Kind == "":
		r.notValidated(n, fmt.Sprintf("%s, or this version of it, exists only in the input", n.definition.id))
	default:
		return true
	}
	return false
}

func (r *run) notValidated(n *node, why string) {
	r.hold(n, health.Verdict{State: health.Untrackable, Reason: NotValidated, Message: "not validated: " + why}, wait.NotApplied, false)
	n.written.fire() // Those that come after it need not wait.
}

func (r *run) imagine(n *node) {
	if n.action == wait.Created && n.stage == ssa.Configuration {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.imagined = append(r.imagined, n.id.name)
	}
}

// onlyInInput recognises a refusal that a real run would not meet: for want of
// an account, a role or a class that the dry run only pretended to create, or
// by a schema that it only pretended to change.
func (w *write) onlyInInput(s setback) bool {
	if d := w.n.definition; d != nil && d.action == wait.Configured && s.Reason == Invalid {
		return true
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.imagined, func(name string) bool {
		return strings.Contains(s.Message, strconv.Quote(name)+" not found") || strings.Contains(s.Message, "with name "+name+" was found")
	})
}
