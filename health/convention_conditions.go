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
	ready := conditionOf(s.Unstructured, "Ready")
	for _, c := range conditions {
		// An activity that began before the object turned Ready, and was left True, is a steady state.
		if !ready.isTrue() || c.since.IsZero() || !c.since.Before(ready.since) || splitWords(c.conditionType).last() != "progressing" || splitWords(c.reason).affirms(wordInProgress) {
			signals = append(signals, s.signalOf(c, declaredReady))
		}
	}
	// Ready summarizes an object's members, but not what other controllers report about a policy.
	for _, ancestor := range s.ancestorSignals() {
		if len(conditions) > 0 {
			ancestor = ancestor.atMostProgressing()
		}
		signals = append(signals, ancestor)
	}
	return append(signals, undecided(s.status["conditions"])), declaredReady
}

// undecided is the signal of a list of conditions that is there, but empty.
func undecided(conditions any) signal {
	list, isList := conditions.([]any)
	return signal{severity: severityIf(isList && len(list) == 0, severityProgressing), weak: true, reason: NoStatus, message: "its controller has reported no condition yet"}
}

// latestConditions drops what a later entry has replaced, for controllers that keep their conditions as a log.
func latestConditions(conditions []condition) []condition {
	newest := map[string]condition{}
	newestFirst := len(conditions) > 0 && conditions[0].since.After(conditions[len(conditions)-1].since)
	for _, c := range conditions {
		if have, ok := newest[c.conditionType]; !ok || c.since.After(have.since) || c.since.Equal(have.since) && !newestFirst {
			newest[c.conditionType] = c
		}
	}
	timed := !slices.ContainsFunc(conditions, func(c condition) bool { return c.since.IsZero() })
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
		return c != newest[c.conditionType] || timed && allTrue && (repeats || initial) && c.since.Before(last)
	})
}

func (s customObject) signalOf(c condition, declaredReady bool) signal {
	name := splitWords(c.conditionType)
	out := signal{
		severity: s.conditionSeverity(c, name, declaredReady), message: c.String(), since: c.since, stale: c.stale, current: c.current,
		overall: s.aboutWholeObject(name) && slices.Contains([]wordClass{wordReady, wordSucceeded}, classOf(name.last())),
	}
	if out.severity == severityNone && !declaredReady && !name.aboutPast() && !noConflict(c) {
		out.severity, out.weak = s.explainedSeverity(c, name)
	}
	switch out.severity {
	case severityHealthy:
		out.reason = Ready
		if !out.weak {
			out.message = c.conditionType + " is True"
		}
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
	case !holds && splitWords(c.status).affirms(wordInProgress, wordDegraded, wordFailed):
		return severityProgressing // Its status is a phase.
	case name.reportsFailure() && !holds && !c.isFalse():
		return severityIf(splitText(c.message).reportsFailure(), severityProgressing)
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
	case c.conditionType == "Running" && c.reason == "Running" && c.isTrue() && !declaredReady && s.status["phase"] == nil:
		return severityProgressing // The Ansible SDK changes the reason once its playbook has finished.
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

// explainedSeverity reads the reason and the message of a condition whose type and status alone say nothing.
func (s customObject) explainedSeverity(c condition, name phrase) (found severity, weak bool) {
	reason, message := splitWords(c.reason), splitText(c.message)
	unknownType := !name.affirms(wordInProgress, wordMissing, wordDegraded, wordFailed, wordPaused) && !name.negates(wordReady, wordSucceeded, wordApplied, wordMilestone)
	switch {
	case reason.reportsDisabled() || strings.HasSuffix(name.last(), "able") || name.has("warning", "warnings", "deprecated"):
		return severityNone, false
	case unknownType && reason.reportsFailure():
		return severityFailed, false
	case unknownType && !c.isTrue() && (reason.affirms(wordMissing, wordInProgress) || message.reportsFailure() && !reason.reportsCompletion()):
		return severityProgressing, false
	case unknownType && (reason.complains() || reason.affirms(wordInProgress) || message.complains()):
		return severityProgressing, true
	case name.reportsFailure() && message.reportsFailure():
		return severityProgressing, !reason.has("failed") // Some controllers write False for "not well", whatever the type.
	case name.isFirstStep():
		return severityProgressing, true
	case !s.runsOnce && (c.isTrue() || !unknownType && c.isFalse()) && (reason.reportsSuccess() || len(message) > 1 && message.reportsSuccess() && message.affirms(wordReady, wordSucceeded)):
		return severityHealthy, true
	}
	// A step whose name is a past participle has not been taken.
	return severityIf(!c.isTrue() && (unknownType && strings.HasSuffix(name.last(), "ed") || !c.isFalse()), severityProgressing), true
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
	message := splitText(c.message)
	finished := reason.reportsCompletion() || reason.reportsSuccess() && !reason.has("running", "active", "updated", "accepted", "enabled") ||
		!reason.affirms(wordInProgress) && message.reportsSuccess() && message.affirms(wordSucceeded)
	switch {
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
