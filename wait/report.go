package wait

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/status/observer"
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
	// Pruned and Kept are for an object that has left a release, or whose deletion was asked for.
	Pruned Action = "pruned"
	Kept   Action = "kept"
)

// Reasons that come from the wait, not from judging an object. An Unknown
// item otherwise has the reason of the failed request, as in package apis.
const (
	NotFound      health.Reason = observer.NotFound
	NoMatch       health.Reason = observer.NoMatch
	NotAsked      health.Reason = observer.NotAsked
	NotDiscovered health.Reason = observer.NotDiscovered
	ResultLost    health.Reason = observer.ResultLost
	StillExists   health.Reason = observer.StillExists
	Replaced      health.Reason = observer.Replaced
	Superseded    health.Reason = observer.Superseded
	Outdated      health.Reason = observer.Outdated
	Skipped       health.Reason = observer.Skipped
	Probing       health.Reason = observer.Probing
	ProbePassed   health.Reason = observer.ProbePassed
	ProbeFailed   health.Reason = observer.ProbeFailed
	NotProbed     health.Reason = observer.NotProbed
)

// Item is the verdict on one object. It has no Name if it represents a
// selection that is empty or cannot be read.
type Item struct {
	Cluster    string `json:"cluster"`
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	health.Verdict
	Action Action `json:"action,omitempty"`
	// Hook is set if the object is one of a release's hooks.
	Hook Hook `json:"hook,omitempty"`
	// Skipped items have no part in the Report's state or exit code.
	Skipped bool `json:"skipped,omitempty"`
	// Hopeless marks an Unknown from a permanent error, which retrying cannot help.
	Hopeless bool `json:"-"`
}

// Stuck reports whether the item ends a wait at once.
func (i Item) Stuck() bool { return i.State == health.Failed || i.Hopeless }

// GroupKind returns the item's kind without its version.
func (i Item) GroupKind() schema.GroupKind {
	return schema.FromAPIVersionAndKind(i.APIVersion, i.Kind).GroupKind()
}

// String returns the kind and the name, as in "Deployment shop/web".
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
	// Release is set by package release.
	Release *Release `json:"release,omitempty"`
	// Warnings concern the run, not an item.
	Warnings []string `json:"-"`
}

// Summarize returns the Report of a wait that ended with these items, such as those of several clusters.
func (o Options) Summarize(items []Item) Report {
	present := map[health.State]bool{}
	notDone := false
	for _, item := range items {
		hasLeft := item.Action == Kept && item.State != health.Failed || item.Action == Pruned && item.State == health.Missing && !o.Deleted
		ranForDelete := o.Deleted && item.Hook != "" && (item.State == health.Available || item.State == health.Untrackable)
		if !item.Skipped && !hasLeft && !ranForDelete {
			present[item.State] = true
			notDone = notDone || !o.Done(item.State)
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
	case notDone:
		r.ExitCode = ExitNotYet
	}
	return r
}
