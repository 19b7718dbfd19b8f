package route_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

const (
	public   = "{name: public}"
	httpPort = "{name: http, protocol: HTTP, port: 80}"
	toWeb    = "{backendRefs: [{name: web, port: 80}]}"
)

func class() string {
	return with(tc.GatewayObject("GatewayClass", "c", "controllerName: example.com/test"), "status: {"+tc.Conditions(1, "Accepted")+"}")
}

// gateway is programmed.
func gateway(name string, listeners ...string) string {
	return with(tc.Gateway(name, "c", listeners...), "status: {addresses: [{value: 10.1.1.1}], "+tc.Conditions(1, "Accepted", "Programmed")+"}")
}

// gatewayObjects holds the Service web, and the Gateway public unless the further documents do.
func gatewayObjects(more ...string) []string {
	return concat(more, backend("web"), docs(class(), gateway("public", httpPort)))
}

func reported(document string, parents ...string) string {
	return with(document, "status: {parents: ["+strings.Join(parents, ", ")+"]}")
}

// accepted is an HTTPRoute whose controller reports no error.
func accepted(parent, host string, rules ...string) string {
	return reported(tc.HTTPRoute("web", parent, host, rules...), tc.ParentStatus(parent, 1, "Accepted", "ResolvedRefs"))
}

func TestRules(t *testing.T) {
	rules := func(rules ...string) string { return accepted(public, "", rules...) }
	down := gatewayObjects(backend("canary", "ready: false")...)
	zeroWeight := tc.To("{name: web, port: 80}", "{name: gone, port: 80, weight: 0}")
	unresolved := tc.ParentStatus(public, 1, "Accepted", "ResolvedRefs=False BackendNotFound")
	check(t, map[string]scenario{
		"available":              {rules(toWeb), gatewayObjects(), nil, available, route.Reachable, contains("rule 1: Service web (1 ready endpoint); accepted by Gateway public", "!warning")},
		"the Service is missing": {rules(toWeb, tc.To("{name: gone, port: 80}")), gatewayObjects(), nil, notYet, route.BackendNotFound, contains("rule 2: Service gone does not exist")},
		"a name that is none":    {rules(tc.To(`{name: "../a,b", port: 80}`)), gatewayObjects(), fails("Service", errForbidden), notYet, route.BackendNotFound, nil},
		"the port is wrong":      {rules(tc.To("{name: web, port: 8080}")), gatewayObjects(), nil, notYet, route.PortNotFound, contains("its ports are: 80 (http)")},
		"no port":                {rules(tc.To("{name: web}")), gatewayObjects(), nil, notYet, route.PortNotFound, contains("names no port")},
		"90% is ready": {rules(tc.To("{name: web, port: 80, weight: 90}", "{name: canary, port: 80, weight: 10}")), down, nil,
			notYet, route.NoReadyEndpoints, contains("90% of its weight", "Service canary", "!>Service web")},
		"nearly all is ready": {rules(tc.To("{name: web, port: 80, weight: 1000}", "{name: canary, port: 80}")), down, nil, notYet, route.NoReadyEndpoints, contains("99% of")},
		"weight 0":            {rules(zeroWeight), gatewayObjects(), nil, available, route.Reachable, contains("!warning")},
		"weight 0, which the controller counts": {reported(tc.HTTPRoute("web", public, "", zeroWeight), unresolved), gatewayObjects(), nil,
			available, route.Reachable, contains("warning: for Gateway public, ResolvedRefs is False")},
		"weight 0 that resolves explains no error": {reported(tc.HTTPRoute("web", public, "", tc.To("{name: web, port: 80}", "{name: web, port: 80, weight: 0}")), unresolved), gatewayObjects(), nil,
			notYet, route.BackendNotFound, contains("ResolvedRefs is False")},
		"weight 0 explains no other error": {reported(tc.HTTPRoute("web", public, "", zeroWeight), tc.ParentStatus(public, 1, "Accepted", "ResolvedRefs=False UnsupportedProtocol")),
			gatewayObjects(), nil, notYet, "UnsupportedProtocol", nil},
		"an unready backend of weight 0 explains no error about another": {reported(tc.HTTPRoute("web", public, "", tc.To("{name: web, port: 80}", "{name: canary, port: 80, weight: 0}")), unresolved),
			down, nil, notYet, route.BackendNotFound, nil},
		"Services are left out":   {rules(toWeb), gatewayObjects(), fails("Service", route.ErrLeftOut), untrackable, route.NotFollowed, contains("Service web was not followed")},
		"Gateways are left out":   {rules(toWeb), gatewayObjects(), fails("Gateway", route.ErrLeftOut), untrackable, route.NotFollowed, contains("Gateway public was not followed")},
		"a mesh's policy":         {accepted("{group: policy.example.com, kind: Server, name: s}", "", "{}"), nil, nil, untrackable, route.OtherKind, nil},
		"a mesh's parent is gone": {accepted(`{group: "", kind: Service, name: gone}`, "", toWeb), gatewayObjects(), nil, notYet, route.ParentNotFound, contains("Service gone does not exist")},
		"every weight is 0":       {rules(tc.To("{name: web, port: 80, weight: 0}")), gatewayObjects(), nil, notYet, route.NoBackend, nil},
		"no backend":              {rules("{}"), gatewayObjects(), nil, notYet, route.NoBackend, nil},
		"no rule":                 {rules(), gatewayObjects(), nil, notYet, route.NoBackend, nil},
		"a redirect":              {rules("{filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}"), gatewayObjects(), nil, available, route.Redirect, nil},
		"an extension filter":     {rules("{filters: [{type: ExtensionRef}]}"), gatewayObjects(), nil, untrackable, route.OtherKind, nil},
		"another kind":            {rules(toWeb, tc.To("{group: example.com, kind: Bucket, name: b}")), gatewayObjects(), nil, untrackable, route.OtherKind, contains("Bucket b")},
		"unread outranks missing": {rules(tc.To("{name: gone, port: 80}"), toWeb), gatewayObjects(), fails("EndpointSlice", errForbidden), unknown, route.Unreadable, contains(">Service gone")},
	})
}

func TestEachRuleHasAVerdictAndAShare(t *testing.T) {
	r := scenario{
		object:  accepted(public, "", toWeb, tc.To("{name: web, port: 80, weight: 90}", "{name: canary, port: 80, weight: 10}", "{name: web, port: 80, weight: 0}")),
		related: gatewayObjects(backend("canary", "ready: false")...),
	}.judge(t)
	var got []string
	for _, rule := range r.Rules {
		got = append(got, fmt.Sprintf("%s %d/%d %d", rule.State, rule.ReadyWeight, rule.Weight, len(rule.Backends)))
	}
	if want := "[Available 1/1 1 NotYet 90/100 2]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestGrants(t *testing.T) {
	across := accepted(public, "", tc.To("{name: db, namespace: data, port: 80}"))
	data := func(more ...string) []string {
		documents := concat(backend("db"), more)
		for i := range documents {
			documents[i] = in("data", documents[i])
		}
		return gatewayObjects(documents...)
	}
	grant := tc.Grant("g", "HTTPRoute", "shop", tc.AnyService)
	const mesh = `{group: "", kind: Service, name: web}`
	scenarios := map[string]scenario{
		"with a grant":           {across, data(grant), nil, available, route.Reachable, contains("Service data/db")},
		"with one for its name":  {across, data(tc.Grant("g", "HTTPRoute", "shop", `{group: "", kind: Service, name: db}`)), nil, available, route.Reachable, nil},
		"without one":            {across, data(), nil, notYet, route.RefNotPermitted, contains(">Service data/db: RefNotPermitted no ReferenceGrant in namespace data")},
		"for another name":       {across, data(tc.Grant("g", "HTTPRoute", "shop", `{group: "", kind: Service, name: other}`)), nil, notYet, route.RefNotPermitted, nil},
		"for another kind":       {across, data(tc.Grant("g", "GRPCRoute", "shop", tc.AnyService)), nil, notYet, route.RefNotPermitted, nil},
		"for another namespace":  {across, data(tc.Grant("g", "HTTPRoute", "other", tc.AnyService)), nil, notYet, route.RefNotPermitted, nil},
		"in the wrong namespace": {across, append(data(), grant), nil, notYet, route.RefNotPermitted, nil},
		"halves in two grants": {across, data(tc.Grant("a", "HTTPRoute", "shop", `{group: "", kind: Secret}`), tc.Grant("b", "HTTPRoute", "other", tc.AnyService)), nil,
			notYet, route.RefNotPermitted, nil},
		"a grant does not decode": {across, data(tc.GatewayObject("ReferenceGrant", "g", "from: shop")), nil, unknown, health.MalformedObject, nil},
		"its API is absent":       {across, data(), fails("ReferenceGrant", route.ErrNotServed), notYet, route.RefNotPermitted, contains("does not serve")},
		"its API is forbidden":    {across, data(grant), fails("ReferenceGrant", errForbidden), unknown, route.Unreadable, nil},
		"grants are left out":     {across, data(grant), fails("ReferenceGrant", route.ErrLeftOut), unknown, route.Unreadable, nil},
		"none is needed":          {accepted(public, "", toWeb), gatewayObjects(), fails("ReferenceGrant", errForbidden), available, route.Reachable, nil},
		"a mesh needs none":       {accepted(mesh, "", tc.To("{name: db, namespace: data, port: 80}")), data(), nil, available, route.Reachable, contains("warning: the attachment")},
	}
	check(t, scenarios)
	for name, s := range scenarios {
		if addresses := s.judge(t).Rules[0].Backends[0].Addresses.Usable(); (len(addresses) > 0) != (s.state == available) {
			t.Errorf("%s: it may dial %v", name, addresses)
		}
	}
}

func TestEveryKindOfRouteInEveryVersion(t *testing.T) {
	listeners := docs(gateway("public", httpPort, "{name: tls, protocol: TLS, port: 443}", "{name: tcp, protocol: TCP, port: 1}", "{name: udp, protocol: UDP, port: 2}"),
		service("dns", "{port: 80, protocol: UDP}"), tc.Slice("dns", "{port: 53, protocol: UDP}", tc.Endpoint("10.0.0.1")))
	scenarios := map[string]scenario{}
	for kind, versions := range map[string]string{
		"HTTPRoute": "v1 v1beta1", "GRPCRoute": "v1 v1alpha2", "TLSRoute": "v1 v1alpha2 v1alpha3", "TCPRoute": "v1 v1alpha2", "UDPRoute": "v1 v1alpha2",
	} {
		right, wrong, section := "web", "dns", "udp"
		if kind == "UDPRoute" {
			right, wrong, section = wrong, right, "http"
		}
		for version := range strings.FieldsSeq(versions) {
			to := func(parent, name string) string {
				document := tc.GatewayObject(kind, "r", "parentRefs: ["+parent+"]", "rules: ["+tc.To("{name: "+name+", port: 80}")+"]")
				return reported(strings.Replace(document, "/v1,", "/"+version+",", 1), tc.ParentStatus(parent, 1, "Accepted"))
			}
			name := kind + " " + version
			scenarios[name] = scenario{to(public, right), gatewayObjects(listeners...), nil, available, route.Reachable, nil}
			scenarios[name+" to the other protocol"] = scenario{to(public, wrong), gatewayObjects(listeners...), nil, notYet, route.PortNotFound, nil}
			scenarios[name+" on the other protocol"] = scenario{to("{name: public, sectionName: "+section+"}", right), gatewayObjects(listeners...), nil, notYet, route.NotAllowedByListeners, nil}
		}
	}
	check(t, scenarios)
}

func TestWhatTheControllerReports(t *testing.T) {
	web := tc.HTTPRoute("web", public, "", toWeb)
	status := func(conditions ...string) string { return reported(web, tc.ParentStatus(public, 1, conditions...)) }
	earlier := func(condition string) string {
		return strings.Replace(tc.ParentStatus(public, 1, condition), "/test", "/earlier", 1)
	}
	const other = "{name: other}"
	two := tc.HTTPRoute("web", public+", "+other, "", toWeb)
	check(t, map[string]scenario{
		"no status":           {web, gatewayObjects(), nil, notYet, health.NoStatus, nil},
		"no condition":        {status(), gatewayObjects(), nil, notYet, health.NoStatus, nil},
		"an older generation": {meta(status("Accepted"), "generation: 2"), gatewayObjects(), nil, notYet, health.StaleStatus, contains("generation 2")},
		"an older refusal":    {meta(status("Accepted=False UnsupportedValue"), "generation: 2"), gatewayObjects(), nil, notYet, health.StaleStatus, nil},
		"an entry that a controller left behind": {meta(reported(web, tc.ParentStatus(public, 1, "Accepted=False Old"), tc.ParentStatus(public, 2, "Accepted")), "generation: 2"),
			gatewayObjects(), nil, available, route.Reachable, nil},
		"refused":                     {status("Accepted=False NotAllowedByListeners"), gatewayObjects(), nil, notYet, route.NotAllowedByListeners, nil},
		"refused for its own content": {status("Accepted=False UnsupportedValue"), gatewayObjects(), nil, health.Failed, "UnsupportedValue", nil},
		"a rule was dropped":          {status("Accepted", "PartiallyInvalid=True UnsupportedValue"), gatewayObjects(), nil, health.Failed, "UnsupportedValue", nil},
		"about another parent":        {reported(web, tc.ParentStatus("{name: public, namespace: other}", 1, "Accepted")), gatewayObjects(), nil, notYet, health.NoStatus, nil},
		"with the defaults spelled out": {reported(web, tc.ParentStatus("{group: "+tc.GatewayAPI+", kind: Gateway, namespace: shop, name: public, sectionName: http}", 1, "Accepted")),
			gatewayObjects(), nil, available, route.Reachable, nil},
		"one of two parents accepts": {reported(two, tc.ParentStatus(public, 1, "Accepted"), tc.ParentStatus(other, 1, "Accepted=False NoMatchingParent")),
			gatewayObjects(gateway("other", httpPort)), nil, notYet, route.NoMatchingParent, contains("1 of 2 parents serve it; for Gateway other")},
		"only an earlier class's controller accepts": {reported(web, earlier("Accepted")), gatewayObjects(), nil, notYet, health.NoStatus, nil},
		"only an earlier class's controller refuses": {reported(web, earlier("Accepted=False UnsupportedValue"), tc.ParentStatus(public, 1, "Accepted")), gatewayObjects(), nil,
			available, route.Reachable, nil},
		"no parent": {tc.HTTPRoute("web", "", "", toWeb), gatewayObjects(), nil, notYet, route.NoParent, nil},
	})
}
