// Package ci reports a run's outcome to CI systems: as JUnit XML, and as annotations and a job
// summary for GitHub Actions. Text from a cluster or a file is escaped in each format.
package ci

import (
	"slices"
	"strings"

	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// maxLineLength bounds one message, or one line of a log, in runes.
const maxLineLength = 1000

// findingsOf returns the outcome's findings. If the run failed and none of them explains why, as
// after an interrupt, it adds one for the run itself.
func findingsOf(o printer.Outcome) []printer.Finding {
	if o.ExitCode == wait.ExitOK || slices.ContainsFunc(o.Findings, isBlocking) {
		return o.Findings
	}
	run := printer.Finding{Kind: "upyet", Name: o.Command, Severity: printer.SeverityUnknown, Mark: "?", State: "Unknown", Reason: "Unfinished", Message: o.Summary}
	return append(slices.Clone(o.Findings), run)
}

// isBlocking reports whether the finding keeps a run from succeeding.
func isBlocking(f printer.Finding) bool { return f.Severity < printer.SeveritySkipped }

func sortBySeverity(findings []printer.Finding) []printer.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b printer.Finding) int { return int(a.Severity - b.Severity) })
}

func spansClusters(findings []printer.Finding) bool {
	return slices.ContainsFunc(findings, func(f printer.Finding) bool { return f.Cluster != "" && f.Cluster != findings[0].Cluster })
}

// cleanLine truncates and sanitizes untrusted text.
func cleanLine(text string) string {
	if runes := []rune(text); len(runes) > maxLineLength {
		text = string(runes[:maxLineLength]) + "…"
	}
	return sanitize.Line(text)
}

func cleanLines(texts ...string) string {
	clean := make([]string, len(texts))
	for i, text := range texts {
		clean[i] = cleanLine(text)
	}
	return strings.Join(clean, "\n")
}
