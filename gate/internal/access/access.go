// Package access says whether a need can be used, given the answer for each of
// its kinds. The manager and its fake share it, so that they agree.
package access

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/upyet/upyet/apis"
)

// State is gate.AccessState.
type State int

// The states.
const (
	Unknown State = iota
	Usable
	Absent
	Terminating
	Forbidden
)

// Answer is gate.Access.
type Answer struct {
	State   State
	Reason  apis.Reason
	Message string
}

// Discovered returns the answer that discovery alone gives. It is Usable for a
// kind that only a missing right could hold back.
func Discovered(kind apis.Kind, r apis.Result) Answer {
	switch {
	case r.State == apis.Unknown:
		return CouldNotTell(fmt.Sprintf("whether %s is served", kind), r.Reason, r.Message, "system:discovery")
	case r.State == apis.Absent:
		return Answer{Absent, r.Reason, r.Message}
	case r.Resource.Terminating:
		return Answer{Terminating, apis.Deleting, fmt.Sprintf("the CRD of %s is being deleted", kind)}
	}
	return Answer{Usable, r.Reason, fmt.Sprintf("%s is %s", kind, r.Message)}
}

// CouldNotTell returns the answer after a failed request, which the named role allows, if there is one.
func CouldNotTell(what string, reason apis.Reason, message, role string) Answer {
	if reason == apis.Forbidden {
		reason, message = apis.Refused, "the API server answered 403, as it does while it starts"
		if role != "" {
			message += "; if that lasts, the operator lacks the role " + role
		}
	}
	return Answer{Unknown, reason, fmt.Sprintf("could not tell %s: %s", what, message)}
}

// NotCached returns the answer for a namespace that the cache does not hold.
func NotCached(kind apis.Kind, namespace string) Answer {
	return Answer{Forbidden, apis.NotCached, fmt.Sprintf("%s is served, but the manager's Cache options leave out the namespace %s", kind, namespace)}
}

// Denied returns the answer for a kind on which the verbs are not allowed.
func Denied(kind apis.Kind, resource apis.Resource, namespace string, verbs ...string) Answer {
	where := "at the cluster scope"
	if namespace != "" {
		where = "in the namespace " + namespace
	}
	return Answer{Forbidden, apis.Forbidden, fmt.Sprintf("%s is served, but RBAC has to grant %s on %s %s",
		kind, strings.Join(verbs, ", "), resource.GroupVersionResource().GroupResource(), where)}
}

// Combine returns a need's answer from those of need.Kinds(), in that order. Its
// state is the first of Absent, Terminating, Forbidden and Unknown that,
// together with those before it, keeps the need from being met. So a need is
// Absent only if it would be with every right granted.
func Combine(need apis.Need, answers []Answer) Answer {
	byKind := map[string]State{}
	for i, kind := range need.Kinds() {
		byKind[kind.String()] = answers[i].State
	}
	var obstacles []State
	for _, state := range []State{Absent, Terminating, Forbidden, Unknown} {
		obstacles = append(obstacles, state)
		met := need.State(func(kind apis.Kind) apis.State {
			if slices.Contains(obstacles, byKind[kind.String()]) {
				return apis.Absent
			}
			return apis.Present
		})
		if met == apis.Absent {
			return explain(state, obstacles, answers)
		}
	}
	return explain(Usable, []State{Usable}, answers)
}

// explain joins the messages of the answers that are in one of the states.
func explain(state State, states []State, answers []Answer) Answer {
	combined := Answer{State: state}
	var messages []string
	for _, a := range answers {
		if a.State == state {
			combined.Reason = cmp.Or(combined.Reason, a.Reason)
		}
		if slices.Contains(states, a.State) {
			messages = append(messages, a.Message)
		}
	}
	combined.Message = strings.Join(messages, "; ")
	return combined
}
