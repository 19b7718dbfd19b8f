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

// textMood reads a phase that may hold counts, such as "1/3 ready" or "Running (0 failed)".
func (s subject) textMood(text string) mood {
	m := s.phaseMood(split(zero.ReplaceAllString(text, " no ")))
	if counts := fraction.FindStringSubmatch(text); counts != nil && counts[1] != counts[2] {
		return max(m, waiting)
	}
	return m
}

// phaseMood reads a value such as Running, CREATE_FAILED or "Waiting for the instances".
func (s subject) phaseMood(p phrase) mood {
	// In a phase, any -ing word that does not say "working" names something that is under way.
	underWay := slices.ContainsFunc(p, func(word string) bool {
		return senseOf(word) == plain && len(word) > 5 && strings.HasSuffix(word, "ing") &&
			!phrase{word}.has("listening", "streaming", "replicating", "watching", "monitoring", "existing", "warning", "nothing")
	})
	switch {
	case p.says(halted):
		return pausing
	case p.troubled(), p.ended() && p.has("rollback"):
		return failing
	case p.says(lacking) || p.denies(up, done, inForce, step):
		return waiting
	case p.ended() && p.has("delete", "deletion", "uninstall", "cleanup", "teardown"):
		return waiting
	case p.ended():
		// The end of a first step proves nothing.
		return when(!p.has("init", "initialization", "validation", "check", "checks", "preflight", "pre", "plan", "bootstrap"), positive)
	case p.says(busy) || underWay || p.has("new", "init", "submitted", "requested", "wait", "needs", "required", "progress"):
		return waiting
	case s.runsOnce && (p.says(step) || p.has("running", "active", "accepted", "admitted", "configured", "valid")):
		return waiting
	case p.says(up, done, inForce) && !p.has("for", "to"):
		return positive
	}
	return silent
}
