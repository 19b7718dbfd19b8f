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

// splitText is splitWords for text in which a count of zero stands for "no".
func splitText(text string) phrase { return splitWords(zero.ReplaceAllString(text, " no ")) }

// isPlainState reports whether a value can only be a state, whatever its field is called: "degraded" or NotReady, but not "active".
func isPlainState(text string) bool {
	p := splitWords(text)
	return len(p) > 0 && len(p) <= 2 && !strings.ContainsAny(text, "/.:-0123456789") && (len(p) == 1 || p.first() == "not") &&
		(p.affirms(wordReady, wordSucceeded, wordInProgress, wordDegraded, wordFailed) || p.negates(wordReady) || p.has("running"))
}

// textSeverity reads a phase that may hold counts, such as "1/3 ready" or "Running (0 failed)".
func (s customObject) textSeverity(text string) severity {
	found := s.phaseSeverity(splitText(text))
	if counts := fraction.FindStringSubmatch(text); counts != nil && counts[1] != counts[2] {
		return max(found, severityProgressing)
	} else if counts != nil && counts[0] == text && counts[1] != "0" {
		return severityHealthy
	}
	return found
}

// phaseSeverity reads a value such as Running, CREATE_FAILED or "Waiting for the instances".
func (s customObject) phaseSeverity(p phrase) severity {
	// In a phase, any -ing word that does not mean "working" names something that is in progress.
	inProgress := slices.ContainsFunc(p, func(word string) bool {
		return classOf(word) == wordOther && len(word) > 5 && strings.HasSuffix(word, "ing") &&
			!phrase{word}.has("listening", "streaming", "replicating", "watching", "monitoring", "managing", "existing", "warning", "nothing")
	})
	switch {
	case p.affirms(wordPaused):
		return severityPaused
	case p.reportsFailure(), p.reportsCompletion() && p.has("rollback"):
		return severityFailed
	case p.complains():
		return severityProgressing
	case p.reportsCompletion() && p.has("delete", "deletion", "uninstall", "cleanup", "teardown"):
		return severityProgressing
	case p.reportsCompletion():
		// The end of a first step proves nothing.
		return severityIf(!p.has("init", "initialization", "validation", "check", "checks", "preflight", "pre", "plan", "bootstrap"), severityHealthy)
	case p.affirms(wordInProgress) || inProgress || p.has("new", "init", "submitted", "requested", "wait", "needs", "required", "progress", "warning", "warn"):
		return severityProgressing
	case s.runsOnce && (p.affirms(wordMilestone) || p.has("running", "active", "accepted", "admitted", "configured", "valid")):
		return severityProgressing
	case p.affirms(wordReady, wordSucceeded, wordApplied) && !p.has("for", "to"), len(p) == 1 && p.has("up"):
		return severityHealthy
	}
	lacksSomething := len(p) > 1 && p.first() == "no" && !p.negates(wordFailed, wordInProgress) && !p.reportsDisabled() && !p.has("issues", "problems", "changes", "op")
	return severityIf(p.namesActivity() || lacksSomething, severityProgressing)
}
