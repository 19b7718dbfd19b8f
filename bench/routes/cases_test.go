package routes_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A trial is one route. In its documents, NAME is a name of its own, and HOST is NAME.example.com.
type trial struct {
	name  string
	flows bool
	// route is the one that is judged, and others are applied with it.
	route  string
	others []string
	// visits are URLs that must all get through. The default is http://HOST/.
	visits []string
	// remove is deleted once traffic has flowed.
	remove string
}

func all(documents ...string) []string { return documents }

func (s *stage) trials() []trial {
	ip, port := s.backend.Addr().String(), fmt.Sprintf("{name: http, port: %d}", s.backend.Port())
	ready := tc.Endpoint(ip, "ready: true", "serving: true")
	svc := func(ports string, endpoints ...string) []string {
		return all(tc.Service("NAME", "ports: [{name: http, port: 80}]"), tc.Slice("NAME", ports, endpoints...))
	}
	behind := map[string]struct {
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
		"the application drops connections": {svc(fmt.Sprintf("{name: http, port: %d}", s.dropping.Port()), ready), false, false},
		"the application answers 503":       {svc(fmt.Sprintf("{name: http, port: %d}", s.failing.Port()), ready), false, false},
		"no Service":                        {nil, false, false},
		"the wrong port":                    {all(tc.Service("NAME", "ports: [{name: http, port: 81}]"), tc.Slice("NAME", port, ready)), false, false},
	}

	const class, public, own = "ingressClassName: traefik", "{name: public}", "{name: NAME}"
	toOwn, toWeb, web := tc.To("{name: NAME, port: 80}"), tc.To("{name: web, port: 80}"), tc.Paths("HOST", "/ web 80")
	var trials []trial
	for _, name := range slices.Sorted(maps.Keys(behind)) {
		b := behind[name]
		trials = append(trials,
			trial{name: "Ingress: " + name, flows: b.ingress, route: tc.Ingress("NAME", class, tc.Paths("HOST", "/ NAME 80")), others: b.others},
			trial{name: "HTTPRoute: " + name, flows: b.httpRoute, route: tc.HTTPRoute("NAME", public, "HOST", toOwn), others: b.others})
	}

	listener := func(fields string) string {
		return fmt.Sprintf("{name: http, protocol: HTTP, port: %d, %s}", s.http.Port(), fields)
	}
	gateway := func(fields string) string { return tc.Gateway("NAME", "traefik", listener(fields)) }
	https := func(secret string) []string {
		return all(tc.Gateway("NAME", "traefik", fmt.Sprintf("{name: https, protocol: HTTPS, port: %d, tls: {certificateRefs: [{name: %s}]}}", s.https.Port(), secret)))
	}
	across := tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: NAME, namespace: other, port: 80}"))
	far := all(elsewhere(svc(port, ready)[0]), elsewhere(svc(port, ready)[1]))
	grant := elsewhere(tc.Grant("NAME", "HTTPRoute", "default", `{group: "", kind: Service, name: NAME}`))
	ownClass := tc.GatewayObject("GatewayClass", "NAME", "controllerName: traefik.io/gateway-controller")
	secure := all("https://HOST/")
	return append(trials, []trial{
		{name: "Ingress: a headless Service and the class annotation", flows: true,
			route:  tc.Annotate(tc.Ingress("NAME", tc.Paths("HOST", "/ NAME 8096")), "kubernetes.io/ingress.class", "traefik"),
			others: all(tc.Service("NAME", "clusterIP: None", "ports: [{port: 8096}]"), tc.Slice("NAME", fmt.Sprintf("{port: %d}", s.backend.Port()), tc.Endpoint(ip)))},
		{name: "Ingress: a port by name", flows: true, route: tc.Ingress("NAME", class, tc.Paths("HOST", "=/a web http")), visits: all("http://HOST/a")},
		{name: "Ingress: no class", flows: true, route: tc.Ingress("NAME", web)},
		{name: "Ingress: a class that does not exist", route: tc.Ingress("NAME", "ingressClassName: absent", web)},
		{name: "Ingress: another controller's class", route: tc.Ingress("NAME", "ingressClassName: NAME", web), others: all(tc.IngressClass("NAME", "example.com/other"))},
		{name: "Ingress: one of two paths is broken", route: tc.Ingress("NAME", class, tc.Paths("HOST", "/a web 80", "/b absent 80")), visits: all("http://HOST/a", "http://HOST/b")},
		{name: "Ingress: a wildcard host", flows: true, route: tc.Ingress("NAME", class, tc.Paths("*.HOST", "/ web 80")), visits: all("http://a.HOST/")},
		{name: "Ingress: TLS", flows: true, route: tc.Ingress("NAME", class, web, "tls: [{hosts: [HOST], secretName: cert}]"), visits: secure},
		{name: "Ingress: no TLS Secret", route: tc.Ingress("NAME", class, tc.Paths("a.HOST", "/ web 80"), "tls: [{hosts: [a.HOST], secretName: absent}]"), visits: all("https://a.HOST/")},
		{name: "Ingress: a certificate for another host", route: tc.Ingress("NAME", class, tc.Paths("a.HOST", "/ web 80"), "tls: [{hosts: [a.HOST], secretName: cert}]"), visits: all("https://a.HOST/")},
		{name: "Ingress: an ExternalName Service", flows: true, route: tc.Ingress("NAME", class, tc.Paths("HOST", fmt.Sprint("/ NAME ", s.backend.Port()))),
			others: all(tc.Service("NAME", "type: ExternalName", "externalName: "+ip, fmt.Sprintf("ports: [{port: %d}]", s.backend.Port())))},

		{name: "HTTPRoute: 90% of the weight is ready", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80, weight: 9}", "{name: NAME, port: 80}")), others: svc(port)},
		{name: "HTTPRoute: a tenth of the weight answers 503", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80, weight: 9}", "{name: NAME, port: 80}")),
			others: behind["the application answers 503"].others},
		{name: "HTTPRoute: a broken backend of weight 0", flows: true, route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{name: web, port: 80}", "{name: absent, port: 80, weight: 0}"))},
		{name: "HTTPRoute: no backend", route: tc.HTTPRoute("NAME", public, "HOST", "{}")},
		{name: "HTTPRoute: a redirect", flows: true, route: tc.HTTPRoute("NAME", public, "HOST", "{filters: [{type: RequestRedirect, requestRedirect: {hostname: moved.example.com}}]}")},
		{name: "HTTPRoute: a path and a query", flows: true, visits: all("http://HOST/a?v=2"),
			route: tc.HTTPRoute("NAME", public, "HOST", `{matches: [{path: {type: Exact, value: /a}, queryParams: [{name: v, value: "2"}]}], backendRefs: [{name: web, port: 80}]}`)},
		{name: "HTTPRoute: a backend of an unknown kind", route: tc.HTTPRoute("NAME", public, "HOST", tc.To("{group: example.com, kind: Bucket, name: b}"))},
		{name: "HTTPRoute: a grant", flows: true, route: across, others: append(far, grant)},
		{name: "HTTPRoute: no grant", route: across, others: far},
		{name: "HTTPRoute: a revoked grant", route: across, others: far, remove: grant},
		{name: "HTTPRoute: a deleted Gateway", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), remove: gateway("")},
		{name: "HTTPRoute: a deleted GatewayClass", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: all(tc.Gateway("NAME", "NAME", listener(""))), remove: ownClass},
		{name: "HTTPRoute: a namespace that is not allowed", route: tc.HTTPRoute("NAME", "{name: NAME, namespace: other}", "HOST", toWeb), others: all(elsewhere(gateway("")))},
		{name: "HTTPRoute: all namespaces are allowed", flows: true, route: tc.HTTPRoute("NAME", "{name: NAME, namespace: other}", "HOST", toWeb),
			others: all(elsewhere(gateway("allowedRoutes: {namespaces: {from: All}}")))},
		{name: "HTTPRoute: hostnames that do not intersect", route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: all(gateway("hostname: other.HOST"))},
		{name: "HTTPRoute: a wildcard listener", flows: true, route: tc.HTTPRoute("NAME", own, "a.b.HOST", toWeb), others: all(gateway(`hostname: "*.HOST"`)), visits: all("http://a.b.HOST/")},
		{name: "HTTPRoute: no such section", route: tc.HTTPRoute("NAME", "{name: public, sectionName: absent}", "HOST", toWeb)},
		{name: "HTTPRoute: beside a listener that is refused", flows: true, route: tc.HTTPRoute("NAME", "{name: NAME, sectionName: http}", "HOST", toWeb),
			others: all(tc.Gateway("NAME", "traefik", listener(""), "{name: other, protocol: HTTP, port: 1}"))},
		{name: "HTTPRoute: HTTPS", flows: true, route: tc.HTTPRoute("NAME", own, "HOST", toWeb), others: https("cert"), visits: secure},
		{name: "HTTPRoute: one of two parents lacks its certificate", route: tc.HTTPRoute("NAME", public+", "+own, "a.HOST", toWeb), others: https("absent"),
			visits: all("http://a.HOST/", "https://a.HOST/")},
	}...)
}

func elsewhere(document string) string {
	return strings.Replace(document, "metadata: {", "metadata: {namespace: other, ", 1)
}
