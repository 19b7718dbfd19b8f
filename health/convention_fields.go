package health

import (
	"fmt"
	"maps"
	"slices"
)

// fieldSignals reads phase, state, status and health fields, and similar ones. Fields about a part
// decide only if there is no overall signal.
func (s customObject) fieldSignals(declaredReady bool) []signal {
	var overall, parts, errorFields, listed []signal
	hasOverall := declaredReady
	for key, value := range s.status {
		name := splitWords(key)
		switch {
		case name.aboutOtherTime() || key == "conditions":
		case isErrorField(name, value):
			errorFields = append(errorFields, signal{severity: severityFailed, reason: ReportedFailure, message: key + ": " + firstText(value)})
		case isCollection(value):
			for _, found := range s.memberSignals(key, name, value) {
				if name.has("statuses", "states") || isStateField(name) {
					parts = append(parts, found)
				} else {
					listed = append(listed, found.atMostProgressing())
				}
			}
		case s.aboutWholeObject(name) && (isStateField(name) || name.last() == "sync" || classOf(name.last()) != wordOther):
			for _, found := range s.signalsIn(key, name, value, s.status) {
				// A phase that is not understood is no reason to go by the parts instead.
				text, _ := value.(string)
				unrecognized := isStateField(name) && text != "" && !splitWords(text).affirms(wordMilestone)
				found.overall, hasOverall = true, hasOverall || found.severity != severityNone || unrecognized
				overall = append(overall, found)
			}
		default:
			parts = append(parts, s.signalsIn(key, name, value, s.status)...)
		}
	}
	if !hasOverall {
		return slices.Concat(overall, parts, errorFields, listed)
	}
	// Many controllers leave an old error beside a correct phase, and a Ready condition already summarizes the parts.
	for _, part := range parts {
		if !declaredReady || part.health {
			listed = append(listed, part.atMostProgressing())
		}
	}
	return slices.Concat(overall, listed)
}

func isStateField(name phrase) bool {
	return phrase{name.last()}.has("phase", "state", "status", "health", "stage", "result", "compliant")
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

func (s customObject) memberSignals(path string, name phrase, collection any) (signals []signal) {
	if isHistoryList(name) {
		return nil
	}
	for _, member := range members(collection) {
		signals = append(signals, s.signalsIn(path+"[]", nil, member, nil)...)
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
		out.severity, text = boolSeverity(name, is), ""
	} else if isText && (isStateField(name) || classOf(name.last()) == wordReady) {
		out.severity = s.textSeverity(text)
	}
	if out.severity == severityNone {
		return out
	}
	out.message, out.health = fmt.Sprintf("%s is %v", path, value), name.has("health")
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

// isErrorField reports whether a field such as errorMessage holds some text.
func isErrorField(name phrase, value any) bool {
	_, isFlag := parseBool(value)
	text := firstText(value)
	return !isFlag && name.affirms(wordFailed) && text != "" && !splitWords(text).has("none") && name.has("error", "errors", "err", "failure") &&
		(classOf(name.last()) == wordFailed || name.has("message", "msg", "reason", "description"))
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
