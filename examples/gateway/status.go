package main

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/route"
)

const (
	accepted     = "Accepted"
	programmed   = "Programmed"
	resolvedRefs = "ResolvedRefs"
)

func trueCondition(conditionType string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: conditionType}
}

func falseCondition[R ~string](conditionType string, reason R, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: string(reason), Message: message}
}

func isTrue(c metav1.Condition) bool { return c.Status == metav1.ConditionTrue }

// setConditions returns a copy with the conditions set. One whose status has
// not changed keeps its transition time.
func setConditions(existing []metav1.Condition, generation int64, conditions ...metav1.Condition) []metav1.Condition {
	existing = slices.Clone(existing)
	for _, c := range conditions {
		c.ObservedGeneration = generation
		meta.SetStatusCondition(&existing, c)
	}
	return existing
}

func classStatus(class *gatewayv1.GatewayClass) *gatewayv1.GatewayClass {
	class = class.DeepCopy()
	class.Status.Conditions = setConditions(class.Status.Conditions, class.Generation, trueCondition(accepted))
	return class
}

// listenerRejection returns the reason why a listener is not served, or "" if it is.
func (s settings) listenerRejection(g *gatewayv1.Gateway, protocol gatewayv1.ProtocolType, port gatewayv1.PortNumber) gatewayv1.ListenerConditionReason {
	switch {
	case protocol != gatewayv1.HTTPProtocolType:
		return gatewayv1.ListenerReasonUnsupportedProtocol
	case int(port) != s.port, slices.ContainsFunc(g.Spec.Addresses, func(a gatewayv1.GatewaySpecAddress) bool { return a.Value != "" && a.Value != s.address }):
		return gatewayv1.ListenerReasonPortUnavailable
	}
	return ""
}

func (s settings) gatewayStatus(g managedGateway) *gatewayv1.Gateway {
	after := g.DeepCopy()
	after.Status.Addresses = []gatewayv1.GatewayStatusAddress{{Type: new(gatewayv1.HostnameAddressType), Value: s.address}}
	if s.addressIsIP() {
		after.Status.Addresses[0].Type = new(gatewayv1.IPAddressType)
	}
	limit := fmt.Sprintf("this gateway serves only HTTP, at %s on port %d", s.address, s.port)
	overall := []metav1.Condition{falseCondition(accepted, gatewayv1.GatewayReasonListenersNotValid, limit), falseCondition(programmed, gatewayv1.GatewayReasonInvalid, limit)}
	after.Status.Listeners = nil
	for _, l := range g.Spec.Listeners {
		status := gatewayv1.ListenerStatus{Name: l.Name, AttachedRoutes: g.attached[l.Name]}
		if i := slices.IndexFunc(g.Status.Listeners, func(old gatewayv1.ListenerStatus) bool { return old.Name == l.Name }); i >= 0 {
			status.Conditions = g.Status.Listeners[i].Conditions
		}
		conditions := []metav1.Condition{trueCondition(accepted), trueCondition(programmed)}
		if reason := s.listenerRejection(g.Gateway, l.Protocol, l.Port); reason != "" {
			conditions = []metav1.Condition{falseCondition(accepted, reason, limit), falseCondition(programmed, gatewayv1.ListenerReasonInvalid, limit)}
		} else {
			overall = conditions
			status.SupportedKinds = []gatewayv1.RouteGroupKind{{Group: new(gatewayv1.Group(gatewayv1.GroupName)), Kind: "HTTPRoute"}}
		}
		status.Conditions = setConditions(status.Conditions, g.Generation, conditions...)
		after.Status.Listeners = append(after.Status.Listeners, status)
	}
	after.Status.Conditions = setConditions(after.Status.Conditions, g.Generation, overall...)
	return after
}

// acceptedCondition returns a route's Accepted condition. parent must hold only
// the listeners that are served.
func acceptedCondition(parent route.Parent, unsupported string) metav1.Condition {
	switch {
	case parent.Attachment.State != health.Available:
		return falseCondition(accepted, parent.Attachment.Reason, parent.Attachment.Message)
	case len(parent.Listeners) == 0:
		return falseCondition(accepted, gatewayv1.RouteReasonNoMatchingParent, "no listener that admits it is served")
	case unsupported != "":
		return falseCondition(accepted, gatewayv1.RouteReasonUnsupportedValue, unsupported)
	}
	return trueCondition(accepted)
}

func resolvedRefsCondition(rules []route.Rule) metav1.Condition {
	for _, rule := range rules {
		for _, b := range rule.Backends {
			if resolves(b) {
				continue
			}
			c := falseCondition(resolvedRefs, gatewayv1.RouteReasonBackendNotFound, fmt.Sprintf("%s %s/%s: %s", b.Kind.Kind, b.Namespace, b.Name, b.Message))
			switch {
			case b.State == health.Unknown:
				c.Status, c.Reason = metav1.ConditionUnknown, string(b.Reason)
			case b.State == health.Untrackable:
				c.Reason = string(gatewayv1.RouteReasonInvalidKind)
			case b.Reason == route.RefNotPermitted:
				c.Reason = string(b.Reason)
			}
			return c
		}
	}
	return trueCondition(resolvedRefs)
}

func parentStatus(hr *gatewayv1.HTTPRoute, ref gatewayv1.ParentReference, conditions ...metav1.Condition) gatewayv1.RouteParentStatus {
	status := gatewayv1.RouteParentStatus{ParentRef: ref, ControllerName: controllerName}
	if i := slices.IndexFunc(hr.Status.Parents, func(old gatewayv1.RouteParentStatus) bool { return sameEntry(old, status) }); i >= 0 {
		status.Conditions = hr.Status.Parents[i].Conditions
	}
	status.Conditions = setConditions(status.Conditions, hr.Generation, conditions...)
	return status
}

func sameEntry(a, b gatewayv1.RouteParentStatus) bool {
	return a.ControllerName == b.ControllerName && equality.Semantic.DeepEqual(a.ParentRef, b.ParentRef)
}

// withParents replaces this controller's entries in place, so that two
// controllers do not keep reordering each other's.
func withParents(hr *gatewayv1.HTTPRoute, managed []gatewayv1.RouteParentStatus) *gatewayv1.HTTPRoute {
	after := hr.DeepCopy()
	after.Status.Parents = []gatewayv1.RouteParentStatus{}
	for _, old := range hr.Status.Parents {
		if i := slices.IndexFunc(managed, func(s gatewayv1.RouteParentStatus) bool { return sameEntry(old, s) }); i >= 0 {
			after.Status.Parents = append(after.Status.Parents, managed[i])
			managed = slices.Delete(managed, i, i+1)
		} else if old.ControllerName != controllerName {
			after.Status.Parents = append(after.Status.Parents, *old.DeepCopy())
		}
	}
	after.Status.Parents = append(after.Status.Parents, managed...)
	return after
}
