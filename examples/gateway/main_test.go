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

func withExampleClass(ingress string) string {
	return tc.Annotate(ingress, "kubernetes.io/ingress.class", "example")
}

// One process, with the least RBAC, runs through all of this. The steps build on each other.
func TestGateway(t *testing.T) {
	t.Parallel()
	media := tc.Serve(t, tc.Says("media"))
	c := tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	applyFile(t, c, "deploy/rbac.yaml")
	env := start(t, c, c.AccountKubeconfig(t, "example-gateway"))
	step := func(name string, run func()) {
		t.Log(name)
		run()
	}

	step("a headless Service, a slice with no conditions and the class annotation get 200", func() {
		documents := applyFile(t, c, "ingress.yaml", "BACKEND_IP", media.Addr().String(), "IPv4\nports:\n  - port: 8096", fmt.Sprint("IPv4\nports:\n  - port: ", media.Port()))
		env.awaitResponse("media.example.com/", "media")
		env.awaitStatus(documents[2], "ip:127.0.0.1")
		env.awaitVerdict(documents[2], passed, "got 200")
	})
	env.expectResponseDuring("media.example.com/", "media", func() {
		step("Ingresses", env.ingresses)
		var documents []string
		step("Gateway API arrives, without ReferenceGrants", func() {
			c.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute")
			documents = applyFile(t, c, "httproute.yaml", "8080", fmt.Sprint(env.address.Port()))
			env.awaitResponse("watch.example.com/", "media")
			env.awaitVerdict(documents[1], "Available Programmed", "")
			env.awaitVerdict(documents[2], passed, "")
		})
		step("HTTPRoutes", env.httpRoutes)
		step("grants", env.grants)
		step("an outage", func() {
			env.expectResponseDuring("watch.example.com/", "media", func() {
				c.StopAPIServer(t)
				env.awaitResponse("new.example.com/", "404")
				c.StartAPIServer(t)
				c.Apply(t, "default", tc.HTTPRoute("new", public, "new.example.com", tc.To("{name: a, port: 80}")))
				env.awaitResponse("new.example.com/", "a")
			})
		})
		step("Gateway API goes", func() {
			c.Uninstall(t, tc.CRD{Group: tc.GatewayAPI, Kind: "GatewayClass", Resource: "gatewayclasses"})
			env.awaitResponse("watch.example.com/", "404")
		})
	})
	step("with Gateway API turned off, it is never asked about", func() {
		p := c.Proxy(t)
		off := start(t, c, p.Kubeconfig(t), "--gateway-api=false", "--class=second")
		c.Apply(t, "default", tc.Annotate(tc.Ingress("second", tc.Paths("", "/ a 80")), "kubernetes.io/ingress.class", "second"))
		off.awaitResponse("any.example.com/", "a")
		if requests := p.Requests(func(r tc.Request) bool { return strings.Contains(r.Path+r.Query.Encode(), tc.GatewayAPI) }); len(requests) > 0 {
			t.Errorf("it sent %v", requests)
		}
	})
}

func (env *testEnv) ingresses() {
	env.backend("default", "a")
	env.backend("default", "b")
	secure := withExampleClass(tc.Ingress("secure", tc.Paths("secure.example.com", "/ a 80"), "tls: [{hosts: [secure.example.com]}]"))
	moving := tc.Ingress("wild", tc.Paths("*.in.example.com", "/ a 80"))
	env.Apply(env.t, "default", secure, withExampleClass(moving), tc.Ingress("foreign", "ingressClassName: other", tc.Paths("foreign.example.com", "/ a 80")),
		withExampleClass(tc.Ingress("paths", tc.Paths("paths.in.example.com", "/api b 80", "=/api/exact a 80", "/gone gone 80"))))
	for request, want := range map[string]string{
		"paths.in.example.com/api": "b", "PATHS.in.example.com:80/api/x": "b", "paths.in.example.com/api/exact": "a", "paths.in.example.com/api/exact/": "b",
		"paths.in.example.com/apiary": "a", "paths.in.example.com/gone": "500", "paths.in.example.com/api/../x": "400",
		"x.in.example.com/": "a", "x.y.in.example.com/": "404",
	} {
		env.awaitResponse(request, want)
	}
	env.awaitVerdict(secure, "NotYet NotAccepted", needsTLS)
	env.awaitResponse("secure.example.com/", "404")
	env.awaitResponse("foreign.example.com/", "404")

	env.Apply(env.t, "default", tc.Annotate(moving, "kubernetes.io/ingress.class", "other"))
	env.awaitResponse("x.in.example.com/", "404")
	env.awaitStatus(moving, "loadBalancer:map[]")
}

func (env *testEnv) httpRoutes() {
	split := tc.HTTPRoute("split", public, "*.split.example.com", tc.To("{name: a, port: 80, weight: 3}", "{name: b, port: 80}", "{name: media, port: 8096, weight: 0}"))
	env.Apply(env.t, "default", split)
	env.awaitVerdict(split, passed, "")
	got := map[string]int{}
	for range 400 {
		got[env.get("x.y.split.example.com/")]++
	}
	// 300 is expected, and this range is seven standard deviations each way.
	if got["a"]+got["b"] != 400 || got["a"] < 240 || got["a"] > 360 {
		env.t.Errorf("the requests went to %v", got)
	}
	env.Apply(env.t, "default", tc.Slice("b", "{port: 80}"))
	env.awaitResponse("x.split.example.com/", "503")
	env.awaitVerdict(split, "NotYet NoEndpoints", "75% of its weight")

	// Its first rule could be served, and is not.
	partlySupported := tc.HTTPRoute("partial", public, "partial.example.com", tc.To("{name: a, port: 80}"), "{matches: [{method: POST}], backendRefs: [{name: a, port: 80}]}")
	env.Apply(env.t, "default", partlySupported)
	env.awaitVerdict(partlySupported, "Failed UnsupportedValue", "rule 2 needs")
	env.awaitResponse("partial.example.com/", "404")

	// Another controller's status entry is kept.
	both := tc.HTTPRoute("both", "{name: theirs}", "both.example.com", tc.To("{name: a, port: 80}"))
	env.Apply(env.t, "default", both, tc.Gateway("secure", "example", "{name: tcp, protocol: TCP, port: 1}"))
	env.Patch(env.t, "default", both, "{status: {parents: ["+tc.ParentStatus("{name: theirs}", 1, "Accepted")+"]}}", "status")
	env.Patch(env.t, "default", both, "{spec: {parentRefs: [{name: theirs}, {name: public}]}}")
	env.awaitStatus(both, controllerName)
	env.awaitStatus(both, "example.com/test")
	env.awaitVerdict(tc.Gateway("secure", "example"), "NotYet UnsupportedProtocol", "only HTTP")
}

func (env *testEnv) grants() {
	data := env.Namespace(env.t)
	env.backend(data, "far")
	across := tc.HTTPRoute("across", public, "far.example.com", tc.To("{name: far, namespace: "+data+", port: 80}"))
	env.Apply(env.t, "default", across)
	env.awaitStatus(across, "does not serve that API")
	env.awaitResponse("far.example.com/", "500")
	env.awaitVerdict(across, "NotYet RefNotPermitted", "does not serve that API")

	env.InstallGatewayAPI(env.t, "ReferenceGrant")
	grant := tc.Grant("routes", "HTTPRoute", "default", tc.AnyService)
	env.Apply(env.t, data, grant)
	env.awaitResponse("far.example.com/", "far")
	env.awaitVerdict(across, passed, "")
	env.Delete(env.t, data, grant)
	env.awaitResponse("far.example.com/", "500")
	env.awaitStatus(across, "no ReferenceGrant in namespace")
}
