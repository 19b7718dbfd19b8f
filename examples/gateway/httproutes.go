package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"

	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/route"
)

const controllerName = "example.com/gateway"

// httpRoutes is the controller that runs while Gateway API is served.
type httpRoutes struct {
	client.Client
	settings
	table *table
}

func (r *httpRoutes) SetupWithManager(mgr ctrl.Manager, g *gate.Manager) error {
	return errors.Join(
		newTableController(mgr, "httproutes", &gatewayv1.GatewayClass{}, &gatewayv1.Gateway{}, &gatewayv1.HTTPRoute{}, &gatewayv1beta1.ReferenceGrant{}, &corev1.Namespace{}).
			WatchesRawSource(g.Requeue(grants(), &gatewayv1.GatewayClassList{})).Complete(r),
		mgr.AddReadyzCheck("httproutes", r.table.ready),
	)
}

// A managedGateway is a Gateway of this controller's class, with the number of
// routes attached to each listener.
type managedGateway struct {
	*gatewayv1.Gateway
	attached map[gatewayv1.SectionName]int32
}

func (r *httpRoutes) Reconcile(ctx context.Context, _ ctrl.Request) (next ctrl.Result, err error) {
	var (
		classes  gatewayv1.GatewayClassList
		gateways gatewayv1.GatewayList
		routes   gatewayv1.HTTPRouteList
	)
	objects, err := listObjects(ctx, r.Client, &classes, &gateways, &routes, &corev1.NamespaceList{})
	if err != nil {
		return next, err // The table stays as it is.
	}
	// Without ReferenceGrants, route denies every cross-namespace reference, and the rest still works.
	if err := addList(ctx, r.Client, objects, &gatewayv1beta1.ReferenceGrantList{}); err != nil && !errors.Is(err, route.ErrNotServed) {
		next.RequeueAfter = 5 * time.Second
	}

	var updates statusUpdates
	managed := map[types.NamespacedName]managedGateway{}
	for _, class := range oldestFirst(classes.Items) {
		if class.Spec.ControllerName != controllerName {
			continue
		}
		updates.addIfChanged(class, classStatus(class))
		for _, g := range oldestFirst(gateways.Items) {
			if string(g.Spec.GatewayClassName) == class.Name {
				managed[client.ObjectKeyFromObject(g)] = managedGateway{g, map[gatewayv1.SectionName]int32{}}
			}
		}
	}
	var rules []*rule
	var routeUpdates statusUpdates
	for _, hr := range oldestFirst(routes.Items) {
		more, after := r.serve(hr, route.Judge(hr, objects), managed)
		rules = append(rules, more...)
		routeUpdates.addIfChanged(hr, after)
	}
	for _, g := range managed {
		updates.addIfChanged(g.Gateway, r.gatewayStatus(g))
	}
	r.table.store(rules)
	if err := append(updates, routeUpdates...).write(ctx, r.Client); err != nil {
		return ctrl.Result{}, err
	}
	return next, nil
}

// serve returns a route's rules for the managed Gateways, and the route with its new status.
func (r *httpRoutes) serve(hr *gatewayv1.HTTPRoute, result route.Result, managed map[types.NamespacedName]managedGateway) (rules []*rule, after *gatewayv1.HTTPRoute) {
	var statuses []gatewayv1.RouteParentStatus
	for i, parent := range result.Parents {
		g, isManaged := managed[types.NamespacedName{Namespace: string(*parent.Ref.Namespace), Name: string(parent.Ref.Name)}]
		if !isManaged || *parent.Ref.Kind != "Gateway" || *parent.Ref.Group != gatewayv1.GroupName {
			continue
		}
		parent.Listeners = slices.DeleteFunc(parent.Listeners, func(l route.Listener) bool { return r.listenerRejection(g.Gateway, l.Protocol, l.Port) != "" })
		acceptance := acceptedCondition(parent, unsupported(hr))
		statuses = append(statuses, parentStatus(hr, hr.Spec.ParentRefs[i], acceptance, resolvedRefsCondition(result.Rules)))
		if !isTrue(acceptance) {
			continue
		}
		for _, l := range parent.Listeners {
			g.attached[l.Name]++
			for _, host := range l.Hostnames {
				rules = append(rules, routeRules(hr, result.Rules, host)...)
			}
		}
	}
	return rules, withParents(hr, statuses)
}

func routeRules(hr *gatewayv1.HTTPRoute, verdicts []route.Rule, host string) (rules []*rule) {
	for i, spec := range hr.Spec.Rules {
		matches := spec.Matches
		if len(matches) == 0 {
			matches = []gatewayv1.HTTPRouteMatch{{}}
		}
		for _, m := range matches {
			path := ptr.Deref(m.Path, gatewayv1.HTTPPathMatch{})
			rules = append(rules, &rule{host, route.MatchesHostname, ptr.Deref(path.Value, "/"), ptr.Deref(path.Type, "") == gatewayv1.PathMatchExact, verdicts[i]})
		}
	}
	return rules
}

// unsupported describes the first thing that a route needs beyond hosts, paths
// and weights, or returns "".
func unsupported(hr *gatewayv1.HTTPRoute) string {
	for i, spec := range hr.Spec.Rules {
		need := ""
		switch {
		case len(spec.Filters) > 0, slices.ContainsFunc(spec.BackendRefs, func(b gatewayv1.HTTPBackendRef) bool { return len(b.Filters) > 0 }):
			need = "filters"
		case spec.Timeouts != nil || spec.Retry != nil || spec.SessionPersistence != nil:
			need = "timeouts, retries or sessions"
		case slices.ContainsFunc(spec.Matches, func(m gatewayv1.HTTPRouteMatch) bool {
			return m.Method != nil || len(m.Headers)+len(m.QueryParams) > 0 || m.Path != nil && ptr.Deref(m.Path.Type, "") == gatewayv1.PathMatchRegularExpression
		}):
			need = "a match on a method, a header, a query or a pattern"
		default:
			continue
		}
		return fmt.Sprintf("rule %d needs %s, which this gateway does not support", i+1, need)
	}
	return ""
}
