package apis_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var shared = tc.Shared(tc.Options{NoControllers: true, NoNode: true})

var deployments = apis.Kind{Group: "apps", Kind: "Deployment"}

func newClient(t *testing.T, cfg *rest.Config) *apis.Client {
	t.Helper()
	client, err := apis.NewClient(cfg, apis.Options{})
	tc.Must(t, err)
	t.Cleanup(client.Close)
	return client
}

func proxied(t *testing.T) (*tc.Proxy, *apis.Client) {
	t.Parallel()
	p := shared(t).Proxy(t)
	return p, newClient(t, p.Config())
}

func expect(t *testing.T, client *apis.Client, kind apis.Kind, state apis.State) apis.Result {
	t.Helper()
	got := client.Check(t.Context(), kind)[0]
	if got.State != state {
		t.Fatalf("%s is %s (%s: %s), want %s", kind, got.State, got.Reason, got.Message, state)
	}
	return got
}

func TestPresentKindSaysHowToReachIt(t *testing.T) {
	_, client := proxied(t)
	want := apis.Resource{
		Group: "apps", Version: "v1", Kind: "Deployment", Plural: "deployments", Singular: "deployment",
		ShortNames: []string{"deploy"}, Categories: []string{"all"}, Namespaced: true, HasStatus: true, Listable: true,
	}
	if diff := cmp.Diff(want, expect(t, client, deployments, apis.Present).Resource); diff != "" {
		t.Error(diff)
	}
	if r := expect(t, client, apis.Kind{Kind: "ConfigMap"}, apis.Present).Resource; r.HasStatus {
		t.Errorf("got %+v", r)
	}
}

func TestDefiniteAnswersAreAbsent(t *testing.T) {
	_, client := proxied(t)
	for _, kind := range []apis.Kind{
		{Group: "absent.example.com", Kind: "Cache"},
		{Group: "absent.example.com", Kind: "Cache", Versions: []string{"v1"}},
		{Group: "apps", Kind: "Cache"},
		{Group: "apps", Kind: "Scale"}, // Only a subresource has it.
	} {
		if got := expect(t, client, kind, apis.Absent); got.Reason != apis.KindNotServed {
			t.Errorf("%s: %s", kind, got.Reason)
		}
	}
}

func TestVersionsAreTakenInTheCallersOrder(t *testing.T) {
	p, client := proxied(t)
	d := tc.NewCRD("Cache")
	d.Versions = []string{"v1beta1", "v1", "-v1alpha2"}
	shared(t).Install(t, d)
	kind := func(versions ...string) apis.Kind { return apis.Kind{Group: d.Group, Kind: d.Kind, Versions: versions} }
	tc.Eventually(t, func() error {
		if got := client.Check(t.Context(), kind())[0]; len(got.Versions) != 2 || got.Resource.Version != "v1" {
			return fmt.Errorf("got %+v", got)
		}
		return nil
	})

	if got := expect(t, client, kind("v2", "v1beta1", "v1"), apis.Present); got.Resource.Version != "v1beta1" {
		t.Errorf("got %s", got.Resource.Version)
	}
	// external-dns#6520
	if got := expect(t, client, kind("v1alpha2"), apis.Absent); got.Reason != apis.VersionNotServed || !strings.Contains(got.Message, "served as v1, v1beta1") {
		t.Errorf("got %s: %s", got.Reason, got.Message)
	}

	p.Set(tc.Status(503).When(tc.Under("/apis/" + d.Group + "/v1beta1")))
	expect(t, client, kind("v1beta1", "v1"), apis.Unknown)
	expect(t, client, kind("v1", "v1beta1"), apis.Present)
	expect(t, client, apis.Kind{Group: d.Group, Kind: "Other"}, apis.Unknown)
}

func TestNoAnswerIsNeverAbsence(t *testing.T) {
	for name, c := range map[string]struct {
		fault  tc.Fault
		reason apis.Reason
		says   string
	}{
		"401":              {tc.Status(401), "Unauthorized", "credentials"},
		"403":              {tc.Status(403), "Forbidden", "grant get on the non-resource URL /api"},
		"429":              {tc.Status(429), "Throttled", "429"},
		"502":              {tc.Status(502), "ServerError", "502"},
		"404 for all":      {tc.Status(404), "ServerError", "404"},
		"hang":             {tc.Hang(), "Unreachable", "no answer within 500ms"},
		"cut body":         {tc.CutBody().When(func(r tc.Request) bool { return !strings.Contains(r.Path, "absent") }), "Unreachable", "API server"},
		"not JSON":         {tc.Body("<html>"), "ServerError", "not Kubernetes JSON"},
		"other JSON":       {tc.Body(`{"ok": true}`), "ServerError", "not Kubernetes JSON"},
		"connection reset": {nil, "Unreachable", "API server"},
	} {
		t.Run(name, func(t *testing.T) {
			p, client := proxied(t)
			p.Set(c.fault)
			if c.fault == nil {
				p.Refuse()
			}
			if name == "hang" {
				cfg := p.Config()
				cfg.Timeout = 500 * time.Millisecond
				client = newClient(t, cfg)
			}
			for _, kind := range []apis.Kind{deployments, {Kind: "Pod"}, {Group: "absent.example.com", Kind: "Cache", Versions: []string{"v1"}}} {
				if got := expect(t, client, kind, apis.Unknown); got.Reason != c.reason || !strings.Contains(got.Message, c.says) {
					t.Errorf("%s: got %s: %s", kind, got.Reason, got.Message)
				}
			}
			if _, err := client.Find(t.Context(), apis.Type{Name: "deploy"}); err == nil {
				t.Error("types can be looked up")
			}
		})
	}
}

func TestOneCheckFetchesEachDocumentOnceEvenWithRetryAfter(t *testing.T) {
	p, client := proxied(t)
	p.Set(tc.Status(http.StatusTooManyRequests))
	v1 := []string{"v1"}
	client.Check(t.Context(), apis.Kind{Group: "apps", Kind: "Deployment", Versions: v1}, apis.Kind{Group: "apps", Kind: "DaemonSet", Versions: v1})
	if got := p.Requests(tc.Under("/apis/apps/v1")); len(got) != 1 {
		t.Errorf("%d requests, want 1", len(got))
	}
}

func TestPresentTurnsAbsentOnlyWhenConfirmed(t *testing.T) {
	p, client := proxied(t)
	c, d := shared(t), tc.NewCRD("Cache")
	c.Install(t, d)
	kind := apis.Kind{Group: d.Group, Kind: d.Kind, Versions: []string{"v1"}}
	expect(t, client, kind, apis.Present)
	isList := func(r tc.Request) bool { return r.Query.Get("limit") == "1" }
	discovery := tc.Discovery(d.Group)

	p.Set(tc.Status(404).Times(2).When(discovery))
	expect(t, client, kind, apis.Present)
	if lists := p.Requests(isList); len(lists) != 0 {
		t.Error("the second read was not enough")
	}

	p.Set(tc.Status(404).When(discovery))
	expect(t, client, kind, apis.Present)

	c.Delete(t, "", d.String())
	p.Set(tc.Status(500).When(isList))
	changes := func(to apis.State) {
		tc.Eventually(t, func() error {
			got := client.Check(t.Context(), kind)[0]
			if got.State == apis.Absent && to != apis.Absent {
				t.Fatal("Absent without a list that got 404")
			}
			if got.State != to {
				return fmt.Errorf("still %s", got.State)
			}
			return nil
		})
	}
	changes(apis.Unknown)
	p.Heal()
	changes(apis.Absent)
}

func TestTerminatingDefinitionIsPresent(t *testing.T) {
	_, client := proxied(t)
	c, d := shared(t), tc.NewCRD("Cache")
	c.Install(t, d)
	c.Apply(t, "default", d.Object("held"))
	c.Patch(t, "default", d.Object("held"), "metadata: {finalizers: [example.com/hold]}")
	c.Delete(t, "", d.String())
	expect(t, client, apis.Kind{Group: d.Group, Kind: d.Kind}, apis.Present)
}

func find(t *testing.T, client *apis.Client, name string) ([]string, error) {
	t.Helper()
	typ, err := apis.ParseType(name)
	tc.Must(t, err)
	results, err := client.Find(t.Context(), typ)
	tc.Must(t, err)
	var found []string
	for _, r := range results[0].Resources {
		found = append(found, r.GroupVersionKind().GroupKind().String()+"/"+r.Version)
	}
	return found, results[0].Err
}

func TestTypesAreFoundAsKubectlFindsThem(t *testing.T) {
	old := tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Set("Accept", "application/json")
		server.ServeHTTP(w, r)
	})
	for name, fault := range map[string]tc.Fault{"aggregated discovery": nil, "an old server": old} {
		t.Run(name, func(t *testing.T) {
			p, client := proxied(t)
			p.Set(fault)
			for name, want := range map[string][]string{
				"deploy": {"Deployment.apps/v1"}, "DEPLOYMENT": {"Deployment.apps/v1"}, "deployments.v1.apps": {"Deployment.apps/v1"},
				"events": {"Event/v1"}, "events.events.k8s.io": {"Event.events.k8s.io/v1"}, "pods.v1": {"Pod/v1"},
				"ingress.networking": {"Ingress.networking.k8s.io/v1"}, "hpa.v1.autoscaling": {"HorizontalPodAutoscaler.autoscaling/v1"},
				"all.batch": {"CronJob.batch/v1", "Job.batch/v1"}, "pods.apps": nil,
			} {
				if got, err := find(t, client, name); err != nil || !cmp.Equal(want, got) {
					t.Errorf("%s: got %v and %v, want %v", name, got, err, want)
				}
			}
		})
	}
}

// percona-server-mongodb-operator#1847
func TestBrokenAggregatedAPIIsUnknownAndAffectsNoOther(t *testing.T) {
	_, client := proxied(t)
	group := tc.Unique() + ".example.com"
	shared(t).Apply(t, "", tc.BrokenAPI(group))
	tc.Eventually(t, func() error {
		if _, err := find(t, client, "metrics."+group); err == nil {
			return fmt.Errorf("%s is not stale yet", group)
		}
		return nil
	})
	expect(t, client, apis.Kind{Group: group, Kind: "Metric"}, apis.Unknown)
	expect(t, client, deployments, apis.Present)
	if found, err := find(t, client, "deploy"); len(found) != 1 || err != nil {
		t.Errorf("got %v and %v", found, err)
	}
	if _, err := find(t, client, "metrics"); err == nil {
		t.Error("a type that the broken API may serve is called absent")
	}
}

func TestStray404DoesNotFallToAWorseVersion(t *testing.T) {
	p, client := proxied(t)
	d := tc.NewCRD("Cache")
	d.Versions = []string{"v2", "v1"}
	shared(t).Install(t, d)
	kind := apis.Kind{Group: d.Group, Kind: d.Kind, Versions: d.Versions}
	tc.Await(t, "both versions", func() bool { return len(client.Check(t.Context(), kind)[0].Versions) == 2 })

	p.Set(tc.Status(404).When(func(r tc.Request) bool { return r.Path == "/apis/"+d.Group+"/v2" }))
	if got := expect(t, client, kind, apis.Present).Resource.Version; got != "v2" {
		t.Errorf("got %s", got)
	}
}

func TestWaitForServerTakes401And403AsAnAnswerAndNothingElse(t *testing.T) {
	p, client := proxied(t)
	for _, code := range []int{401, 403} {
		p.Set(tc.Status(code))
		tc.Must(t, client.WaitForServer(t.Context(), tc.Limit))
	}
	for says, fault := range map[string]tc.Fault{
		"429": tc.Status(429), "502": tc.Status(502), "404": tc.Status(404), "no answer": tc.Hang(), "not Kubernetes JSON": tc.Body("{}"),
	} {
		p.Set(fault)
		if err := client.WaitForServer(t.Context(), time.Second); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}

	p.Heal()
	tc.Must(t, client.WaitForServer(t.Context(), 0))
	p.Set(tc.Status(503).Times(3))
	tc.Must(t, client.WaitForServer(t.Context(), tc.Limit))

	ctx, interrupt := context.WithCancel(t.Context())
	p.Set(func(http.ResponseWriter, *http.Request, http.Handler) { interrupt() })
	if err := client.WaitForServer(ctx, time.Hour); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNameThatNoAPICanHaveIsNotAbsent(t *testing.T) {
	_, client := proxied(t)
	for _, kind := range []apis.Kind{{}, {Kind: "Deployment.apps"}, {Group: "Apps", Kind: "Deployment"}, {Group: "apps/v1", Kind: "Deployment"}} {
		if got := expect(t, client, kind, apis.Unknown); got.Reason != apis.BadRequest {
			t.Errorf("got %+v", got)
		}
	}
}
