// Package printer renders verdicts for people and for programs. Text from a
// cluster or a file never gets to act on a terminal or a CI log.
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
	// foldAbove is the most items that a report lists one by one, to fit on a screen.
	foldAbove = 20
	// alwaysNamed is how many of those that hold the run up get a row of their own even then.
	alwaysNamed = 10
)

// Text is the report for people.
type Text struct {
	// Done is the wait's own test of a state.
	Done func(health.State) bool
	// Deleted and DryRun say what the run was for.
	Deleted, DryRun bool
	// Strict means that what is Untrackable has not passed.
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
	for _, hint := range t.hints(r.Items) {
		out.WriteString("next: " + sanitize.Line(hint) + "\n")
	}
	out.WriteString(t.summary(r) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func (t Text) writeRows(out *strings.Builder, items []wait.Item) {
	rows := t.rows(items)
	width := widest(rows, func(r row) string { return r.name })
	for _, row := range rows {
		fmt.Fprintf(out, "%-*s  %s\n", width, row.name, sanitize.Line(row.text))
		for _, line := range row.log {
			// The bar keeps a line such as ::error:: from being a command to a CI runner.
			out.WriteString("      │ " + sanitize.Line(line) + "\n")
		}
	}
}

type row struct {
	// name is clean already.
	name, text string
	log        []string
}

// foldKey is what items must share to be shown in one row.
type foldKey struct {
	state health.State
	kind  string
	text  string
}

func (t Text) rows(items []wait.Item) []row {
	var groups [][]wait.Item
	index := map[foldKey]int{}
	open := 0
	for _, item := range items {
		fold := !t.All && len(items) > foldAbove
		if !t.Done(item.State) && item.Reason != apply.NotApplied {
			open++
			fold = fold && open > alwaysNamed
		}
		key := foldKey{state: item.State, kind: item.Kind, text: strings.Join(item.Warnings, "\n")}
		if !t.Done(item.State) || item.State == health.Untrackable {
			key.text += message(item)
		}
		if i, ok := index[key]; ok && fold {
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
				text = strings.ToLower(item.State.String())
			}
		}
		rows = append(rows, row{name: sanitize.Line(t.mark(item) + " " + name), text: text})
		for _, cause := range item.Causes {
			if log := logs.take(item, cause); isItself(item, cause) {
				rows[len(rows)-1].log = log
			} else {
				rows = append(rows, row{name: causeBranch(cause), text: explain(cause), log: log})
			}
		}
		for _, warning := range item.Warnings {
			rows = append(rows, row{name: "  ! warning", text: warning})
		}
	}
	return rows
}

func (t Text) mark(item wait.Item) string {
	switch {
	case item.Skipped, item.Reason == apply.NotApplied:
		return "-"
	case item.State == health.Untrackable, item.State == health.Suspended:
		return "~"
	case t.Done(item.State):
		return "✓"
	case item.State == health.Failed:
		return "✗"
	case item.State == health.Unknown:
		return "?"
	}
	return "…"
}

// title is not empty for the item that stands for a whole cluster.
func title(item wait.Item) string { return cmp.Or(item.String(), "cluster") }

func message(item wait.Item) string {
	if item.Action == "" || item.Action == wait.NotApplied {
		return item.Message
	}
	return string(item.Action) + ": " + item.Message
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
	parts := counted(counts, t.goal())
	if len(r.Items) == 0 {
		parts[0] = "nothing found"
	}
	return sentence(parts, r.ExitCode, t.Elapsed)
}

// counted words the counts of each label. The empty label is the goal's.
func counted(counts map[string]int, goal string) []string {
	total := -counts["skipped"]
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

// sentence ends a summary.
func sentence(parts []string, code wait.ExitCode, elapsed time.Duration) string {
	if code == wait.ExitInterrupted {
		parts = append(parts, "interrupted")
	}
	if elapsed > 0 {
		parts = append(parts, "after "+brief(elapsed))
	}
	return strings.Join(parts, ", ")
}

func (t Text) goal() string {
	switch {
	case t.Deleted:
		return "deleted"
	case t.DryRun:
		return "accepted in a dry run"
	}
	return "available"
}

// label is empty for an item that has reached the run's goal.
func (t Text) label(item wait.Item) string {
	switch {
	case item.Skipped:
		return "skipped"
	case item.State == health.Available, t.Deleted && item.State == health.Missing, item.Reason == apply.DryRun:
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

func brief(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
