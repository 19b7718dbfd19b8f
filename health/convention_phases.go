package health

import (
	"regexp"
	"slices"
	"strings"
)

var (
	fraction = regexp.MustCompile(`\b(\d+)(?:/| of )(\d+)\b`)
	zero     = regexp.MustCompile(`(^|[ (])0 `)
)

// textSeverity reads a phase that may hold counts, such as "1/3 ready" or "Running (0 failed)".
func (s customObject) textSeverity(text string) severity {
	found := s.phaseSeverity(splitWords(zero.ReplaceAllString(text, " no ")))
	if counts := fraction.FindStringSubmatch(text); counts != nil && counts[1] != counts[2] {
		return max(found, severityProgressing)
	}
	return found
}

// phaseSeverity reads a value such as Running, CREATE_FAILED or "Waiting for the instances".
func (s customObject) phaseSeverity(p phrase) severity {
	// In a phase, any -ing word that does not mean "working" names something that is in progress.
	inProgress := slices.ContainsFunc(p, func(word string) bool {
		return classOf(word) == wordOther && len(word) > 5 && strings.HasSuffix(word, "ing") &&
			!phrase{word}.has("listening", "streaming", "replicating", "watching", "monitoring", "existing", "warning", "nothing")
	})
	switch {
	case p.affirms(wordPaused):
		return severityPaused
	case p.reportsFailure(), p.reportsCompletion() && p.has("rollback"):
		return severityFailed
	case p.affirms(wordMissing) || p.negates(wordReady, wordSucceeded, wordApplied, wordMilestone):
		return severityProgressing
	case p.reportsCompletion() && p.has("delete", "deletion", "uninstall", "cleanup", "teardown"):
		return severityProgressing
	case p.reportsCompletion():
		// The end of a first step proves nothing.
		return severityIf(!p.has("init", "initialization", "validation", "check", "checks", "preflight", "pre", "plan", "bootstrap"), severityHealthy)
	case p.affirms(wordInProgress) || inProgress || p.has("new", "init", "submitted", "requested", "wait", "needs", "required", "progress"):
		return severityProgressing
	case s.runsOnce && (p.affirms(wordMilestone) || p.has("running", "active", "accepted", "admitted", "configured", "valid")):
		return severityProgressing
	case p.affirms(wordReady, wordSucceeded, wordApplied) && !p.has("for", "to"):
		return severityHealthy
	}
	return severityNone
}
