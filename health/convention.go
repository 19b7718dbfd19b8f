package health

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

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

// hasStarted reports whether the status has a start time and no end time.
func (s customObject) hasStarted() (started bool) {
	for key, value := range s.status {
		switch name := splitWords(key); {
		case isEmpty(value):
		case name.has("completion", "completed", "end", "finish", "finished"):
			return false
		case name.has("start", "started"):
			started = true
		}
	}
	return started
}

// byConvention judges a kind that has no rule, from its CRD, the words that controllers commonly use, and what it controls.
func byConvention(obj *unstructured.Unstructured, env Env) Verdict {
	v := byOwnStatus(obj, env)
	silent := v.DecidedBy == "" && (v.Reason == NoSignal || v.Reason == NoStatus && isEmpty(obj.Object["status"]))
	return withOwned(v, silent, obj, env)
}

func byOwnStatus(obj *unstructured.Unstructured, env Env) Verdict {
	if how := pausedBy(obj); how != "" {
		return verdict(Suspended, Paused, "%s", how)
	}
	custom := newCustomObject(obj)
	if statusIsStale(obj) || custom.generationIsBehind() {
		return explainStale(obj)
	}
	s := custom.decidingSignal(env)
	if unwritten := custom.unwrittenField(env); unwritten != "" && s.severity <= severityHealthy && !s.overall {
		s = signal{severity: severityProgressing, reason: NoStatus, decidedBy: CRD, message: "its CRD declares status." + unwritten + ", which has not been written yet"}
	}

	var v Verdict
	switch {
	case isEmpty(obj.Object["status"]) && s.severity != severityNone:
		v = noStatus()
	case isEmpty(obj.Object["status"]) && env.NoStatusSubresource:
		v = exists()
	case isEmpty(obj.Object["status"]):
		v = noStatus()
	case s.severity == severityPaused:
		v = verdict(Suspended, Paused, "%s", s.message)
	case s.severity == severityFailed:
		v = applyGrace(verdict(Failed, s.reason, "%s", s.message), obj, s, env)
	case s.severity == severityProgressing:
		v = notYet(s.reason, "%s", s.message)
	case s.severity == severityHealthy:
		v = available(s.reason, "%s", s.message)
		v.Warnings = custom.gatewayWarnings()
	case custom.runsOnce && custom.hasStarted():
		v = notYet(Running, "it is meant to finish, and has not said that it has")
	default:
		v = verdict(Untrackable, NoSignal, "%s", detail("its status has no signal that upyet understands", custom.unrecognizedState(env))).
			warn("it exists, but upyet cannot tell whether it works; give its kind a rule with --rules")
	}
	v.DecidedBy = s.decidedBy
	return v
}

// unrecognizedState names a value that a rule could go by, or returns "".
func (s customObject) unrecognizedState(env Env) string {
	for _, key := range []string{"phase", "state", "status"} {
		if text, _ := s.status[key].(string); text != "" {
			return key + " is " + text
		}
	}
	for _, c := range s.columns(env) {
		if s.showsState(c) && c.resolve(s.Unstructured) && !isEmpty(c.value) {
			return fmt.Sprintf("its column %s is %v", c.name, c.value)
		}
	}
	return ""
}

// generationIsBehind reads the other spellings of observedGeneration, such as lastReconciledGeneration.
func (s customObject) generationIsBehind() bool {
	for key, value := range s.status {
		name := splitWords(key)
		observed, isCount := integer(value)
		if isCount && name.last() == "generation" && (len(name) > 1 || observed > 0) && generationBehind(s.Unstructured, observed) &&
			name[:len(name)-1].only("last", "latest", "observed", "seen", "reconciled", "processed", "handled", "applied", "synced", "successful", "successfully", "spec", "resource") {
			return true
		}
	}
	return false
}

// explainStale returns the verdict on a stale status. Some controllers advance observedGeneration only
// on success, and meanwhile say in a current condition what is wrong.
func explainStale(obj *unstructured.Unstructured) Verdict {
	if s := newCustomObject(obj).decidingSignal(Env{}); s.current && s.severity >= severityProgressing {
		return notYet(StaleStatus, "its controller has not finished generation %d: %s", obj.GetGeneration(), s.message)
	}
	return stale(obj.GetGeneration())
}

func noStatus() Verdict {
	return notYet(NoStatus, "no controller has reported a status; if none will, leave it out with --skip or give it a rule with --rules")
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
