package route

import (
	"errors"

	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// gateway needs every listener to work. It needs no route, as those often belong to others.
func (j *judging) gateway(g *gatewayv1.Gateway) finding {
	var links []finding
	for _, l := range g.Spec.Listeners {
		for _, ref := range certificateRefs(l) {
			f := j.certificate(referent(ref.Group, ref.Kind, ref.Namespace, ref.Name, place{kind: secretKind, namespace: g.Namespace}))
			links = append(links, f.say("listener %s: %s", l.Name, f.Message))
		}
	}
	for _, l := range g.Spec.Listeners {
		links = append(links, listenerConditions(g.Status.Listeners, l.Name, g.Generation).listener(l.Name))
	}
	// A listener's trouble says more than the Gateway's echo of it, but not more than a missing class.
	own := j.programmed(g)
	if own.Reason == ClassNotFound {
		links = append([]finding{own}, links...)
	}
	f := worst(append(links, own, conditions{g.Status.Conditions, g.Generation}.check(conditionResolvedRefs))...)
	if !f.ok() {
		return f
	}
	f = whole(Programmed, "programmed, with %s", count(len(g.Spec.Listeners), "listener")).warned(f.Warnings...)
	if addresses := addressesOf(g); len(addresses) > 0 {
		f = f.say("%s at %s", f.Message, list(addresses))
	}
	return f
}

// certificateRefs are those that a listener uses. In Passthrough mode the field is ignored.
func certificateRefs(l gatewayv1.Listener) []gatewayv1.SecretObjectReference {
	if l.TLS == nil || ptr.Deref(l.TLS.Mode, gatewayv1.TLSModeTerminate) == gatewayv1.TLSModePassthrough {
		return nil
	}
	return l.TLS.CertificateRefs
}

func (j *judging) certificate(p place) finding {
	if f := j.granted(gatewayKind, p); f.State == health.NotYet {
		return j.through(p, f).say("its certificate, %s, needs a ReferenceGrant", j.name(p))
	} else if !f.ok() || p.kind != secretKind {
		return f
	}
	return j.secret(p)
}

// programmed is the controller's word on a Gateway, which outlasts that controller's class.
func (j *judging) programmed(g *gatewayv1.Gateway) finding {
	f := conditions{g.Status.Conditions, g.Generation}.require(conditionAccepted, conditionProgrammed)
	// A load balancer that is pending does not stop a request that is sent some other way.
	f.doubt = f.Reason == health.Reason(gatewayv1.GatewayReasonAddressNotAssigned)

	p := classOf(g)
	class, err := get[*gatewayv1.GatewayClass](j, p)
	switch {
	case errors.Is(err, ErrLeftOut):
		return f
	case errors.Is(err, health.ErrPending):
		return unread(j.name(p), err)
	case err != nil:
		// Few who deploy routes may read classes, and the Gateway's own status is the evidence.
		return f.warn("%s cannot be read, so it would go unnoticed if it were deleted: %v", j.name(p), err)
	case class == nil:
		return j.through(p, broken(ClassNotFound, "does not exist")).say("its class, %s, does not exist", p.name)
	case !f.ok():
		accepted := conditions{class.Status.Conditions, class.Generation}.require(conditionAccepted)
		f.Causes = j.through(p, accepted.say("%s (its controller is %s)", accepted.Message, class.Spec.ControllerName)).Causes
	}
	return f
}

func classOf(g *gatewayv1.Gateway) place {
	return place{kind: gatewayClassKind, name: string(g.Spec.GatewayClassName)}
}

// controllerOf is empty if there is no telling.
func (j *judging) controllerOf(g *gatewayv1.Gateway) gatewayv1.GatewayController {
	if g == nil {
		return ""
	}
	class, _ := get[*gatewayv1.GatewayClass](j, classOf(g))
	return ptr.Deref(class, gatewayv1.GatewayClass{}).Spec.ControllerName
}
