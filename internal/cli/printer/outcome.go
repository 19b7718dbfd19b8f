package printer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// Severity classifies a finding for a CI system. A lower value is more severe.
type Severity int

// The severities.
const (
	// SeverityFailed means that the item will not succeed unless someone acts.
	SeverityFailed Severity = iota + 1
	// SeverityUnknown means that the item could not be judged.
	SeverityUnknown
	// SeverityNotYet means that the item was not done when the run ended.
	SeverityNotYet
	// SeveritySkipped means that the item neither passed nor blocked the run.
	SeveritySkipped
	// SeverityPassed means that the item reached the run's goal.
	SeverityPassed
)

// Finding is the verdict on an object or an API. Its text is not sanitized.
type Finding struct {
	Cluster, Kind, Name string
	Severity            Severity
	Mark                string
	State, Reason       string
	Message             string
	// Details are the lines of its causes, logs and warnings.
	Details []string
	// Source is empty if no manifest named it.
	Source manifest.Source
}

// Outcome is the result of a run, in a form that is the same for every command.
type Outcome struct {
	Command  string
	ExitCode wait.ExitCode
	Elapsed  time.Duration
	// Summary is the last line of the text report.
	Summary  string
	Findings []Finding
}

// Findings returns a Finding for each item, with its source among the input manifests.
func (t Text) Findings(items []wait.Item, input []manifest.Object) []Finding {
	sources := newSourceIndex(input)
	findings := make([]Finding, len(items))
	for i, item := range items {
		findings[i] = Finding{
			Cluster: item.Cluster, Kind: item.Kind, Name: title(item), Severity: t.severity(item), Mark: t.mark(item),
			State: item.State.String(), Reason: string(item.Reason), Message: message(item), Details: details(item), Source: sources.find(item),
		}
	}
	return findings
}

func (t Text) severity(item wait.Item) Severity {
	switch {
	case item.Skipped, item.Reason == apply.NotApplied:
		return SeveritySkipped
	case t.label(item) == "", item.Action == wait.Pruned && hasLeft(item):
		return SeverityPassed
	case item.State == health.Failed:
		return SeverityFailed
	case item.State == health.Unknown, t.Strict && item.State == health.Untrackable:
		return SeverityUnknown
	case t.isDone(item):
		return SeveritySkipped
	}
	return SeverityNotYet
}

func details(item wait.Item) (lines []string) {
	for _, cause := range item.Causes {
		indent := strings.Repeat("  ", cause.Depth)
		if !isOwnCause(item, cause) {
			lines = append(lines, fmt.Sprintf("%s└ %s%s  %s", indent, causeName(cause), more(cause.More), causeText(cause)))
		}
		for _, line := range cause.Log {
			lines = append(lines, indent+"    │ "+line)
		}
	}
	for _, warning := range item.Warnings {
		lines = append(lines, "! "+warning)
	}
	return lines
}

// APIFindings returns a Finding for each API.
func APIFindings(items []rollout.APIItem) []Finding {
	findings := make([]Finding, len(items))
	for i, item := range items {
		findings[i] = Finding{
			Cluster: item.Cluster, Kind: "API", Name: item.String(), Severity: apiSeverity(item), Mark: apiMark(item),
			State: item.State.String(), Reason: string(item.Reason), Message: item.Message,
		}
	}
	return findings
}

func apiSeverity(item rollout.APIItem) Severity {
	return map[apis.State]Severity{apis.Present: SeverityPassed, apis.Absent: SeverityNotYet, apis.Unknown: SeverityUnknown}[item.State]
}

type sourceKey struct{ kind, namespace, name string }

// A sourceIndex finds the manifest that an item came from. That manifest may omit the namespace,
// have one although its kind is cluster-scoped, or have a generateName.
type sourceIndex struct {
	sources map[sourceKey][]manifest.Source
	// used counts the matches so far in each cluster. Items are in input order, which distinguishes
	// those that share a generateName.
	used map[string]map[sourceKey]int
}

const anyNamespace = "*"

func newSourceIndex(input []manifest.Object) sourceIndex {
	index := sourceIndex{map[sourceKey][]manifest.Source{}, map[string]map[sourceKey]int{}}
	for _, obj := range input {
		for _, namespace := range []string{obj.GetNamespace(), anyNamespace} {
			key := sourceKey{obj.GroupVersionKind().GroupKind().String(), namespace, cmp.Or(obj.GetName(), obj.GetGenerateName())}
			index.sources[key] = append(index.sources[key], obj.Source)
		}
	}
	return index
}

func (index sourceIndex) find(item wait.Item) manifest.Source {
	const generated = 5 // The server adds this many characters to a generateName.
	if index.used[item.Cluster] == nil {
		index.used[item.Cluster] = map[sourceKey]int{}
	}
	for _, name := range []string{item.Name, item.Name[:max(len(item.Name)-generated, 0)]} {
		for _, namespace := range []string{item.Namespace, "", anyNamespace} {
			key := sourceKey{item.GroupKind().String(), namespace, name}
			if sources := index.sources[key]; len(sources) > 0 {
				index.used[item.Cluster][key]++
				return sources[min(index.used[item.Cluster][key], len(sources))-1]
			}
		}
	}
	return manifest.Source{}
}
