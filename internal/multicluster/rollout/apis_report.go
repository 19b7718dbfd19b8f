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
	// Kind is the server's spelling if the API is Present, and the user's if not. It is empty for a
	// part of discovery that could not be read.
	Kind string `json:"kind"`
	// Versions are all versions in which the kind is known to be served.
	Versions []string    `json:"versions"`
	State    apis.State  `json:"state"`
	Reason   apis.Reason `json:"reason"`
	Message  string      `json:"message"`
	// Wanted are the requested versions, if any.
	Wanted []string `json:"-"`
	// Argument is the command-line argument that named this API and no other, if there is one.
	Argument string `json:"-"`
	// Key identifies the item. It does not change when the server's spelling replaces the user's.
	Key string `json:"-"`
}

// APIReport holds one APIItem for each API.
type APIReport struct {
	// State is the worst state of any item, in the order Unknown, Absent, Present.
	State apis.State `json:"state"`
	// ExitCode is set by the caller.
	ExitCode int       `json:"exitCode"`
	Items    []APIItem `json:"items"`
}

func newAPIItem(cluster string, kind apis.Kind, r apis.Result) APIItem {
	return APIItem{
		Cluster: cluster, Group: kind.Group, Kind: cmp.Or(r.Resource.Kind, kind.Kind), Wanted: kind.Versions, Key: kind.String(),
		Versions: append([]string{}, r.Versions...), State: r.State, Reason: r.Reason, Message: r.Message,
	}
}

// String returns KIND.GROUP/VERSION, without the parts that are empty.
func (i APIItem) String() string {
	if i.Kind == "" && i.Group == "" {
		return "discovery"
	}
	if i.Kind == "" {
		return apis.Kind{Kind: i.Group, Versions: i.Wanted}.String()
	}
	return apis.Kind{Group: i.Group, Kind: i.Kind, Versions: i.Wanted}.String()
}

// summarizeAPIs returns the report for the items, without its exit code.
func summarizeAPIs(items []APIItem) APIReport {
	r := APIReport{State: apis.Present, Items: items}
	for _, state := range []apis.State{apis.Absent, apis.Unknown} {
		if slices.ContainsFunc(items, func(i APIItem) bool { return i.State == state }) {
			r.State = state
		}
	}
	return r
}
