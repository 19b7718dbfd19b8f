package listwatch_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

var errCut = errors.New("the connection was cut")

// A step is how one call of List or Watch goes.
type step struct {
	lasts   time.Duration
	version string
	err     error
	// refreshAfter, if set, is how long after the call's start a refresh is requested.
	refreshAfter time.Duration
}

// A call is one of List or Watch, with its argument.
type call struct {
	name string
	// delay is the time since the last call returned.
	delay time.Duration
}

// run has a Loop go through the steps, and stops it at the call after those.
func run(t *testing.T, loop listwatch.Loop, steps ...step) (calls []call) {
	synctest.Test(t, func(t *testing.T) {
		returned := time.Now()
		scripted := func(verb string) func(context.Context, string) (string, error) {
			return func(ctx context.Context, version string) (string, error) {
				calls = append(calls, call{fmt.Sprintf("%s(%s)", verb, version), time.Since(returned)})
				defer func() { returned = time.Now() }()
				if len(calls) > len(steps) {
					return "", listwatch.ErrStop
				}
				s := steps[len(calls)-1]
				if s.refreshAfter > 0 {
					time.AfterFunc(s.refreshAfter, loop.Refresh.Send)
				}
				if !kube.Sleep(ctx, s.lasts, nil) {
					calls[len(calls)-1].name += " cancelled"
					return s.version, ctx.Err()
				}
				return s.version, s.err
			}
		}
		loop.List, loop.Watch, loop.Refresh = scripted("list"), scripted("watch"), listwatch.NewSignal()
		loop.Run(t.Context())
	})
	return calls
}

func TestLoop(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		loop  listwatch.Loop
		steps []step
		// want has the longest delay before each call. Jitter may take off half.
		want []call
	}{
		"a failed list is retried with backoff, and not watched from": {
			steps: []step{{err: errCut}, {err: errCut}, {err: errCut}, {version: "1"}},
			want:  []call{{"list()", 0}, {"list()", 50 * ms}, {"list()", 100 * ms}, {"list()", 200 * ms}, {"watch(1)", 0}},
		},
		"a watch that keeps being cut backs off, though the lists work": {
			steps: []step{{version: "1"}, {err: errCut}, {version: "2"}, {err: errCut}, {version: "3"}, {err: errCut}},
			want:  []call{{"list()", 0}, {"watch(1)", 0}, {"list()", 50 * ms}, {"watch(2)", 0}, {"list()", 100 * ms}, {"watch(3)", 0}, {"list()", 200 * ms}},
		},
		"a watch that lasted resets the backoff": {
			steps: []step{{err: errCut}, {err: errCut}, {version: "1"}, {lasts: 2 * time.Second, err: errCut}},
			want:  []call{{"list()", 0}, {"list()", 50 * ms}, {"list()", 100 * ms}, {"watch(1)", 0}, {"list()", 50 * ms}},
		},
		"ResetAfter says how long that is": {
			loop:  listwatch.Loop{ResetAfter: 5 * time.Second},
			steps: []step{{err: errCut}, {err: errCut}, {version: "1"}, {lasts: 2 * time.Second, err: errCut}},
			want:  []call{{"list()", 0}, {"list()", 50 * ms}, {"list()", 100 * ms}, {"watch(1)", 0}, {"list()", 200 * ms}},
		},
		"a throttled watch is followed by a list, after its Retry-After": {
			steps: []step{{version: "1"}, {err: apierrors.NewTooManyRequests("", 3)}},
			want:  []call{{"list()", 0}, {"watch(1)", 0}, {"list()", 3050 * ms}},
		},
		"RetryAfter replaces the backoff": {
			steps: []step{{err: listwatch.RetryAfter(time.Hour)}, {err: listwatch.RetryAfter(0)}, {err: errCut}},
			want:  []call{{"list()", 0}, {"list()", time.Hour}, {"list()", 0}, {"list()", 50 * ms}},
		},
		"only a watch that was closed cleanly may be resumed": {
			steps: []step{{version: "1"}, {version: "5", err: listwatch.ErrClosedEarly}, {version: "5"}, {version: "7", err: errCut}},
			want:  []call{{"list()", 0}, {"watch(1)", 0}, {"list(5)", 50 * ms}, {"watch(5)", 0}, {"list()", 100 * ms}},
		},
		"a refresh cuts the backoff short, and forbids resuming": {
			steps: []step{{version: "1"}, {version: "5", err: listwatch.ErrClosedEarly, refreshAfter: ms}},
			want:  []call{{"list()", 0}, {"watch(1)", 0}, {"list()", ms}},
		},
		"a refresh cancels the watch": {
			steps: []step{{version: "1"}, {lasts: time.Hour, refreshAfter: time.Minute}},
			want:  []call{{"list()", 0}, {"watch(1) cancelled", 0}, {"list()", 0}},
		},
		"a refresh during a list is not served by that list": {
			steps: []step{{version: "1", lasts: time.Second, refreshAfter: ms}, {lasts: time.Hour}},
			want:  []call{{"list()", 0}, {"watch(1) cancelled", 0}, {"list()", 0}},
		},
		"a watch that handles refreshes is not cancelled": {
			loop:  listwatch.Loop{WatchHandlesRefresh: true},
			steps: []step{{version: "1"}, {lasts: time.Hour, refreshAfter: time.Minute, err: listwatch.ErrStop}},
			want:  []call{{"list()", 0}, {"watch(1)", 0}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			matches := func(got, want call) bool {
				return got.name == want.name && got.delay <= want.delay && got.delay >= want.delay/2
			}
			if got := run(t, c.loop, c.steps...); !slices.EqualFunc(got, c.want, matches) {
				t.Errorf("\n got %v\nwant %v", got, c.want)
			}
		})
	}
}

func TestLoopEndsWithItsContext(t *testing.T) {
	for _, listErr := range []error{nil, listwatch.RetryAfter(time.Hour)} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			lists, started := 0, time.Now()
			loop := listwatch.Loop{
				List: func(context.Context, string) (string, error) {
					lists++
					return "1", listErr
				},
				Watch: func(ctx context.Context, _ string) (string, error) {
					<-ctx.Done()
					return "", ctx.Err()
				},
				Refresh: listwatch.NewSignal(),
			}
			loop.Run(ctx)
			if lists != 1 || time.Since(started) != time.Minute {
				t.Errorf("it made %d lists in %s", lists, time.Since(started))
			}
		})
	}
}
