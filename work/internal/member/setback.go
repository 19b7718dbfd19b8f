package member

import (
	"fmt"
	"time"

	"github.com/upyet/upyet/apply"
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
)

const firstRetry = 100 * time.Millisecond

// A setback is why a manifest was not applied, and when to try again.
type setback struct {
	status.Outcome
	pace pace
	// blind is as for an item.
	blind bool
	err   error
}

// A pace is for the retries that no watch would prompt.
type pace int

const (
	never pace = iota
	// soon is for what usually clears by itself.
	soon
	// seldom is for a refusal, which a changed schema, policy or quota may yet lift.
	seldom
)

func (p pace) steps() (first, longest time.Duration) {
	if p == seldom {
		return time.Second, 5 * time.Minute
	}
	return firstRetry, 30 * time.Second
}

func refused(reason api.Reason, why health.Reason, message string) *setback {
	return &setback{Outcome: status.Outcome{Reason: reason, Why: verdict(health.Failed, why, message)}}
}

func delayed(why health.Reason, message string) *setback {
	return &setback{Outcome: status.Outcome{Reason: api.ManifestApplyFailed, Why: verdict(health.NotYet, why, message)}}
}

func (s *setback) retried(p pace) *setback {
	s.pace = p
	return s
}

// about says what the failed request was for, where that is not the manifest's object.
func (s *setback) about(what string) *setback {
	s.Why.Message = what + ": " + s.Why.Message
	return s
}

// unanswered needs no retry: the kind's next answer prompts a pass.
func unanswered(answer discovery.Answer) *setback {
	return &setback{Outcome: status.Outcome{Reason: api.ManifestApplyFailed, Why: answer.Verdict()}, blind: true}
}

func unknown(err error) *setback {
	s := unanswered(discovery.Answer{Result: discovery.Failure(err)})
	s.err = err
	return s.retried(soon)
}

// failure reads a failed request.
func failure(err error) *setback {
	rejected := func(why health.Reason, message string) *setback {
		return refused(api.ManifestApplyFailed, why, message).retried(seldom)
	}
	switch trouble, message := ssa.Explain(err); trouble {
	case ssa.WebhookDown:
		return delayed(apply.WebhookNotReady, message).retried(soon)
	case ssa.AdmissionLate:
		return delayed(apply.AdmissionNotReady, message).retried(soon)
	case ssa.Race:
		return delayed(apply.Conflict, message).retried(soon)
	case ssa.NoNamespace:
		return delayed(apply.NamespaceNotFound, fmt.Sprintf("the namespace %s does not exist; add it to a Work", message)).retried(soon)
	case ssa.Immutable:
		return rejected(apply.ImmutableField, message+" cannot be changed; delete the object on the member, or give it a new name")
	case ssa.FieldConflict:
		return rejected(apply.Conflict, message+"; leave that out of the manifest, or set serverSideApplyConfig.force")
	case ssa.Invalid:
		return rejected(apply.Invalid, message)
	case ssa.Forbidden, ssa.Denied:
		s := rejected(apply.Denied, message).retried(soon)
		if s.blind = kube.Classify(err) == kube.Forbidden; trouble == ssa.Forbidden {
			s.Why.Reason = health.Reason(kube.Forbidden)
		}
		return s
	default:
		return unknown(err)
	}
}

// unread reads a failed get, which says nothing about the object.
func unread(err error) *setback {
	if kube.Classify(err) == kube.Forbidden {
		return failure(err)
	}
	return unknown(err)
}
