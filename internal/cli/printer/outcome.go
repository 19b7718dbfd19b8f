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

// Grade is what a finding means to a CI system. The lower, the more it needs attention.
type Grade int

// The grades.
const (
	// Broken will not get there unless someone acts.
	Broken Grade = iota + 1
	// Untold could not be judged.
	Untold
	// Late had not got there by the end.
	Late
	// Unchecked neither passed nor held the run up by itself.
	Unchecked
	Passed
)

// Finding is the verdict on an object or an API. Its texts are not clean.
type Finding struct {
	Cluster, Kind, Name string
	Grade               Grade
	Mark                string
	State, Reason       string
	Message             string
	// Details are the lines of its causes, logs and warnings.
	Details []string
	// Source is empty if no manifest named it.
	Source manifest.Source
}

// Outcome is a run's end, in the same terms for every command.
type Outcome struct {
	Command  string
	ExitCode wait.ExitCode
	Elapsed  time.Duration
	// Summary is the last line of the text report.
	Summary  string
	Findings []Finding
}

// Findings describes the items, and finds their places in the input.
func (t Text) Findings(items []wait.Item, input []manifest.Object) []Finding {
	places := placesOf(input)
	findings := make([]Finding, len(items))
	for i, item := range items {
		findings[i] = Finding{
			Cluster: item.Cluster, Kind: item.Kind, Name: title(item), Grade: t.grade(item), Mark: t.mark(item),
			State: item.State.String(), Reason: string(item.Reason), Message: message(item), Details: details(item), Source: places.find(item),
		}
	}
	return findings
}

func (t Text) grade(item wait.Item) Grade {
	switch {
	case item.Skipped, item.Reason == apply.NotApplied:
		return Unchecked
	case t.label(item) == "":
		return Passed
	case item.State == health.Failed:
		return Broken
	case item.State == health.Unknown, t.Strict && item.State == health.Untrackable:
		return Untold
	case t.Done(item.State):
		return Unchecked
	}
	return Late
}

func details(item wait.Item) (lines []string) {
	for _, cause := range item.Causes {
		indent := strings.Repeat("  ", cause.Depth)
		if !isItself(item, cause) {
			lines = append(lines, fmt.Sprintf("%s└ %s%s  %s", indent, causeName(cause), more(cause.More), explain(cause)))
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

// APIFindings describes the items.
func APIFindings(items []rollout.APIItem) []Finding {
	findings := make([]Finding, len(items))
	for i, item := range items {
		findings[i] = Finding{
			Cluster: item.Cluster, Kind: "API", Name: item.String(), Grade: apiGrade(item), Mark: apiMark(item),
			State: item.State.String(), Reason: string(item.Reason), Message: item.Message,
		}
	}
	return findings
}

func apiGrade(item rollout.APIItem) Grade {
	return map[apis.State]Grade{apis.Present: Passed, apis.Absent: Late, apis.Unknown: Untold}[item.State]
}

type placeKey struct{ kind, namespace, name string }

// places finds an item's manifest, which may lack its namespace, have one that it should not, or have a generateName.
type places struct {
	sources map[placeKey][]manifest.Source
	// taken counts for each cluster. Items are in input order, which tells those of one generateName apart.
	taken map[string]map[placeKey]int
}

const anyNamespace = "*"

func placesOf(input []manifest.Object) places {
	p := places{map[placeKey][]manifest.Source{}, map[string]map[placeKey]int{}}
	for _, obj := range input {
		for _, namespace := range []string{obj.GetNamespace(), anyNamespace} {
			key := placeKey{obj.GroupVersionKind().GroupKind().String(), namespace, cmp.Or(obj.GetName(), obj.GetGenerateName())}
			p.sources[key] = append(p.sources[key], obj.Source)
		}
	}
	return p
}

func (p places) find(item wait.Item) manifest.Source {
	const generated = 5 // The server adds this many characters to a generateName.
	if p.taken[item.Cluster] == nil {
		p.taken[item.Cluster] = map[placeKey]int{}
	}
	for _, name := range []string{item.Name, item.Name[:max(len(item.Name)-generated, 0)]} {
		for _, namespace := range []string{item.Namespace, "", anyNamespace} {
			key := placeKey{item.GroupKind().String(), namespace, name}
			if sources := p.sources[key]; len(sources) > 0 {
				p.taken[item.Cluster][key]++
				return sources[min(p.taken[item.Cluster][key], len(sources))-1]
			}
		}
	}
	return manifest.Source{}
}
