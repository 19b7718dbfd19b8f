package observer

import (
	"time"

	"github.com/upyet/upyet/health"
)

// graceState is when the grace periods of one object began. Each time is zero if there is no such period.
type graceState struct {
	// overdueAt is when the caller wrote a Deployment that had already exceeded its progress deadline.
	overdueAt time.Time
	// rejectedAt is when a controller was first seen to reject this generation of a route.
	rejectedAt time.Time
	generation int64
}

type graceInput struct {
	now time.Time
	// period is none if it is negative.
	period time.Duration
	// byRoute means that the verdict is package route's, on this generation of the object.
	byRoute    bool
	generation int64
}

// applyGrace turns a failure into NotYet during the two grace periods that package health does not know about:
//
//   - Controllers often reject a route for a moment.
//   - A Deployment that had exceeded its deadline before the caller's writes may
//     recover, as those may have brought the ConfigMap that it lacked.
func applyGrace(v health.Verdict, s graceState, in graceInput) (health.Verdict, graceState) {
	var began time.Time
	switch {
	case in.byRoute && v.State != health.Failed:
		s.rejectedAt, s.generation = time.Time{}, 0
	case in.byRoute:
		if s.rejectedAt.IsZero() || s.generation != in.generation {
			s.rejectedAt, s.generation = in.now, in.generation
		}
		began = s.rejectedAt
	case v.Reason == health.ProgressDeadlineExceeded:
		began = s.overdueAt
	}
	if end := began.Add(in.period); !began.IsZero() && in.now.Before(end) {
		v.State, v.Recheck = health.NotYet, end
	}
	return v, s
}
