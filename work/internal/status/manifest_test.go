package status_test

import (
	"testing"
	"time"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/status"
)

func TestOnAKubeFleetTheReasonChangesWithTheCause(t *testing.T) {
	applied := func(state health.State, reason health.Reason, causes ...health.Cause) status.Manifest {
		return status.Manifest{Outcome: status.Outcome{Reason: api.IsApplied}, Verdict: health.Verdict{State: state, Reason: reason, Causes: causes}}
	}
	refused := func(reason api.Reason, why health.Reason) status.Manifest {
		return status.Manifest{Outcome: status.Outcome{Reason: reason, Why: health.Verdict{State: health.Failed, Reason: why}}}
	}
	crash := health.Cause{Reason: health.CrashLoopBackOff}
	for _, c := range []struct {
		manifest               status.Manifest
		elsewhere, onKubeFleet api.Reason
	}{
		{applied(health.NotYet, health.StaleStatus), api.NotAvailableYet, "NotYetStaleStatus"},
		{applied(health.NotYet, health.RollingOut, crash), api.NotAvailableYet, "NotYetCrashLoopBackOff"},
		{applied(health.Failed, health.CrashLoopBackOff, crash), api.NotAvailableYet, "CrashLoopBackOff"},
		{applied(health.Suspended, health.Paused), api.NotAvailableYet, "SuspendedPaused"},
		{applied(health.Failed, "Failed"), api.NotAvailableYet, api.ObjectFailed},
		{applied(health.Failed, "not a reason"), api.NotAvailableYet, "NotReady"},
		{refused(api.ManifestApplyFailed, "Invalid"), api.ManifestApplyFailed, "Invalid"},
		{refused(api.FoundDrifts, "Drifted"), api.FoundDrifts, api.FoundDrifts},
	} {
		for causeAsReason, want := range map[bool]api.Reason{false: c.elsewhere, true: c.onKubeFleet} {
			built := status.Build(status.Work{CauseAsReason: causeAsReason, Manifests: []status.Manifest{c.manifest}}, api.Status{}, time.Now())
			conditions := built.Manifests[0].Conditions
			if got := conditions[len(conditions)-1].Reason; got != string(want) {
				t.Errorf("%+v has the reason %s, want %s", c.manifest, got, want)
			}
		}
	}
}
