package rollout

import (
	"cmp"
	"slices"

	"github.com/upyet/upyet/apis"
)

// APIItem is the answer for one API.
type APIItem struct {
	Cluster string `json:"cluster"`
	Group   string `json:"group"`
	// Kind is spelled as the server does if it is Present, and as it was asked
	// if not. It is empty for a part of discovery that could not be read.
	Kind string `json:"kind"`
	// Versions are all in which the kind is known to be served.
	Versions []string    `json:"versions"`
	State    apis.State  `json:"state"`
	Reason   apis.Reason `json:"reason"`
	Message  string      `json:"message"`
	// Wanted are the versions that were asked about, if any were.
	Wanted []string `json:"-"`
	// Asked is the argument that led to this API and to no other, if there is one.
	Asked string `json:"-"`
	// Key stays the same when the server's spelling replaces the user's.
	Key string `json:"-"`
}

// APIReport holds one APIItem for each API.
type APIReport struct {
	// State is the first that any item has of Unknown, Absent and Present.
	State apis.State `json:"state"`
	// ExitCode is for the command to set.
	ExitCode int       `json:"exitCode"`
	Items    []APIItem `json:"items"`
}

// newAPIItem is the APIItem for a result.
func newAPIItem(cluster string, kind apis.Kind, r apis.Result) APIItem {
	return APIItem{
		Cluster: cluster, Group: kind.Group, Kind: cmp.Or(r.Resource.Kind, kind.Kind), Wanted: kind.Versions, Key: kind.String(),
		Versions: append([]string{}, r.Versions...), State: r.State, Reason: r.Reason, Message: r.Message,
	}
}

// String gives KIND.GROUP/VERSION, without the parts that are empty.
func (i APIItem) String() string {
	if i.Kind == "" && i.Group == "" {
		return "discovery"
	}
	if i.Kind == "" {
		return apis.Kind{Kind: i.Group, Versions: i.Wanted}.String()
	}
	return apis.Kind{Group: i.Group, Kind: i.Kind, Versions: i.Wanted}.String()
}

// summarizeAPIs gives the APIReport of these items, without its exit code.
func summarizeAPIs(items []APIItem) APIReport {
	r := APIReport{State: apis.Present, Items: items}
	for _, state := range []apis.State{apis.Absent, apis.Unknown} {
		if slices.ContainsFunc(items, func(i APIItem) bool { return i.State == state }) {
			r.State = state
		}
	}
	return r
}
