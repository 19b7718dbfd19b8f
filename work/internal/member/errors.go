package member

import (
	"time"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

// Reasons that only the agent has. The others are those of apply.
const (
	unsupportedOption health.Reason = "UnsupportedOption"
	alreadyExists     health.Reason = "AlreadyExists"
	ownedByOthers     health.Reason = "OwnedByOthers"
	drifted           health.Reason = "Drifted"
)

const firstRetry = 100 * time.Millisecond

// An applyError is why a manifest was not applied, and when to try again.
type applyError struct {
	status.Outcome
	retry retryPolicy
	// blocksPrune is as in manifestState.
	blocksPrune bool
	// err, if set, may hold a Retry-After.
	err error
}

// A retryPolicy is for the retries that no watch would trigger.
type retryPolicy int

const (
	noRetry retryPolicy = iota
	// retryFast is for what usually clears by itself.
	retryFast
	// retrySlow is for a rejection, which a changed schema, policy or quota may yet lift.
	retrySlow
)

func (p retryPolicy) delays() (first, longest time.Duration) {
	if p == retrySlow {
		return time.Second, 5 * time.Minute
	}
	return firstRetry, 30 * time.Second
}

func failed(reason api.Reason, why health.Reason, message string) *applyError {
	return &applyError{Outcome: status.Outcome{Reason: reason, Why: health.Verdict{State: health.Failed, Reason: why, Message: message}}}
}

func notYet(why health.Reason, message string) *applyError {
	return &applyError{Outcome: status.Outcome{Reason: api.ManifestApplyFailed, Why: health.Verdict{State: health.NotYet, Reason: why, Message: message}}}
}

func (e *applyError) withRetry(p retryPolicy) *applyError {
	e.retry = p
	return e
}

// wrap says what the failed request was for, where that is not the manifest's object.
func (e *applyError) wrap(action string) *applyError {
	e.Why.Message = action + ": " + e.Why.Message
	return e
}

// undiscovered needs no retry: the kind's next answer triggers a Reconcile.
func undiscovered(answer discovery.Answer) *applyError {
	return &applyError{Outcome: status.Outcome{Reason: api.ManifestApplyFailed, Why: answer.Verdict()}, blocksPrune: true}
}

// unknown is for a failed request that says nothing about the object.
func unknown(err error) *applyError {
	e := undiscovered(discovery.Answer{Result: discovery.Failure(err)})
	e.err = err
	return e.withRetry(retryFast)
}

// classifyWrite adds the agent's advice and retry policy to ssa.Explain.
func classifyWrite(err error) *applyError {
	explained := ssa.Explain(err)
	if explained.State == health.Unknown {
		return unknown(err)
	}
	e := &applyError{Outcome: status.Outcome{Reason: api.ManifestApplyFailed, Why: explained.Verdict}, retry: retryFast}
	switch explained.Class {
	case ssa.NamespaceNotFound:
		e.Why.State = health.NotYet // Another Work may bring it.
		e.Why.Message += "; add it to a Work"
	case ssa.Immutable:
		e.Why.Message += "; delete the object on the member, or give it a new name"
		e.retry = retrySlow
	case ssa.FieldConflict:
		e.Why.Message += "; leave that out of the manifest, or set serverSideApplyConfig.force"
		e.retry = retrySlow
	case ssa.Invalid:
		e.retry = retrySlow
	case ssa.Forbidden, ssa.Denied:
		e.blocksPrune = kube.Classify(err) == kube.Forbidden
	}
	return e
}

// classifyRead is for a failed get, which is no verdict on the manifest unless it was forbidden.
func classifyRead(err error) *applyError {
	if kube.Classify(err) == kube.Forbidden {
		return classifyWrite(err)
	}
	return unknown(err)
}
