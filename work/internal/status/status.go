// Package status turns the outcomes of a Work's manifests into the Work's
// status. It does no I/O, and never writes True for what is not known.
package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/work/internal/api"
)

// Work is the outcome of one generation of a Work.
type Work struct {
	Generation int64
	// DiffOnly marks a Work of the type ReportDiff, and Deleting one that is being finalized.
	DiffOnly, Deleting bool
	// CauseAsReason gives a manifest's False condition a reason that changes with its cause. KubeFleet's
	// hub copies the condition to the placement, and does so again only when the reason changes.
	CauseAsReason bool
	// Unsupported and NotPruned, if set, say why nothing was applied, and why pruning is not done.
	Unsupported, NotPruned string
	Manifests              []Manifest
	// Size is the Work's size in bytes, without its status.
	Size int
}

// Manifest is the outcome of one manifest.
type Manifest struct {
	ID api.Identifier
	Outcome
	// Verdict is on the object, once it has been applied.
	Verdict health.Verdict
	// Generation is that of the object on the member.
	Generation int64
}

// Outcome is how applying or comparing went. Its zero value is that nothing is known.
type Outcome struct {
	// Reason is IsApplied, NoDiffFound or FoundDiff for a success.
	Reason api.Reason
	// Why is Unknown if it is not known whether the manifest is applied, NotYet
	// if that may come by itself, and Failed otherwise. A success has only a message.
	Why health.Verdict
	// Differences are from an object that the Work has not applied, and Drifts from one that it has.
	Differences, Drifts []api.Difference
}

// Succeeded reports whether the manifest was applied, or compared.
func (o Outcome) Succeeded() bool {
	return o.Reason == api.IsApplied || o.Reason == api.NoDiffFound || o.Reason == api.FoundDiff
}

// Build returns the Work's status. What has not changed keeps its times from the status before.
func Build(w Work, before api.Status, now time.Time) api.Status {
	timestamp := metav1.NewTime(now.Truncate(time.Second))
	earlier := map[api.Identifier]api.ManifestStatus{}
	for _, m := range before.Manifests {
		earlier[withoutOrdinal(m.Identifier)] = m
	}
	var s api.Status
	for _, m := range w.Manifests {
		old := earlier[withoutOrdinal(m.ID)]
		if n := m.ID.Ordinal; n < len(before.Manifests) && before.Manifests[n].Identifier == m.ID {
			old = before.Manifests[n] // Duplicates differ only by their ordinal.
		}
		s.Manifests = append(s.Manifests, api.ManifestStatus{
			Identifier: m.ID, Conditions: withTimes(m.conditions(w), m.Generation, old.Conditions, timestamp),
			Diff: m.diffDetails(old.Diff, timestamp), Drift: m.driftDetails(old.Drift, timestamp),
		})
	}
	s.Conditions = withTimes(w.conditions(s.Manifests), w.Generation, before.Conditions, timestamp)
	return fit(s, w.Size)
}

func withoutOrdinal(id api.Identifier) api.Identifier {
	id.Ordinal = 0
	return id
}

func withTimes(conditions []metav1.Condition, generation int64, before []metav1.Condition, now metav1.Time) []metav1.Condition {
	timed := make([]metav1.Condition, len(conditions))
	for i, c := range conditions {
		c.ObservedGeneration, c.LastTransitionTime = generation, now
		if old := meta.FindStatusCondition(before, c.Type); old != nil && old.Status == c.Status {
			c.LastTransitionTime = old.LastTransitionTime
		}
		timed[i] = c
	}
	return timed
}

func condition(kind api.ConditionType, status metav1.ConditionStatus, reason api.Reason, message string) metav1.Condition {
	return metav1.Condition{Type: string(kind), Status: status, Reason: string(reason), Message: health.OneLine(message)}
}

func (w Work) conditions(manifests []api.ManifestStatus) (all []metav1.Condition) {
	switch {
	case w.Deleting:
	case w.Unsupported != "":
		all = append(all,
			condition(api.Applied, metav1.ConditionFalse, api.SomeNotApplied, w.Unsupported),
			condition(api.Available, metav1.ConditionFalse, api.SomeNotAvailable, "nothing was applied"))
	case w.DiffOnly:
		all = append(all, aggregate(manifests, api.DiffReported, api.AllDiffReported, api.SomeDiffNotReported, "compared"))
	default:
		all = append(all,
			aggregate(manifests, api.Applied, api.AllApplied, api.SomeNotApplied, "applied"),
			aggregate(manifests, api.Available, api.AllAvailable, api.SomeNotAvailable, "available"))
	}
	if w.NotPruned != "" {
		all = append(all, condition(api.Pruned, metav1.ConditionFalse, api.ObjectsRemain, w.NotPruned))
	}
	return all
}

// aggregate returns the Work's condition. It is False if any manifest's condition is False or absent, and else Unknown if any is.
func aggregate(manifests []api.ManifestStatus, kind api.ConditionType, all, some api.Reason, adjective string) metav1.Condition {
	first := map[metav1.ConditionStatus]string{}
	reasons := map[api.Reason]int{}
	succeeded := 0
	for _, m := range manifests {
		c := cmp.Or(meta.FindStatusCondition(m.Conditions, string(kind)), &metav1.Condition{Status: metav1.ConditionFalse, Message: "not applied"})
		if c.Status == metav1.ConditionTrue {
			succeeded++
			reasons[api.Reason(c.Reason)]++
		} else if first[c.Status] == "" {
			first[c.Status] = Name(m.Identifier) + ": " + c.Message
		}
	}
	untrackable := reasons[api.NotTrackable]
	message := fmt.Sprintf("%d of %d manifests are %s", succeeded-untrackable, len(manifests), adjective)
	if untrackable > 0 {
		all, message = api.WorkNotTrackable, fmt.Sprintf("%s, and %d cannot be tracked", message, untrackable)
	}
	if differing := reasons[api.FoundDiff]; differing > 0 {
		message = fmt.Sprintf("%s, with differences in %d", message, differing)
	}
	for _, status := range []metav1.ConditionStatus{metav1.ConditionFalse, metav1.ConditionUnknown} {
		if first[status] != "" {
			return condition(kind, status, some, message+"; "+first[status])
		}
	}
	return condition(kind, metav1.ConditionTrue, all, message)
}

// Name returns a manifest's kind and name, or its ordinal if it has none.
func Name(id api.Identifier) string {
	if id.Name == "" || id.Kind == "" {
		return fmt.Sprintf("manifest %d", id.Ordinal)
	}
	return id.Ref().String()
}

// EqualIgnoringMessages reports whether two statuses differ in nothing but messages.
func EqualIgnoringMessages(a, b api.Status) bool {
	same := func(a, b metav1.Condition) bool {
		return a.Type == b.Type && a.Status == b.Status && a.Reason == b.Reason && a.ObservedGeneration == b.ObservedGeneration
	}
	return slices.EqualFunc(a.Conditions, b.Conditions, same) && slices.EqualFunc(a.Manifests, b.Manifests, func(a, b api.ManifestStatus) bool {
		return a.Identifier == b.Identifier && slices.EqualFunc(a.Conditions, b.Conditions, same)
	})
}
