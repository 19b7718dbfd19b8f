package apis

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

const (
	// firstLagDelay is about how long discovery takes to follow a CRD.
	firstLagDelay = 10 * time.Millisecond
	// watchAfter is how long a kind that is followed until Present is polled before that is worth a watch.
	watchAfter = 2 * time.Second
	// slowPoll is the interval for what is not expected to change: a watch that
	// RBAC forbids, and aggregated APIs where only CRDs may be watched.
	slowPoll = 5 * time.Minute
)

// A group is the tracked kinds of one API group, which share their requests.
type group struct {
	name string
	wake listwatch.Signal

	// These are guarded by the Tracker's lock.
	running bool
	kinds   map[string]*trackedKind
	// mayLagUntil is until when discovery may lag behind an APIService.
	mayLagUntil time.Time

	// definitions holds the group's CRDs by plural. It belongs to the group's goroutine.
	definitions map[string]definition
}

// runGroup reads the group's discovery whenever there is a reason to, until it has no kinds left.
func (t *Tracker) runGroup(ctx context.Context, g *group, opts TrackOptions) {
	var errorBackoff kube.Backoff
	pollBackoff := kube.Backoff{Longest: opts.Poll}
	lagBackoff := kube.Backoff{First: firstLagDelay, Longest: opts.Poll}
	var retry <-chan time.Time
	confirmed := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-g.wake:
			errorBackoff.Reset()
			pollBackoff.Reset()
			lagBackoff.Reset()
			confirmed = false
		case <-retry:
		}
		retry = nil

		active, listed := t.syncGroup(ctx, g, opts.OnChange)
		if t.removeIfEmpty(g) {
			return
		}
		if len(active) == 0 {
			continue
		}
		if i := slices.IndexFunc(active, func(a Answer) bool { return a.Err != nil }); i >= 0 {
			retry = time.After(errorBackoff.Next(active[i].Err))
			continue
		}
		errorBackoff.Reset()
		switch c := t.coverage(ctx, g, active, listed); {
		case c == unwatched:
			retry = time.After(pollBackoff.Next(nil))
		case c == lagging:
			retry = time.After(lagBackoff.Next(nil))
		case !confirmed && slices.ContainsFunc(active, g.presentWithoutCRD):
			retry, confirmed = time.After(kube.StartupGrace), true
		case c == partlyWatched:
			retry = time.After(slowPoll)
		}
	}
}

// removeIfEmpty drops a group that has no kinds left, and reports whether it did.
func (t *Tracker) removeIfEmpty(g *group) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(g.kinds) > 0 {
		return false
	}
	delete(t.groups, g.name)
	return true
}

// syncGroup reads discovery for the active kinds. It returns the answers for
// those that stay active, and all that the group lists.
func (t *Tracker) syncGroup(ctx context.Context, g *group, onChange func([]Answer)) (active []Answer, listed listing) {
	var kinds []*trackedKind
	var previous []Answer
	t.mu.Lock()
	for _, name := range slices.Sorted(maps.Keys(g.kinds)) {
		if k := g.kinds[name]; k.active() {
			kinds, previous = append(kinds, k), append(previous, k.answer)
		}
	}
	t.mu.Unlock()
	if len(kinds) == 0 {
		return nil, listing{}
	}

	requestedAt := time.Now()
	results, s := t.client.recheck(ctx, previous)
	listed = s.fetched(g.name)
	if ctx.Err() != nil {
		return nil, listing{} // Cancelled requests say nothing about the server.
	}

	var changes []Answer
	t.onChangeMu.Lock()
	defer t.onChangeMu.Unlock()
	t.mu.Lock()
	for i, k := range kinds {
		if k.update(results[i], requestedAt) {
			changes = append(changes, k.answer)
		}
		if k.active() {
			active = append(active, k.answer)
		}
		if !k.absentSince.IsZero() && requestedAt.Sub(k.absentSince) >= watchAfter {
			t.wantHints()
		}
	}
	close(t.answered)
	t.answered = make(chan struct{})
	t.mu.Unlock()
	if onChange != nil && len(changes) > 0 {
		onChange(changes)
	}
	return active, listed
}

// update stores a result, and reports whether it differs from the last.
func (k *trackedKind) update(r Result, requestedAt time.Time) (changed bool) {
	old := k.answer
	permanent := r.Err != nil && kube.Classify(r.Err).IsPermanent()
	k.answer = Answer{Kind: old.Kind, Result: r, Asked: requestedAt, Hopeless: k.failures.Expired(permanent)}
	if r.State != Absent {
		k.absentSince = time.Time{}
	} else if old.State != Absent {
		k.absentSince = requestedAt
	}
	old.Resource.Terminating = r.Resource.Terminating // A caller must not take the start of a deletion for an arrival.
	return old.Reason != r.Reason || !slices.Equal(old.Versions, r.Versions) || !reflect.DeepEqual(old.Resource, r.Resource)
}

// recheck is like Check, except that a kind turns from Unknown to Absent only
// on a server that had finished starting before the read.
func (c *Client) recheck(ctx context.Context, previous []Answer) ([]Result, *snapshot) {
	kinds := make([]Kind, len(previous))
	for i, a := range previous {
		kinds[i] = a.Kind
	}
	s := newSnapshot(ctx, c.conn)
	results := c.check(ctx, s, kinds)
	var unconfirmed []int
	for i, r := range results {
		if r.State == Absent && previous[i].State == Unknown {
			unconfirmed = append(unconfirmed, i)
		}
	}
	if len(unconfirmed) == 0 {
		return results, s
	}
	if err := c.checkStarted(ctx); err != nil {
		for _, i := range unconfirmed {
			results[i] = unknown(err)
		}
		return results, s
	}
	s = newSnapshot(ctx, c.conn)
	return c.check(ctx, s, kinds), s
}
