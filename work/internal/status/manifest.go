package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
)

// maxCauses is how many of a verdict's causes a message names.
const maxCauses = 3

func (m Manifest) conditions(w Work) []metav1.Condition {
	kind, failure := api.Applied, cmp.Or(m.Reason, api.ManifestApplyFailed)
	if w.DiffOnly {
		kind, failure = api.DiffReported, api.FailedToReportDiff
	}
	var all []metav1.Condition
	switch {
	case m.Succeeded():
		all = append(all, condition(kind, metav1.ConditionTrue, m.Reason, explain(m.Why)))
	case m.Why.State == health.Unknown:
		all = append(all, condition(kind, metav1.ConditionUnknown, failure, encodeVerdict(m.Why)))
	default:
		return append(all, condition(kind, metav1.ConditionFalse, w.reasonFor(m.Why, failure), encodeVerdict(m.Why)))
	}
	switch {
	case w.DiffOnly:
		return all
	case !m.Succeeded():
		return append(all, w.availability(m.Why))
	}
	return append(all, w.availability(m.Verdict))
}

func (w Work) availability(v health.Verdict) metav1.Condition {
	switch {
	case v.State == health.Available:
		return condition(api.Available, metav1.ConditionTrue, api.IsAvailable, explain(v))
	case v.State == health.Untrackable:
		return condition(api.Available, metav1.ConditionTrue, api.NotTrackable, explain(v))
	case v.State != health.Unknown:
		return condition(api.Available, metav1.ConditionFalse, w.reasonFor(v, api.NotAvailableYet), encodeVerdict(v))
	case v.Reason == health.RuleError, v.Reason == health.RuleTooCostly, v.Reason == health.MalformedObject:
		return condition(api.Available, metav1.ConditionFalse, api.NotJudged, encodeVerdict(v))
	}
	return condition(api.Available, metav1.ConditionUnknown, api.Reason(v.Reason.Or(wait.NotAsked)), encodeVerdict(v))
}

// reasonFor returns the reason of a False condition. With CauseAsReason, one that covers many causes
// becomes that of a Failed verdict, such as CrashLoopBackOff, or a state and its cause, such as NotYetUnschedulable.
func (w Work) reasonFor(v health.Verdict, general api.Reason) api.Reason {
	if !w.CauseAsReason || !slices.Contains([]api.Reason{api.NotAvailableYet, api.ManifestApplyFailed, api.FailedToReportDiff}, general) {
		return general
	}
	cause := v.Reason.Or(health.NotReady)
	switch {
	case v.State == health.Failed && api.Reason(cause) == api.NotJudged:
		return api.ObjectFailed
	case v.State == health.Failed:
		return api.Reason(cause)
	case len(v.Causes) > 0:
		cause = v.Causes[0].Reason.Or(cause)
	}
	return api.Reason(v.State.String() + string(cause))
}

// encodeVerdict puts the state and the reason in the message, as the API has no
// field for them. This is a stored format: package health parses it.
func encodeVerdict(v health.Verdict) string {
	return fmt.Sprintf("%s (%s): %s", v.State, v.Reason.Or(wait.NotAsked), explain(v))
}

func explain(v health.Verdict) string {
	parts := []string{v.Message}
	for _, c := range v.Causes[:min(len(v.Causes), maxCauses)] {
		parts = append(parts, fmt.Sprintf("%s %s: %s: %s", c.Kind, c.Name, c.Reason, c.Message))
	}
	return strings.Join(append(parts, v.Warnings...), "; ")
}
