package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Starting is why statuses are stale until the agent has reported on each Work that had a status before its term.
const Starting = "it has just started, and has not checked every Work yet"

// staleWorks are the Works whose status on the hub may be out of date, each with the reason.
type staleWorks struct {
	mu      sync.Mutex
	why     map[string]string
	changed chan struct{}
}

func newStaleWorks() *staleWorks {
	return &staleWorks{why: map[string]string{}, changed: make(chan struct{}, 1)}
}

// set records why a status is stale. An empty reason means that it is current.
func (s *staleWorks) set(work, why string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := len(s.why)
	delete(s.why, work)
	if why != "" {
		s.why[work] = why
	}
	// Only one reason is published, so the others may come and go unnoticed.
	if (before == 0) != (len(s.why) == 0) || why != "" && why != Starting {
		select {
		case s.changed <- struct{}{}:
		default:
		}
	}
}

func (s *staleWorks) reason() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.why) == 0 {
		return ""
	}
	return s.why[slices.Min(slices.Collect(maps.Keys(s.why)))]
}

// publish calls onStale with the reason, and again whenever that may have changed, until ctx ends.
func (s *staleWorks) publish(ctx context.Context, onStale func(context.Context, string)) {
	for {
		onStale(ctx, s.reason())
		select {
		case <-s.changed:
		case <-ctx.Done():
			return
		}
	}
}
