package wait

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
)

// Action is what applying did to an object. It is empty if nothing was to be
// applied, or if a write was sent and its outcome is not known.
type Action string

// The actions.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Unchanged  Action = "unchanged"
	Rejected   Action = "rejected"
	NotApplied Action = "notApplied"
)

// Reasons that come from the wait, not from judging an object. An Unknown
// item otherwise has the reason of the failed request, as in package apis.
const (
	NotFound      health.Reason = "NotFound"
	NoMatch       health.Reason = "NoMatch"
	NotAsked      health.Reason = "NotAsked"
	NotDiscovered health.Reason = "NotDiscovered"
	ResultLost    health.Reason = "ResultLost"
	StillExists   health.Reason = "StillExists"
	Replaced      health.Reason = "Replaced"
	Superseded    health.Reason = "Superseded"
	Skipped       health.Reason = "Skipped"
	Probing       health.Reason = "Probing"
	ProbePassed   health.Reason = "ProbePassed"
	ProbeFailed   health.Reason = "ProbeFailed"
	NotProbed     health.Reason = "NotProbed"
)

// Item is the verdict on one object. It has no Name if it stands for a
// selection that is empty or cannot be read.
type Item struct {
	Cluster    string `json:"cluster"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	health.Verdict
	Action Action `json:"action,omitempty"`
	// Skipped items have no part in the Report's state or exit code.
	Skipped bool `json:"skipped,omitempty"`
	// Hopeless marks an Unknown that retrying cannot help.
	Hopeless bool `json:"-"`
}

// Stuck reports whether the item ends a wait at once.
func (i Item) Stuck() bool { return i.State == health.Failed || i.Hopeless }

// GroupKind is the item's kind, whatever its version.
func (i Item) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(i.APIVersion, i.Kind).GroupKind()
}

// String gives the kind and the name, as in "Deployment shop/web".
func (i Item) String() string {
	switch {
	case i.Namespace == "":
		return strings.TrimSpace(i.Kind + " " + i.Name)
	case i.Name == "":
		return i.Kind + " in " + i.Namespace
	}
	return i.Kind + " " + i.Namespace + "/" + i.Name
}

// ExitCode is a command's exit code.
type ExitCode int

// The exit codes. Where several apply, ExitFailed wins over ExitUnknown, and that over ExitNotYet.
const (
	ExitOK          ExitCode = 0
	ExitNotYet      ExitCode = 1
	ExitUsage       ExitCode = 2
	ExitFailed      ExitCode = 3
	ExitUnknown     ExitCode = 4
	ExitInterrupted ExitCode = 130
)

// Report is the outcome of a wait.
type Report struct {
	// State is the first that any item has of Failed, Unknown, Missing,
	// Terminating, NotYet, Suspended, Untrackable and Available.
	State    health.State `json:"state"`
	ExitCode ExitCode     `json:"exitCode"`
	// Items are in the order of the targets.
	Items []Item `json:"items"`
	// Warnings concern the run, not an item.
	Warnings []string `json:"-"`
}

// Summarize gives the Report of a wait that ended with these items, such as those of several clusters.
func (o Options) Summarize(items []Item) Report {
	present := map[health.State]bool{}
	open := false
	for _, item := range items {
		if !item.Skipped {
			present[item.State] = true
			open = open || !o.Done(item.State)
		}
	}

	r := Report{State: health.Available, Items: items}
	order := []health.State{health.Failed, health.Unknown, health.Missing, health.Terminating, health.NotYet, health.Suspended, health.Untrackable, health.Available}
	if i := slices.IndexFunc(order, func(s health.State) bool { return present[s] }); i >= 0 {
		r.State = order[i]
	} else if len(items) > 0 {
		r.State = health.Untrackable // Everything was skipped, so nothing is known to be available.
	}
	switch {
	case present[health.Failed]:
		r.ExitCode = ExitFailed
	case present[health.Unknown], o.Strict && present[health.Untrackable]:
		r.ExitCode = ExitUnknown
	case open:
		r.ExitCode = ExitNotYet
	}
	return r
}
