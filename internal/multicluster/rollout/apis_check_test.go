package rollout_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var (
	shared      = tc.Shared(tc.Options{NoControllers: true, NoNode: true})
	deployments = apis.Kind{Group: "apps", Kind: "Deployment"}
	// arguments are the three forms of a check: everything, a short name, and a kind.
	arguments = [][]apis.Kind{nil, {{Kind: "deploy"}}, {deployments}}
)

func check(ctx context.Context, t *testing.T, p *tc.Proxy, opts rollout.APIOptions, kinds ...apis.Kind) rollout.APIReport {
	t.Helper()
	if opts.OnChange == nil {
		opts.OnChange = func(rollout.APIItem) {}
	}
	r, err := rollout.CheckAPIs(ctx, p.Config(), kinds, opts)
	tc.Must(t, err)
	return r
}

func expect(t *testing.T, r rollout.APIReport, state apis.State, message string) {
	t.Helper()
	if r.State != state || !slices.ContainsFunc(r.Items, func(i rollout.APIItem) bool { return strings.Contains(i.String()+": "+i.Message, message) }) {
		t.Errorf("got %+v, want %s and %q", r, state, message)
	}
}

func TestFailureIsUnknownWithoutWaitingForTheTimeout(t *testing.T) {
	t.Parallel()
	for _, kinds := range arguments {
		for message, c := range map[string]struct {
			fault tc.Fault
			opts  rollout.APIOptions
		}{
			"system:discovery": {tc.Status(403), rollout.APIOptions{Wait: true, Timeout: time.Hour}},
			"502":              {tc.Status(502).When(tc.Under("/api")), rollout.APIOptions{Timeout: time.Hour}},
			"no answer":        {tc.Hang(), rollout.APIOptions{Wait: true, Timeout: time.Second}},
		} {
			t.Run(fmt.Sprint(kinds, message), func(t *testing.T) {
				t.Parallel()
				p := shared(t).Proxy(t)
				p.Set(c.fault)
				expect(t, check(t.Context(), t, p, c.opts, kinds...), apis.Unknown, message)
			})
		}
	}
}

func TestWaitSurvivesAnOutage(t *testing.T) {
	t.Parallel()
	p := shared(t).Proxy(t)
	for _, kinds := range arguments {
		p.Refuse()
		opts := rollout.APIOptions{Wait: true, Timeout: tc.Limit, OnChange: func(rollout.APIItem) { p.Heal() }}
		expect(t, check(t.Context(), t, p, opts, kinds...), apis.Present, "Deployment.apps: served as v1")
	}
}

func TestWaitNeedsEveryKindAtTheSameTime(t *testing.T) {
	t.Parallel()
	c, early, late := shared(t), tc.NewCRD("Early"), tc.NewCRD("Late")
	c.Install(t, early)
	p := c.Proxy(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	done := make(chan rollout.APIReport)
	go func() {
		done <- check(ctx, t, p, rollout.APIOptions{Wait: true, Timeout: tc.Limit, OnChange: func(i rollout.APIItem) {
			if i.Kind == early.Kind && i.State == apis.Absent {
				interrupt()
			}
		}}, apis.Kind{Group: early.Group, Kind: early.Kind}, apis.Kind{Group: late.Group, Kind: late.Kind})
	}()

	tc.Await(t, "the wait to watch", func() bool { return p.Watches() == 2 })
	p.Quiet(t, 3*time.Second, nil)
	c.Uninstall(t, early)
	c.Install(t, late)
	expect(t, <-done, apis.Absent, "does not serve Early")
}

func TestTimeoutBehindASilentServerIsUnknown(t *testing.T) {
	t.Parallel()
	p := shared(t).Proxy(t)
	opts := rollout.APIOptions{Wait: true, Timeout: 5 * time.Second, OnChange: func(rollout.APIItem) { p.Set(tc.Hang()) }}
	expect(t, check(t.Context(), t, p, opts, apis.Kind{Group: "absent.example.com", Kind: "Cache"}), apis.Unknown, "no answer")
}

func TestListShowsABrokenAggregatedAPIAsUnknown(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	c.Apply(t, "", tc.BrokenAPI("metrics.example.com"))
	p := c.Proxy(t)
	var r rollout.APIReport
	tc.Await(t, "discovery to list it", func() bool {
		r = check(t.Context(), t, p, rollout.APIOptions{})
		return r.State != apis.Present
	})
	expect(t, r, apis.Unknown, "metrics.example.com/v1: ")
	expect(t, r, apis.Unknown, "Deployment.apps: served as v1")
	expect(t, check(t.Context(), t, p, rollout.APIOptions{}, deployments, apis.Kind{Kind: "svc"}), apis.Present, "Service")

	// A name that it may hold is Unknown too, and the others keep their answers.
	r = check(t.Context(), t, p, rollout.APIOptions{}, deployments, apis.Kind{Kind: "nosuch"}, apis.Kind{Kind: "svc"})
	if len(r.Items) != 3 || r.Items[0].State != apis.Present || r.Items[1].State != apis.Unknown || r.Items[2].Kind != "Service" {
		t.Errorf("got %+v", r)
	}
	if r, err := rollout.CheckAPIs(t.Context(), p.Config(), []apis.Kind{{Group: "example.com", Kind: "metrics"}}, rollout.APIOptions{OnChange: func(rollout.APIItem) {}}); err == nil {
		t.Errorf("the group's own name: got %+v", r)
	}
}

func TestGroupInPlaceOfAKindEndsTheWaitWhenItArrives(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	kind, err := apis.ParseKind(d.Group + "/v1")
	tc.Must(t, err)
	install := sync.OnceFunc(func() { c.Install(t, d) })
	_, err = rollout.CheckAPIs(t.Context(), c.Config(), []apis.Kind{kind}, rollout.APIOptions{Wait: true, Timeout: time.Hour, OnChange: func(rollout.APIItem) { install() }})
	if err == nil || !strings.Contains(err.Error(), "is a group") {
		t.Errorf("got %v", err)
	}
}
