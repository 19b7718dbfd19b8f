package apis_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// idle is longer than any gap between two reads of a tracker that is still polling.
const idle = 3 * time.Second

// A testTracker is a Tracker that follows one kind.
type testTracker struct {
	*apis.Tracker
	t    *testing.T
	kind apis.Kind
	stop func()

	mu     sync.Mutex
	states []apis.State
}

func track(t *testing.T, cfg *rest.Config, kind apis.Kind) *testTracker {
	client := newClient(t, cfg)
	tr := &testTracker{Tracker: apis.NewTracker(client), t: t, kind: kind}
	tr.Follow(kind)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		tr.Run(ctx, apis.TrackOptions{Poll: 300 * time.Millisecond, OnChange: func(answers []apis.Answer) {
			tr.mu.Lock()
			defer tr.mu.Unlock()
			tr.states = append(tr.states, answers[0].State)
		}})
	})
	tr.stop = func() { cancel(); running.Wait(); client.Close() }
	t.Cleanup(tr.stop)
	return tr
}

func (tr *testTracker) reported() []apis.State {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return slices.Clone(tr.states)
}

func (tr *testTracker) awaitState(state apis.State) {
	tr.t.Helper()
	tc.Eventually(tr.t, func() error {
		if states := tr.reported(); len(states) == 0 || states[len(states)-1] != state {
			return fmt.Errorf("it reported %v, and has %+v", states, tr.Latest(tr.kind))
		}
		return nil
	})
}

func kindOf(d tc.CRD, versions ...string) apis.Kind {
	return apis.Kind{Group: d.Group, Kind: d.Kind, Versions: versions}
}

func awaitWatches(t *testing.T, p *tc.Proxy) {
	t.Helper()
	tc.Await(t, "the watches of CRDs and APIServices", func() bool { return p.Watches() == 2 })
}

func TestTrackerLeavesNoGoroutines(t *testing.T) {
	c := shared(t)
	d := tc.NewCRD("Cache")
	c.Install(t, d) // This opens the test's own connection.
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	tr := track(t, c.Config(), kindOf(d))
	tr.awaitState(apis.Present)
	c.Uninstall(t, d)
	tr.awaitState(apis.Absent)

	running := goleak.IgnoreCurrent()
	tr.Follow(deployments)
	tc.Await(t, "an answer", func() bool { return tr.State(deployments) == apis.Present })
	tr.Forget(deployments)
	goleak.VerifyNone(t, running)
	tr.stop()
}

func TestWatchingTrackerAsksOnlyWhenItsGroupChanges(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	p := c.Proxy(t)
	tr := track(t, p.Config(), kindOf(d))
	tr.awaitState(apis.Absent)
	awaitWatches(t, p)
	p.Quiet(t, idle, nil)

	before := len(p.Requests(nil))
	c.Install(t, tc.NewCRD("Unrelated"))
	p.Quiet(t, idle, nil)
	if extra := p.Requests(nil)[before:]; len(extra) > 0 {
		t.Errorf("an unrelated CRD caused %+v", extra)
	}

	c.Install(t, d)
	tr.awaitState(apis.Present)
	p.Quiet(t, idle, nil)
	c.Uninstall(t, d)
	tr.awaitState(apis.Absent)
	p.Quiet(t, idle, nil)
	if diff := cmp.Diff([]apis.State{apis.Absent, apis.Present, apis.Absent}, tr.reported()); diff != "" {
		t.Error(diff)
	}
}

func TestTrackerPollsWhereItMayNotWatch(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	p := c.Proxy(t)
	tr := track(t, p.Through(c.User(t, "")), kindOf(d))
	tr.awaitState(apis.Absent)
	p.More(t, 20, tc.Discovery(d.Group))
	c.Install(t, d)
	tr.awaitState(apis.Present)
	c.Uninstall(t, d) // It may not list the kind to confirm this.
	tr.awaitState(apis.Absent)
	if refused := p.Requests(tc.Under("/apis/apiextensions")); len(refused) > 2 || p.Watches() > 0 {
		t.Errorf("it sent %d requests for CRDs, and has %d watches", len(refused), p.Watches())
	}
}

func TestTrackerOutlastsDiscoveryThatLagsInEitherDirection(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	p := c.Proxy(t)
	document := func(r tc.Request) bool { return r.Path == "/apis/"+d.Group+"/v1" }
	p.Set(tc.Status(404).When(tc.Discovery(d.Group)))
	c.Install(t, d) // No event will mark it.
	tr := track(t, p.Config(), kindOf(d, "v1"))
	p.More(t, 30, document)
	tr.awaitState(apis.Absent)
	p.Heal()
	tr.awaitState(apis.Present)
	p.Quiet(t, idle, nil)

	stale, err := c.Client.Discovery().RESTClient().Get().AbsPath("/apis", d.Group, "v1").DoRaw(t.Context())
	tc.Must(t, err)
	p.Set(tc.Body(string(stale)).When(document))
	c.Uninstall(t, d)
	p.More(t, 20, document)
	p.Heal()
	tr.awaitState(apis.Absent)
}

func TestTrackerSeesAVersionBeingServed(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	d.Versions = []string{"v1", "-v2"}
	c.Install(t, d)
	p := c.Proxy(t)
	tr := track(t, p.Config(), kindOf(d, "v2", "v1"))
	tr.awaitState(apis.Present)
	awaitWatches(t, p)
	p.Quiet(t, idle, nil)

	p.Set(tc.Status(404).Times(8).When(tc.Under("/apis/" + d.Group + "/v2")))
	d.Versions = []string{"v1", "v2"}
	c.Apply(t, "", d.String())
	tc.Await(t, "the better version", func() bool { return tr.Latest(tr.kind)[0].Resource.Version == "v2" })
}

func TestTrackerSeesAggregatedAPIsComeAndGo(t *testing.T) {
	t.Parallel()
	c, group := shared(t), tc.Unique()+".example.com"
	p := c.Proxy(t)
	tr := track(t, p.Config(), apis.Kind{Group: group, Kind: "Metric", Versions: []string{"v1"}})
	tr.awaitState(apis.Absent)
	awaitWatches(t, p)
	p.Quiet(t, idle, nil)
	c.Apply(t, "", tc.BrokenAPI(group))
	tr.awaitState(apis.Unknown)
	c.Delete(t, "", tc.BrokenAPI(group))
	tr.awaitState(apis.Absent)
}

func TestTrackerCatchesUpAfterAnOutage(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	p := c.Proxy(t)
	tr := track(t, p.Config(), kindOf(d))
	tr.awaitState(apis.Absent)
	awaitWatches(t, p)

	p.Refuse()
	tr.awaitState(apis.Unknown)
	c.Install(t, d)
	p.Heal()
	tr.awaitState(apis.Present)
	awaitWatches(t, p)

	p.Set(tc.Status(403))
	p.CutStreams()
	tc.Await(t, "the 403 to be permanent", func() bool { return tr.Latest(tr.kind)[0].Hopeless })
	p.Heal()
	tr.awaitState(apis.Present)
	if states := tr.reported(); slices.Contains(states[1:], apis.Absent) {
		t.Errorf("it reported %v", states)
	}
}

func TestFirstAnswerOfAStartingServerIsNotAbsence(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	c.Install(t, d)
	for _, livez := range []tc.Fault{tc.Status(500), tc.Status(429), tc.CutBody()} {
		p := c.Proxy(t)
		var probes atomic.Int64
		p.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			switch {
			case r.URL.Path == "/livez" && probes.Add(1) <= 3:
				livez(w, r, server)
			case probes.Load() <= 3:
				tc.Status(404).When(tc.Discovery(d.Group))(w, r, server)
			default:
				server.ServeHTTP(w, r)
			}
		})
		tr := track(t, p.Config(), kindOf(d))
		tr.awaitState(apis.Present)
		if states := tr.reported(); slices.Contains(states, apis.Absent) {
			t.Errorf("it reported %v", states)
		}
	}
}

// listing makes the proxy answer for v1 of the group, as an extension server or a stale cache would.
func listing(group, resources string) tc.Fault {
	document := fmt.Sprintf(`{"groupVersion": "%s/v1", "resources": [%s]}`, group, resources)
	return tc.Body(document).When(func(r tc.Request) bool { return r.Path == "/apis/"+group+"/v1" })
}

const metrics = `{"name": "metrics", "kind": "Metric"}`

func TestTrackerSeesAnAggregatedAPIGainAKind(t *testing.T) {
	t.Parallel()
	c, group := shared(t), tc.Unique()+".example.com"
	c.Apply(t, "", tc.BrokenAPI(group))
	p := c.Proxy(t)
	p.Set(listing(group, ""))
	tr := track(t, p.Config(), apis.Kind{Group: group, Kind: "Metric", Versions: []string{"v1"}})
	awaitWatches(t, p)
	p.More(t, 50, tc.Discovery(group))
	tr.awaitState(apis.Absent)
	p.Set(listing(group, metrics))
	tr.awaitState(apis.Present)
}

func TestKindWhoseDefinitionWentBeforeTheWatchDoesNotStayPresent(t *testing.T) {
	t.Parallel()
	p, group := shared(t).Proxy(t), tc.Unique()+".example.com"
	p.Set(listing(group, metrics))
	tr := track(t, p.Config(), apis.Kind{Group: group, Kind: "Metric", Versions: []string{"v1"}})
	tr.awaitState(apis.Present)
	awaitWatches(t, p)
	p.Quiet(t, 500*time.Millisecond, nil)
	p.Heal()
	tr.awaitState(apis.Absent)
}

func TestTrackerReturnsToAPreferredVersionThatCouldNotBeRead(t *testing.T) {
	t.Parallel()
	p := shared(t).Proxy(t)
	p.Set(tc.Status(503).Times(8).When(tc.Under("/apis/autoscaling/v2")))
	tr := track(t, p.Config(), apis.Kind{Group: "autoscaling", Kind: "HorizontalPodAutoscaler"})
	tc.Await(t, "v2", func() bool { return tr.Latest(tr.kind)[0].Resource.Version == "v2" })
}
