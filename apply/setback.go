package apply

import (
	"errors"
	"fmt"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// A setback is a failed try, and what can be done about it.
type setback struct {
	health.Verdict
	remedy remedy
}

type remedy int

const (
	// none is a rejection.
	none remedy = iota
	// recreate is a rejection, unless the object may be deleted and made again.
	recreate
	// retry holds the stage up: the server is in trouble, or will be ready in a moment.
	retry
	// retryAside does not, because a later stage may bring what is lacking.
	retryAside
	// retryBriefly is a rejection if it outlasts kube.StartupGrace.
	retryBriefly
	// reauthenticate is hopeless if it does.
	reauthenticate
	// rediscover asks whether the kind is still served.
	rediscover
)

func webhookDown(err error) bool {
	trouble, _ := ssa.Explain(err)
	return trouble == ssa.WebhookDown
}

func (w *write) classify(err error) setback {
	trouble, message := ssa.Explain(err)
	unknown := health.Verdict{Reason: health.Reason(kube.Classify(err)), Message: kube.Describe(err)}
	switch {
	case errors.Is(err, errTerminating):
		v := health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "the old object is still being deleted; it is made again once it has gone"}
		if w.n.stage == ssa.Definitions {
			return setback{v, retry}
		}
		return setback{v, retryAside}
	case trouble == ssa.WebhookDown:
		return setback{notYet(WebhookNotReady, message), retryAside}
	case trouble == ssa.BadCredentials:
		return setback{unknown, reauthenticate}
	case trouble == ssa.KindNotFound:
		return setback{unknown, rediscover}
	case trouble == ssa.Outage, errors.As(err, new(readError)):
		return setback{unknown, retry}
	}
	return w.refusal(trouble, message)
}

func (w *write) refusal(trouble ssa.Trouble, message string) setback {
	switch trouble {
	case ssa.FieldConflict:
		return setback{failed(Conflict, message+"; leave that out of the file, or take it over with --force-conflicts"), none}
	case ssa.Race:
		return setback{notYet(Conflict, message), retry}
	case ssa.NoNamespace:
		v := failed(NamespaceNotFound, fmt.Sprintf("the namespace %s does not exist; add it to the input", message))
		if w.n.home != nil {
			return setback{v, retryBriefly} // Another API server may not have heard of it yet.
		}
		return setback{v, none}
	case ssa.AdmissionLate:
		return setback{notYet(AdmissionNotReady, message), retry}
	case ssa.Forbidden:
		return setback{failed(health.Reason(kube.Forbidden), message), retryBriefly}
	case ssa.Denied:
		return setback{failed(Denied, message), none}
	case ssa.Immutable:
		return setback{failed(ImmutableField, fmt.Sprintf("%s cannot be changed; to delete the object and create it again, add --recreate %s",
			message, w.n.flagName())), recreate}
	default:
		return w.invalid(message)
	}
}

// invalid is not retried, unless the server may not have caught up with what this run has only just done.
func (w *write) invalid(message string) setback {
	if w.recreated && strings.Contains(message, "is already allocated") {
		// The server frees a Service's address and node ports after it has reported the deletion.
		return setback{failed(Invalid, message), retryBriefly}
	}
	d := w.n.definition
	if d != nil && d.action == wait.Configured && !w.opts.DryRun && !w.outOfPatience(d.writtenAt) && strings.Contains(message, "field not declared in schema") {
		return setback{failed(Invalid, message), retryBriefly}
	}
	return setback{failed(Invalid, message), none}
}

func (w *write) discreet(v health.Verdict) health.Verdict {
	v.Message = ssa.Discreet(w.body, v.Message)
	return v
}
