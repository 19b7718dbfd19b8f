package main

import (
	"fmt"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	passed = "Available ProbePassed"
	public = "{name: public}"
)

func ours(ingress string) string {
	return tc.Annotate(ingress, "kubernetes.io/ingress.class", "example")
}

// One process, with the least RBAC, lives through all of this. The steps build on each other.
func TestGateway(t *testing.T) {
	t.Parallel()
	media := tc.Serve(t, tc.Says("media"))
	c := tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	applyFile(t, c, "deploy/rbac.yaml")
	s := start(t, c, c.AccountKubeconfig(t, "example-gateway"))
	step := func(name string, run func()) {
		t.Log(name)
		run()
	}

	step("a headless Service, a slice with no conditions and the class annotation get 200", func() {
		documents := applyFile(t, c, "ingress.yaml", "BACKEND_IP", media.Addr().String(), "IPv4\nports:\n  - port: 8096", fmt.Sprint("IPv4\nports:\n  - port: ", media.Port()))
		s.answers("media.example.com/", "media")
		s.reports(documents[2], "ip:127.0.0.1")
		s.judged(documents[2], passed, "got 200")
	})
	s.keepsAnswering("media.example.com/", "media", func() {
		step("Ingresses", s.ingresses)
		var documents []string
		step("Gateway API arrives, without ReferenceGrants", func() {
			c.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute")
			documents = applyFile(t, c, "httproute.yaml", "8080", fmt.Sprint(s.address.Port()))
			s.answers("watch.example.com/", "media")
			s.judged(documents[1], "Available Programmed", "")
			s.judged(documents[2], passed, "")
		})
		step("HTTPRoutes", s.httpRoutes)
		step("grants", s.grants)
		step("an outage", func() {
			s.keepsAnswering("watch.example.com/", "media", func() {
				c.StopAPIServer(t)
				s.answers("new.example.com/", "404")
				c.StartAPIServer(t)
				c.Apply(t, "default", tc.HTTPRoute("new", public, "new.example.com", tc.To("{name: a, port: 80}")))
				s.answers("new.example.com/", "a")
			})
		})
		step("Gateway API goes", func() {
			c.Uninstall(t, tc.CRD{Group: tc.GatewayAPI, Kind: "GatewayClass", Resource: "gatewayclasses"})
			s.answers("watch.example.com/", "404")
		})
	})
	step("with Gateway API turned off, it is never asked about", func() {
		p := c.Proxy(t)
		off := start(t, c, p.Kubeconfig(t), "--gateway-api=false", "--class=second")
		c.Apply(t, "default", tc.Annotate(tc.Ingress("second", tc.Paths("", "/ a 80")), "kubernetes.io/ingress.class", "second"))
		off.answers("any.example.com/", "a")
		if asked := p.Requests(func(r tc.Request) bool { return strings.Contains(r.Path+r.Query.Encode(), tc.GatewayAPI) }); len(asked) > 0 {
			t.Errorf("it sent %v", asked)
		}
	})
}

func (s *stage) ingresses() {
	s.backend("default", "a")
	s.backend("default", "b")
	secure := ours(tc.Ingress("secure", tc.Paths("secure.example.com", "/ a 80"), "tls: [{hosts: [secure.example.com]}]"))
	moving := tc.Ingress("wild", tc.Paths("*.in.example.com", "/ a 80"))
	s.Apply(s.t, "default", secure, ours(moving), tc.Ingress("foreign", "ingressClassName: other", tc.Paths("foreign.example.com", "/ a 80")),
		ours(tc.Ingress("paths", tc.Paths("paths.in.example.com", "/api b 80", "=/api/exact a 80", "/gone gone 80"))))
	for request, want := range map[string]string{
		"paths.in.example.com/api": "b", "PATHS.in.example.com:80/api/x": "b", "paths.in.example.com/api/exact": "a", "paths.in.example.com/api/exact/": "b",
		"paths.in.example.com/apiary": "a", "paths.in.example.com/gone": "500", "paths.in.example.com/api/../x": "400",
		"x.in.example.com/": "a", "x.y.in.example.com/": "404",
	} {
		s.answers(request, want)
	}
	s.judged(secure, "NotYet NotAccepted", needsTLS)
	s.answers("secure.example.com/", "404")
	s.answers("foreign.example.com/", "404")

	s.Apply(s.t, "default", tc.Annotate(moving, "kubernetes.io/ingress.class", "other"))
	s.answers("x.in.example.com/", "404")
	s.reports(moving, "loadBalancer:map[]")
}

func (s *stage) httpRoutes() {
	split := tc.HTTPRoute("split", public, "*.split.example.com", tc.To("{name: a, port: 80, weight: 3}", "{name: b, port: 80}", "{name: media, port: 8096, weight: 0}"))
	s.Apply(s.t, "default", split)
	s.judged(split, passed, "")
	got := map[string]int{}
	for range 400 {
		got[s.get("x.y.split.example.com/")]++
	}
	// 300 is expected, and this range is seven standard deviations each way.
	if got["a"]+got["b"] != 400 || got["a"] < 240 || got["a"] > 360 {
		s.t.Errorf("the requests went to %v", got)
	}
	s.Apply(s.t, "default", tc.Slice("b", "{port: 80}"))
	s.answers("x.split.example.com/", "503")
	s.judged(split, "NotYet NoEndpoints", "75% of its weight")

	// Its first rule could be served, and is not.
	greedy := tc.HTTPRoute("greedy", public, "greedy.example.com", tc.To("{name: a, port: 80}"), "{matches: [{method: POST}], backendRefs: [{name: a, port: 80}]}")
	s.Apply(s.t, "default", greedy)
	s.judged(greedy, "Failed UnsupportedValue", "rule 2 needs")
	s.answers("greedy.example.com/", "404")

	// What another controller has said stays.
	both := tc.HTTPRoute("both", "{name: theirs}", "both.example.com", tc.To("{name: a, port: 80}"))
	s.Apply(s.t, "default", both, tc.Gateway("secure", "example", "{name: tcp, protocol: TCP, port: 1}"))
	s.Patch(s.t, "default", both, "{status: {parents: ["+tc.ParentStatus("{name: theirs}", 1, "Accepted")+"]}}", "status")
	s.Patch(s.t, "default", both, "{spec: {parentRefs: [{name: theirs}, {name: public}]}}")
	s.reports(both, controllerName)
	s.reports(both, "example.com/test")
	s.judged(tc.Gateway("secure", "example"), "NotYet UnsupportedProtocol", "only HTTP")
}

func (s *stage) grants() {
	data := s.Namespace(s.t)
	s.backend(data, "far")
	across := tc.HTTPRoute("across", public, "far.example.com", tc.To("{name: far, namespace: "+data+", port: 80}"))
	s.Apply(s.t, "default", across)
	s.reports(across, "does not serve that API")
	s.answers("far.example.com/", "500")
	s.judged(across, "NotYet RefNotPermitted", "does not serve that API")

	s.InstallGatewayAPI(s.t, "ReferenceGrant")
	grant := tc.Grant("routes", "HTTPRoute", "default", tc.AnyService)
	s.Apply(s.t, data, grant)
	s.answers("far.example.com/", "far")
	s.judged(across, passed, "")
	s.Delete(s.t, data, grant)
	s.answers("far.example.com/", "500")
	s.reports(across, "no ReferenceGrant in namespace")
}
