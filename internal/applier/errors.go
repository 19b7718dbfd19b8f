package applier

import (
	"errors"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/wait"
)

var (
	errJobFailed   = errors.New("the Job has failed")
	errTerminating = errors.New("the object is being deleted")
)

// jobFailed is the reason of errJobFailed. No report has it.
const jobFailed health.Reason = "JobFailed"

// A readError ended an attempt before anything was written.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// An applyError is the verdict on a failed attempt, and what to do next.
type applyError struct {
	health.Verdict
	policy retryPolicy
}

func (e applyError) Error() string { return e.Message }

// isFinal reports whether the error rejects the object.
func (e applyError) isFinal(persistent bool) bool {
	return e.policy == noRetry || e.policy == recreateIfAllowed || e.policy == retryBriefly && persistent
}

type retryPolicy int

const (
	// noRetry rejects the object.
	noRetry retryPolicy = iota
	// recreateIfAllowed rejects it, unless it may be deleted and created again.
	recreateIfAllowed
	// retryBlocking blocks the stage meanwhile: the server is failing, or will be ready in a moment.
	retryBlocking
	// retryNonBlocking does not, because a later stage may bring what is missing.
	retryNonBlocking
	// retryBriefly rejects the object if the error outlasts kube.StartupGrace.
	retryBriefly
	// reauthenticate treats the error as permanent if it does.
	reauthenticate
	// rediscover asks whether the kind is still served.
	rediscover
)

// classify adds this command's advice and retry policy to ssa.Explain.
func (w *writer) classify(err error) applyError {
	if classified, ok := errors.AsType[applyError](err); ok {
		return classified
	}
	if errors.Is(err, errJobFailed) {
		return applyError{failed(jobFailed, "it has failed"), recreateIfAllowed}
	}
	if errors.Is(err, errTerminating) {
		v := health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "the old object is still being deleted; it is made again once it has gone"}
		if w.n.Stage == plan.Definitions {
			return applyError{v, retryBlocking}
		}
		return applyError{v, retryNonBlocking}
	}
	explained := ssa.Explain(err)
	v := explained.Verdict
	switch explained.Class {
	case ssa.WebhookDown:
		return applyError{v, retryNonBlocking}
	case ssa.BadCredentials:
		return applyError{v, reauthenticate}
	case ssa.KindNotFound:
		return applyError{v, rediscover}
	}
	if errors.As(err, new(readError)) {
		// A refused read is no verdict on the manifest.
		return applyError{observer.ErrorResult(err, false).Verdict, retryBlocking}
	}
	switch explained.Class {
	case ssa.Outage, ssa.Race, ssa.AdmissionNotReady:
		return applyError{v, retryBlocking}
	case ssa.Forbidden:
		if w.opts.DryRun {
			v.Message += "; a dry run needs the rights of a write"
		}
		return applyError{v, retryBriefly}
	case ssa.FieldConflict:
		v.Message += "; " + conflictAdvice(ssa.Conflicts(err))
	case ssa.Immutable:
		v.Message = w.describeImmutable(ssa.RefusedFields(err)) + "; " + w.recreateAdvice()
		return applyError{v, recreateIfAllowed}
	case ssa.NamespaceNotFound:
		v.Message += "; add it to the input, or use --create-namespace"
		if w.n.Namespace != nil {
			return applyError{v, retryBriefly} // Another API server may not have seen it yet.
		}
	case ssa.Invalid, ssa.Denied:
		if w.n.excused == v.Reason || w.serverMayLag(v.Message) {
			return applyError{v, retryBriefly}
		}
	}
	return applyError{v, noRetry}
}

// serverMayLag reports whether the object may be invalid only because the server has not caught up with this run.
func (w *writer) serverMayLag(message string) bool {
	if w.recreated && strings.Contains(message, "is already allocated") {
		return true // The server frees a Service's address and node ports after it has reported the deletion.
	}
	crd := w.nodes.of(w.n.CRD)
	return crd != nil && crd.written.fired() && crd.outcome.action == wait.Configured && !graceExpired(crd.writtenAt) && strings.Contains(message, "field not declared in schema")
}

func notYet(reason health.Reason, message string) health.Verdict {
	return health.Verdict{State: health.NotYet, Reason: reason, Message: message}
}

func failed(reason health.Reason, message string) health.Verdict {
	return health.Verdict{State: health.Failed, Reason: reason, Message: message}
}
