package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/route"
)

// The errors of an Ingress that is rejected. Its status has no field for one but a port's error.
const (
	needsTLS     = "example.com/TLSNotSupported"
	needsBackend = "example.com/BackendNotSupported"
)

// ingresses is the controller that always runs.
type ingresses struct {
	client.Client
	settings
	table *table
}

func (r *ingresses) SetupWithManager(mgr ctrl.Manager) error {
	return errors.Join(
		newTableController(mgr, "ingresses", &networkingv1.Ingress{}, &networkingv1.IngressClass{}).Complete(r),
		mgr.AddReadyzCheck("ingresses", r.table.ready),
	)
}

func (r *ingresses) Reconcile(ctx context.Context, _ ctrl.Request) (ctrl.Result, error) {
	var all networkingv1.IngressList
	objects, err := listObjects(ctx, r.Client, &all, &networkingv1.IngressClassList{})
	if err != nil {
		return ctrl.Result{}, err // The table stays as it is.
	}
	var rules []*rule
	var updates statusUpdates
	for _, ing := range oldestFirst(all.Items) {
		result, after := route.Judge(ing, objects), ing.DeepCopy()
		published := &after.Status.LoadBalancer.Ingress
		switch rejection := ingressRejection(ing, result); {
		case result.Class != r.class:
			// It may have had this class before. Remove only the entries that this controller published.
			*published = slices.DeleteFunc(*published, func(e networkingv1.IngressLoadBalancerIngress) bool {
				return slices.ContainsFunc([]string{"", needsTLS, needsBackend}, func(s string) bool { return equality.Semantic.DeepEqual(e, r.entry(s)) })
			})
		case rejection == "":
			rules = append(rules, ingressRules(ing, result.Rules)...)
			fallthrough
		default:
			*published = []networkingv1.IngressLoadBalancerIngress{r.entry(rejection)}
		}
		updates.addIfChanged(ing, after)
	}
	r.table.store(rules)
	return ctrl.Result{}, updates.write(ctx, r.Client)
}

func ingressRejection(ing *networkingv1.Ingress, result route.Result) string {
	if len(ing.Spec.TLS) > 0 {
		return needsTLS
	}
	for _, rule := range result.Rules {
		if rule.State == health.Untrackable {
			return needsBackend
		}
	}
	return ""
}

// entry returns the status entry with the gateway's address, or with the rejection in its place.
func (r *ingresses) entry(rejection string) (e networkingv1.IngressLoadBalancerIngress) {
	e.Ports = []networkingv1.IngressPortStatus{{Port: int32(r.port), Protocol: corev1.ProtocolTCP}}
	switch {
	case rejection != "":
		e.Ports[0].Error = &rejection
	case r.addressIsIP():
		e.IP = r.address
	default:
		e.Hostname = r.address
	}
	return e
}

// ingressRules pairs each path with its verdict. An ImplementationSpecific path
// is treated as a prefix.
func ingressRules(ing *networkingv1.Ingress, verdicts []route.Rule) (rules []*rule) {
	for _, spec := range ing.Spec.Rules {
		for _, p := range ptr.Deref(spec.HTTP, networkingv1.HTTPIngressRuleValue{}).Paths {
			exact := ptr.Deref(p.PathType, "") == networkingv1.PathTypeExact
			rules = append(rules, &rule{spec.Host, route.MatchesIngressHost, cmp.Or(p.Path, "/"), exact, verdicts[len(rules)]})
		}
	}
	if ing.Spec.DefaultBackend != nil {
		rules = append(rules, &rule{matchesHost: route.MatchesIngressHost, Rule: verdicts[len(rules)]})
	}
	return rules
}
