package diagnose

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
)

const (
	// recent spans a few repeats: the kubelet sends a standing Event about every five minutes.
	recent       = 15 * time.Minute
	maxEvents    = 3
	maxWitnesses = 6
)

type event struct {
	health.Cause
	at time.Time
}

// addEvents adds the recent warnings that say something new, newest first.
func (q *inquiry) addEvents() {
	var events []event
	for _, obj := range q.witnesses[:min(len(q.witnesses), maxWitnesses)] {
		found, err := q.source.Events(q.ctx, obj)
		if err != nil {
			q.unread("Events", err)
		}
		for _, raw := range found {
			e := q.event(raw, obj)
			if text(raw, "type") == corev1.EventTypeWarning && (e.at.IsZero() || q.Latest.Sub(e.at) <= recent) && !q.said(e) {
				events = append(events, e)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(b.at.Compare(a.at), strings.Compare(a.Message, b.Message)) })

	// A controller's retries differ in a generated name or a count, so the newest speaks for its topic.
	var causes []health.Cause
	for _, e := range events {
		if !slices.ContainsFunc(causes, func(have health.Cause) bool { return have.Name == e.Name && topic(have) == topic(e.Cause) }) {
			causes = fold(causes, e.Cause, maxEvents)
		}
	}
	q.verdict.Causes = append(q.verdict.Causes, causes...)
}

// topic is an Event's reason. The kubelet has one for all probes, and tells them apart in the message's first word.
func topic(e health.Cause) string {
	if probe, _, isProbe := strings.Cut(e.Message, " probe "); isProbe && e.Reason == "Unhealthy" {
		return probe
	}
	return string(e.Reason)
}

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,127}$`)

func (q *inquiry) event(raw, about *unstructured.Unstructured) event {
	reason := text(raw, "reason")
	if !camelCase.MatchString(reason) {
		reason = corev1.EventTypeWarning
	}
	return event{at: LastSeen(raw), Cause: health.Cause{
		Kind: "Event", Namespace: q.elsewhere(about.GetNamespace()), Name: about.GetKind() + "/" + about.GetName(), Reason: health.Reason(reason),
		Message: clip(strings.Join(strings.Fields(cmp.Or(text(raw, "message"), text(raw, "note"))), " ")),
	}}
}

// said reports an Event that only repeats the verdict or a cause.
func (q *inquiry) said(e event) bool {
	message := strings.TrimPrefix(e.Message, "Error: ")
	repeats := func(reason health.Reason, text string) bool {
		return strings.Contains(text, message) || e.Reason == "BackOff" && (reason == health.CrashLoopBackOff || reason == health.ImagePullBackOff) ||
			reason == health.ImagePullBackOff && (message == "ErrImagePull" || message == "ImagePullBackOff")
	}
	return repeats(q.verdict.Reason, q.verdict.Message) || string(e.Reason) == string(q.verdict.Reason) && q.verdict.DecidedBy == health.BuiltIn ||
		slices.ContainsFunc(q.verdict.Causes, func(c health.Cause) bool { return repeats(c.Reason, c.Message) })
}

// LastSeen is when an Event last happened, or zero.
func LastSeen(e *unstructured.Unstructured) time.Time {
	at, _ := time.Parse(time.RFC3339, cmp.Or(text(e, "series", "lastObservedTime"), text(e, "lastTimestamp"),
		text(e, "deprecatedLastTimestamp"), text(e, "eventTime"), text(e, "metadata", "creationTimestamp")))
	return at
}

func text(obj *unstructured.Unstructured, path ...string) string {
	s, _, _ := unstructured.NestedString(obj.Object, path...)
	return s
}
