// Package ci reports a run's outcome in the forms that CI systems read. Text
// from a cluster or a file stays text in each of them.
package ci

import (
	"slices"
	"strings"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// longestLine bounds one message, or one line of a log, in runes.
const longestLine = 1000

// findings has one for the run itself if that did not succeed and no other says why, as after an interrupt.
func findings(o printer.Outcome) []printer.Finding {
	if o.ExitCode == wait.ExitOK || slices.ContainsFunc(o.Findings, holdsUp) {
		return o.Findings
	}
	run := printer.Finding{Kind: "upyet", Name: o.Command, Grade: printer.Untold, Mark: "?", State: "Unknown", Reason: "Unfinished", Message: o.Summary}
	return append(slices.Clone(o.Findings), run)
}

func holdsUp(f printer.Finding) bool { return f.Grade < printer.Unchecked }

func worstFirst(findings []printer.Finding) []printer.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b printer.Finding) int { return int(a.Grade - b.Grade) })
}

func manyClusters(findings []printer.Finding) bool {
	return slices.ContainsFunc(findings, func(f printer.Finding) bool { return f.Cluster != "" && f.Cluster != findings[0].Cluster })
}

func line(text string) string {
	if runes := []rune(text); len(runes) > longestLine {
		text = string(runes[:longestLine]) + "…"
	}
	return sanitize.Line(text)
}

func lines(texts ...string) string {
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i] = line(text)
	}
	return strings.Join(clean, "\n")
}
