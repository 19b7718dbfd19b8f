package routes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A testCase is one route. In its documents, NAME is replaced by a unique name, and HOST by NAME.example.com.
type testCase struct {
	name  string
	works bool
	// route is the one that is judged, and others are applied with it.
	route  string
	others []string
	// urls must all be served. The default is http://HOST/.
	urls []string
	// remove is deleted once traffic has flowed.
	remove string
}

func all(documents ...string) []string { return documents }

func (e *env) cases() []testCase {
	ip, port := e.backend.Addr().String(), fmt.Sprintf("{name: http, port: %d}", e.backend.Port())
	ready := tc.Endpoint(ip, "ready: true", "serving: true")
	svc := func(ports string, endpoints ...string) []string {
		return all(tc.Service("NAME", "ports: [{name: http, port: 80}]"), tc.Slice("NAME", ports, endpoints...))
	}
	backends := map[string]struct {
		others             []string
		ingress, httpRoute bool
	}{
		"a ready endpoint":                  {svc(port, ready), true, true},
		"an endpoint with no conditions":    {svc(port, fmt.Sprintf("{addresses: [%q]}", ip)), true, false},
		"an endpoint that is not ready":     {svc(port, tc.Endpoint(ip, "ready: false", "serving: false")), false, false},
		"one of two endpoints is ready":     {svc(port, ready, tc.Endpoint("198.18.0.1", "ready: false", "serving: false")), true, true},
		"only a draining endpoint":          {svc(port, tc.Endpoint(ip, "ready: false", "serving: true", "terminating: true")), false, false},
		"no endpoint":                       {svc(port), false, false},
		"no slice":                          {svc(port)[:1], false, false},
		"a slice with no ports":             {svc("", ready), false, false},
		"a misnamed port in the slice":      {svc(strings.Replace(port, "http", "web", 1), ready), false, false},
		"one endpoint in two slices":        {append(svc(port, ready), tc.Slice("NAME.2", port, ready)), true, true},
		"the application drops connections": {svc(fmt.Sprintf("{name: http, port: %d}", e.dropping.Port()), ready), false, false},
		"the application answers 503":       {svc(fmt.Sprintf("{name: http, port: %d}", e.failing.Port()), ready), false, false},
		"no Service":                        {nil, false, false},
		"the wrong port":                    {all(tc.Service("NAME", "ports: [{name: http, port: 81}]"), tc.Slice("NAME", port, ready)), false, false},
	}

	const class, public, own = "ingressClassName: traefik", "{name: public}", "{name: NAME}"
	toOwn, toWeb, web := tc.To("{name: NAME, port: 80}"), tc.To("{name: web, port: 80}"), tc.Paths("HOST", "/ web 80")
	var cases []testCase
	for _, name := range slices.Sorted(maps.Keys(backends)) {
		b := backends[name]
		cases = append(cases,
			testCase{name: "Ingress: " + name, works: b.ingress, route: tc.Ingress("NAME", class, tc.Paths("HOST", "/ NAME 80")), others: b.others},
			testCase{name: "HTTPRoute: " + name, works: b.httpRoute, route: tc.HTTPRoute("NAME", public, "HOST", toOwn), others: b.others})
	}

	listener := func(fields string) string {
		return fmt.Sprintf("{name: http, protocol: HTTP, port: %d, %s}", e.http.Port(), fields)
	}
	gateway := func(fields string) string { return tc.Gateway("NAME", "traefik", listener(fields)) }
	https := func(secret string) []string {
		return all(tc.Gateway("NAME", "traefik", fmt.Sprintf("{name: https, protocol: HTTPS, port: %d, tls: {certificateRefs: [{name: %s}]}}", e.https.Port(), secret)))
	}
	crossNamespace := tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: NAME, namespace: other, port: 80}"))
	remoteBackend := all(inOtherNamespace(svc(port, ready)[0]), inOtherNamespace(svc(port, ready)[1]))
	grant := inOtherNamespace(tc.Grant("NAME", "HTTPRoute", "default", `{group: "", kind: Service, name: NAME}`))
	ownClass := tc.GatewayObject("GatewayClass", "NAME", "controllerName: traefik.io/gateway-controller")
	secure := all("https://HOST/")
	return append(cases, []testCase{
		{name: "Ingress: a headless Service and the class annotation", works: true,
			route:  tc.Annotate(tc.Ingress("NAME", tc.Paths("HOST", "/ NAME 8096")), "kubernetes.io/ingress.class", "traefik"),
			others: all(tc.Service("NAME", "clusterIP: None", "ports: [{port: 8096}]"), tc.Slice("NAME", fmt.Sprintf("{port: %d}", e.backend.Port()), tc.Endpoint(ip)))},
		{name: "Ingress: a port by name", works: true, route: tc.Ingress("NAME", class, tc.Paths("HOST", "=/a web http")), urls: all("http://HOST/a")},
		{name: "Ingress: no class", works: true, route: tc.Ingress("NAME", web)},
		{name: "Ingress: a class that does not exist", route: tc.Ingress("NAME", "ingressClassName: absent", web)},
		{name: "Ingress: another controller's class", route: tc.Ingress("NAME", "ingressClassName: NAME", web), others: all(tc.IngressClass("NAME", "example.com/other"))},
		{name: "Ingress: one of two paths is broken", route: tc.Ingress("NAME", class, tc.Paths("HOST", "/a web 80", "/b absent 80")), urls: all("http://HOST/a", "http://HOST/b")},
		{name: "Ingress: a wildcard host", works: true, route: tc.Ingress("NAME", class, tc.Paths("*.HOST", "/ web 80")), urls: all("http://a.HOST/")},
		{name: "Ingress: TLS", works: true, route: tc.Ingress("NAME", class, web, "tls: [{hosts: [HOST], secretName: cert}]"), urls: secure},
		{name: "Ingress: no TLS Secret", route: tc.Ingress("NAME", class, tc.Paths("a.HOST", "/ web 80"), "tls: [{hosts: [a.HOST], secretName: absent}]"), urls: all("https://a.HOST/")},
		{name: "Ingress: a certificate for another host", route: tc.Ingress("NAME", class, tc.Paths("a.HOST", "/ web 80"), "tls: [{hosts: [a.HOST], secretName: cert}]"), urls: all("https://a.HOST/")},
		{name: "Ingress: an ExternalName Service", works: true, route: tc.Ingress("NAME", class, tc.Paths("HOST", fmt.Sprint("/ NAME ", e.backend.Port()))),
			others: all(tc.Service("NAME", "type: ExternalName", "externalName: "+ip, fmt.Sprintf("ports: [{port: %d}]", e.backend.Port())))},

		{name: "HTTPRoute: 90% of the weight is ready", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80, weight: 9}", "{name: NAME, port: 80}")), others: svc(port)},
		{name: "HTTPRoute: a tenth of the weight answers 503", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80, weight: 9}", "{name: NAME, port: 80}")),
			others: backends["the application answers 503"].others},
		{name: "HTTPRoute: a broken backend of weight 0", works: true, route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80}", "{name: absent, port: 80, weight: 0}"))},
		{name: "HTTPRoute: no backend", route: tc.HTTPRoute("NAME", public, "HOST", "{}")},
		{name: "HTTPRoute: a redirect", works: true, route: tc.HTTPRoute("NAME", public, "HOST", "{filters: [{type: RequestRedirect, requestRedirect: {hostname: moved.example.com}}]}")},
		{name: "HTTPRoute: a path and a query", works: true, urls: all("http://HOST/a?v=2"),
			route: tc.HTTPRoute("NAME", public, "HOST", `{matches: [{path: {type: Exact, value: /a}, queryParams: [{name: v, value: "2"}]}], backendRefs: [{name: web, port: 80}]}`)},
		{name: "HTTPRoute: a backend of an unknown kind", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{group: example.com, kind: Bucket, name: b}"))},
		{name: "HTTPRoute: a grant", works: true, route: crossNamespace, others: append(remoteBackend, grant)},
		{name: "HTTPRoute: no grant", route: crossNamespace, others: remoteBackend},
		{name: "HTTPRoute: a revoked grant", route: crossNamespace, others: remoteBackend, remove: grant},
		{name: "HTTPRoute: a deleted Gateway", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), remove: gateway("")},
		{name: "HTTPRoute: a deleted GatewayClass", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: all(tc.Gateway("NAME", "NAME", listener(""))), remove: ownClass},
		{name: "HTTPRoute: a namespace that is not allowed", route: tc.HTTPRoute("NAME", "{name: NAME, namespace: other}", "HOST", toWeb), others: all(inOtherNamespace(gateway("")))},
		{name: "HTTPRoute: all namespaces are allowed", works: true, route: tc.HTTPRoute("NAME", "{name: NAME, namespace: other}", "HOST", toWeb),
			others: all(inOtherNamespace(gateway("allowedRoutes: {namespaces: {from: All}}")))},
		{name: "HTTPRoute: hostnames that do not intersect", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: all(gateway("hostname: other.HOST"))},
		{name: "HTTPRoute: a wildcard listener", works: true, route: tc.HTTPRoute("NAME", own, "a.b.HOST", toWeb), others: all(gateway(`hostname: "*.HOST"`)), urls: all("http://a.b.HOST/")},
		{name: "HTTPRoute: no such section", route: tc.HTTPRoute("NAME", "{name: public, sectionName: absent}", "HOST", toWeb)},
		{name: "HTTPRoute: beside a listener that is refused", works: true, route: tc.HTTPRoute("NAME", "{name: NAME, sectionName: http}", "HOST", toWeb),
			others: all(tc.Gateway("NAME", "traefik", listener(""), "{name: other, protocol: HTTP, port: 1}"))},
		{name: "HTTPRoute: HTTPS", works: true, route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: https("cert"), urls: secure},
		{name: "HTTPRoute: one of two parents lacks its certificate", route: tc.HTTPRoute("NAME", public+", "+own, "a.HOST", toWeb), others: https("absent"),
			urls: all("http://a.HOST/", "https://a.HOST/")},
	}...)
}

func inOtherNamespace(document string) string { return tc.In("other", document) }
