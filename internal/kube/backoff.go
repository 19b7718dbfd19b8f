package kube

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// StartupGrace is how long a 401 or 403 must persist to count as permanent: a
// starting server refuses requests until its RBAC has loaded. It also bounds
// the retries of operations that do not wait.
const StartupGrace = 5 * time.Second

const (
	firstDelay    = 50 * time.Millisecond
	longestDelay  = 2 * time.Second
	maxRetryAfter = 30 * time.Second
)

// Backoff spaces out retries, with jitter, and never runs out. Its zero value is ready to use.
type Backoff struct {
	// First and Longest bound the steps; by default they are 50ms and 2s.
	First, Longest time.Duration

	step time.Duration
}

// Reset starts again from the first step.
func (b *Backoff) Reset() { b.step = 0 }

// Next returns the delay before the next attempt. It honours a Retry-After in err, which may be nil.
func (b *Backoff) Next(err error) time.Duration {
	b.step = min(max(2*b.step, cmp.Or(b.First, firstDelay)), cmp.Or(b.Longest, longestDelay))
	return b.step/2 + rand.N(b.step/2+1) + RetryAfter(err)
}

// RetryAfter returns the delay that the server asked for with err, within a bound, or 0.
func RetryAfter(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	return min(time.Duration(seconds)*time.Second, maxRetryAfter)
}

// Sleep waits for d, or less if wake delivers. It reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-wake:
	case <-timer.C:
	}
	return ctx.Err() == nil
}

// FailureTimer measures how long consecutive attempts have been failing. Its zero value is ready to use.
type FailureTimer struct{ since time.Time }

// Expired records one attempt, and reports whether the attempts have been
// failing for StartupGrace. That takes at least two, between which client-go
// has refreshed any credentials that got a 401.
func (t *FailureTimer) Expired(failed bool) bool {
	switch {
	case !failed:
		t.since = time.Time{}
	case t.since.IsZero():
		t.since = time.Now()
	default:
		return time.Since(t.since) >= StartupGrace
	}
	return false
}

// RetryBriefly repeats a request that fails, for StartupGrace. It returns at once an error for which final is true.
func RetryBriefly[T any](ctx context.Context, final func(error) bool, request func() (T, error)) (T, error) {
	var backoff Backoff
	var failing FailureTimer
	for {
		result, err := request()
		if err == nil || final(err) || failing.Expired(true) || !Sleep(ctx, backoff.Next(err), nil) {
			return result, err
		}
	}
}
