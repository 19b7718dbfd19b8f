package kube

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

func TestBackoffDoublesUpToItsLimitUntilReset(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		backoff Backoff
		steps   []time.Duration
	}{
		{Backoff{}, []time.Duration{50 * ms, 100 * ms, 200 * ms, 400 * ms, 800 * ms, 1600 * ms, 2000 * ms, 2000 * ms}},
		{Backoff{First: 10 * ms, Longest: 30 * ms}, []time.Duration{10 * ms, 20 * ms, 30 * ms, 30 * ms}},
		{Backoff{Longest: 20 * ms}, []time.Duration{20 * ms, 20 * ms}},
	} {
		for range 50 {
			for _, step := range c.steps {
				if got := c.backoff.Next(nil); got < step/2 || got > step {
					t.Fatalf("got %s, want from %s to %s", got, step/2, step)
				}
			}
			c.backoff.Reset()
		}
	}
}

func TestBackoffHonoursRetryAfterWithinALimit(t *testing.T) {
	for seconds, want := range map[int]time.Duration{3: 3 * time.Second, 3600: maxRetryAfter} {
		if got := new(Backoff).Next(apierrors.NewTooManyRequests("", seconds)); got <= want || got > want+firstDelay {
			t.Errorf("Retry-After %d: got %s, want just over %s", seconds, got, want)
		}
	}
}

func TestFailureTimerExpiresOnlyAfterUnbrokenFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var timer FailureTimer
		for i, attempt := range []struct {
			after        time.Duration
			failed, want bool
		}{
			{time.Hour, true, false}, // One failure is never enough.
			{StartupGrace - 1, true, false},
			{1, true, true},
			{time.Hour, true, true},
			{0, false, false},
			{time.Hour, true, false},
			{StartupGrace, true, true},
		} {
			<-time.After(attempt.after)
			if got := timer.Expired(attempt.failed); got != attempt.want {
				t.Errorf("attempt %d: got %t", i, got)
			}
		}
	})
}

func TestLimiterKeepsTheSlotOfAThrottledRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, started := make(limiter, 1), time.Now()
		release, _ := l.acquire(t.Context())
		release(apierrors.NewTooManyRequests("", 3))
		release(nil) // Only the first call counts.

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := l.acquire(ctx); err == nil || !NotProcessed(err) {
			t.Errorf("got %v, want an error of a request that was not sent", err)
		}
		if _, err := l.acquire(t.Context()); err != nil || time.Since(started) != 3*time.Second {
			t.Errorf("got %v after %s, want a slot after 3s", err, time.Since(started))
		}
	})
}
