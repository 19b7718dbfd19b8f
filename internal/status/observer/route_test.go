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

// A scene has three namespaces: one for routes, infra for the Gateway public and data for the Service web. The test is the controller.
type scene struct {
	*tc.Cluster
	t               testing.TB
	ns, infra, data string
	cfg             *rest.Config
	parent, gateway string
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	return sceneFor(t)
}

func sceneFor(t testing.TB) *scene {
	c := shared(t)
	install.Do(func() {
		c.InstallGatewayAPI(t, "GatewayClass", "Gateway", "HTTPRoute", "ReferenceGrant")
		// As in an older release of Gateway API.
		c.Install(t, tc.CRD{Group: tc.GatewayAPI, Kind: "TCPRoute", Versions: []string{"v1alpha2"}, Status: true})
		c.Apply(t, "", tc.GatewayObject("GatewayClass", "test", "controllerName: example.com/test"))
	})
	s := &scene{Cluster: c, t: t, ns: c.Namespace(t), infra: c.Namespace(t), data: c.Namespace(t), cfg: c.Config()}
	s.parent = fmt.Sprintf("{name: public, namespace: %s}", s.infra)
	s.listen("allowedRoutes: {namespaces: {from: All}}")
	s.Apply(t, s.data, tc.Service("web", "ports: [{port: 80}]"), tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1")))
	return s
}

func (s *scene) generation(namespace, document string) int {
	obj, err := s.Get(s.t, namespace, document)
	tc.Must(s.t, err)
	return int(obj.GetGeneration())
}

// listen puts the Gateway, and programs it.
func (s *scene) listen(fields string) {
	s.gateway = tc.Gateway("public", "test", "{name: http, protocol: HTTP, port: 80, "+fields+"}", "{name: tcp, protocol: TCP, port: 81, allowedRoutes: {namespaces: {from: All}}}")
	s.Apply(s.t, s.infra, s.gateway)
	s.Patch(s.t, s.infra, s.gateway, "{status: {"+tc.Conditions(s.generation(s.infra, s.gateway), "Accepted", "Programmed")+"}}", "status")
}

func (s *scene) report(document, condition string) {
	s.Patch(s.t, s.ns, document, "{status: {parents: ["+tc.ParentStatus(s.parent, s.generation(s.ns, document), condition)+"]}}", "status")
}

func (s *scene) rule() string {
	return tc.To(fmt.Sprintf("{name: web, namespace: %s, port: 80}", s.data))
}

// route puts an accepted HTTPRoute to the Service in data.
func (s *scene) route(host string) string {
	document := tc.HTTPRoute("web", s.parent, host, s.rule())
	s.Apply(s.t, s.ns, document)
	s.report(document, "Accepted")
	return document
}

func (s *scene) grant(kind string) string {
	document := tc.Grant("routes", kind, s.ns, tc.AnyService)
	s.Apply(s.t, s.data, document)
	return document
}

func (s *scene) wait(opts wait.Options, documents ...string) *events.Run {
	var targets []wait.Target
	for _, document := range documents {
		obj := tc.Parse(s.t, document)
		targets = append(targets, wait.Object(obj.GroupVersionKind(), s.ns, obj.GetName()))
	}
	cfg := s.cfg
	return events.Start(s.t.(*testing.T), opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Until(ctx, cfg, targets, opts)
	})
}

func TestEachLinkIsWatchedAcrossNamespaces(t *testing.T) {
	s := newScene(t)
	web := s.route("a.example.com")
	r := s.wait(wait.Options{}, web, tc.ConfigMap("last"))
	whole := want{State: health.Available, Reason: route.Reachable}
	broken := func(reason health.Reason) { t.Helper(); r.Await(want{State: health.NotYet, Reason: reason}) }

	broken(route.RefNotPermitted)
	grant := s.grant("HTTPRoute")
	r.Await(whole)
	s.Delete(t, s.data, grant)
	broken(route.RefNotPermitted)
	s.grant("HTTPRoute")
	r.Await(whole)

	s.Delete(t, s.infra, s.gateway)
	broken(route.ParentNotFound)
	s.listen("hostname: b.example.com, allowedRoutes: {namespaces: {from: All}}")
	broken(route.NoMatchingListenerHostname)
	s.listen("allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {team: a}}}}")
	broken(route.NotAllowedByListeners)
	s.Patch(t, "", "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.ns+"}}", "{metadata: {labels: {team: a}}}")
	r.Await(whole)

	s.Apply(t, s.data, tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1", "ready: false", "terminating: true")))
	broken(route.Draining)
	s.Patch(t, s.ns, web, "{spec: {hostnames: [c.example.com]}}")
	broken(health.StaleStatus)
	s.Apply(t, s.data, tc.Slice("web", "{port: 80}", tc.Endpoint("198.18.9.1")))
	s.Apply(t, s.ns, tc.ConfigMap("last"))
	s.report(web, "Accepted")
	r.Ends(wait.ExitOK, whole)
	r.Never(health.Unknown)
}

func TestForbiddenGrantsAreUnknown(t *testing.T) {
	s := newScene(t)
	web := s.route("")
	s.grant("HTTPRoute")
	p := s.Proxy(t)
	s.cfg = p.Config()
	p.Set(tc.Status(403).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/referencegrants") }))
	r := s.wait(wait.Options{}, web)
	r.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Says: "ReferenceGrants in namespace " + s.data})
	r.Never(health.Available, health.NotYet)
}

func TestRefusalFailsOnlyAfterTheGracePeriod(t *testing.T) {
	s := newScene(t)
	web := s.route("")
	s.grant("HTTPRoute")
	s.report(web, "Accepted=False UnsupportedValue")
	r := s.wait(wait.Options{Grace: time.Second}, web)
	r.Await(want{State: health.NotYet, Reason: "UnsupportedValue"})
	r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: "UnsupportedValue"})
}

func TestOverviewHasRoutesInWhicheverVersionIsServed(t *testing.T) {
	s := newScene(t)
	s.route("")
	s.grant("TCPRoute")
	tcp := strings.Replace(tc.GatewayObject("TCPRoute", "db", "parentRefs: ["+s.parent+"]", "rules: ["+s.rule()+"]"), "/v1,", "/v1alpha2,", 1)
	s.Apply(t, s.ns, tcp)
	s.report(tcp, "Accepted")
	report, err := wait.Overview(t.Context(), s.cfg, s.ns, nil, wait.Options{})
	tc.Must(t, err)
	var got []string
	for _, item := range report.Items {
		got = append(got, fmt.Sprint(item.Kind, " ", item.Reason))
	}
	if want := []string{"HTTPRoute RefNotPermitted", "TCPRoute Reachable"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAUsersRuleReplacesTheChain(t *testing.T) {
	s := newScene(t)
	rules := &health.Rules{}
	tc.Must(t, rules.Add(health.Rule{APIVersion: tc.GatewayAPI + "/v1", Kind: "HTTPRoute", Current: "true"}))
	s.wait(wait.Options{Rules: rules, Probe: &wait.Probe{}}, s.route("")).Ends(wait.ExitOK, want{State: health.Available, Says: "not probed"})
}
