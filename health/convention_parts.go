package health

import (
	"slices"
)

// maxDepth is how many fields below status the conventions look.
const maxDepth = 6

// partSignals reads a field that is not about the whole object, and all below it.
func (s customObject) partSignals(path string, name phrase, value any, siblings map[string]any, depth int) (signals []signal) {
	text, _ := value.(string)
	switch _, isObject := value.(map[string]any); {
	case isErrorField(name, value):
		return []signal{{severity: severityFailed, errorField: true, weak: name.aboutOtherTime(), reason: ReportedFailure, message: path + ": " + firstText(value)}}
	case depth == 1 && name.first() == "last" && !isCollection(value):
		signals = s.signalsIn(path, name, value, siblings)
		for i := range signals {
			signals[i].weak = true
		}
		return signals
	case name.aboutOtherTime(), depth > maxDepth, phrase{name.last()}.has("spec", "config", "configuration", "template", "labels", "annotations", "selector", "parameters"):
		return nil
	case isCollection(value) && isHistoryList(name) && (!s.runsOnce || !isStateField(name)):
		return nil
	case isCollection(value):
		return s.memberSignals(path, name, value, depth)
	case isObject && (isStateField(name) || name.has("statuses", "states")) && isMapOfNames(members(value)[0]):
		for key, state := range members(value)[0] {
			signals = append(signals, s.fieldSignal(path+"."+key, phrase{"state"}, state, nil))
		}
		return signals
	case isObject:
		return s.objectSignals(path+".", members(value)[0], depth)
	case depth == 1 && name.only("message", "msg", "reason", "status") && !isStateField(name):
		return []signal{s.commentSignal(path, text)}
	}
	found := s.fieldSignal(path, name, value, siblings)
	// A flag or a plain word somewhere below can hold the object back, but is too little to pass it on.
	if found.severity == severityHealthy && depth > 1 && !isStateField(name) && name.last() != "ready" {
		return nil
	}
	return []signal{found}
}

// isMapOfNames reports whether a map has a word for each of some names, and no field of its own.
func isMapOfNames(fields map[string]any) bool {
	for key, value := range fields {
		text, isText := value.(string)
		if name := splitWords(key); !isText || len(splitWords(text)) > 2 || isStateField(name) || namesSomethingElse(name) || name.aboutOtherTime() {
			return false
		}
	}
	return true
}

// commentSignal reads a message or a reason that may be all that a status has.
func (s customObject) commentSignal(path, text string) signal {
	out := signal{weak: true, reason: NotReady, message: path + ": " + text}
	switch p := splitText(text); {
	case path == "reason" && p.reportsFailure():
		out.severity, out.reason, out.weak = severityFailed, Reason(text).Or(ReportedFailure), false
	case p.complains(), p.affirms(wordInProgress):
		out.severity = severityProgressing
	case p.reportsSuccess() && p.affirms(wordReady, wordSucceeded) && !s.runsOnce:
		out.severity, out.reason = severityHealthy, Ready
	}
	return out
}

func (s customObject) objectSignals(prefix string, fields map[string]any, depth int) []signal {
	if enabled, stated := parseBool(fields["enabled"]); stated && !enabled {
		return nil
	}
	signals := append(s.pairSignals(prefix, fields), undecided(fields["conditions"]))
	for key, value := range fields {
		if key != "conditions" {
			signals = append(signals, s.partSignals(prefix+key, splitWords(key), value, fields, depth+1)...)
			continue
		}
		for _, c := range latestConditions(conditionsIn(s.Unstructured, value)) {
			found := s.signalOf(c, false)
			found.nested = true
			signals = append(signals, found)
		}
	}
	for i := range signals {
		signals[i].nested = signals[i].nested || depth > 1
	}
	return signals
}

// memberSignals reads a list, or a map whose keys are names.
func (s customObject) memberSignals(path string, name phrase, collection any, depth int) (signals []signal) {
	all, below := members(collection), depth
	paths := slices.Repeat([]string{path + "[]"}, len(all))
	if byName, isMap := collection.(map[string]any); isMap {
		all, paths, below = nil, nil, depth+1
		for key, value := range byName {
			if member, _ := value.(map[string]any); !splitWords(key).aboutOtherTime() {
				all, paths = append(all, member), append(paths, path+"."+key)
			}
		}
	}
	if isLog(all) {
		return nil
	}
	for i, member := range all {
		for _, found := range s.objectSignals(paths[i]+".", member, below) {
			found.nested, found.beyondReady = found.nested && depth > 1 || !name.has("statuses", "states") && !isStateField(name), false
			signals = append(signals, found)
		}
		// Only a member's own state field counts against a Ready condition.
		for _, found := range s.signalsIn(paths[i], nil, member, nil) {
			found.nested, found.beyondReady = true, depth == 1
			signals = append(signals, found)
		}
	}
	return signals
}

// isLog reports whether the members are states with their times, and so not different things.
func isLog(all []map[string]any) bool {
	isEntry := func(member map[string]any) bool {
		var timed bool
		for key := range member {
			switch name := splitWords(key); {
			case name.has("time", "timestamp", "at", "date"):
				timed = true
			case !isStateField(name) && !name.has("message", "reason", "generation"):
				return false
			}
		}
		return timed
	}
	return len(all) > 1 && !slices.ContainsFunc(all, func(member map[string]any) bool { return !isEntry(member) })
}
