package route

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

// exemptIfUnused makes a headless Service Untrackable if it selects nothing and no route needs it.
// Monitoring charts ship these for components that managed clusters hide.
func (j *judge) exemptIfUnused(svc *corev1.Service, f finding) finding {
	withHint := f.withMessage("%s; if that is meant, leave it out with --skip service/%s", f.Message, svc.Name)
	if !headless(svc) {
		return withHint
	}
	unused := newFinding(health.Untrackable, Unused, "headless, selects nothing, and backs no route").withWarnings(f.Message)
	switch used, err := j.backsRoute(svc); {
	case used:
		return withHint
	case errors.Is(err, ErrLeftOut):
		return unused.withMessage("%s among those given", unused.Message)
	case err != nil:
		return withHint.warnUnreadable("the routes that may use it", err)
	}
	return unused
}

// backsRoute reports whether an Ingress or a route uses the Service. It searches the Service's
// namespace, and those that a grant allows.
func (j *judge) backsRoute(svc *corev1.Service) (used bool, readErr error) {
	recordErr := func(err error) {
		if err != nil && !errors.Is(err, ErrNotServed) && (readErr == nil || errors.Is(readErr, ErrLeftOut)) {
			readErr = err
		}
	}
	target := refTo(svc)
	sources := []objectRef{{kind: ingressKind, namespace: svc.Namespace}}
	for _, kind := range routeKinds {
		sources = append(sources, objectRef{kind: schema.GroupKind{Group: gatewayv1.GroupName, Kind: kind}, namespace: svc.Namespace})
	}
	grants, err := find[*gatewayv1.ReferenceGrant](j, Query{Kind: grantKind, Namespace: svc.Namespace})
	recordErr(err)
	for _, grant := range grants {
		for _, from := range grant.Spec.From {
			if source := grantSource(from); isRoute(source.kind) && grantsAccessTo(grant, target) {
				sources = append(sources, source)
			}
		}
	}
	for _, source := range sources {
		users, err := find[object](j, Query{Kind: source.kind, Namespace: source.namespace, Mentions: svc.Name})
		recordErr(err)
		if slices.ContainsFunc(users, func(obj object) bool { return slices.Contains(backendsOf(obj), target) }) {
			return true, nil
		}
	}
	return false, readErr
}

// backendsOf returns what an Ingress or a route refers to, and nothing for any other object.
func backendsOf(obj object) (backends []objectRef) {
	if ing, ok := obj.(*networkingv1.Ingress); ok {
		for _, p := range ingressPaths(ing) {
			backends = append(backends, p.backend.to)
		}
	}
	for _, rule := range readRoute(obj).rules {
		for _, b := range rule.backends {
			backends = append(backends, b.to)
		}
	}
	return backends
}
