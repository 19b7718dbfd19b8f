package route

import (
	"errors"

	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// gateway judges a Gateway, all of whose listeners must work. It needs no route, as those often belong to others.
func (j *judge) gateway(g *gatewayv1.Gateway) finding {
	var links []finding
	for _, l := range g.Spec.Listeners {
		for _, ref := range certificateRefs(l) {
			f := j.certificate(resolveRef(ref.Group, ref.Kind, ref.Namespace, ref.Name, objectRef{kind: secretKind, namespace: g.Namespace}))
			links = append(links, f.withMessage("listener %s: %s", l.Name, f.Message))
		}
	}
	for _, l := range g.Spec.Listeners {
		links = append(links, listenerConditions(g.Status.Listeners, l.Name, g.Generation).listener(l.Name))
	}
	// A listener's condition says more than the Gateway's summary of it, but not more than a missing class.
	own := j.programmed(g)
	if own.Reason == ClassNotFound {
		links = append([]finding{own}, links...)
	}
	f := worst(append(links, own, conditions{g.Status.Conditions, g.Generation}.check(conditionResolvedRefs))...)
	if !f.ok() {
		return f
	}
	f = available(Programmed, "programmed, with %s", plural(len(g.Spec.Listeners), "listener")).withWarnings(f.Warnings...)
	if addresses := addressesOf(g); len(addresses) > 0 {
		f = f.withMessage("%s at %s", f.Message, formatList(addresses))
	}
	return f
}

// certificateRefs returns the certificates that a listener uses. In Passthrough mode the field is ignored.
func certificateRefs(l gatewayv1.Listener) []gatewayv1.SecretObjectReference {
	if l.TLS == nil || ptr.Deref(l.TLS.Mode, gatewayv1.TLSModeTerminate) == gatewayv1.TLSModePassthrough {
		return nil
	}
	return l.TLS.CertificateRefs
}

func (j *judge) certificate(target objectRef) finding {
	switch f := j.granted(gatewayKind, target); {
	case f.State == health.NotYet:
		return j.asCause(target, f).withMessage("its certificate, %s, needs a ReferenceGrant", j.displayName(target))
	case !f.ok() || target.kind != secretKind:
		return f
	}
	return j.secret(target)
}

// programmed judges a Gateway by its conditions, and by its class: the conditions remain after the
// class is deleted.
func (j *judge) programmed(g *gatewayv1.Gateway) finding {
	f := conditions{g.Status.Conditions, g.Generation}.require(conditionAccepted, conditionProgrammed)
	// A load balancer that is pending does not stop a request that is sent some other way.
	f.probeable = f.Reason == health.Reason(gatewayv1.GatewayReasonAddressNotAssigned)

	target := classOf(g)
	class, err := get[*gatewayv1.GatewayClass](j, target)
	switch {
	case errors.Is(err, ErrLeftOut):
		return f
	case errors.Is(err, health.ErrPending):
		return unreadable(j.displayName(target), err)
	case err != nil:
		// Few who deploy routes may read classes, and the Gateway's own status is the evidence.
		return f.warn("%s cannot be read, so it would go unnoticed if it were deleted: %v", j.displayName(target), err)
	case class == nil:
		return j.asCause(target, notYet(ClassNotFound, "does not exist")).withMessage("its class, %s, does not exist", target.name)
	case !f.ok():
		accepted := conditions{class.Status.Conditions, class.Generation}.require(conditionAccepted)
		f.Causes = j.asCause(target, accepted.withMessage("%s (its controller is %s)", accepted.Message, class.Spec.ControllerName)).Causes
	}
	return f
}

func classOf(g *gatewayv1.Gateway) objectRef {
	return objectRef{kind: gatewayClassKind, name: string(g.Spec.GatewayClassName)}
}

// controllerOf returns the name of a Gateway's controller, or "" if it is not known.
func (j *judge) controllerOf(g *gatewayv1.Gateway) gatewayv1.GatewayController {
	if g == nil {
		return ""
	}
	class, _ := get[*gatewayv1.GatewayClass](j, classOf(g))
	return ptr.Deref(class, gatewayv1.GatewayClass{}).Spec.ControllerName
}
