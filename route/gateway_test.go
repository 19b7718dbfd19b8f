package route_test

import (
	"fmt"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

func listener(fields string) string { return "{name: http, protocol: HTTP, port: 80, " + fields + "}" }

func TestAttachment(t *testing.T) {
	const shared = "{name: public, namespace: infra}"
	foreign := accepted(shared, "", toWeb)
	infra := func(namespaces string, more ...string) []string {
		return gatewayObjects(append(more, in("infra", gateway("public", listener("allowedRoutes: {namespaces: {"+namespaces+"}}"))))...)
	}
	const byTeam = "from: Selector, selector: {matchLabels: {team: a}}"
	namespace := func(team string) string {
		return "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: " + team + "}}}"
	}
	wild := gatewayObjects(gateway("public", listener(`hostname: "*.example.com"`)))
	const inSet = "{kind: ListenerSet, name: extra}"
	set := func(parent, condition string) []string {
		return gatewayObjects(with(tc.GatewayObject("ListenerSet", "extra", "parentRef: {name: "+parent+"}", "listeners: ["+httpPort+"]"), "status: {"+tc.Conditions(1, condition, "Programmed")+"}"))
	}
	check(t, map[string]scenario{
		"the Gateway is deleted":  {accepted("{name: gone}", "", toWeb), gatewayObjects(), nil, notYet, route.ParentNotFound, contains("Gateway gone does not exist, though the route's status still says Accepted")},
		"Gateways are not served": {accepted(public, "", toWeb), gatewayObjects(), fails("Gateway", route.ErrNotServed), notYet, route.ParentNotFound, nil},
		"Gateways cannot be read": {accepted(public, "", toWeb), gatewayObjects(), fails("Gateway", errForbidden), unknown, route.Unreadable, contains("!does not exist")},
		"no such section":         {accepted("{name: public, sectionName: https}", "", toWeb), gatewayObjects(), nil, notYet, route.NoMatchingParent, contains("no listener https; its listeners are: http (80)")},
		"no such port":            {accepted("{name: public, port: 443}", "", toWeb), gatewayObjects(), nil, notYet, route.NoMatchingParent, contains("no listener on port 443")},
		"another kind is listed":  {accepted(public, "", toWeb), gatewayObjects(gateway("public", listener("allowedRoutes: {kinds: [{kind: GRPCRoute}]}"))), nil, notYet, route.NotAllowedByListeners, nil},

		"its own namespace only":     {foreign, infra(""), nil, notYet, route.NotAllowedByListeners, contains(">Gateway infra/public: NotAllowedByListeners listener http allows routes from its own")},
		"all namespaces":             {foreign, infra("from: All"), nil, available, route.Reachable, nil},
		"a selector that matches":    {foreign, infra(byTeam, namespace("a")), nil, available, route.Reachable, nil},
		"a selector that does not":   {foreign, infra(byTeam, namespace("b")), nil, notYet, route.NotAllowedByListeners, contains("team=a")},
		"namespaces cannot be read":  {foreign, infra(byTeam), fails("Namespace", errForbidden), unknown, route.Unreadable, nil},
		"a selector of names alone":  {foreign, infra("from: Selector, selector: {matchLabels: {kubernetes.io/metadata.name: shop}}"), fails("Namespace", errForbidden), available, route.Reachable, nil},
		"hostnames do not intersect": {accepted(public, "example.com", toWeb), wild, nil, notYet, route.NoMatchingListenerHostname, contains("*.example.com")},
		"a wildcard of two labels":   {accepted(public, "a.b.example.com", toWeb), wild, nil, available, route.Reachable, nil},

		"a ListenerSet":                 {accepted(inSet, "", toWeb), set("public", "Accepted"), nil, available, route.Reachable, nil},
		"a ListenerSet that is refused": {accepted(inSet, "", toWeb), set("public", "Accepted=False NotAllowed"), nil, notYet, "NotAllowed", nil},
		"a ListenerSet with no Gateway": {accepted(inSet, "", toWeb), set("gone", "Accepted"), nil, notYet, route.ParentNotFound, contains("belongs to Gateway gone")},
	})
}

func TestHostnamesIntersect(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "[]"}, {"", "a.example.com", "[a.example.com]"}, {"*.example.com", "", "[*.example.com]"},
		{"a.example.com", "*.example.com", "[a.example.com]"}, {"*.example.com", "*.a.example.com", "[*.a.example.com]"},
		{"*.a.example.com", "*.example.com", "[*.a.example.com]"}, {"*.example.com", "*.example.com", "[*.example.com]"},
	} {
		// The attachment does not wait for any status, so that a controller can write one from it.
		r := scenario{object: tc.HTTPRoute("web", public, c[1], toWeb), related: docs(tc.Gateway("public", "c", listener(fmt.Sprintf("hostname: %q", c[0]))))}.judge(t)
		if p := r.Parents[0]; p.Attachment.State != available || fmt.Sprint(p.Listeners[0].Hostnames) != c[2] {
			t.Errorf("%q: got %+v", c, p)
		}
	}
}

func TestGateway(t *testing.T) {
	const https = "{name: https, protocol: HTTPS, port: 443, tls: {certificateRefs: [{name: cert, namespace: %s}]}}"
	const cert = "{apiVersion: v1, kind: Secret, metadata: {name: cert}}"
	up, blank := gateway("public", httpPort), tc.Gateway("public", "c", httpPort)
	// The listener other is refused, and with it the whole Gateway.
	half := with(tc.Gateway("public", "c", httpPort, "{name: other, protocol: HTTP, port: 81}"), fmt.Sprintf("status: {%s, listeners: [{name: http, %s}, {name: other, %s}]}",
		tc.Conditions(1, "Accepted=False ListenersNotValid"), tc.Conditions(1, "Programmed"), tc.Conditions(1, "Accepted=False PortUnavailable")))
	web := accepted(public, "", toWeb)
	check(t, map[string]scenario{
		"programmed":                 {up, docs(class()), nil, available, route.Programmed, contains("1 listener at 10.1.1.1")},
		"no status":                  {blank, docs(tc.GatewayObject("GatewayClass", "c", "controllerName: example.com/x")), nil, notYet, health.NoStatus, contains(">GatewayClass c", "example.com/x")},
		"an older generation":        {meta(up, "generation: 2"), docs(class()), nil, notYet, health.StaleStatus, nil},
		"its class is gone":          {up, nil, nil, notYet, route.ClassNotFound, nil},
		"classes cannot be read":     {up, nil, fails("GatewayClass", errForbidden), available, route.Programmed, contains("warning: GatewayClass c cannot be read")},
		"a listener is refused":      {half, docs(class()), nil, notYet, "PortUnavailable", contains("listener other")},
		"its certificate is missing": {gateway("public", fmt.Sprintf(https, "shop")), docs(class()), nil, notYet, route.SecretNotFound, nil},
		"a certificate elsewhere":    {gateway("public", fmt.Sprintf(https, "pki")), docs(class(), in("pki", cert)), nil, notYet, route.RefNotPermitted, nil},
		"and with a grant": {gateway("public", fmt.Sprintf(https, "pki")), docs(class(), in("pki", cert), in("pki", tc.Grant("g", "Gateway", "shop", `{group: "", kind: Secret}`))), nil,
			available, route.Programmed, nil},

		"a route on one with no status": {web, gatewayObjects(blank), nil, notYet, health.NoStatus, contains("Gateway public is not serving")},
		"a route on one with no class":  {web, concat(backend("web"), docs(up)), nil, notYet, route.ClassNotFound, contains(">Gateway public", ">>GatewayClass c")},
		"a route on a refused listener": {web, gatewayObjects(half), nil, notYet, "PortUnavailable", nil},
		"a route beside one":            {accepted("{name: public, sectionName: http}", "", toWeb), gatewayObjects(half), nil, available, route.Reachable, contains("warning: Gateway public has another listener")},
	})
}

func TestPassthroughIgnoresCertificates(t *testing.T) {
	edge := func(mode, namespace string) string {
		return gateway("public", fmt.Sprintf("{name: tls, protocol: TLS, port: 443, tls: {mode: %s, certificateRefs: [{name: cert, namespace: %s}]}}", mode, namespace))
	}
	check(t, map[string]scenario{
		"it is missing":          {edge("Passthrough", "shop"), docs(class()), nil, available, route.Programmed, contains("!warning")},
		"it is not granted":      {edge("Passthrough", "pki"), docs(class()), nil, available, route.Programmed, nil},
		"Secrets cannot be read": {edge("Passthrough", "shop"), docs(class()), fails("Secret", errForbidden), available, route.Programmed, nil},
		"Terminate needs it":     {edge("Terminate", "shop"), docs(class()), nil, notYet, route.SecretNotFound, nil},
	})
}

func TestNoConflictsIsNoConflict(t *testing.T) {
	status := func(listener ...string) string {
		return fmt.Sprintf("status: {%s, listeners: [{name: http, %s}]}", tc.Conditions(1, "Accepted", "Programmed"), tc.Conditions(1, listener...))
	}
	const none = "Conflicted=True NoConflicts"
	edge, web := tc.Gateway("public", "c", httpPort), accepted(public, "", toWeb)
	set := with(tc.GatewayObject("ListenerSet", "extra", "parentRef: {name: public}", "listeners: ["+httpPort+"]"), status(none))
	check(t, map[string]scenario{
		"a Gateway":                {with(edge, status(none, "Programmed")), docs(class()), nil, available, route.Programmed, nil},
		"a route on it":            {web, gatewayObjects(with(edge, status(none))), nil, available, route.Reachable, nil},
		"a route on a ListenerSet": {accepted("{kind: ListenerSet, name: extra}", "", toWeb), gatewayObjects(set), nil, available, route.Reachable, nil},
		"a real conflict":          {with(edge, status("Conflicted=True HostnameConflict")), docs(class()), nil, notYet, "HostnameConflict", nil},
		"another fault":            {with(edge, status(none, "Programmed=False Invalid")), docs(class()), nil, notYet, "Invalid", nil},
	})
}
