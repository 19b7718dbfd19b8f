package printer

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

const untouched = "untouched"

// Fleet prints the human-readable report on many clusters.
type Fleet struct {
	Text
	// Needed is how many clusters must be up.
	Needed int
	// Contexts is true if the clusters are named after kubeconfig contexts, so that a hint can use --context.
	Contexts bool
}

// Write prints a matrix of objects by cluster, what is wrong where, and a summary.
func (f Fleet) Write(w io.Writer, r rollout.FleetReport) error {
	items := byCluster(r.Items, func(item wait.Item) string { return item.Cluster })
	// If the contexts have different default namespaces, objects in those namespaces share a row.
	ownNamespace := slices.ContainsFunc(r.Clusters, func(c rollout.Cluster[health.State]) bool {
		return c.Namespace != r.Clusters[0].Namespace && onlyIn(c.Namespace, items[c.Name])
	})
	members := make([]member, len(r.Clusters))
	for i, c := range r.Clusters {
		members[i] = f.member(c, items[c.Name], ownNamespace)
	}
	var releases strings.Builder
	f.writeReleases(&releases, r.Clusters)
	return f.write(w, members, releases.String(), f.goal(), f.changes(r.Items, true), r.ExitCode)
}

// cellMark tells a pruned object from one that is available.
func (f Fleet) cellMark(item wait.Item) string {
	if item.Action == wait.Pruned && hasLeft(item) && !f.Deleted {
		return "pruned"
	}
	return f.mark(item)
}

// onlyIn reports whether every namespaced item is in the given namespace.
func onlyIn(namespace string, items []wait.Item) bool {
	return !slices.ContainsFunc(items, func(item wait.Item) bool { return item.Namespace != "" && item.Namespace != namespace })
}

func byCluster[T any](items []T, cluster func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, item := range items {
		groups[cluster(item)] = append(groups[cluster(item)], item)
	}
	return groups
}

func (f Fleet) member(c rollout.Cluster[health.State], items []wait.Item, ownNamespace bool) member {
	m := member{name: c.Name, code: c.ExitCode, label: f.clusterLabel(c, items)}
	var notable []wait.Item
	for _, item := range items {
		shown := item
		if ownNamespace && item.Namespace == c.Namespace {
			shown.Namespace = ""
		}
		done := item.Skipped || f.isDone(item)
		cell := cell{row: sanitize.Line(strings.TrimSpace(title(shown) + " " + string(item.Hook))), kind: item.Kind, text: f.cellMark(item), change: changeMarks[item.Action], done: done, incomplete: item.Name == "" && item.State == health.Unknown}
		if !done {
			cell.reason = string(item.Reason)
		}
		if !item.Skipped && (f.label(item) != "" && item.Action != wait.Pruned || !done || len(item.Warnings) > 0) {
			notable = append(notable, item)
			cell.reason += strings.Join(item.Warnings, "\n")
		}
		m.cells = append(m.cells, cell)
	}
	switch {
	case len(items) > 0 && !slices.ContainsFunc(items, func(item wait.Item) bool { return item.State != health.Unknown || item.Reason != items[0].Reason }):
		m.allUnknown, m.problem = true, items[0].Message
	case len(notable) > 0:
		worst := notable[max(slices.IndexFunc(notable, func(item wait.Item) bool { return item.State == c.State }), 0)]
		m.problem = worst.String() + ": " + message(worst)
		m.details = func() string {
			var out strings.Builder
			text := f.Text
			text.All = false
			text.writeRows(&out, notable)
			if hints := f.hints(notable); len(hints) > 0 && f.Contexts && contextSafe.MatchString(c.Name) {
				out.WriteString("next: " + strings.Replace(hints[0], "kubectl", "kubectl --context "+c.Name, 1) + "\n")
			}
			return out.String()
		}
	case c.Unfinished:
		m.problem = "stopped before the result was confirmed"
	}
	return m
}

func (f Fleet) clusterLabel(c rollout.Cluster[health.State], items []wait.Item) string {
	switch {
	case c.Untouched:
		return untouched
	case c.Release != nil && c.Release.Outcome == wait.OutcomeRolledBack && c.ExitCode == wait.ExitOK:
		return "rolled back"
	case len(items) == 0 && !f.Deleted:
		return "with nothing found"
	case c.ExitCode == wait.ExitOK && (f.Deleted || f.DryRun || f.NoWait || c.State == health.Available):
		return f.goal()
	case c.ExitCode == wait.ExitNotYet && (f.Deleted || f.Done(c.State) || c.State == health.NotYet):
		return "not yet"
	}
	return strings.ToLower(c.State.String())
}

// WriteAPIs prints a matrix of APIs by cluster, in which a cell lists the served versions.
func (f Fleet) WriteAPIs(w io.Writer, r rollout.FleetAPIReport) error {
	const goal = "serve all"
	items := byCluster(r.Items, func(item rollout.APIItem) string { return item.Cluster })
	members := make([]member, len(r.Clusters))
	for i, c := range r.Clusters {
		m := member{name: c.Name, code: c.ExitCode, label: map[wait.ExitCode]string{wait.ExitOK: goal, wait.ExitNotYet: "not yet", wait.ExitUnknown: "unknown"}[c.ExitCode]}
		var problems []string
		for _, item := range items[c.Name] {
			cell := cell{row: sanitize.Line(item.String()), kind: item.Group, text: apiMark(item), reason: string(item.Reason), done: item.State == apis.Present, incomplete: item.Kind == ""}
			if item.Argument != "" {
				// A member that does not serve a kind does not know its canonical name, so the row is named after the argument.
				cell.row, cell.kind = sanitize.Line(item.Argument), item.Argument
			}
			if len(item.Versions) > 0 {
				cell.text += " " + sanitize.Line(strings.Join(item.Versions, ","))
			}
			m.cells = append(m.cells, cell)
			if !cell.done && !slices.Contains(problems, item.Message) {
				problems = append(problems, item.Message)
			}
		}
		if len(problems) == 1 && !slices.ContainsFunc(items[c.Name], func(item rollout.APIItem) bool { return item.State != apis.Unknown }) {
			m.allUnknown = true
		}
		m.problem = strings.Join(problems, "; ")
		members[i] = m
	}
	return f.write(w, members, "", goal, "", wait.ExitCode(r.ExitCode))
}

func (f Fleet) write(w io.Writer, members []member, releases, goal, changes string, code wait.ExitCode) error {
	var out strings.Builder
	attempted := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.label == untouched })
	writeMatrix(&out, attempted, f.changeLegend())
	if rest := slices.DeleteFunc(slices.Clone(members), func(m member) bool { return m.label != untouched }); len(rest) > 0 {
		writeLegend(&out, "left untouched: ", rest)
	}
	out.WriteString(releases + joinSummary(withChanges(countClusters(members, goal, f.Needed), changes), code, f.Elapsed) + "\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func countClusters(members []member, goal string, needed int) []string {
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(exitCodeRank(b.code), exitCodeRank(a.code)) })
	var labels []string
	counts := map[string]int{}
	for _, m := range members {
		counts[m.label]++
		if counts[m.label] == 1 && m.label != goal {
			labels = append(labels, m.label)
		}
	}
	parts := []string{fmt.Sprintf("%d of %d clusters %s", counts[goal], len(members), goal)}
	if needed < len(members) {
		parts[0] += fmt.Sprintf(" (%d needed)", needed)
	}
	for _, label := range labels {
		parts = append(parts, fmt.Sprintf("%d %s", counts[label], label))
	}
	return parts
}
