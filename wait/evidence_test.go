package wait_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func isForCRDs(r tc.Request) bool { return strings.Contains(r.Path, "customresourcedefinitions") }

func TestPrinterColumnDecidesWithOrWithoutTheCRD(t *testing.T) {
	f := newFixture(t)
	d := tc.NewCRD("Cache")
	d.Status, d.Column = true, ".status.mood"
	f.Install(t, d)
	p := f.proxied()
	for name, fault := range map[string]tc.Fault{"crd": tc.Latency(0), "table": tc.Status(http.StatusForbidden).When(isForCRDs)} {
		p.Set(fault)
		cache := d.Object(name)
		f.apply(cache)
		f.report(cache, "url: a")
		r := f.wait(wait.Options{}, cache)
		r.Await(want{State: health.NotYet, Says: "column State has no value"})
		f.report(cache, "mood: Active")
		if got := r.Ends(wait.ExitOK, want{State: health.Available}).Items[0].DecidedBy; got != health.CRD {
			t.Errorf("%s: decided by %q", name, got)
		}
		f.look(wait.Options{}, f.targets(cache)...).Ends(wait.ExitOK, want{State: health.Available})
	}
}

func TestCustomObjectDoesNotPassWhileItsEvidenceIsUnreachable(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	f.report(cache, isReady)
	p := f.proxied()
	for _, resource := range []string{"customresourcedefinitions", "statefulsets", "pods"} {
		p.Set(tc.Status(http.StatusServiceUnavailable).When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, resource) }))
		r := f.wait(wait.Options{}, cache)
		r.Await(want{State: health.Unknown, Says: "503"})
		p.Set(tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return strings.Contains(r.Path, resource) }))
		r.Ends(wait.ExitOK)
	}
}

func TestCustomObjectFailsWithTheDeploymentThatItControls(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	f.report(cache, isReady)
	f.apply(f.ownedBy(f.ns, cache, tc.Deployment("db", "crash")))
	item := f.wait(wait.Options{Grace: time.Second}, cache).Ends(wait.ExitFailed, want{Reason: health.CrashLoopBackOff, State: health.Failed, Says: "Deployment/db"}).Items[0]
	if item.DecidedBy != health.OwnedObjects || len(item.Causes) < 2 || item.Causes[0].Name != "db" || item.Causes[1].Kind != "Pod" || item.Causes[0].More+item.Causes[1].More > 0 {
		t.Errorf("%+v", item)
	}
}

func TestPodThatComesLaterIsFoundWithNoWatchOnAllPods(t *testing.T) {
	f := newFixture(t)
	_, cache := f.customObject()
	p := f.proxied()
	r := f.wait(wait.Options{}, cache)
	r.Await(want{State: health.NotYet, Reason: health.NoStatus})
	f.apply(f.ownedBy(f.ns, cache, tc.Pod("db-0", "nginx", "schedulingGates: [{name: a}]")))
	r.Await(want{State: health.NotYet, Says: "Pod/db-0"})
	f.Patch(t, f.ns, tc.Pod("db-0", "nginx"), "spec: {schedulingGates: null}")
	r.Ends(wait.ExitOK, want{State: health.Available, Says: "Pod/db-0"})
	for _, watch := range p.Requests(func(r tc.Request) bool { return r.Watch() && strings.HasSuffix(r.Path, "/pods") }) {
		if !strings.Contains(watch.Query.Get("labelSelector")+watch.Query.Get("fieldSelector"), "=db-0") {
			t.Errorf("it watched %v", watch.Query)
		}
	}
}

func TestRuleWatchesItsRelatedObject(t *testing.T) {
	f := newFixture(t)
	d, cache := f.customObject()
	stores := tc.NewCRD("Store")
	opts := wait.Options{Grace: time.Hour, Rules: f.rules(health.Rule{
		APIVersion: d.Group + "/v1", Related: "{'it': {'apiVersion': '" + stores.Group + "/v1', 'kind': 'Store', 'name': 'a'}}",
		Final: "related.it.spec.lost", Current: "false",
	})}
	r := f.wait(opts, cache)
	r.Await(want{State: health.NotYet, Says: "related.it.spec"})
	f.Install(t, stores)
	f.apply(stores.Object("a", "lost: true"))
	r.Ends(wait.ExitFailed)

	f.proxied().Set(tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/stores") }))
	f.wait(opts, cache).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Says: "Store/a"})
}

func TestClusterScopedObjectIsHeldBackByItsPod(t *testing.T) {
	f := newFixture(t)
	d := tc.NewCRD("Platform")
	d.ClusterScoped = true
	f.Install(t, d)
	platform := d.Object("main")
	f.Apply(t, "", platform)
	f.apply(f.ownedBy("", platform, `{apiVersion: v1, kind: Pod, metadata: {name: unlabelled}, spec: {containers: [{name: app, image: unpullable}]}}`))
	f.wait(wait.Options{Grace: -1}, platform).Ends(wait.ExitFailed, want{State: health.Failed, Says: "Pod/unlabelled"})
}

func TestRuleNeedNotKnowThatAKindHasNoNamespace(t *testing.T) {
	f := newFixture(t)
	d, cache := f.customObject()
	f.wait(wait.Options{Rules: f.rules(health.Rule{
		APIVersion: d.Group + "/v1", Related: "{'it': {'apiVersion': 'v1', 'kind': 'Namespace', 'name': 'default'}}", Current: "related.it.status.phase == 'Active'",
	})}, cache).Ends(wait.ExitOK)
}
