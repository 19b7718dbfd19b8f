package health

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A severity is how good or bad one part of a status is. A greater one outranks a lesser.
type severity int

const (
	severityNone severity = iota
	severityHealthy
	severityProgressing
	severityFailed
	severityPaused
)

// A signal is one part of a status, with its severity.
type signal struct {
	severity severity
	reason   Reason
	message  string
	// overall means that it describes the whole object, not a part.
	overall bool
	// health means that it comes from a field of that name, which a Ready condition may not cover.
	health bool
	// terminal marks a failure that the controller has given up on.
	terminal bool
	since    time.Time
	// current and stale are both false if it does not say which generation it is about.
	current, stale bool
}

// atMostProgressing returns what a member's signal means for the whole object: it can delay the
// object, but makes it neither succeed nor fail.
func (s signal) atMostProgressing() signal {
	s.severity, s.overall, s.terminal = severityIf(s.severity == severityProgressing || s.severity == severityFailed, severityProgressing), false, false
	return s
}

// A customObject is an object that is judged by convention.
type customObject struct {
	*unstructured.Unstructured
	kind   phrase
	status map[string]any
	// runsOnce means that it is meant to finish.
	runsOnce bool
}

func newCustomObject(obj *unstructured.Unstructured) customObject {
	s := customObject{Unstructured: obj, kind: splitWords(obj.GetKind())}
	switch status := obj.Object["status"].(type) {
	case map[string]any:
		s.status = status
	case string:
		s.status = map[string]any{"status": status}
	}
	s.runsOnce = runsOnce(s.kind)
	for _, key := range []string{"completionTime", "terminationTime", "finishedAt", "endTime"} {
		// An end time that is present but null shows that the object is meant to finish.
		if value, kept := s.status[key]; kept && value == nil {
			s.runsOnce = true
		}
	}
	return s
}

// byConvention judges a kind that has no rule, from the words that controllers commonly use.
func byConvention(obj *unstructured.Unstructured, env Env) Verdict {
	if how := pausedBy(obj); how != "" {
		return verdict(Suspended, Paused, "%s", how)
	}
	if isEmpty(obj.Object["status"]) {
		if env.NoStatusSubresource {
			return exists()
		}
		return noStatus()
	}
	if statusIsStale(obj) {
		return explainStale(obj)
	}

	custom := newCustomObject(obj)
	switch s := custom.decidingSignal(); s.severity {
	case severityPaused:
		return verdict(Suspended, Paused, "%s", s.message)
	case severityFailed:
		return applyGrace(verdict(Failed, s.reason, "%s", s.message), obj, s, env)
	case severityProgressing:
		return notYet(s.reason, "%s", s.message)
	case severityHealthy:
		v := available(s.reason, "%s", s.message)
		v.Warnings = custom.gatewayWarnings()
		return v
	default:
		return verdict(Untrackable, NoSignal, "its status has no signal that upyet understands").
			warn("it exists, but upyet cannot tell whether it works; give its kind a rule with --rules")
	}
}

// pausedBy describes the field or the annotation that pauses an object. It returns "" if there is none.
func pausedBy(obj *unstructured.Unstructured) string {
	for _, key := range []string{"suspend", "suspended", "pause", "paused"} {
		if value, _ := parseBool(field(obj.Object, "spec", key)); value {
			return "spec." + key + " is true"
		}
	}
	annotations := obj.GetAnnotations()
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		name := slices.DeleteFunc(splitWords(path.Base(key)), func(word string) bool { return strings.HasPrefix(word, "reconcil") })
		if len(name) == 1 && name.has("pause", "paused", "suspend", "suspended", "hibernation") &&
			slices.Contains([]string{"", "true", "on"}, strings.ToLower(annotations[key])) {
			return "it has the annotation " + key
		}
	}
	return ""
}

// explainStale returns the verdict on a stale status. Some controllers advance observedGeneration only
// on success, and meanwhile say in a current condition what is wrong.
func explainStale(obj *unstructured.Unstructured) Verdict {
	if s := newCustomObject(obj).decidingSignal(); s.current && s.severity >= severityProgressing {
		return notYet(StaleStatus, "its controller has not finished generation %d: %s", obj.GetGeneration(), s.message)
	}
	return stale(obj.GetGeneration())
}

func noStatus() Verdict {
	return notYet(NoStatus, "no controller has reported a status; if none will, leave it out with --skip or give it a rule with --rules")
}

// decidingSignal returns the least favourable signal, whatever order they come in.
func (s customObject) decidingSignal() signal {
	signals, declaredReady := s.conditionSignals()
	signals = append(signals, s.fieldSignals(declaredReady)...)
	signals = append(signals, s.countSignal())
	signals = slices.DeleteFunc(signals, func(s signal) bool { return s.severity == severityNone })
	if len(signals) == 0 {
		return signal{}
	}
	return slices.MaxFunc(s.withoutStale(signals), func(a, b signal) int {
		return cmp.Or(cmp.Compare(a.severity, b.severity), compareBools(a.terminal, b.terminal), compareBools(a.overall, b.overall),
			// Of equal failures the longer says more, and of equal successes the shorter is the plainer.
			compareBools(a.severity != severityHealthy, a.severity == severityHealthy)*cmp.Compare(len(a.message), len(b.message)),
			strings.Compare(b.message, a.message), strings.Compare(string(b.reason), string(a.reason)), b.since.Compare(a.since))
	})
}

// withoutStale handles stale conditions: beside one, only signals that are known to be current count.
// A stale condition about a part may have been written only once, so it is ignored if the overall
// signal is current.
func (s customObject) withoutStale(signals []signal) []signal {
	isStale := func(s signal) bool { return s.stale }
	if !slices.ContainsFunc(signals, isStale) {
		return signals
	}
	if slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.current }) &&
		!slices.ContainsFunc(signals, func(s signal) bool { return s.overall && s.stale }) {
		return slices.DeleteFunc(signals, isStale)
	}
	v := stale(s.GetGeneration())
	signals = slices.DeleteFunc(signals, func(s signal) bool { return !s.current || s.severity <= severityProgressing })
	return append(signals, signal{severity: severityProgressing, reason: v.Reason, message: v.Message})
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// isEmpty reports whether a value holds nothing but empty values.
func isEmpty(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, inner := range v {
			if !isEmpty(inner) {
				return false
			}
		}
		return true
	case []any:
		return len(v) == 0
	}
	return value == nil || value == ""
}

// parseBool reads a boolean, which some controllers write as text.
func parseBool(value any) (is, ok bool) {
	switch v := value.(type) {
	case bool:
		return v, true
	case string:
		is = strings.EqualFold(v, "true")
		return is, is || strings.EqualFold(v, "false")
	}
	return false, false
}
