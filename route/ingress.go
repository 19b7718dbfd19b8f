package route

import (
	"cmp"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/health"
)

const (
	classAnnotation = "kubernetes.io/ingress.class"
	defaultBackend  = "the default backend"
)

// An ingressPath is a path of a rule, or the default backend.
type ingressPath struct {
	name, host string
	path       networkingv1.HTTPIngressPath
	backend    backendRef
}

func ingressPaths(ing *networkingv1.Ingress) (paths []ingressPath) {
	for _, rule := range ing.Spec.Rules {
		for _, p := range ptr.Deref(rule.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			paths = append(paths, ingressPath{rule.Host + cmp.Or(p.Path, "/"), rule.Host, p, ingressBackend(ing, p.Backend)})
		}
	}
	if b := ing.Spec.DefaultBackend; b != nil {
		paths = append(paths, ingressPath{name: defaultBackend, backend: ingressBackend(ing, *b)})
	}
	return paths
}

func ingressBackend(ing *networkingv1.Ingress, b networkingv1.IngressBackend) backendRef {
	if r := b.Resource; r != nil && b.Service == nil {
		return backendRef{to: objectRef{schema.GroupKind{Group: ptr.Deref(r.APIGroup, ""), Kind: r.Kind}, ing.Namespace, r.Name}}
	}
	s := ptr.Deref(b.Service, networkingv1.IngressServiceBackend{})
	return backendRef{to: objectRef{serviceKind, ing.Namespace, s.Name}, port: portRef{s.Port.Name, s.Port.Number, corev1.ProtocolTCP}}
}

func (j *judge) ingress(ing *networkingv1.Ingress) Result {
	published := ingressStatus(ing)
	class, entry := j.ingressClass(ing, published.ok())
	links := []finding{entry}
	for _, tls := range ing.Spec.TLS {
		if tls.SecretName != "" { // With none, the controller uses its own certificate.
			f := j.secret(objectRef{secretKind, ing.Namespace, tls.SecretName})
			f.probeable = f.err != nil // A handshake shows what may not be read.
			links = append(links, f)
		}
	}

	paths := ingressPaths(ing)
	specs := make([]ruleSpec, len(paths))
	for i, p := range paths {
		specs[i] = ruleSpec{name: p.name, backends: []weightedBackend{{p.backend, 1}}, requests: ingressRequests(p.path)}
		if p.name == defaultBackend && len(paths) > 1 {
			specs[i].requests, specs[i].unprobed = nil, "controllers differ on which requests it gets"
		}
	}
	var rules []Rule
	backends := newFinding(health.Untrackable, NoBackend, "it has no path and no default backend").warn("upyet cannot tell what its controller does with it")
	if len(specs) > 0 {
		rules, backends = j.rules(specs)
	}
	if published.Reason == health.NoAddress && worst(append(links, backends)...).ok() {
		published = published.withMessage("its backends are ready, and all that is missing is an address in its status; if your controller never publishes one, use --probe with --probe-address")
	}
	links = append(links, backends, published)

	f := worst(links...)
	if f.ok() {
		f = backends.withMessage("%s; %s", backends.Message, published.Message).withWarnings(f.Warnings...)
	}
	r := f.result()
	r.Class, r.Rules = class, rules
	r.Probe = probeFor(links)
	if r.Probe != nil {
		r.Probe.addIngress(ing, paths, specs)
	}
	return r
}

// ingressStatus judges status.loadBalancer, which is the only place in which an Ingress's controller reports.
func ingressStatus(ing *networkingv1.Ingress) finding {
	for _, entry := range ing.Status.LoadBalancer.Ingress {
		for _, port := range entry.Ports {
			if problem := ptr.Deref(port.Error, ""); problem != "" {
				return notYet(NotAccepted, "its controller reports %s for port %d", problem, port.Port)
			}
		}
	}
	bare := *ing
	bare.DeletionTimestamp, bare.Spec = nil, networkingv1.IngressSpec{}
	return finding{Verdict: ownVerdict(&bare), probeable: true}
}

func (j *judge) ingressClass(ing *networkingv1.Ingress, published bool) (string, finding) {
	if name := ptr.Deref(ing.Spec.IngressClassName, ""); name != "" {
		target := objectRef{kind: ingressClassKind, name: name}
		switch class, err := get[*networkingv1.IngressClass](j, target); {
		case err != nil:
			return name, unreadable(j.displayName(target), err).availableIfLeftOut().markProbeable()
		case class == nil:
			f := j.asCause(target, notYet(ClassNotFound, "does not exist")).withMessage("its class, %s, does not exist", name)
			if published { // The address may be left over, or be from a controller that needs no IngressClass.
				f = f.withMessage("%s; if its controller serves it all the same, --probe shows that", f.Message).markProbeable()
			}
			return "", f
		}
		return name, available(Reachable, "")
	}
	if name := ing.Annotations[classAnnotation]; name != "" {
		return name, available(Reachable, "") // The annotation is older than IngressClasses, and needs none.
	}

	classes, err := find[*networkingv1.IngressClass](j, Query{Kind: ingressClassKind})
	classes = slices.DeleteFunc(classes, func(c *networkingv1.IngressClass) bool {
		return c.Annotations[networkingv1.AnnotationIsDefaultIngressClass] != "true"
	})
	switch {
	case len(classes) > 0: // Of several, the API server takes the newest.
		return slices.MaxFunc(classes, func(a, b *networkingv1.IngressClass) int {
			return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
		}).Name, available(Reachable, "")
	case published: // Some controllers take an Ingress that has no class, and one has.
		return "", available(Reachable, "")
	case err != nil && !errors.Is(err, ErrNotServed):
		return "", unreadable("the IngressClasses", err).availableIfLeftOut().markProbeable()
	}
	return "", notYet(NoClass, "it names no class, none is the default, and no controller has published an address; "+
		"set ingressClassName or, if your controller takes it as it is, use --probe with --probe-address").markProbeable()
}
