package printer

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// DiffGroup is the diff that some clusters have in common. Its text is not sanitized yet.
type DiffGroup struct {
	Clusters []string
	// Objects leaves out those that are unchanged and have no warning.
	Objects []ObjectDiff
	Summary string
}

// ObjectDiff is what would become of one object.
type ObjectDiff struct {
	// Name is the object's, and Result says what an apply would do to it.
	Name, Result string
	// Notes are the reason for a refusal, and the warnings.
	Notes []string
	// Unified is a unified diff, or empty.
	Unified string
}

// GroupDiffs returns one group for each distinct diff. The changes of a cluster must be adjacent.
func GroupDiffs(changes []apply.Change) (groups []DiffGroup) {
	for len(changes) > 0 {
		end := slices.IndexFunc(changes, func(c apply.Change) bool { return c.Cluster != changes[0].Cluster })
		if end < 0 {
			end = len(changes)
		}
		group := diffOf(changes[:end])
		i := slices.IndexFunc(groups, func(g DiffGroup) bool {
			return g.Summary == group.Summary && reflect.DeepEqual(g.Objects, group.Objects)
		})
		if i < 0 {
			i, groups = len(groups), append(groups, group)
		}
		groups[i].Clusters, changes = append(groups[i].Clusters, changes[0].Cluster), changes[end:]
	}
	return groups
}

func diffOf(changes []apply.Change) (group DiffGroup) {
	counts, restarts := map[string]int{}, 0
	for _, c := range changes {
		result := resultOf(c)
		counts[result]++
		if c.Action == wait.Unchanged && len(c.Warnings) == 0 {
			continue
		}
		d := ObjectDiff{Name: c.String(), Result: result}
		if c.Hook != "" {
			d.Result += ", as a " + string(c.Hook) + " hook"
		}
		if c.RestartsPods {
			d.Result, restarts = d.Result+", restarts pods", restarts+1
		}
		if c.Reason != apply.DryRun && c.Action != wait.Pruned && c.Action != wait.Unchanged {
			d.Notes = append(d.Notes, c.Message)
		}
		for _, warning := range c.Warnings {
			d.Notes = append(d.Notes, "warning: "+warning)
		}
		if name := path.Join(c.Namespace, c.Kind, c.Name); strings.HasPrefix(c.Diff, "@@ -0,0 ") {
			d.Unified = fmt.Sprintf("--- /dev/null\n+++ applied/%s\n%s", sanitize.Line(name), c.Diff)
		} else if c.Diff != "" && c.Action == wait.Pruned {
			d.Unified = fmt.Sprintf("--- live/%s\n+++ /dev/null\n%s", sanitize.Line(name), c.Diff)
		} else if c.Diff != "" {
			d.Unified = fmt.Sprintf("--- live/%[1]s\n+++ applied/%[1]s\n%s", sanitize.Line(name), c.Diff)
		}
		group.Objects = append(group.Objects, d)
	}
	var parts []string
	for _, result := range []string{toCreate, toChange, toRecreate, toRun, toPrune, toKeep, needsRecreate, inConflict, wouldBeRefused, notServed, notCompared, unchanged} {
		if counts[result] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[result], result))
		}
	}
	group.Summary = strings.Join(parts, ", ")
	switch {
	case counts[unchanged] == len(changes):
		group.Summary = "no changes: " + group.Summary
	case restarts > 0:
		group.Summary += fmt.Sprintf("; the pods of %d would restart", restarts)
	}
	return group
}

// The results of an apply, as they follow an object's name or a count.
const (
	toCreate       = "to create"
	toChange       = "to change"
	toRecreate     = "to delete and create again"
	toPrune        = "to prune"
	toKeep         = "to keep"
	toRun          = "to run"
	needsRecreate  = "in need of --recreate"
	inConflict     = "in conflict"
	wouldBeRefused = "would be refused"
	notServed      = "of a kind that is not served"
	notCompared    = "could not be compared"
	unchanged      = "unchanged"
)

func resultOf(c apply.Change) string {
	switch {
	case c.Hook != "" && c.Action == wait.Created:
		return toRun
	case c.Recreated:
		return toRecreate
	case c.Action == wait.Pruned:
		return toPrune
	case c.Action == wait.Kept:
		return toKeep
	case c.Action == wait.Created:
		return toCreate
	case c.Action == wait.Configured:
		return toChange
	case c.Action == wait.Unchanged:
		return unchanged
	case c.State == health.Failed && c.Reason == apply.ImmutableField:
		return needsRecreate
	case c.State == health.Failed && c.Reason == apply.Conflict:
		return inConflict
	case c.State == health.Failed:
		return wouldBeRefused
	case c.State == health.Missing:
		return notServed
	}
	return notCompared
}

// Lines returns the sanitized lines of the unified diff.
func (d ObjectDiff) Lines() (lines []string) {
	for line := range strings.Lines(d.Unified) {
		lines = append(lines, sanitize.LineStart(sanitize.Line(strings.TrimSuffix(line, "\n"))))
	}
	return lines
}

// Diff returns the text of the groups. For a fleet it names each group's clusters, and ends with their summaries.
func Diff(groups []DiffGroup, fleet, color bool) string {
	var out strings.Builder
	write := func(style lipgloss.Style, line string) {
		if color {
			line = style.Render(line)
		}
		out.WriteString(line + "\n")
	}
	plain, bold := lipgloss.NewStyle(), lipgloss.NewStyle().Bold(true)
	styles := map[byte]lipgloss.Style{'+': plain.Foreground(lipgloss.Green), '-': plain.Foreground(lipgloss.Red), '@': plain.Foreground(lipgloss.Cyan)}
	for _, group := range groups {
		if fleet && len(group.Objects) > 0 {
			write(bold, sanitize.Line("=== on "+strings.Join(group.Clusters, ", ")))
		}
		for _, d := range group.Objects {
			write(bold, sanitize.Line("# "+d.Name+": "+d.Result))
			for _, note := range d.Notes {
				write(plain.Foreground(lipgloss.Yellow), sanitize.Line("#   "+note))
			}
			for _, line := range d.Lines() {
				write(styles[line[0]], line)
			}
			out.WriteString("\n")
		}
	}
	for _, group := range groups {
		if fleet {
			out.WriteString(sanitize.Line("on " + strings.Join(group.Clusters, ", ") + ": "))
		}
		out.WriteString(group.Summary + "\n")
	}
	return out.String()
}
