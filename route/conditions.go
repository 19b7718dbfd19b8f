package route

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

const (
	conditionAccepted     = "Accepted"
	conditionProgrammed   = "Programmed"
	conditionResolvedRefs = "ResolvedRefs"
	conditionConflicted   = "Conflicted"
	conditionPartial      = "PartiallyInvalid"
)

// conditions are what a controller has said about an object that is at a generation.
type conditions struct {
	all        []metav1.Condition
	generation int64
}

// stale reports whether a condition names a generation, and an earlier one.
func (c conditions) stale(one metav1.Condition) bool {
	return one.ObservedGeneration != 0 && one.ObservedGeneration < c.generation
}

// isHealthy reports whether a condition has the status that it should have.
func isHealthy(c metav1.Condition) bool {
	holds := c.Status == metav1.ConditionTrue
	switch c.Type {
	case conditionConflicted:
		// Some controllers write this reason with the status True.
		return !holds || c.Reason == string(gatewayv1.ListenerReasonNoConflicts)
	case conditionPartial:
		return !holds
	}
	return holds
}

// check returns a finding on the first of the types that is listed, and is stale or unhealthy.
func (c conditions) check(types ...string) finding {
	for _, conditionType := range types {
		for _, one := range c.all {
			switch {
			case one.Type != conditionType:
			case c.stale(one) && (conditionType == conditionAccepted || conditionType == conditionProgrammed):
				return notYet(health.StaleStatus, "its controller has not seen generation %d yet", c.generation)
			case !isHealthy(one) && !c.stale(one):
				text := strings.TrimSuffix(one.Type+" is "+string(one.Status)+": "+cmp.Or(one.Message, one.Reason), ": ")
				return notYet(health.Reason(one.Reason).Or(NotAccepted), "%s", text)
			}
		}
	}
	return available(Accepted, "")
}

// require is check, where the last of the types has to be listed.
func (c conditions) require(types ...string) finding {
	f, needed := c.check(types...), types[len(types)-1]
	if f.ok() && !slices.ContainsFunc(c.all, func(one metav1.Condition) bool { return one.Type == needed }) {
		return notYet(health.NoStatus, "no controller has reported %s yet", needed)
	}
	return f
}

func listenerConditions(statuses []gatewayv1.ListenerStatus, name gatewayv1.SectionName, generation int64) conditions {
	c := conditions{generation: generation}
	for _, s := range statuses {
		if s.Name == name {
			c.all = append(c.all, s.Conditions...)
		}
	}
	return c
}

// listener judges a listener's conditions. None is required, as not every controller reports on listeners.
func (c conditions) listener(name gatewayv1.SectionName) finding {
	f := c.check(conditionAccepted, conditionConflicted, conditionResolvedRefs, conditionProgrammed)
	return f.withMessage("listener %s: %s", name, f.Message)
}

// reportedStatus returns what the controller reports about a route for one parent: whether it is
// accepted, and whether its references resolve. If the controller is known, no other counts: moving a
// Gateway to a new class leaves the old entries looking current.
func (j *judge) reportedStatus(route routeSpec, ref gatewayv1.ParentReference, controller gatewayv1.GatewayController) (accepted, references finding) {
	name := j.displayName(parentOf(ref))
	var acceptances, resolutions []finding
	for _, status := range statusesFor(route, ref, controller) {
		c := conditions{status.Conditions, route.generation}
		acceptances = append(acceptances, worst(c.require(conditionAccepted), c.check(conditionProgrammed, conditionPartial)))
		resolutions = append(resolutions, c.check(conditionResolvedRefs))
	}
	if len(acceptances) == 0 {
		return notYet(health.NoStatus, "no controller has reported on it for %s yet", name), available(Reachable, "")
	}
	// An entry that is behind may be that of a controller which has gone.
	if upToDate := slices.DeleteFunc(slices.Clone(acceptances), func(f finding) bool { return f.Reason == health.StaleStatus }); len(upToDate) > 0 {
		acceptances = upToDate
	}
	accepted, references = worst(acceptances...), worst(resolutions...)
	switch gatewayv1.RouteConditionReason(accepted.Reason) {
	case gatewayv1.RouteReasonUnsupportedValue, gatewayv1.RouteReasonIncompatibleFilters:
		accepted.State = health.Failed // The fault is in the route itself, so no other object can fix it.
	default:
	}
	return accepted.withMessage("for %s, %s", name, accepted.Message), references.withMessage("for %s, %s", name, references.Message)
}

// statusesFor prefers entries that repeat the reference exactly. Some
// controllers leave out its section or port, and some add them.
func statusesFor(route routeSpec, ref gatewayv1.ParentReference, controller gatewayv1.GatewayController) []gatewayv1.RouteParentStatus {
	var exact, loose []gatewayv1.RouteParentStatus
	for _, status := range route.status {
		theirs := route.complete(status.ParentRef)
		switch {
		case parentOf(theirs) != parentOf(ref), controller != "" && status.ControllerName != controller:
		case ptr.Equal(theirs.SectionName, ref.SectionName) && ptr.Equal(theirs.Port, ref.Port):
			exact = append(exact, status)
		case equalIfSet(theirs.SectionName, ref.SectionName) && equalIfSet(theirs.Port, ref.Port):
			loose = append(loose, status)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return loose
}

func equalIfSet[T comparable](a, b *T) bool { return a == nil || b == nil || *a == *b }
