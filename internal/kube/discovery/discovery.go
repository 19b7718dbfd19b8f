// Package discovery waits for kinds to be served, using an apis.Tracker, and
// turns failed requests into apis.Results. It never gives up on a kind before
// its caller does.
package discovery

import (
	"context"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
)

// pollInterval is shorter than a controller needs, as a person or a pipeline is waiting.
const pollInterval = 2 * time.Second

// Answer is the latest Result for a kind.
type Answer apis.Answer

// Unanswered returns the Answer for a request that timed out.
func Unanswered(requestedAt time.Time) Answer {
	return Answer{Asked: requestedAt, Result: Failure(context.DeadlineExceeded)}
}

// Verdict returns what an answer other than Present means for an object of the kind.
func (a Answer) Verdict() health.Verdict {
	v := health.Verdict{Reason: health.Reason(a.Reason), Message: a.Message}
	if a.State == apis.Absent {
		v.State = health.Missing
	}
	return v
}

// Tracker is an apis.Tracker that runs in the background.
type Tracker struct {
	*apis.Tracker
	cancel context.CancelFunc
	done   chan struct{}
}

// Start returns a Tracker that runs until ctx ends or Stop is called.
func Start(ctx context.Context, client *apis.Client) *Tracker {
	ctx, cancel := context.WithCancel(ctx)
	t := &Tracker{Tracker: apis.NewTracker(client), cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(t.done)
		t.Run(ctx, apis.TrackOptions{Poll: pollInterval})
	}()
	return t
}

// Stop stops the Tracker, and waits for its goroutines to exit.
func (t *Tracker) Stop() {
	t.cancel()
	<-t.done
}

// Get returns the latest answer for each kind. It starts tracking a new kind until that is Present.
func (t *Tracker) Get(kinds ...apis.Kind) []Answer {
	t.FollowUntilPresent(kinds...)
	answers := make([]Answer, len(kinds))
	for i, answer := range t.Latest(kinds...) {
		answers[i] = Answer(answer)
	}
	return answers
}
