// Package kindstate caches whether each kind that a manager uses is served, so
// that its cache, its client and its features all act on the same result. A
// failed discovery request never changes a kind's last known state.
package kindstate

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
)

// Store holds the Status of each kind in use. It is safe for concurrent use.
type Store struct {
	client  *apis.Client
	tracker *apis.Tracker

	mu sync.RWMutex
	// started stays true when Run has returned, and running does not.
	started, running bool
	statuses         map[key]Status
	optional         map[schema.GroupKind]bool
	// accessChanges counts the changes of what the operator may do with each kind.
	accessChanges map[schema.GroupKind]int
	mappingsLost  int
	changed       chan struct{}
}

type key struct{ group, kind, versions string }

func keyOf(kind apis.Kind) key { return key{kind.Group, kind.Kind, strings.Join(kind.Versions, ",")} }

// FromGVK returns the kind in exactly that version, which is what a Go type needs.
func FromGVK(gvk schema.GroupVersionKind) apis.Kind {
	return apis.Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}
}

// GroupKind returns the kind without its versions.
func GroupKind(kind apis.Kind) schema.GroupKind {
	return schema.GroupKind{Group: kind.Group, Kind: kind.Kind}
}

// New returns an empty Store. It tracks nothing before Run.
func New(client *apis.Client) *Store {
	return &Store{
		client: client, tracker: apis.NewTracker(client),
		statuses: map[key]Status{}, optional: map[schema.GroupKind]bool{}, accessChanges: map[schema.GroupKind]int{},
		changed: make(chan struct{}),
	}
}

// SetOptional sets whether the manager can run without the kind, in any
// version. Call it before Run.
func (s *Store) SetOptional(kind apis.Kind, optional bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.optional[GroupKind(kind)] = optional
}

// Optional reports whether the manager can run without the kind.
func (s *Store) Optional(kind apis.Kind) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.optional[GroupKind(kind)]
}

// OnChange is called after a kind's status has changed.
type OnChange func(before, after Status)

// Run keeps the statuses current until ctx ends.
func (s *Store) Run(ctx context.Context, poll time.Duration, onChange OnChange) {
	s.setRunning(true)
	defer s.setRunning(false)
	var running sync.WaitGroup
	running.Go(func() { s.tracker.Run(ctx, apis.TrackOptions{Poll: poll, OnChange: s.updater(onChange, false)}) })
	defer running.Wait()
	for ctx.Err() == nil {
		answered := s.tracker.Answered()
		s.updateTerminating()
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}

// updateTerminating stores which CRDs are being deleted, as the tracker's OnChange does not tell.
func (s *Store) updateTerminating() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for k, status := range s.statuses {
		latest := s.tracker.Latest(status.Kind)[0]
		if latest.State == apis.Present && status.Latest.State == apis.Present && latest.Resource.Terminating != status.Latest.Resource.Terminating {
			result := status.Latest
			result.Resource.Terminating = latest.Resource.Terminating
			s.statuses[k] = status.next(result)
			s.notify()
		}
	}
}

// AwaitKnown asks about the need's kinds until its state is definite, and stores
// the results. It is for the time before Run, and returns Unknown if ctx ends first.
func (s *Store) AwaitKnown(ctx context.Context, need apis.Need, onChange OnChange) apis.State {
	for _, kind := range need.Kinds() {
		s.Get(kind)
	}
	tracker := apis.NewTracker(s.client)
	tracker.FollowUntilPresent(need.Kinds()...)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var state apis.State
	update := s.updater(onChange, true)
	tracker.Run(ctx, apis.TrackOptions{OnChange: func(answers []apis.Answer) {
		update(answers)
		if state == apis.Unknown {
			state = tracker.State(need)
		}
		if state != apis.Unknown {
			cancel()
		}
	}})
	return state
}

func (s *Store) updater(onChange OnChange, beforeRun bool) func([]apis.Answer) {
	return func(answers []apis.Answer) {
		before, after := s.update(answers, beforeRun)
		for i := range after {
			onChange(before[i], after[i])
		}
	}
}

func (s *Store) setRunning(running bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.started, s.running = true, running
	for _, status := range s.statuses {
		s.track(status.Kind)
	}
	s.notify()
}

// update stores answers. It drops those that were asked for before Run, once Run has its own.
func (s *Store) update(answers []apis.Answer, beforeRun bool) (before, after []Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if beforeRun && s.started {
		return nil, nil
	}
	for _, a := range answers {
		old := s.statuses[keyOf(a.Kind)]
		if old.has(a.Result) {
			continue // AwaitKnown has had this answer already.
		}
		status := old.next(a.Result)
		if old.LastKnown.State == apis.Present && (status.LastKnown.State != apis.Present || status.MappingRevision != old.MappingRevision) {
			s.mappingsLost++
		}
		s.statuses[keyOf(a.Kind)] = status
		before, after = append(before, old), append(after, status)
	}
	s.notify()
	return before, after
}

func (s *Store) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// track adds the kind to the tracker. A required kind is followed only until it
// is Present, as its informer will notice if it is removed.
func (s *Store) track(kind apis.Kind) {
	if _, ok := s.statuses[keyOf(kind)]; !ok {
		s.statuses[keyOf(kind)] = Status{Kind: kind, Latest: apis.Result{Reason: apis.NotAsked, Message: "not asked yet"}}
	}
	if s.optional[GroupKind(kind)] {
		s.tracker.Follow(kind)
	} else {
		s.tracker.FollowUntilPresent(kind)
	}
}

// Changed returns a channel that is closed when a status next changes. Call it before Get.
func (s *Store) Changed() <-chan struct{} {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.changed
}

// Get returns the kind's status, with no I/O. The first call for a kind starts tracking it.
func (s *Store) Get(kind apis.Kind) Status {
	s.mu.RLock()
	status, ok := s.statuses[keyOf(kind)]
	s.mu.RUnlock()
	if ok {
		return status
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.track(kind)
	return s.statuses[keyOf(kind)]
}

// Follow returns the state of a need and the statuses of its kinds, as of one
// moment. It keeps tracking them, whether they are optional or not.
func (s *Store) Follow(need apis.Need) (apis.State, []Status) {
	kinds := need.Kinds()
	for _, kind := range kinds {
		s.Get(kind)
	}
	s.tracker.Follow(kinds...)

	s.mu.RLock()
	defer s.mu.RUnlock()
	statuses := make([]Status, len(kinds))
	for i, kind := range kinds {
		statuses[i] = s.statuses[keyOf(kind)]
	}
	return need.State(func(kind apis.Kind) apis.State { return s.statuses[keyOf(kind)].Latest.State }), statuses
}

// Pending reports whether Run has yet to get the first result for one of the kinds.
func (s *Store) Pending(kinds []apis.Kind) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	stopped := s.started && !s.running
	return !stopped && slices.ContainsFunc(kinds, func(kind apis.Kind) bool { return s.statuses[keyOf(kind)].Revision == 0 })
}

// AccessChanged records that what the operator may do with the kind has changed.
func (s *Store) AccessChanged(kind schema.GroupKind) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.accessChanges[kind]++
	s.notify()
}

// Revision counts the changes of the need's kinds, and of the access to them. It follows the kinds.
func (s *Store) Revision(need apis.Need) (sum int) {
	_, statuses := s.Follow(need)
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, status := range statuses {
		sum += status.Revision + s.accessChanges[GroupKind(status.Kind)]
	}
	return sum
}

// List returns the status of every kind in use, in no order.
func (s *Store) List() []Status {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.statuses))
}

// Covers reports whether the kind is optional, or in use already.
func (s *Store) Covers(kind apis.Kind) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	_, used := s.statuses[keyOf(kind)]
	return used || s.optional[GroupKind(kind)]
}

// Await is like Get, but blocks until the kind has a first result. While Run is
// not running, it falls back to Check.
//
// It waits for the Store and not for the tracker, which has a result before the
// Store has counted it.
func (s *Store) Await(ctx context.Context, kind apis.Kind) (Status, error) {
	for {
		s.mu.RLock()
		changed, started, running := s.changed, s.started, s.running
		s.mu.RUnlock()
		status := s.Get(kind)
		switch {
		case started && status.Revision > 0:
			return status, nil
		case !running:
			return s.Check(ctx, kind), nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return status, ReadError(kind, ctx.Err())
		}
	}
}

// Check asks discovery once. It neither tracks the kind nor changes its stored status.
func (s *Store) Check(ctx context.Context, kind apis.Kind) Status {
	return Status{Kind: kind}.next(s.client.Check(ctx, kind)[0])
}

// Invalidate makes the tracker ask about the kind again at once.
func (s *Store) Invalidate(kind apis.Kind) { s.tracker.Recheck(kind, time.Now()) }

// RequestedAt returns when the kind's latest result was requested, whether or not it was a change.
func (s *Store) RequestedAt(kind apis.Kind) time.Time { return s.tracker.Latest(kind)[0].Asked }

// MappingsLost returns how many times a served kind has been removed or has
// changed its REST mapping.
func (s *Store) MappingsLost() int {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.mappingsLost
}
