package apply_test

import (
	"fmt"
	"testing"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
	"github.com/upyet/upyet/wait"
)

// The slice is one that no controller updates, as any is for a moment after its Service has changed.
func TestSlicesFromBeforeAChangedSelectorDoNotCount(t *testing.T) {
	s := newScenario(t)
	web := func(app string) string {
		return tc.Service("web", fmt.Sprintf("selector: {app: %s}", app), "ports: [{port: 80}]")
	}
	s.run(web("web"), tc.Deployment("web", "ready"), tc.Slice("web.stale", "{port: 80}", tc.Endpoint("198.18.9.9"))).Ends(wait.ExitOK)
	s.apply(apply.Options{Wait: wait.Options{Once: true}}, web("wbe")).
		Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: route.SelectorMatchesNothing, Says: "the nearest labels are app=web"})
	s.run(web("web")).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Configured})
}

func TestBadProbeOptionsSendNothing(t *testing.T) {
	s := newScenario(t)
	report, err := s.apply(apply.Options{Wait: wait.Options{Probe: &wait.Probe{Address: "localhost"}}}, tc.ConfigMap("config")).Result()
	if requests := s.proxy.Requests(nil); err == nil || report.ExitCode != wait.ExitUsage || len(requests) > 0 {
		t.Errorf("got %v, exit code %d and %v", err, report.ExitCode, requests)
	}
}
