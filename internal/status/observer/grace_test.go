package observer

import (
	"testing"
	"time"

	"github.com/upyet/upyet/health"
)

// at returns the time that many seconds after an arbitrary start.
func at(seconds int64) time.Time { return time.Unix(1e9+seconds, 0) }

func TestGracePeriods(t *testing.T) {
	const period = 10 * time.Second
	var (
		rejected = health.Verdict{State: health.Failed, Reason: "UnsupportedValue"}
		overdue  = health.Verdict{State: health.Failed, Reason: health.ProgressDeadlineExceeded}
		crashing = health.Verdict{State: health.Failed, Reason: health.CrashLoopBackOff}
		fine     = health.Verdict{State: health.Available}

		route    = func(now, generation int64) graceInput { return graceInput{at(now), period, true, generation} }
		workload = func(now int64) graceInput { return graceInput{now: at(now), period: period} }

		none, written = graceState{}, graceState{overdueAt: at(0)}
		rejectedAt    = func(began, generation int64) graceState {
			return graceState{rejectedAt: at(began), generation: generation}
		}
	)
	for name, c := range map[string]struct {
		verdict health.Verdict
		state   graceState
		in      graceInput
		// until is when the NotYet ends. It is zero if the verdict is to stay as it is.
		until time.Time
		next  graceState
	}{
		"a rejection starts a period":      {rejected, none, route(5, 1), at(15), rejectedAt(5, 1)},
		"which is not renewed":             {rejected, rejectedAt(5, 1), route(14, 1), at(15), rejectedAt(5, 1)},
		"and fails at its end":             {rejected, rejectedAt(5, 1), route(15, 1), time.Time{}, rejectedAt(5, 1)},
		"a new generation gets a new one":  {rejected, rejectedAt(5, 1), route(20, 2), at(30), rejectedAt(20, 2)},
		"an accepted route forgets it":     {fine, rejectedAt(5, 1), route(7, 1), time.Time{}, none},
		"a negative period is none":        {rejected, none, graceInput{at(5), -1, true, 1}, time.Time{}, rejectedAt(5, 1)},
		"an overdue Deployment gets one":   {overdue, written, workload(9), at(10), written},
		"which began with the write":       {overdue, written, workload(10), time.Time{}, written},
		"and outlasts a better verdict":    {fine, written, workload(1), time.Time{}, written},
		"but excuses no other failure":     {crashing, written, workload(1), time.Time{}, written},
		"one that is late by itself fails": {overdue, none, workload(1), time.Time{}, none},
	} {
		t.Run(name, func(t *testing.T) {
			want := c.verdict.State
			if !c.until.IsZero() {
				want = health.NotYet
			}
			got, next := applyGrace(c.verdict, c.state, c.in)
			if got.State != want || got.Reason != c.verdict.Reason || !got.Recheck.Equal(c.until) || next != c.next {
				t.Errorf("got %+v and %+v, want %s until %v and %+v", got, next, want, c.until, c.next)
			}
		})
	}
}
