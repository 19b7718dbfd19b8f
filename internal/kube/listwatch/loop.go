// Package listwatch keeps a caller's copy of a collection current: it lists,
// watches from the list's resource version, and lists again when the watch
// fails. It never retries a failure out of the caller's sight.
//
// It does not use client-go's cache.Reflector, which is built to hide what
// callers here have to report:
//
//   - A Reflector retries a watch that got a 429 or a refused connection without
//     listing, and only logs an error that ends a stream. An outage then looks like
//     a collection that does not change.
//   - Its backoff ignores Retry-After, is the same for every error, and resets by
//     the clock, every two minutes, instead of after a watch that worked.
//   - It cannot be told to list now, or to resume a watch without a list.
//   - Its first list may come from a stale cache, and its watches last at least
//     five minutes, for which a proxy can swallow a stream unnoticed.
//   - It returns on cancellation while its list is still running.
//
// A ListerWatcher that overrode all of that would be this package.
package listwatch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/upyet/upyet/internal/kube"
)

// stableAfter is how long a watch must last to count as having worked.
const stableAfter = time.Second

// ErrStop ends a Loop when its List or Watch returns it.
var ErrStop = errors.New("stop listing and watching")

// RetryAfter returns an error with which List or Watch has the next list made
// after d, instead of after the Loop's backoff.
func RetryAfter(d time.Duration) error { return retryAfterError(d) }

type retryAfterError time.Duration

func (e retryAfterError) Error() string { return fmt.Sprintf("list again in %s", time.Duration(e)) }

// Loop alternates between List and Watch, and calls both from one goroutine.
//
// Every failed watch is followed by a list. That list decides whether the server
// is reachable, and it becomes polling where watches are forbidden or keep being cut.
type Loop struct {
	// List reads the collection, delivers the objects or the error, and returns
	// the resource version to watch from.
	//
	// resumeFrom is set if the last watch ended with ErrClosedEarly and no refresh
	// was requested. List may return it without reading, which loses no event.
	List func(ctx context.Context, resumeFrom string) (resourceVersion string, err error)
	// Watch delivers the events after a resource version until that fails, usually
	// by calling Follow. It returns the version that it reached.
	Watch func(ctx context.Context, resourceVersion string) (reached string, err error)

	// Refresh, if set, requests a list at once. It cuts a backoff short, and cancels Watch.
	Refresh Signal
	// WatchHandlesRefresh means that Watch is not cancelled, and receives from Refresh itself.
	WatchHandlesRefresh bool

	// Backoff spaces out the lists after failures.
	Backoff kube.Backoff
	// ResetAfter is how long a watch must last to reset Backoff. The default is one second.
	ResetAfter time.Duration
}

// Run returns when ctx ends or on ErrStop, with its goroutines gone.
func (l *Loop) Run(ctx context.Context) {
	var resumeFrom string
	for {
		version, err := l.List(ctx, resumeFrom)
		if err == nil {
			version, err = l.watch(ctx, version)
		}
		if errors.Is(err, ErrStop) {
			return
		}
		refreshed := l.sleep(ctx, l.delay(err))
		if ctx.Err() != nil {
			return
		}
		resumeFrom = ""
		if errors.Is(err, ErrClosedEarly) && !refreshed {
			resumeFrom = version
		}
	}
}

func (l *Loop) watch(ctx context.Context, version string) (reached string, err error) {
	refresh := l.Refresh
	if l.WatchHandlesRefresh {
		refresh = nil
	}
	started := time.Now()
	refreshed := refresh.Interrupt(ctx, func(ctx context.Context) { reached, err = l.Watch(ctx, version) })
	if time.Since(started) > cmp.Or(l.ResetAfter, stableAfter) {
		l.Backoff.Reset()
	}
	if refreshed && !errors.Is(err, ErrStop) {
		return "", RetryAfter(0)
	}
	return reached, err
}

func (l *Loop) delay(err error) time.Duration {
	if d, ok := errors.AsType[retryAfterError](err); ok {
		return time.Duration(d)
	}
	return l.Backoff.Next(err)
}

func (l *Loop) sleep(ctx context.Context, d time.Duration) (refreshed bool) {
	select {
	case <-l.Refresh:
		return true
	case <-ctx.Done():
	case <-time.After(d):
	}
	return false
}
