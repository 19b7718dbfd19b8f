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

// ingress applies an Ingress of a class that needs no object.
func (f *fixture) ingress(spec ...string) string {
	document := tc.Annotate(tc.Ingress("web", spec...), "kubernetes.io/ingress.class", "test")
	f.apply(document)
	return document
}

func (f *fixture) publish(ingress string) {
	f.Patch(f.t, f.ns, ingress, "{status: {loadBalancer: {ingress: [{ip: 127.0.0.1}]}}}", "status")
}

func TestIngressIsFollowedDownToThePod(t *testing.T) {
	f := newFixture(t)
	web := f.ingress(tc.Paths("a.example.com", "/ web 80"), "tls: [{secretName: cert}]")
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Reason: route.SecretNotFound})
	f.apply("{apiVersion: v1, kind: Secret, metadata: {name: cert}}")
	r.Await(want{State: health.NotYet, Reason: route.BackendNotFound})
	f.apply(tc.Service("web", "selector: {app: web}", port80))
	r.Await(want{State: health.NotYet, Reason: route.SelectorMatchesNothing})
	f.apply(tc.Deployment("web", "crash"))
	r.Await(want{State: health.NotYet, Says: "CrashLoopBackOff"})

	tc.Eventually(t, func() error {
		causes := f.look(wait.Options{}, f.targets(web)...).Ends(wait.ExitNotYet).Items[0].Causes
		if len(causes) < 2 || causes[0].Kind != "Service" || causes[1].Kind != "Pod" || causes[1].Depth != 1 || len(causes[1].Log) == 0 {
			return fmt.Errorf("the causes are %+v", causes)
		}
		return nil
	})
	f.apply(tc.Deployment("web", "ready"))
	r.Await(want{State: health.NotYet, Reason: health.NoAddress, Says: "all that is missing"})
	f.publish(web)
	r.Ends(wait.ExitOK, want{State: health.Available, Reason: route.Reachable})
}

func TestSliceIsDeletedWhileAnotherStays(t *testing.T) {
	f := newFixture(t)
	web, second := tc.Service("web", port80), tc.Slice("web.2", "{port: 80}", tc.Endpoint("198.18.9.2"))
	f.apply(web, slice("web.1"), second)
	r := f.wait(wait.Options{}, web, tc.ConfigMap("holds-the-wait-open"))
	r.Await(want{State: health.Available, Says: "2 ready endpoints"})
	f.Delete(t, f.ns, second)
	r.Await(want{State: health.Available, Says: "1 ready endpoint"})
	r.Never(health.NotYet)
	f.Delete(t, f.ns, slice("web.1"))
	r.Await(want{State: health.NotYet, Reason: route.NoEndpoints})
}

func TestServicesThatNeedNoEndpoint(t *testing.T) {
	f := newFixture(t)
	idle, hidden := tc.Service("idle", "selector: {app: idle}", port80), tc.Service("hidden", "selector: {app: etcd}", "clusterIP: None")
	f.apply(tc.Deployment("idle", "ready", "replicas: 0"), idle, hidden)
	f.wait(wait.Options{}, idle, hidden).Ends(wait.ExitOK,
		want{Name: "idle", State: health.Available, Reason: route.ScaledToZero}, want{Name: "hidden", State: health.Untrackable, Reason: route.Unused})
	f.ingress(tc.Paths("", "/ hidden 80"))
	f.look(wait.Options{}, f.targets(hidden)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: route.SelectorMatchesNothing})
}

func TestAReachableIngressReadsOnlyWhatItRefersTo(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	web := f.ingress(tc.Paths("", "/ web 80"), "tls: [{secretName: cert}]")
	f.apply(tc.Service("web", port80), slice("web"), "{apiVersion: v1, kind: Secret, metadata: {name: cert}, stringData: {key: hush}}")
	f.publish(web)
	f.wait(wait.Options{}, web).Ends(wait.ExitOK)

	var read []string
	for _, r := range p.Requests(nil) {
		if _, resource, ok := strings.Cut(r.Path, "/namespaces/"+f.ns+"/"); ok {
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
	f := newFixture(t)
	p := f.proxied()
	web := tc.Service("web", port80)
	f.apply(web, slice("web"))
	p.Set(tc.Status(http.StatusServiceUnavailable).When(tc.Under("/apis/discovery.k8s.io/v1/namespaces")))
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.Unknown, Reason: "ServerError", Says: "EndpointSlices"})
	r.Never(health.NotYet, health.Available)
	p.Heal()
	r.Ends(wait.ExitOK)

	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "services"))
	f.wait(wait.Options{}, web).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden"})
}

func TestOverviewOfAllNamespacesListsSlicesOnce(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	f.apply(tc.Service("web", port80), slice("web"))
	report, err := events.Start(t, wait.Options{}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Look(ctx, f.cfg, []wait.Target{wait.Selection(f.types("svc"), "", nil)}, opts)
	}).Result()
	tc.Must(t, err)
	mine := slices.IndexFunc(report.Items, func(item wait.Item) bool { return item.Namespace == f.ns && item.State == health.Available })
	if lists := p.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/endpointslices") }); mine < 0 || len(lists) != 1 {
		t.Errorf("got the item %d, and the requests %v", mine, lists)
	}
}
