package observer_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/route"
	"github.com/upyet/upyet/wait"
)

var (
	shared  = tc.Shared(tc.Options{NoControllers: true, NoNode: true})
	install sync.Once
)

type want = events.Want

// A fixture has three namespaces: one for routes, infra for the Gateway public and data for the Service web. The test is the controller.
type fixture struct {
	*tc.Cluster
	t               testing.TB
	ns, infra, data string
	cfg             *rest.Config
	parent, gateway string
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return fixtureFor(t)
}

func fixtureFor(t testing.TB) *fixture {
	c := shared(t)
	install.Do(func() {
		c.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute", "ReferenceGrant")
		// As in an older release of Gateway API.
		c.Install(t, tc.CRD{Group: tc.GatewayAPI, Kind: "TCPRoute", Versions: []string{"v1alpha2"}, Status: true})
		c.Apply(t, "", tc.GatewayObject("GatewayClass", "test", "controllerName: example.com/test"))
	})
	f := &fixture{Cluster: c, t: t, ns: c.Namespace(t), infra: c.Namespace(t), data: c.Namespace(t), cfg: c.Config()}
	f.parent = fmt.Sprintf("{name: public, namespace: %s}", f.infra)
	f.listen("allowedRoutes: {namespaces: {from: All}}")
	f.Apply(t, f.data, tc.Service("web", "ports: [{port: 80}]"), tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1")))
	return f
}

func (f *fixture) generation(namespace, document string) int {
	obj, err := f.Get(f.t, namespace, document)
	tc.Must(f.t, err)
	return int(obj.GetGeneration())
}

// listen applies the Gateway, and programs it.
func (f *fixture) listen(fields string) {
	f.gateway = tc.Gateway("public", "test", "{name: http, protocol: HTTP, port: 80, "+fields+"}", "{name: tcp, protocol: TCP, port: 81, allowedRoutes: {namespaces: {from: All}}}")
	f.Apply(f.t, f.infra, f.gateway)
	f.Patch(f.t, f.infra, f.gateway, "{status: {"+tc.Conditions(f.generation(f.infra, f.gateway), "Accepted", "Programmed")+"}}", "status")
}

func (f *fixture) report(document, condition string) {
	f.Patch(f.t, f.ns, document, "{status: {parents: ["+tc.ParentStatus(f.parent, f.generation(f.ns, document), condition)+"]}}", "status")
}

func (f *fixture) rule() string {
	return tc.To(fmt.Sprintf("{name: web, namespace: %s, port: 80}", f.data))
}

// route applies an accepted HTTPRoute to the Service in data.
func (f *fixture) route(host string) string {
	document := tc.HTTPRoute("web", f.parent, host, f.rule())
	f.Apply(f.t, f.ns, document)
	f.report(document, "Accepted")
	return document
}

func (f *fixture) grant(kind string) string {
	document := tc.Grant("routes", kind, f.ns, tc.AnyService)
	f.Apply(f.t, f.data, document)
	return document
}

func (f *fixture) wait(opts wait.Options, documents ...string) *events.Run {
	var targets []wait.Target
	for _, document := range documents {
		obj := tc.Parse(f.t, document)
		targets = append(targets, wait.Object(obj.GroupVersionKind(), f.ns, obj.GetName()))
	}
	cfg := f.cfg
	return events.Start(f.t.(*testing.T), opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Until(ctx, cfg, targets, opts)
	})
}

func TestEachReferenceIsWatchedAcrossNamespaces(t *testing.T) {
	f := newFixture(t)
	web := f.route("a.example.com")
	r := f.wait(wait.Options{}, web, tc.ConfigMap("last"))
	reachable := want{State: health.Available, Reason: route.Reachable}
	broken := func(reason health.Reason) { t.Helper(); r.Await(want{State: health.NotYet, Reason: reason}) }

	broken(route.RefNotPermitted)
	grant := f.grant("HTTPRoute")
	r.Await(reachable)
	f.Delete(t, f.data, grant)
	broken(route.RefNotPermitted)
	f.grant("HTTPRoute")
	r.Await(reachable)

	f.Delete(t, f.infra, f.gateway)
	broken(route.ParentNotFound)
	f.listen("hostname: b.example.com, allowedRoutes: {namespaces: {from: All}}")
	broken(route.NoMatchingListenerHostname)
	f.listen("allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {team: a}}}}")
	broken(route.NotAllowedByListeners)
	f.Patch(t, "", tc.Namespace(f.ns), "{metadata: {labels: {team: a}}}")
	r.Await(reachable)

	f.Apply(t, f.data, tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1", "ready: false", "terminating: true")))
	broken(route.Draining)
	f.Patch(t, f.ns, web, "{spec: {hostnames: [c.example.com]}}")
	broken(health.StaleStatus)
	f.Apply(t, f.data, tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1")))
	f.Apply(t, f.ns, tc.ConfigMap("last"))
	f.report(web, "Accepted")
	r.Ends(wait.ExitOK, reachable)
	r.Never(health.Unknown)
}

func TestForbiddenGrantsAreUnknown(t *testing.T) {
	f := newFixture(t)
	web := f.route("")
	f.grant("HTTPRoute")
	p := f.Proxy(t)
	f.cfg = p.Config()
	p.Set(tc.Status(403).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/referencegrants") }))
	r := f.wait(wait.Options{}, web)
	r.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Says: "ReferenceGrants in namespace " + f.data})
	r.Never(health.Available, health.NotYet)
}

func TestRejectionFailsOnlyAfterTheGracePeriod(t *testing.T) {
	f := newFixture(t)
	web := f.route("")
	f.grant("HTTPRoute")
	f.report(web, "Accepted=False UnsupportedValue")
	r := f.wait(wait.Options{Grace: time.Second}, web)
	r.Await(want{State: health.NotYet, Reason: "UnsupportedValue"})
	r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: "UnsupportedValue"})
}

func TestOverviewHasRoutesInWhicheverVersionIsServed(t *testing.T) {
	f := newFixture(t)
	f.route("")
	f.grant("TCPRoute")
	tcp := strings.Replace(tc.GatewayObject("TCPRoute", "db", "parentRefs: ["+f.parent+"]", "rules: ["+f.rule()+"]"), "/v1,", "/v1alpha2,", 1)
	f.Apply(t, f.ns, tcp)
	f.report(tcp, "Accepted")
	report, err := wait.Overview(t.Context(), f.cfg, f.ns, nil, wait.Options{})
	tc.Must(t, err)
	var got []string
	for _, item := range report.Items {
		got = append(got, fmt.Sprint(item.Kind, " ", item.Reason))
	}
	if want := []string{"HTTPRoute RefNotPermitted", "TCPRoute Reachable"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAUsersRuleReplacesPackageRoute(t *testing.T) {
	f := newFixture(t)
	rules := &health.Rules{}
	tc.Must(t, rules.Add(health.Rule{APIVersion: tc.GatewayAPI + "/v1", Kind: "HTTPRoute", Current: "true"}))
	f.wait(wait.Options{Rules: rules, Probe: &wait.Probe{}}, f.route("")).Ends(wait.ExitOK, want{State: health.Available, Says: "not probed"})
}
