package apis_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var bindingRequests = tc.Under("/apis/apis.kcp.io")

// trackIdle returns a tracker that has its watches of CRDs and APIBindings, and has stopped asking.
func trackIdle(t *testing.T, p *tc.Proxy, kind apis.Kind, state apis.State) *testTracker {
	t.Helper()
	tr := track(t, p.Config(), kind)
	tr.awaitState(state)
	p.Quiet(t, idle, tc.Discovery(kind.Group))
	if p.Watches() != 2 {
		t.Errorf("%d watches, want those of CRDs and APIBindings", p.Watches())
	}
	return tr
}

func TestTrackerOnKCP(t *testing.T) {
	t.Parallel()
	tc.OnKCP(t, func(t *testing.T, w *tc.KCPWorkspace) {
		for name, test := range map[string]func(*testing.T, *tc.KCPWorkspace){
			"asks only when a binding of its group changes": asksOnlyWhenABindingOfItsGroupChanges,
			"polls where it may not watch bindings":         pollsWhereItMayNotWatchBindings,
			"outlasts discovery that lags a binding":        outlastsDiscoveryThatLagsABinding,
			"sees the versions of a new schema":             seesTheVersionsOfANewSchema,
			"follows a kind from a CRD to a binding":        followsAKindFromACRDToABinding,
			"catches up with bindings after an outage":      catchesUpWithBindingsAfterAnOutage,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, w)
			})
		}
	})
}

func asksOnlyWhenABindingOfItsGroupChanges(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	tr, reads := trackIdle(t, p, kindOf(d), apis.Absent), tc.Discovery(d.Group)
	before := len(p.Requests(reads))
	w.Bind(t, tc.NewCRD("Unrelated"))
	p.Quiet(t, idle, reads)
	if extra := p.Requests(reads)[before:]; len(extra) > 0 {
		t.Errorf("an unrelated APIBinding caused %+v", extra)
	}

	w.Bind(t, d)
	tr.awaitState(apis.Present)
	p.Quiet(t, 2*idle, reads) // This outlasts the second read of a kind that has no CRD.
	w.Unbind(t, d)
	tr.awaitState(apis.Absent)
	p.Quiet(t, idle, reads)
	if diff := cmp.Diff([]apis.State{apis.Absent, apis.Present, apis.Absent}, tr.reported()); diff != "" {
		t.Error(diff)
	}
}

func pollsWhereItMayNotWatchBindings(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	user := w.Tenant(t, tc.Rule("list watch", "customresourcedefinitions.apiextensions.k8s.io"))
	tr := track(t, p.Through(user), kindOf(d))
	tr.awaitState(apis.Absent)
	tc.Await(t, "the watch of CRDs", func() bool { return p.Watches() == 1 })
	p.More(t, 20, tc.Discovery(d.Group))
	w.Bind(t, d)
	tr.awaitState(apis.Present)
	w.Unbind(t, d)
	tr.awaitState(apis.Absent)
	if refused := p.Requests(tc.Under("/apis/apis.kcp.io/v1alpha2/apibindings")); len(refused) == 0 || len(refused) > 2 {
		t.Errorf("it sent %d requests for APIBindings", len(refused))
	}
}

// Each lag has more reads than fit in the time for which any change of a binding is polled.
func outlastsDiscoveryThatLagsABinding(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	document := func(r tc.Request) bool { return r.Path == "/apis/"+d.Group+"/v1" }
	tr := trackIdle(t, p, kindOf(d, "v1"), apis.Absent)
	p.Set(listing(d.Group, ""))
	w.Bind(t, d)
	p.More(t, 50, document)
	p.Heal()
	tr.awaitState(apis.Present)

	p.Set(listing(d.Group, `{"name": "caches", "kind": "Cache"}`))
	w.Unbind(t, d)
	p.More(t, 50, document)
	p.Heal()
	tr.awaitState(apis.Absent)
}

func seesTheVersionsOfANewSchema(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	w.Bind(t, d)
	tr := trackIdle(t, p, kindOf(d, "v2"), apis.Absent)
	p.Set(tc.Status(http.StatusNotFound).Times(3).When(tc.Under("/apis/" + d.Group + "/v2")))
	d.Versions = []string{"v1", "v2"}
	w.Bind(t, d)
	tr.awaitState(apis.Present)
}

func followsAKindFromACRDToABinding(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	w.Install(t, d)
	tr := trackIdle(t, p, kindOf(d), apis.Present)
	w.Uninstall(t, d)
	tr.awaitState(apis.Absent)
	w.Bind(t, d)
	tr.awaitState(apis.Present)
	p.Quiet(t, idle, tc.Discovery(d.Group))
}

func catchesUpWithBindingsAfterAnOutage(t *testing.T, w *tc.KCPWorkspace) {
	p, d := w.Proxy(t), tc.NewCRD("Cache")
	w.Bind(t, d)
	tr := trackIdle(t, p, kindOf(d), apis.Present)
	p.Refuse()
	tr.awaitState(apis.Unknown)
	w.Unbind(t, d)
	p.Heal()
	tr.awaitState(apis.Absent)
	p.Quiet(t, idle, tc.Discovery(d.Group))
	w.Bind(t, d)
	tr.awaitState(apis.Present)
}

func TestTrackerWatchesBindingsInTheVersionThatIsServed(t *testing.T) {
	t.Parallel()
	w, d := tc.MockWorkspace(t, "v1alpha1"), tc.NewCRD("Cache")
	tr := trackIdle(t, w.Proxy(t), kindOf(d), apis.Absent)
	w.Bind(t, d)
	tr.awaitState(apis.Present)
}

func TestStartingKCPIsNotTakenForKubernetes(t *testing.T) {
	t.Parallel()
	w, d := tc.MockWorkspace(t, "v1alpha2"), tc.NewCRD("Cache")
	p := w.Proxy(t)
	p.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.URL.Path == "/livez" {
			tc.Status(http.StatusInternalServerError)(w, r, server)
		} else {
			tc.Status(http.StatusNotFound).When(bindingRequests)(w, r, server)
		}
	})
	tr := track(t, p.Config(), kindOf(d))
	p.More(t, 8, tc.Under("/livez"))
	p.Heal()
	tr.awaitState(apis.Absent)
	p.Quiet(t, idle, tc.Discovery(d.Group))
	w.Bind(t, d)
	tr.awaitState(apis.Present)
}

func TestKubernetesIsAskedOnceWhetherItHasBindings(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	p := c.Proxy(t)
	track(t, p.Config(), kindOf(d)).awaitState(apis.Absent)
	awaitWatches(t, p)
	p.Quiet(t, idle, nil)
	p.CutStreams()
	p.Quiet(t, idle, nil)
	if got := p.Requests(bindingRequests); len(got) != 1 || !slices.ContainsFunc(got, tc.Discovery("apis.kcp.io")) {
		t.Errorf("it sent %+v", got)
	}
}

func TestKubernetesThatHidesTheDiscoveryOfBindingsIsNotPolled(t *testing.T) {
	t.Parallel()
	p := shared(t).Proxy(t)
	p.Set(tc.Status(http.StatusForbidden).When(bindingRequests))
	track(t, p.Config(), kindOf(tc.NewCRD("Cache"))).awaitState(apis.Absent)
	p.Quiet(t, idle, nil)
}
