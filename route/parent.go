package route

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// A parentResult is the result of judging a route's attachment to one parent.
type parentResult struct {
	Parent
	// link is the finding on the parent and the attachment. references is what the controller reports
	// about the route's backends.
	link, references finding
	// addresses are the Gateway's.
	addresses []string
}

// A listenerOwner is a Gateway, or a ListenerSet with its Gateway.
type listenerOwner struct {
	gateway   *gatewayv1.Gateway
	set       *gatewayv1.ListenerSet
	listeners []gatewayv1.Listener
}

// judgeParent computes the attachment from the specs, and only then reads the controller's status.
func (j *judge) judgeParent(route routeSpec, ref gatewayv1.ParentReference) parentResult {
	target := parentOf(ref)
	result := parentResult{Parent: Parent{Ref: ref}}
	var accepted finding
	if !hasListeners(target.kind) {
		accepted, result.references = j.reportedStatus(route, ref, "")
		result.Attachment = newFinding(health.Untrackable, OtherKind, "only its controller knows how routes attach to it").Verdict
		result.link = accepted.warn("the attachment to %s is taken from its controller's word", j.displayName(target))
		if target.kind == serviceKind {
			_, exists := j.parent(target)
			result.link = worst(j.asCause(target, exists).withMessage("%s", j.summary(target, exists)), result.link)
		}
		return result
	}

	owner, attachment := j.listenerOwner(target)
	accepted, result.references = j.reportedStatus(route, ref, j.controllerOf(owner.gateway))
	if owner.gateway != nil {
		result.Listeners, attachment = j.attach(route, ref, owner.listeners)
	}
	result.Attachment = attachment.Verdict
	switch {
	case attachment.State == health.Unknown:
		result.link = attachment
	case attachment.Reason == NotFollowed:
		result.link = worst(accepted, attachment)
	case !attachment.ok():
		text := "does not admit it"
		if owner.gateway == nil {
			text = attachment.Message
		}
		if accepted.ok() {
			text += ", though the route's status still says Accepted"
		}
		result.link = j.asCause(target, attachment).withMessage("%s %s", j.displayName(target), text)
	default:
		serving := j.asCause(target, j.serving(owner, result.Listeners))
		if serving.State == health.NotYet {
			serving = serving.withMessage("%s is not serving", j.displayName(target))
		}
		result.link, result.addresses = worst(serving, accepted, attachment), addressesOf(owner.gateway)
	}
	return result
}

// parent returns the object, or nil if it cannot be read, does not exist or is being deleted.
func (j *judge) parent(target objectRef) (object, finding) {
	switch parent, err := get[object](j, target); {
	case err != nil:
		return nil, unreadable(j.displayName(target), err)
	case parent == nil:
		return nil, notYet(ParentNotFound, "does not exist")
	case parent.GetDeletionTimestamp() != nil:
		return nil, notYet(health.Deleting, "is being deleted")
	default:
		return parent, available(Accepted, "")
	}
}

// listenerOwner returns the owner of a parent's listeners. Its Gateway is nil unless the finding is Available.
func (j *judge) listenerOwner(target objectRef) (listenerOwner, finding) {
	parent, f := j.parent(target)
	if parent == nil {
		return listenerOwner{}, f
	}
	set, isSet := parent.(*gatewayv1.ListenerSet)
	if !isSet {
		gateway := parent.(*gatewayv1.Gateway)
		return listenerOwner{gateway: gateway, listeners: gateway.Spec.Listeners}, f
	}
	gatewayRef := objectRef{gatewayKind, string(ptr.Deref(set.Spec.ParentRef.Namespace, gatewayv1.Namespace(set.Namespace))), string(set.Spec.ParentRef.Name)}
	owner, f := j.listenerOwner(gatewayRef)
	if f.State == health.NotYet {
		f = f.withMessage("belongs to %s, which %s", j.displayName(gatewayRef), f.Message)
	}
	owner.set, owner.listeners = set, nil
	for _, l := range set.Spec.Listeners {
		owner.listeners = append(owner.listeners, gatewayv1.Listener(l))
	}
	return owner, f
}

// serving judges the conditions of a Gateway, and of those of its listeners that the route uses.
func (j *judge) serving(owner listenerOwner, used []Listener) finding {
	own := j.programmed(owner.gateway)
	links, generation, statuses := []finding{own}, owner.gateway.Generation, owner.gateway.Status.Listeners
	if owner.set != nil {
		generation, statuses = owner.set.Generation, nil
		links = append(links, conditions{owner.set.Status.Conditions, generation}.require(conditionAccepted, conditionProgrammed))
		for _, s := range owner.set.Status.Listeners {
			statuses = append(statuses, gatewayv1.ListenerStatus(s))
		}
	}
	confirmed := true
	for _, l := range used {
		c := listenerConditions(statuses, l.Name, generation)
		// A listener that lists one kind too many still takes the others.
		c.all = slices.DeleteFunc(slices.Clone(c.all), func(c metav1.Condition) bool {
			return c.Type == conditionResolvedRefs && c.Reason == string(gatewayv1.ListenerReasonInvalidRouteKinds)
		})
		links, confirmed = append(links, c.listener(l.Name)), confirmed && c.require(conditionProgrammed).ok()
	}
	// Some controllers refuse a whole Gateway over one listener, and go on serving the rest.
	if own.Reason == health.Reason(gatewayv1.GatewayReasonListenersNotValid) {
		links = append(links[1:], own)
		if confirmed {
			links[len(links)-1] = available(Programmed, "").warn("%s has another listener that is not valid", j.displayName(refTo(owner.gateway)))
		}
	}
	return worst(links...)
}

func addressesOf(gateway *gatewayv1.Gateway) (addresses []string) {
	for _, a := range gateway.Status.Addresses {
		if kind := ptr.Deref(a.Type, gatewayv1.IPAddressType); a.Value != "" && (kind == gatewayv1.IPAddressType || kind == gatewayv1.HostnameAddressType) {
			addresses = append(addresses, a.Value)
		}
	}
	return addresses
}
