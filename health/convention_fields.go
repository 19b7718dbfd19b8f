package health

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// fieldSignals reads the status apart from its conditions, whose signals are among the others. Fields about a part
// decide only if there is no overall signal.
func (s customObject) fieldSignals(declaredReady bool, others []signal) []signal {
	var overall, parts []signal
	hasOverall := declaredReady || slices.ContainsFunc(others, func(s signal) bool { return s.decidedBy == CRD })
	for key, value := range s.status {
		name := splitWords(key)
		if key == "conditions" || key == "ancestors" {
			continue
		}
		if isCollection(value) || name.aboutOtherTime() || !s.aboutWholeObject(name) || !isStateField(name) && name.last() != "sync" && classOf(name.last()) == wordOther || isErrorField(name, value) {
			parts = append(parts, s.partSignals(key, name, value, s.status, 1)...)
			continue
		}
		for _, found := range s.signalsIn(key, name, value, s.status) {
			// A phase that is not understood is no reason to go by the parts instead.
			text, _ := value.(string)
			unrecognized := isStateField(name) && text != "" && !splitWords(text).affirms(wordMilestone)
			found.overall, hasOverall = !found.weak, hasOverall || found.isFirm() || unrecognized
			if found.severity == severityNone && isStateField(name) {
				found = s.stateHint(key, value)
			}
			// A controller reconciles for as long as the object exists.
			if s.status["ready"] != true || !strings.EqualFold(text, "reconciling") {
				overall = append(overall, found)
			}
		}
		if _, isObject := value.(map[string]any); isObject {
			parts = append(parts, s.partSignals(key, name, value, s.status, 1)...)
		}
	}
	parts = append(parts, s.pairSignals("", s.status)...)

	understood := declaredReady || slices.ContainsFunc(overall, signal.isFirm)
	inProgress := slices.ContainsFunc(overall, func(s signal) bool { return s.isFirm() && s.severity == severityProgressing })
	finished := s.runsOnce && slices.ContainsFunc(slices.Concat(others, overall), func(s signal) bool { return s.overall && s.severity == severityHealthy })
	hasConditions := len(conditionsIn(s.Unstructured, s.status["conditions"])) > 0
	for i, part := range parts {
		switch {
		case declaredReady && !part.beyondReady, finished && part.reason == RollingOut, understood && part.errorField:
			parts[i] = signal{} // A Ready condition summarizes the parts, and many controllers leave an old error beside a correct phase.
		case part.errorField && !part.nested, inProgress && part.severity == severityFailed && !part.nested:
		case hasOverall, hasConditions && part.nested:
			parts[i] = part.atMostProgressing()
		}
	}
	return slices.DeleteFunc(append(overall, parts...), func(s signal) bool { return s.severity == severityNone })
}

// stateHint reads a state field that holds no state of its own: nothing yet, a first step, or a boolean.
func (s customObject) stateHint(key string, value any) signal {
	text, isText := value.(string)
	out := signal{severity: severityProgressing, weak: true, reason: NotReady, message: fmt.Sprintf("%s is %v", key, value)}
	switch is, isFlag := parseBool(value); {
	case isText && text == "":
		out.reason, out.message = NoStatus, key+" has no value yet"
	case splitWords(text).isFirstStep():
		out.reason = Reason(text).Or(NotReady)
	case !isFlag || s.status["type"] != nil: // With a type, it is a condition's.
		return signal{}
	case is:
		out.severity, out.reason = severityHealthy, Ready
	}
	return out
}

func isStateField(name phrase) bool {
	return phrase{name.last()}.has("phase", "state", "status", "health", "stage", "result", "compliant")
}

// namesSomethingElse reports whether a field holds a name, a setting or a comment, which may be any word.
func namesSomethingElse(name phrase) bool {
	return phrase{name.last()}.has("name", "namespace", "id", "key", "kind", "type", "policy", "mode", "strategy", "action", "level", "severity", "reason", "message", "msg", "description", "value")
}

// signalsIn reads one field, or the state fields of the object that it holds.
func (s customObject) signalsIn(path string, name phrase, value any, siblings map[string]any) (signals []signal) {
	inner, isObject := value.(map[string]any)
	if !isObject {
		return []signal{s.fieldSignal(path, name, value, siblings)}
	}
	for key, value := range inner {
		if name := splitWords(key); len(name) == 1 && isStateField(name) {
			signals = append(signals, s.fieldSignal(path+"."+key, name, value, inner))
		}
	}
	return signals
}

// isCollection reports whether a value is a list, or a map that holds nothing but objects.
func isCollection(value any) bool {
	fields, isMap := value.(map[string]any)
	for _, inner := range fields {
		if _, isObject := inner.(map[string]any); !isObject {
			return false
		}
	}
	_, isList := value.([]any)
	return isMap || isList
}

// members returns the objects in a collection, or the one object that a value is.
func members(value any) (all []map[string]any) {
	list, isList := value.([]any)
	if fields, isMap := value.(map[string]any); isMap && isCollection(value) {
		list = slices.Collect(maps.Values(fields))
	} else if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if fields, ok := item.(map[string]any); ok {
			all = append(all, fields)
		}
	}
	return all
}

func (s customObject) fieldSignal(path string, name phrase, value any, siblings map[string]any) signal {
	text, isText := value.(string)
	var out signal
	if is, ok := parseBool(value); ok {
		if out.severity, text = boolSeverity(name, is), ""; out.severity == severityNone {
			out.severity, out.weak = s.flagHint(name, is), true
		}
	} else if isText && (isStateField(name) || classOf(name.last()) == wordReady || isPlainState(text) && !namesSomethingElse(name)) {
		out.severity = s.textSeverity(text)
	}
	if reason, _ := siblings["reason"].(string); out.severity == severityNone || strings.Contains(path, "[]") && splitWords(reason).reportsDisabled() {
		return signal{} // A member that is off by design says nothing either.
	}
	out.message, out.beyondReady = fmt.Sprintf("%s is %v", path, value), name.has("health")
	switch out.severity {
	case severityHealthy:
		out.reason = Ready
		return out
	case severityFailed:
		out.reason = Reason(text).Or(ReportedFailure)
	default:
		out.reason = Reason(text).Or(NotReady)
	}
	for _, key := range []string{"message", "reason", "errorMessage", "failureMessage", "error", "description"} {
		if why := firstText(siblings[key]); why != "" {
			out.message = detail(out.message, why)
			break
		}
	}
	return out
}

// boolSeverity reads a field such as "ready: true".
func boolSeverity(name phrase, is bool) severity {
	switch class := classOf(name.last()); {
	case len(name) == 0 || name.has("update", "upgrade") || name.negated(len(name)-1):
		return severityNone
	case class == wordPaused:
		return severityIf(is && len(name) == 1, severityPaused)
	case class == wordFailed || class == wordDegraded:
		return severityIf(is, severityFailed)
	case class == wordInProgress:
		return severityIf(is, severityProgressing)
	case class != wordReady && (class != wordSucceeded || len(name) > 1):
		return severityNone
	case is:
		return severityIf(len(name) == 1 || name.first() == "is", severityHealthy)
	}
	return severityProgressing
}

// flagHint reads a field such as "deployed: true" or "noMatch: true", which says less than "ready" does.
func (s customObject) flagHint(name phrase, is bool) severity {
	class := classOf(name.last())
	switch {
	case len(name) > 1 && (name.first() == "no" || name.first() == "not"):
		return severityIf(is && !name.negates(wordFailed), severityProgressing)
	case class != wordApplied && class != wordMilestone, name.has("enabled", "inuse", "updated", "promoted"):
		return severityNone // These may be false for good.
	case !is:
		return severityProgressing
	}
	return severityIf(class == wordApplied && len(name) == 1 && !s.runsOnce, severityHealthy)
}

// isErrorField reports whether a field such as errorMessage holds some text.
func isErrorField(name phrase, value any) bool {
	_, isFlag := parseBool(value)
	text := firstText(value)
	named := name.last() == "problems" || name.affirms(wordFailed) && name.has("error", "errors", "err", "failure") &&
		(classOf(name.last()) == wordFailed || name.has("message", "msg", "reason", "description"))
	return named && !isFlag && text != "" && !splitWords(text).has("none")
}

// firstText finds the text in a string, a list, or an object with a message.
func firstText(value any) string {
	if list, ok := value.([]any); ok && len(list) > 0 {
		value = list[0]
	}
	if fields, ok := value.(map[string]any); ok {
		value = fields["message"]
	}
	text, _ := value.(string)
	return text
}
