package health

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// conditionSignals returns the signals of all conditions, and whether the object's Ready condition is True.
func (s customObject) conditionSignals() (signals []signal, declaredReady bool) {
	conditions := latestConditions(conditionsIn(s.Unstructured, s.status["conditions"]))
	if unsupported, ok := s.unsupportedVersion(); ok {
		conditions = slices.DeleteFunc(conditions, func(c condition) bool { return c.conditionType == unsupported.conditionType })
	}
	declaredReady = slices.ContainsFunc(conditions, func(c condition) bool { return strings.EqualFold(c.conditionType, "ready") && c.isTrue() })
	for _, c := range conditions {
		signals = append(signals, s.signalOf(c, declaredReady))
	}
	// Ready summarizes an object's members, but not what other controllers report about a policy.
	others := s.ancestorSignals()
	if !declaredReady {
		others = append(others, s.nestedConditionSignals()...)
	}
	for _, nested := range others {
		// If the object has conditions of its own, those of a member can only delay it.
		if len(conditions) > 0 {
			nested = nested.atMostProgressing()
		}
		signals = append(signals, nested)
	}
	return signals, declaredReady
}

// nestedConditionSignals reads a status that has a set of conditions for each parent or member.
func (s customObject) nestedConditionSignals() (signals []signal) {
	for key, value := range s.status {
		if isHistoryList(splitWords(key)) || key == "conditions" || key == "ancestors" {
			continue
		}
		for _, member := range members(value) {
			for _, c := range latestConditions(conditionsIn(s.Unstructured, member["conditions"])) {
				signals = append(signals, s.signalOf(c, false))
			}
		}
	}
	return signals
}

// latestConditions drops what a later entry has replaced, for controllers that keep their conditions as a log.
func latestConditions(conditions []condition) []condition {
	newest := map[string]condition{}
	for _, c := range conditions {
		if have, ok := newest[c.conditionType]; !ok || c.since.After(have.since) {
			newest[c.conditionType] = c
		}
	}
	if len(conditions) == 0 || slices.ContainsFunc(conditions, func(c condition) bool { return c.since.IsZero() }) {
		return conditions
	}
	// A log in which everything is True is a sequence of states, and only the last
	// holds. Until a type repeats, that can be told only of a state that comes first.
	allTrue, repeats := true, len(newest) < len(conditions)
	var last time.Time
	for _, c := range conditions {
		allTrue = allTrue && c.isTrue()
		if c.since.After(last) && splitWords(c.conditionType).affirms(wordReady, wordSucceeded, wordInProgress, wordDegraded, wordFailed, wordPaused) {
			last = c.since
		}
	}
	return slices.DeleteFunc(conditions, func(c condition) bool {
		initial := slices.Contains([]string{"initializing", "creating", "starting", "pending"}, strings.ToLower(c.conditionType))
		return c.since.Before(newest[c.conditionType].since) || allTrue && (repeats || initial) && c.since.Before(last)
	})
}

func (s customObject) signalOf(c condition, declaredReady bool) signal {
	name := splitWords(c.conditionType)
	out := signal{
		severity: s.conditionSeverity(c, name, declaredReady), message: c.String(), since: c.since, stale: c.stale, current: c.current,
		overall: s.aboutWholeObject(name) && slices.Contains([]wordClass{wordReady, wordSucceeded}, classOf(name.last())),
	}
	switch out.severity {
	case severityHealthy:
		out.reason, out.message = Ready, c.conditionType+" is True"
	case severityFailed:
		out.reason, out.terminal = Reason(c.reason).Or(ReportedFailure), c.isTrue() && name.has("stalled", "terminal")
	default:
		out.reason = Reason(c.reason).Or(NotReady)
	}
	return out
}

// aboutWholeObject reports whether a name describes the object itself, such as Ready, ClusterReady or
// overallStatus.
func (s customObject) aboutWholeObject(name phrase) bool {
	return len(name) > 0 && !slices.ContainsFunc(name[:len(name)-1], func(word string) bool {
		return !s.kind.has(word) && !phrase{word}.has("overall", "current", "resource", "cluster", "is", "health", "reconcile", "reconciliation")
	})
}

func (s customObject) conditionSeverity(c condition, name phrase, declaredReady bool) severity {
	reason := splitWords(c.reason)
	// A condition with no status counts as True.
	holds := c.isTrue() || c.status == ""
	class := classOf(name.last())
	if class == wordOther && classOf(name.first()) == wordMilestone {
		class = wordMilestone // The other way round, as in ResolvedRefs.
	}
	switch {
	case name.aboutPast(), c.knativeSeverity == "Info" && declaredReady, noConflict(c):
		return severityNone
	case name.affirms(wordPaused):
		return severityIf(holds, severityPaused)
	case name.reportsFailure():
		return severityIf(holds, severityFailed)
	case name.has("no") && name.negates(wordFailed, wordDegraded):
		return severityIf(c.isFalse(), severityProgressing)
	case name.negates(wordReady, wordSucceeded, wordApplied, wordMilestone) || name.affirms(wordMissing):
		return severityIf(holds && !reason.reportsDisabled(), unmetSeverity(c, reason))
	case class == wordInProgress, class == wordOther && name.affirms(wordInProgress) && !strings.HasSuffix(name.last(), "ed"):
		return progressSeverity(c, reason)
	case name.last() == "available" && name.has("update", "updates", "upgrade", "upgrades", "new", "newer"),
		class == wordOther && strings.HasSuffix(name.last(), "able"):
		return severityNone // It announces an option, not a state.
	case name.last() == "running" && (s.runsOnce || splitWords(c.message).affirms(wordInProgress)):
		// What runs here is a task, or the controller's own reconcile.
		return severityIf(c.isTrue() && !reason.reportsCompletion(), severityProgressing)
	case c.isTrue():
		return s.trueSeverity(name, reason)
	}

	required := (class == wordReady || class == wordSucceeded) && s.aboutWholeObject(name)
	switch {
	case required:
		return unmetSeverity(c, reason)
	case reason.reportsDisabled(), declaredReady && !c.isFalse():
		return severityNone
	case class == wordReady && (!declaredReady || name.last() != "available"), // Beside Ready, that tells which options there are.
		!declaredReady && (class == wordSucceeded && s.runsOnce || class == wordApplied || class == wordMilestone):
		return unmetSeverity(c, reason)
	}
	return severityIf(c.isFalse() && reason.affirms(wordFailed), severityFailed)
}

// trueSeverity returns the severity of a True condition whose type is not negative.
func (s customObject) trueSeverity(name, reason phrase) severity {
	switch class := classOf(name.last()); {
	case class == wordSucceeded && reason.affirms(wordFailed):
		return severityFailed // It has finished, but not successfully.
	case s.runsOnce:
		return severityIf((class == wordReady || class == wordSucceeded) && s.aboutWholeObject(name), severityHealthy)
	case class == wordSucceeded:
		return severityIf(s.aboutWholeObject(name) || name.has("install", "installation", "deploy", "deployment", "apply", "sync", "rollout"), severityHealthy)
	default:
		return severityIf(class == wordReady || class == wordApplied, severityHealthy)
	}
}

// transientMessage matches a message in which a controller says that its error will pass.
var transientMessage = regexp.MustCompile(`(?i)\bnot (\w+ )?yet\b|^waiting for\b`)

// unmetSeverity returns the severity of a condition that is not as it should be. Only its reason can
// make that a failure.
func unmetSeverity(c condition, reason phrase) severity {
	switch {
	case reason.affirms(wordPaused):
		return severityPaused
	case reason.affirms(wordFailed) && !strings.EqualFold(c.status, "unknown") && !transientMessage.MatchString(c.message):
		return severityFailed
	}
	return severityProgressing
}

// progressSeverity returns the severity of a condition such as Progressing, which some controllers
// leave True when they are done.
func progressSeverity(c condition, reason phrase) severity {
	switch finished := reason.reportsCompletion() || classOf(reason.last()) == wordReady && reason.affirms(wordReady) && !reason.affirms(wordInProgress); {
	case reason.affirms(wordPaused):
		return severityPaused
	case c.isTrue():
		return severityIf(!finished, severityProgressing)
	default:
		return severityIf(c.isFalse() && reason.affirms(wordFailed), severityFailed)
	}
}

func severityIf(holds bool, s severity) severity {
	if holds {
		return s
	}
	return severityNone
}
