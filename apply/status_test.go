package apply_test

import (
	"testing"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// helm#12847
func TestAStatusFromBeforeTheWriteProvesNothing(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	d.Status = true
	s.Install(t, d)
	report := func(status string) { s.Patch(t, s.ns, d.Object("c"), "{status: {"+status+"}}", "status") }
	settling := func(d time.Duration) apply.Options {
		return apply.Options{Wait: wait.Options{Settle: health.Settle{Duration: d}}}
	}
	const unwritten = "has not been written since this change"
	passesWithNoWarning := func(opts apply.Options, document string) {
		t.Helper()
		if warnings := s.apply(opts, document).Ends(wait.ExitOK).Items[0].Warnings; len(warnings) > 0 {
			t.Errorf("it warns: %q", warnings)
		}
	}
	r := s.run(d.Object("c", "size: 1"))
	r.Await(want{State: health.NotYet, Reason: health.NoStatus})
	report(`conditions: [{type: Ready, status: "True"}]`)
	r.Ends(wait.ExitOK)

	passesWithNoWarning(settling(time.Hour), d.Object("c", "size: 1"))
	passesWithNoWarning(settling(time.Hour), tc.Annotate(d.Object("c", "size: 1"), "only", "metadata"))
	passesWithNoWarning(apply.Options{}, d.Object("c", "size: 2"))

	s.apply(settling(time.Second), d.Object("c", "size: 3")).Ends(wait.ExitOK, want{State: health.Available, Says: unwritten})
	timed := settling(time.Hour)
	timed.Wait.Timeout = 5 * time.Second
	s.apply(timed, d.Object("c", "size: 4")).Ends(wait.ExitOK, want{State: health.Available, Says: unwritten})

	r = s.apply(settling(time.Hour), d.Object("c", "size: 5"))
	r.Await(want{State: health.NotYet, Reason: health.StaleStatus})
	report(`conditions: [{type: Stalled, status: "True", reason: TooLarge}]`)
	r.Ends(wait.ExitFailed)
	r.Never(health.Available)

	// Nor does the old failure count against the fix.
	r = s.apply(settling(time.Hour), d.Object("c", "size: 1"))
	r.Await(want{State: health.NotYet, Reason: health.StaleStatus})
	report(`conditions: [{type: Ready, status: "True"}]`)
	r.Ends(wait.ExitOK)
}
