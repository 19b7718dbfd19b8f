// Package printer renders reports and progress as text and as JSON. It sanitizes text from a
// cluster or a file, so that none of it can control a terminal or a CI runner.
package printer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

const (
	// groupAbove is the number of items above which similar ones share a row, to fit on a screen.
	groupAbove = 20
	// neverGrouped is how many of the items that block the run always get a row of their own.
	neverGrouped = 10
)

// Text prints the human-readable report.
type Text struct {
	// Done reports whether a state satisfies the wait. It is wait.Options.Done.
	Done func(health.State) bool
	// Deleted, DryRun and NoWait select the run's goal.
	Deleted, DryRun, NoWait bool
	// Strict means that an Untrackable item has not passed.
	Strict bool
	// NoLogs means that containers' logs were not read.
	NoLogs bool
	// All lists every item, however many there are.
	All bool
	// Elapsed is shown if it is not zero.
	Elapsed time.Duration
}

// Write prints a row for each item, what to do next, and a summary.
func (t Text) Write(w io.Writer, r wait.Report) error {
	var out strings.Builder
	t.writeRows(&out, r.Items)
	if r.Release == nil || r.Release.Outcome != wait.OutcomeRolledBack { // A rollback has removed what they would look at.
		for _, hint := range t.hints(r.Items) {
			out.WriteString("next: " + sanitize.Line(hint) + "\n")
		}
	}
	if r.Release != nil && r.Release.Rollback != nil {
		out.WriteString(t.summary(r) + "\n")
		t.writeRollback(&out, "the rollback", r.Release.Rollback)
		out.WriteString(releaseLine(r.Release))
	} else {
		out.WriteString(notes(r.Release) + releaseLine(r.Release) + t.summary(r) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t Text) writeRows(out *strings.Builder, items []wait.Item) {
	rows := t.rows(items)
	width := maxWidth(rows, func(r row) string { return r.name })
	for _, row := range rows {
		fmt.Fprintf(out, "%-*s  %s\n", width, row.name, sanitize.Line(row.text))
		for _, line := range row.log {
			// The bar keeps a line such as ::error:: from being a command to a CI runner.
			out.WriteString("      │ " + sanitize.Line(line) + "\n")
		}
	}
}

type row struct {
	// name is already sanitized.
	name, text string
	log        []string
}

// groupKey is equal for items that may share a row.
type groupKey struct {
	state  health.State
	action wait.Action
	kind   string
	text   string
}

func (t Text) rows(items []wait.Item) []row {
	var groups [][]wait.Item
	index := map[groupKey]int{}
	pending := 0
	for _, item := range items {
		canGroup := !t.All && len(items) > groupAbove
		if !t.isDone(item) && item.Reason != apply.NotApplied {
			pending++
			canGroup = canGroup && pending > neverGrouped
		}
		key := groupKey{state: item.State, action: item.Action, kind: item.Kind, text: string(item.Hook) + strings.Join(item.Warnings, "\n")}
		if !t.isDone(item) || item.State == health.Untrackable {
			key.text += message(item)
		}
		if i, ok := index[key]; ok && canGroup {
			groups[i] = append(groups[i], item)
		} else {
			index[key], groups = len(groups), append(groups, []wait.Item{item})
		}
	}

	var rows []row
	logs := logBudget{onlyFailed: slices.ContainsFunc(items, func(item wait.Item) bool { return item.State == health.Failed })}
	for _, group := range groups {
		item := group[0]
		name, text := item.String(), message(item)
		if len(group) > 1 {
			name += more(len(group) - 1)
			if slices.ContainsFunc(group, func(other wait.Item) bool { return message(other) != text }) {
				text = withAction(item, strings.ToLower(item.State.String()))
			}
		}
		rows = append(rows, row{name: sanitize.Line(t.mark(item) + " " + name), text: text})
		for _, cause := range item.Causes {
			log := logs.take(item, cause)
			if isOwnCause(item, cause) {
				rows[len(rows)-1].log = log
			} else {
				rows = append(rows, row{name: causeBranch(cause), text: causeText(cause), log: log})
			}
		}
		for _, warning := range item.Warnings {
			rows = append(rows, row{name: "  ! warning", text: warning})
		}
	}
	return rows
}

// isDone reports whether the run has nothing more to wait for in the item.
func (t Text) isDone(item wait.Item) bool {
	return t.Done(item.State) || hasLeft(item) || hasRun(item)
}

// hasRun reports whether the item is a hook that has succeeded, or that a dry run has accepted.
func hasRun(item wait.Item) bool {
	return item.Hook != "" && (item.State == health.Available || item.Reason == apply.DryRun)
}

// hasLeft reports whether the item's object has left a release, and has been dealt with.
func hasLeft(item wait.Item) bool {
	return item.Action == wait.Kept && item.State != health.Failed || item.Action == wait.Pruned && item.State == health.Missing
}

func (t Text) mark(item wait.Item) string {
	switch {
	case item.Skipped, item.Reason == apply.NotApplied, item.Action == wait.Kept && hasLeft(item):
		return "-"
	case item.State == health.Untrackable, item.State == health.Suspended:
		return "~"
	case t.isDone(item):
		return "✓"
	case item.State == health.Failed:
		return "✗"
	case item.State == health.Unknown:
		return "?"
	}
	return "…"
}

// title returns an item's name, or "cluster" for the item that represents a whole cluster.
func title(item wait.Item) string { return cmp.Or(item.String(), "cluster") }

func message(item wait.Item) string { return withAction(item, item.Message) }

func withAction(item wait.Item, text string) string {
	if item.Hook != "" {
		return string(item.Hook) + " hook: " + text
	}
	if item.Action == "" || item.Action == wait.NotApplied || item.Action == wait.Pruned {
		return text
	}
	return string(item.Action) + ": " + text
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" (and %d more)", n)
}

func (t Text) summary(r wait.Report) string {
	counts := map[string]int{}
	for _, item := range r.Items {
		counts[t.label(item)]++
	}
	parts := formatCounts(counts, t.goal())
	if t.Deleted && counts[left] == len(r.Items) && r.Release != nil {
		parts[0] = "nothing is left to delete"
	} else if len(r.Items) == 0 {
		parts[0] = "nothing found"
	}
	return joinSummary(withChanges(parts, t.changes(r.Items, false)), r.ExitCode, t.Elapsed)
}

// left labels the items that a summary counts as pruned or kept, and not among the run's own.
const left = "left"

// formatCounts formats the count of each label. The empty label counts the items that reached the goal.
func formatCounts(counts map[string]int, goal string) []string {
	total := -counts["skipped"] - counts[left]
	for _, count := range counts {
		total += count
	}
	parts := []string{fmt.Sprintf("%d of %d %s", counts[""], total, goal)}
	for _, label := range []string{"failed", "unknown", "absent", "missing", "terminating", "not yet", "not applied", "suspended", "untrackable", "not validated", "skipped"} {
		if counts[label] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[label], label))
		}
	}
	return parts
}

// joinSummary joins the parts of a summary line, and appends the interruption and the elapsed time.
func joinSummary(parts []string, code wait.ExitCode, elapsed time.Duration) string {
	if code == wait.ExitInterrupted {
		parts = append(parts, "interrupted")
	}
	if elapsed > 0 {
		parts = append(parts, "after "+formatDuration(elapsed))
	}
	return strings.Join(parts, ", ")
}

func (t Text) goal() string {
	switch {
	case t.Deleted:
		return t.tense("deleted")
	case t.DryRun:
		return "accepted in a dry run"
	case t.NoWait:
		return "applied and not waited for"
	}
	return "available"
}

// label returns the word under which an item is counted, or "" if it has reached the run's goal.
func (t Text) label(item wait.Item) string {
	switch {
	case item.Skipped:
		return "skipped"
	case t.Deleted && hasRun(item), hasLeft(item) && (item.Action == wait.Kept || !t.Deleted):
		return left
	case item.State == health.Available, t.Deleted && item.State == health.Missing, item.Reason == apply.DryRun, item.Reason == apply.NotAwaited:
		return ""
	case item.Reason == apply.NotValidated:
		return "not validated"
	case item.Reason == apply.NotApplied:
		return "not applied"
	case item.State == health.NotYet:
		return "not yet"
	}
	return strings.ToLower(item.State.String())
}

func formatDuration(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
