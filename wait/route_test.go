package wait_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/route"
	"github.com/upyet/upyet/wait"
)

// These tests have a cluster with no Gateway API. Those of internal/status/observer have one with it.

const port80 = "ports: [{port: 80}]"

func slice(name string, conditions ...string) string {
	return tc.Slice(name, "{port: 80}", tc.Endpoint("198.18.9.1", conditions...))
}

// ingress puts an Ingress of a class that needs no object.
func (s *scene) ingress(spec ...string) string {
	document := tc.Annotate(tc.Ingress("web", spec...), "kubernetes.io/ingress.class", "test")
	s.put(document)
	return document
}

func (s *scene) publish(ingress string) {
	s.Patch(s.t, s.ns, ingress, "{status: {loadBalancer: {ingress: [{ip: 127.0.0.1}]}}}", "status")
}

func TestIngressIsFollowedDownToThePod(t *testing.T) {
	s := newScene(t)
	web := s.ingress(tc.Paths("a.example.com", "/ web 80"), "tls: [{secretName: cert}]")
	r := s.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Reason: route.SecretNotFound})
	s.put("{apiVersion: v1, kind: Secret, metadata: {name: cert}}")
	r.Await(want{State: health.NotYet, Reason: route.BackendNotFound})
	s.put(tc.Service("web", "selector: {app: web}", port80))
	r.Await(want{State: health.NotYet, Reason: route.SelectorMatchesNothing})
	s.put(tc.Deployment("web", "crash"))
	r.Await(want{State: health.NotYet, Says: "CrashLoopBackOff"})

	tc.Eventually(t, func() error {
		causes := s.look(wait.Options{}, s.targets(web)...).Ends(wait.ExitNotYet).Items[0].Causes
		if len(causes) < 2 || causes[0].Kind != "Service" || causes[1].Kind != "Pod" || causes[1].Depth != 1 || len(causes[1].Log) == 0 {
			return fmt.Errorf("the causes are %+v", causes)
		}
		return nil
	})
	s.put(tc.Deployment("web", "ready"))
	r.Await(want{State: health.NotYet, Reason: health.NoAddress, Says: "all that is missing"})
	s.publish(web)
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: route.Reachable})
}

func TestSliceIsDeletedWhileAnotherStays(t *testing.T) {
	s := newScene(t)
	web, second := tc.Service("web", port80), tc.Slice("web.2", "{port: 80}", tc.Endpoint("198.18.9.2"))
	s.put(web, slice("web.1"), second)
	r := s.wait(wait.Options{}, web, tc.ConfigMap("holds-the-wait-open"))
	r.Await(want{State: health.Available, Says: "2 ready endpoints"})
	s.Delete(t, s.ns, second)
	r.Await(want{State: health.Available, Says: "1 ready endpoint"})
	r.Never(health.NotYet)
	s.Delete(t, s.ns, slice("web.1"))
	r.Await(want{State: health.NotYet, Reason: route.NoEndpoints})
}

func TestServicesThatNeedNoEndpoint(t *testing.T) {
	s := newScene(t)
	idle, hidden := tc.Service("idle", "selector: {app: idle}", port80), tc.Service("hidden", "selector: {app: etcd}", "clusterIP: None")
	s.put(tc.Deployment("idle", "ready", "replicas: 0"), idle, hidden)
	s.wait(wait.Options{}, idle, hidden).Ends(wait.ExitOK,
		want{Name: "idle", State: health.Available, Reason: route.ScaledToZero}, want{Name: "hidden", State: health.Untrackable, Reason: route.Unused})
	s.ingress(tc.Paths("", "/ hidden 80"))
	s.look(wait.Options{}, s.targets(hidden)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: route.SelectorMatchesNothing})
}

func TestAWholeChainReadsOnlyItsOwnLinks(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	web := s.ingress(tc.Paths("", "/ web 80"), "tls: [{secretName: cert}]")
	s.put(tc.Service("web", port80), slice("web"), "{apiVersion: v1, kind: Secret, metadata: {name: cert}, stringData: {key: hush}}")
	s.publish(web)
	s.wait(wait.Options{}, web).Ends(wait.ExitOK)

	var read []string
	for _, r := range p.Requests(nil) {
		if _, resource, ok := strings.Cut(r.Path, "/namespaces/"+s.ns+"/"); ok {
			read = append(read, fmt.Sprint(resource, " ", r.Query.Get("fieldSelector"), r.Query.Get("labelSelector"), " ", strings.Contains(r.Accept, "PartialObjectMetadata")))
		} else if strings.Contains(r.Path, tc.GatewayAPI) || r.Watch() {
			read = append(read, r.Path)
		}
	}
	slices.Sort(read)
	if diff := cmp.Diff([]string{
		"endpointslices kubernetes.io/service-name=web false", "ingresses metadata.name=web false", "secrets metadata.name=cert true", "services metadata.name=web false",
	}, slices.Compact(read)); diff != "" {
		t.Error(diff)
	}
}

func TestUnreadableSlicesAreNeitherEmptyNorReady(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	web := tc.Service("web", port80)
	s.put(web, slice("web"))
	p.Set(tc.Status(http.StatusServiceUnavailable).When(tc.Under("/apis/discovery.k8s.io/v1/namespaces")))
	r := s.wait(wait.Options{}, web)
	r.Await(want{State: health.Unknown, Reason: "ServerError", Says: "EndpointSlices"})
	r.Never(health.NotYet, health.Available)
	p.Heal()
	r.Ends(wait.ExitOK)

	s.cfg = s.User(t, s.ns, tc.Rule("list watch", "services"))
	s.wait(wait.Options{}, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden"})
}

func TestOverviewOfAllNamespacesListsSlicesOnce(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	s.put(tc.Service("web", port80), slice("web"))
	report, err := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Look(ctx, s.cfg, []wait.Target{wait.Selection(s.types("svc"), "", nil)}, opts)
	}).Result()
	tc.Must(t, err)
	mine := slices.IndexFunc(report.Items, func(item wait.Item) bool { return item.Namespace == s.ns && item.State == health.Available })
	if lists := p.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/endpointslices") }); mine < 0 || len(lists) != 1 {
		t.Errorf("got the item %d, and the requests %v", mine, lists)
	}
}
