package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/phrase"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// releaseState says which revision a run has left, or "" if there is nothing to say.
func releaseState(r *wait.Release) string {
	if r != nil && r.HooksSkipped {
		return revisionState(r) + "; nothing has changed, so no install or upgrade hooks run without --force-hooks"
	}
	return revisionState(r)
}

func revisionState(r *wait.Release) string {
	switch {
	case r == nil, r.Outcome == wait.OutcomeNotApplied && r.Revision == 0:
		return ""
	case r.Outcome == wait.OutcomeDeleted:
		return "deleted"
	case r.Outcome == wait.OutcomeNotApplied:
		return fmt.Sprintf("still at revision %d", r.Revision)
	case r.Outcome == wait.OutcomeRolledBack:
		return fmt.Sprintf("revision %d was rolled back; revision %d has the manifests of revision %d, and is available", r.Rollback.From, r.Revision, r.Rollback.To)
	case r.Outcome == wait.OutcomeRollbackFailed:
		return fmt.Sprintf("the rollback of revision %d to revision %d has not succeeded", r.Rollback.From, r.Rollback.To)
	case r.To > 0:
		return fmt.Sprintf("revision %d has the manifests of revision %d, and is %s", r.Revision, r.To, outcomeWords(r.Outcome))
	case r.Revision == 0:
		return outcomeWords(r.Outcome)
	}
	return fmt.Sprintf("revision %d is %s", r.Revision, outcomeWords(r.Outcome))
}

func outcomeWords(o wait.Outcome) string {
	return cmp.Or(map[wait.Outcome]string{
		wait.OutcomeFailed: "recorded as failed", wait.OutcomeTimedOut: "recorded as timed out", wait.OutcomeUnknown: "not known to work",
		wait.OutcomeInterrupted: "recorded as interrupted", wait.OutcomeApplied: "applied, and was not waited for",
	}[o], string(o))
}

func releaseLine(r *wait.Release) string {
	if state := releaseState(r); state != "" {
		return sanitize.Line(fmt.Sprintf("release %s/%s: %s", r.Namespace, r.Name, state)) + "\n"
	}
	return ""
}

// notes returns a chart's notes as a paragraph.
func notes(r *wait.Release) string {
	if r == nil || r.Notes == "" {
		return ""
	}
	var out strings.Builder
	out.WriteString("\nnotes:\n")
	for line := range strings.Lines(r.Notes) {
		out.WriteString(strings.TrimRight("  "+sanitize.LineStart(sanitize.Line(line)), " ") + "\n")
	}
	return out.String() + "\n"
}

// writeRollback prints what a rollback has changed, and what is wrong with it.
func (t Text) writeRollback(out *strings.Builder, heading string, r *wait.Rollback) {
	fmt.Fprintf(out, "\n%s to revision %d:\n", heading, r.To)
	t.All = false
	t.writeRows(out, slices.DeleteFunc(slices.Clone(r.Items), func(item wait.Item) bool { return item.Action == wait.Unchanged && t.isDone(item) }))
}

// writeReleases prints the rollbacks that have not succeeded, and which clusters have which revision.
func (f Fleet) writeReleases(out *strings.Builder, clusters []rollout.Cluster[health.State]) {
	var states, shownNotes []string
	names := map[string][]string{}
	for _, c := range clusters {
		if text := notes(c.Release); !slices.Contains(shownNotes, text) {
			shownNotes = append(shownNotes, text)
			out.WriteString(text)
		}
		if r := c.Release; r != nil && r.Outcome == wait.OutcomeRollbackFailed {
			f.writeRollback(out, sanitize.Line("on "+c.Name+", the rollback"), r.Rollback)
		}
		if state := releaseState(c.Release); state != "" {
			if names[state] == nil {
				states = append(states, state)
			}
			names[state] = append(names[state], c.Name)
		}
	}
	for _, state := range states {
		out.WriteString(sanitize.Line("release on "+phrase.List(names[state])+": "+state) + "\n")
	}
}

// History returns the table of upyet history.
func History(items []rollout.RevisionItem, fleet bool) string {
	rows := [][]string{{"CLUSTER", "REVISION", "TIME", "USER", "OUTCOME", "OBJECTS", "CAUSE"}}
	for _, r := range items {
		outcome := string(r.Outcome)
		if r.RollbackTo > 0 {
			outcome += fmt.Sprintf(" (rollback to %d)", r.RollbackTo)
		}
		var counts []string
		for _, action := range []wait.Action{wait.Created, wait.Configured, wait.Unchanged, wait.Pruned, wait.Kept, wait.Rejected, wait.NotApplied} {
			if r.Counts[action] > 0 {
				counts = append(counts, fmt.Sprint(r.Counts[action], " ", action))
			}
		}
		rows = append(rows, []string{r.Cluster, strconv.Itoa(r.Number), timeOf(r.Time), r.User, outcome, strings.Join(counts, ", "), r.Cause})
	}
	return table(rows, fleet)
}

// Releases returns the table of upyet releases.
func Releases(items []rollout.ReleaseItem, fleet bool) string {
	rows := [][]string{{"CLUSTER", "NAMESPACE", "NAME", "REVISION", "OUTCOME", "OBJECTS", "TIME", "USER"}}
	for _, r := range items {
		outcome := string(r.Outcome)
		if r.Err != nil {
			outcome = "unreadable"
		} else if r.Deleting {
			outcome = "deleting"
		}
		rows = append(rows, []string{r.Cluster, r.Namespace, r.Name, strconv.Itoa(r.Number), outcome, strconv.Itoa(r.Objects), timeOf(r.Time), r.User})
	}
	return table(rows, fleet)
}

func timeOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// table aligns rows under their header. The first column is shown only for a fleet.
func table(rows [][]string, fleet bool) string {
	if len(rows) == 1 {
		return ""
	}
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		if !fleet {
			row = row[1:]
		}
		for i, text := range row {
			row[i] = sanitize.Line(cmp.Or(text, "-"))
		}
		_, _ = fmt.Fprintln(w, sanitize.LineStart(strings.Join(row, "\t")))
	}
	_ = w.Flush() // It writes to memory.
	return out.String()
}
