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
	// recentEvents spans a few repeats: the kubelet sends a recurring Event about every five minutes.
	recentEvents    = 15 * time.Minute
	maxEvents       = 3
	maxEventObjects = 6
)

type event struct {
	health.Cause
	at time.Time
}

// addEvents adds the recent warnings that say something new, newest first.
func (d *diagnosis) addEvents() {
	var events []event
	for _, obj := range d.eventObjects[:min(len(d.eventObjects), maxEventObjects)] {
		found, err := d.source.Events(d.ctx, obj)
		if err != nil {
			d.warnUnreadable("Events", err)
		}
		for _, raw := range found {
			e := d.event(raw, obj)
			if text(raw, "type") == corev1.EventTypeWarning && (e.at.IsZero() || d.Latest.Sub(e.at) <= recentEvents) && !d.isRepeat(e) {
				events = append(events, e)
			}
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(b.at.Compare(a.at), strings.Compare(a.Message, b.Message)) })

	// A controller's retries differ in a generated name or a count, so only the newest of each category is kept.
	var causes []health.Cause
	for _, e := range events {
		if !slices.ContainsFunc(causes, func(have health.Cause) bool { return have.Name == e.Name && category(have) == category(e.Cause) }) {
			causes = mergeCause(causes, e.Cause, maxEvents)
		}
	}
	d.verdict.Causes = append(d.verdict.Causes, causes...)
}

// category returns an Event's reason. The kubelet has one reason for all probes, and tells them apart in the message's first word.
func category(e health.Cause) string {
	if probe, _, isProbe := strings.Cut(e.Message, " probe "); isProbe && e.Reason == "Unhealthy" {
		return probe
	}
	return string(e.Reason)
}

var camelCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]{0,127}$`)

func (d *diagnosis) event(raw, about *unstructured.Unstructured) event {
	reason := text(raw, "reason")
	if !camelCase.MatchString(reason) {
		reason = corev1.EventTypeWarning
	}
	return event{at: LastSeen(raw), Cause: health.Cause{
		Kind: "Event", Namespace: d.otherNamespace(about.GetNamespace()), Name: about.GetKind() + "/" + about.GetName(), Reason: health.Reason(reason),
		Message: redact(strings.Join(strings.Fields(cmp.Or(text(raw, "message"), text(raw, "note"))), " ")),
	}}
}

// isRepeat reports whether an Event only repeats the verdict or a cause.
func (d *diagnosis) isRepeat(e event) bool {
	message := strings.TrimPrefix(e.Message, "Error: ")
	repeats := func(reason health.Reason, text string) bool {
		return strings.Contains(text, message) || e.Reason == "BackOff" && (reason == health.CrashLoopBackOff || reason == health.ImagePullBackOff) ||
			reason == health.ImagePullBackOff && (message == "ErrImagePull" || message == "ImagePullBackOff")
	}
	return repeats(d.verdict.Reason, d.verdict.Message) || string(e.Reason) == string(d.verdict.Reason) && d.verdict.DecidedBy == health.BuiltIn ||
		slices.ContainsFunc(d.verdict.Causes, func(c health.Cause) bool { return repeats(c.Reason, c.Message) })
}

// LastSeen returns when an Event last happened, or zero.
func LastSeen(e *unstructured.Unstructured) time.Time {
	at, _ := time.Parse(time.RFC3339, cmp.Or(text(e, "series", "lastObservedTime"), text(e, "lastTimestamp"),
		text(e, "deprecatedLastTimestamp"), text(e, "eventTime"), text(e, "metadata", "creationTimestamp")))
	return at
}

func text(obj *unstructured.Unstructured, path ...string) string {
	s, _, _ := unstructured.NestedString(obj.Object, path...)
	return s
}
