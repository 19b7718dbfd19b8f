package route_test

import (
	"fmt"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

const (
	published = "status: {loadBalancer: {ingress: [{ip: 10.1.1.1}]}}"
	className = "ingressClassName: nginx"
)

func ingressObjects(more ...string) []string {
	return concat(backend("web"), docs(tc.IngressClass("nginx", "example.com/nginx")), more)
}

func TestHandMadeSliceBehindAnIngressWithTheClassAnnotation(t *testing.T) {
	r := scenario{
		object:  with(tc.Annotate(tc.Ingress("media", tc.Paths("media.example.com", "/ media 8096")), "kubernetes.io/ingress.class", "old"), published),
		related: docs(tc.Service("media", "clusterIP: None", "ports: [{port: 8096}]"), tc.Slice("media", "{port: 8096}", "{addresses: [10.0.0.7]}")),
	}.judge(t)
	if got, want := fmt.Sprint(r.State, " ", r.Class, r.Rules[0].Backends[0].Addresses.Usable()), "Available old[10.0.0.7:8096]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestIngress(t *testing.T) {
	toWeb := tc.Paths("a.example.com", "/ web 80")
	served := func(spec ...string) string { return with(tc.Ingress("web", append(spec, className)...), published) }
	fallback := tc.Annotate(tc.IngressClass("usual", "example.com/usual"), "ingressclass.kubernetes.io/is-default-class", "true")
	const tls = "tls: [{hosts: [a.example.com], secretName: cert}]"
	check(t, map[string]scenario{
		"available":      {served(toWeb), ingressObjects(), nil, available, route.Reachable, contains("a.example.com/: Service web (1 ready endpoint); has the address 10.1.1.1", "!warning")},
		"a port by name": {served(tc.Paths("", "/ web http", "/a web 80")), ingressObjects(), nil, available, route.Reachable, contains("all 2 rules")},
		"the Service is missing": {served(tc.Paths("a.example.com", "/ web 80", "/api api 80")), ingressObjects(), nil,
			notYet, route.BackendNotFound, contains("a.example.com/api: Service api does not exist", ">Service api")},
		"the port is wrong":             {served(tc.Paths("", "/ web 8080")), ingressObjects(), nil, notYet, route.PortNotFound, contains("has no port 8080; its ports are: 80 (http)")},
		"the default backend is broken": {served(toWeb, "defaultBackend: {service: {name: gone, port: {number: 80}}}"), ingressObjects(), nil, notYet, route.BackendNotFound, contains("the default backend")},
		"down to the pod": {served(tc.Paths("", "/ app 80", "/b app 80")), ingressObjects(service("app", port80, selector), pod("a", crashedStatus)), nil,
			notYet, route.NoReadyEndpoints, contains("(2 of 2 rules are not available)\n>Service app: NoReadyEndpoints no ready endpoints\n>>Pod a: CrashLoopBackOff", "!code 1\n>Service")},
		"scaled to zero": {served(tc.Paths("", "/ app 80")), ingressObjects(service("app", port80, selector), tc.Deployment("web", "ready", "replicas: 0")), nil,
			health.Suspended, route.ScaledToZero, nil},
		"a resource backend":       {served("defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: b}}"), ingressObjects(), nil, untrackable, route.OtherKind, contains("Bucket b")},
		"an action in annotations": {served(tc.Paths("", "/ redirect use-annotation")), ingressObjects(), nil, untrackable, route.OtherKind, nil},

		"its certificate exists":      {served(toWeb, tls), ingressObjects("{apiVersion: v1, kind: Secret, metadata: {name: cert}}"), nil, available, route.Reachable, nil},
		"its certificate is missing":  {served(toWeb, tls), ingressObjects(), nil, notYet, route.SecretNotFound, contains(">Secret cert")},
		"Secrets cannot be read":      {served(toWeb, tls), ingressObjects(), fails("Secret", errForbidden), unknown, route.Unreadable, contains("!does not exist")},
		"the controller's own cert":   {served(toWeb, "tls: [{hosts: [a.example.com]}]"), ingressObjects(), fails("Secret", errForbidden), available, route.Reachable, nil},
		"Services cannot be read":     {served(toWeb), ingressObjects(), fails("Service", errForbidden), unknown, route.Unreadable, contains("!does not exist")},
		"its class does not exist":    {served(toWeb), backend("web"), nil, notYet, route.ClassNotFound, contains(">IngressClass nginx")},
		"classes cannot be read":      {served(toWeb), ingressObjects(), fails("IngressClass", errForbidden), unknown, route.Unreadable, nil},
		"no class, and no controller": {tc.Ingress("web", toWeb), ingressObjects(), nil, notYet, route.NoClass, nil},
		"no class, but a controller":  {with(tc.Ingress("web", toWeb), published), ingressObjects(), nil, available, route.Reachable, nil},
		"the default class":           {tc.Ingress("web", toWeb), ingressObjects(fallback), nil, notYet, health.NoAddress, nil},
		"only the address is missing": {tc.Ingress("web", toWeb, className), ingressObjects(), nil, notYet, health.NoAddress, contains("all that is missing", "--probe")},
		"more than that is missing":   {tc.Ingress("web", tc.Paths("", "/ gone 80"), className), ingressObjects(), nil, notYet, route.BackendNotFound, contains("!all that is missing")},
		"its controller refuses it": {with(tc.Ingress("web", toWeb, className), "status: {loadBalancer: {ingress: [{ports: [{port: 80, error: example.com/No}]}]}}"), ingressObjects(), nil,
			notYet, route.NotAccepted, contains("example.com/No")},
		"v1beta1": {with("{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: web}, spec: {backend: {serviceName: web, servicePort: 80}, "+
			"rules: [{http: {paths: [{backend: {serviceName: web, servicePort: http}}]}}]}}", published), ingressObjects(), nil, available, route.Reachable, contains("all 2 rules")},
	})
}

func TestWildcards(t *testing.T) {
	for _, c := range []struct {
		pattern, host    string
		gateway, ingress bool
	}{
		{"*.example.com", "a.example.com", true, true},
		{"*.example.com", "a.b.example.com", true, false},
		{"*.example.com", "example.com", false, false},
		{"*.example.com", ".example.com", false, false},
		{"*.example.com", "badexample.com", false, false},
		{"a.example.com", "A.Example.com", true, true},
		{"", "a.example.com", true, true},
	} {
		if g, i := route.MatchesHostname(c.pattern, c.host), route.MatchesIngressHost(c.pattern, c.host); g != c.gateway || i != c.ingress {
			t.Errorf("%+v: got %t and %t", c, g, i)
		}
	}
}
