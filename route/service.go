package route

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/health"
)

// service judges a Service, which needs a ready endpoint on one port. Charts often list a port that is
// turned off, so the others only warn.
func (j *judge) service(svc *corev1.Service) finding {
	own := finding{Verdict: ownVerdict(svc)}
	if !own.ok() && own.State != health.NotYet {
		return own
	}
	f := j.anyPort(svc)
	switch f.Reason {
	case NotFollowed:
		f = f.withMessage("%s; its endpoints were not followed", own.Message)
	case ScaledToZero:
		f.State = health.Available
		f = f.warn("requests to it fail until that is scaled up")
	case SelectorMatchesNothing, NoEndpoints:
		f = j.exemptIfUnused(svc, f)
	}
	switch {
	case !own.ok() && f.State == health.NotYet:
		return worst(own, f).withMessage("%s; %s", own.Message, f.Message)
	case f.ok() && svc.Spec.Type == corev1.ServiceTypeLoadBalancer:
		f = f.withMessage("%s; %s", f.Message, own.Message)
	}
	return worst(f, own)
}

func (j *judge) anyPort(svc *corev1.Service) finding {
	switch len(svc.Spec.Ports) {
	case 0:
		_, f := j.port(svc, nil)
		return f
	case 1:
		_, f := j.port(svc, &svc.Spec.Ports[0])
		return f
	}
	all, err := j.slicesOf(svc)
	serves := make([]bool, len(svc.Spec.Ports))
	for i := range svc.Spec.Ports {
		serves[i] = err == nil && countEndpoints(j.source, svc, &svc.Spec.Ports[i], all).anyServing() ||
			errors.Is(err, ErrLeftOut) && j.judgeByPods(svc, &svc.Spec.Ports[i], err).ok()
	}
	best := max(slices.Index(serves, true), 0)
	_, f := j.port(svc, &svc.Spec.Ports[best])
	for i, port := range svc.Spec.Ports {
		if serves[best] && !serves[i] {
			_, failing := j.port(svc, &port)
			f = f.warn("requests to port %s fail: %s", portName(port), failing.Message)
		}
	}
	return f
}

func (j *judge) slicesOf(svc *corev1.Service) ([]*discoveryv1.EndpointSlice, error) {
	return find[*discoveryv1.EndpointSlice](j, Query{Kind: sliceKind, Namespace: svc.Namespace, Labels: labels.Set{discoveryv1.LabelServiceName: svc.Name}})
}

// port follows one port, or with nil a Service that has none, to its endpoints.
func (j *judge) port(svc *corev1.Service, port *corev1.ServicePort) (Addresses, finding) {
	all, err := j.slicesOf(svc)
	switch {
	case errors.Is(err, ErrLeftOut):
		return Addresses{}, j.judgeByPods(svc, port, err)
	case err != nil:
		return Addresses{}, unreadable("the EndpointSlices of "+j.displayName(refTo(svc)), err)
	}
	c := countEndpoints(j.source, svc, port, all)
	f := notYet(NoReadyEndpoints, "no ready endpoints")
	switch {
	case c.anyServing():
		return c.Addresses, j.withEndpointWarnings(svc, c)
	case c.hasFQDN:
		return c.Addresses, newFinding(health.Untrackable, FQDNEndpoints, "its endpoints are DNS names").warn("upyet cannot tell whether those names answer")
	case c.notServing() > 0:
		f = f.withMessage("no ready endpoints: it publishes %s, and none is serving", plural(c.notServing(), "endpoint"))
	case len(c.Usable()) > 0:
		f = notYet(Draining, "no ready endpoints, only %d draining", len(c.Usable()))
	case c.portMismatch:
		f = f.withMessage("no ready endpoints for port %s: no EndpointSlice has a %s port with the name %q and a number", portName(*port), protocol(port.Protocol), port.Name)
	case !c.hasEndpoints && len(svc.Spec.Selector) == 0:
		f = notYet(NoEndpoints, "no ready endpoints: it has no selector, and no EndpointSlice with the label %s=%s lists one", discoveryv1.LabelServiceName, svc.Name)
	}
	if len(svc.Spec.Selector) > 0 {
		f = j.explainNoEndpoints(svc, port, f)
	}
	return c.Addresses, f
}

// withEndpointWarnings returns the finding on ready endpoints, with a warning for each reason why
// requests may still fail.
func (j *judge) withEndpointWarnings(svc *corev1.Service, c endpointCounts) finding {
	f := j.warnNotServing(svc, c.notServing(), available(HasEndpoints, "%s", c.readiness()))
	if svc.Spec.PublishNotReadyAddresses && c.servingUnset {
		f = f.warn("%s sets publishNotReadyAddresses, and its EndpointSlices do not say whether its endpoints are serving", j.displayName(refTo(svc)))
	}
	for _, family := range svc.Spec.IPFamilies {
		serving := c.servingIPv4
		if family == corev1.IPv6Protocol {
			serving = c.servingIPv6
		}
		// The API server gives a headless Service with no selector both families, whatever the cluster has.
		if serving == 0 && (len(svc.Spec.Selector) > 0 || !headless(svc)) {
			f = f.warn("%s has no ready %s endpoint", j.displayName(refTo(svc)), family)
		}
	}
	return f
}

// warnNotServing warns of endpoints that get requests though they are not serving.
func (j *judge) warnNotServing(svc *corev1.Service, notServing int, f finding) finding {
	if notServing == 0 {
		return f
	}
	return f.warn("%s also publishes %s that cannot serve, so some requests may fail", j.displayName(refTo(svc)), plural(notServing, "endpoint"))
}

func headless(svc *corev1.Service) bool { return svc.Spec.ClusterIP == corev1.ClusterIPNone }

func refTo(obj object) objectRef { return objectRef{kindOf(obj), obj.GetNamespace(), obj.GetName()} }

// portName returns text such as "80", "80 (http)" or "53/UDP (dns)".
func portName(p corev1.ServicePort) string {
	name := strconv.Itoa(int(p.Port))
	if protocol(p.Protocol) != corev1.ProtocolTCP {
		name += "/" + string(p.Protocol)
	}
	if p.Name != "" {
		name = fmt.Sprintf("%s (%s)", name, p.Name)
	}
	return name
}
