// Package apis answers whether a cluster serves an API.
//
// A Client asks discovery directly, with a deadline, and keeps no cache. A
// Tracker keeps its answers current. Neither ever reports Absent unless the
// server said so: an outage, a 401 or 403, or a malformed response is Unknown.
//
// Start with [Client.Check] for one answer, or [NewTracker] to follow changes.
// The zero value of [State] is Unknown.
package apis

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
)

// State says whether an API is served. The zero value is Unknown.
type State int

// The states.
const (
	// Unknown means that the server could not be reached, or refused the request.
	Unknown State = iota
	// Present means that discovery lists the kind.
	Present
	// Absent means that the server says it does not serve the kind.
	Absent
)

func (s State) String() string {
	switch s {
	case Present:
		return "Present"
	case Absent:
		return "Absent"
	default:
		return "Unknown"
	}
}

// MarshalText returns the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText parses a state's name.
func (s *State) UnmarshalText(text []byte) error {
	for _, state := range []State{Unknown, Present, Absent} {
		if state.String() == string(text) {
			*s = state
			return nil
		}
	}
	return fmt.Errorf("unknown API state %q", text)
}

// Reason is a stable CamelCase word for why a Result is what it is.
type Reason string

// The reasons of a definite answer.
const (
	Served           Reason = "Served"
	KindNotServed    Reason = "KindNotServed"
	VersionNotServed Reason = "VersionNotServed"
)

// The reasons that only package gate's Access gives.
const (
	// Deleting means that the kind's CRD is being deleted.
	Deleting Reason = "Deleting"
	// NotCached means that the cache's options leave out the namespace.
	NotCached Reason = "NotCached"
	// Refused is a 403 that does not show a missing right, as a starting API server answers so too.
	Refused Reason = "Refused"
)

// NotAsked is the reason of an Unknown result for which no request has ended yet.
const NotAsked Reason = "NotAsked"

// The reasons of an Unknown result that name the failed request.
const (
	Unreachable     = Reason(kube.Unreachable)
	Unauthorized    = Reason(kube.Unauthorized)
	Forbidden       = Reason(kube.Forbidden)
	UntrustedServer = Reason(kube.UntrustedServer)
	BadRequest      = Reason(kube.BadRequest)
	Throttled       = Reason(kube.Throttled)
	ServerError     = Reason(kube.ServerError)
)

// Kind is an API to ask about.
type Kind struct {
	// Group is empty for the core group.
	Group string
	// Kind is the kind's name. The resource's plural, singular or short name also works.
	Kind string
	// Versions are the acceptable versions, best first. Empty accepts any,
	// in the server's order of preference.
	Versions []string
}

// String returns KIND.GROUP/VERSION, without the parts that are empty.
func (k Kind) String() string {
	name := schema.GroupKind{Group: k.Group, Kind: k.Kind}.String()
	if len(k.Versions) > 0 {
		name += "/" + strings.Join(k.Versions, ",")
	}
	return name
}

// Result is the answer for one Kind.
type Result struct {
	State   State
	Reason  Reason
	Message string
	// Versions are all in which the kind is known to be served, acceptable or not.
	Versions []string
	// Resource is how to reach the kind in its best acceptable version, if Present.
	Resource Resource
	// Err is the failed request's error, if Unknown.
	Err error
}

// Resource is a kind as one version of its group serves it.
type Resource struct {
	Group, Version, Kind string
	Plural, Singular     string
	ShortNames           []string
	Categories           []string
	Namespaced           bool
	// HasStatus means that it has a status subresource.
	HasStatus bool
	// Listable is false for a kind that can only be sent, such as a TokenReview.
	Listable bool
	// Terminating means that its CRD is being deleted, so that no object can be created.
	Terminating bool
}

// isTerminating reports whether the verbs are those that the server leaves to a CRD that is being deleted.
func isTerminating(verbs []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(verbs)), []string{"delete", "deletecollection", "get", "list", "watch"})
}

// GroupVersionResource returns the name of the resource in URLs.
func (r Resource) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: r.Group, Version: r.Version, Resource: r.Plural}
}

// GroupVersionKind returns the name of the resource in objects.
func (r Resource) GroupVersionKind() schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: r.Group, Version: r.Version, Kind: r.Kind}
}

func (r Resource) hasName(name string) bool {
	return strings.EqualFold(name, r.Kind) || strings.EqualFold(name, r.Plural) || name != "" && strings.EqualFold(name, r.Singular)
}

func (r Resource) hasShortName(name string) bool {
	return slices.Contains(r.ShortNames, strings.ToLower(name))
}

// findResource prefers a kind to another resource's name, and a name to a short name.
func findResource(resources []Resource, name string) (Resource, bool) {
	for _, match := range []func(Resource, string) bool{
		func(r Resource, name string) bool { return r.Kind == name }, Resource.hasName, Resource.hasShortName,
	} {
		if i := slices.IndexFunc(resources, func(r Resource) bool { return match(r, name) }); i >= 0 {
			return resources[i], true
		}
	}
	return Resource{}, false
}
