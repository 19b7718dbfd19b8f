package agent

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// Starting is why an agent is behind until it has reported on each Work that had a status before its term.
const Starting = "it has just started, and has not checked every Work yet"

// arrears are the Works whose status on the hub may be out of date, each with the reason.
type arrears struct {
	mu      sync.Mutex
	why     map[string]string
	changed chan struct{}
}

// set takes an empty reason for a Work whose status is current.
func (a *arrears) set(work, why string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	before := len(a.why)
	if delete(a.why, work); why != "" {
		a.why[work] = why
	}
	// One reason stands for all, so the others' coming and going is no news.
	if (before == 0) != (len(a.why) == 0) || why != "" && why != Starting {
		select {
		case a.changed <- struct{}{}:
		default:
		}
	}
}

func (a *arrears) reason() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.why) == 0 {
		return ""
	}
	return a.why[slices.Min(slices.Collect(maps.Keys(a.why)))]
}

func (a *arrears) announce(ctx context.Context, tell func(context.Context, string)) {
	for {
		tell(ctx, a.reason())
		select {
		case <-a.changed:
		case <-ctx.Done():
			return
		}
	}
}
