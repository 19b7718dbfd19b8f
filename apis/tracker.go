package apis

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

const defaultPoll = 5 * time.Second

// Answer is a Tracker's latest Result for a kind.
type Answer struct {
	Kind Kind
	Result
	// Asked is when the request was sent; zero until there is an answer.
	Asked time.Time
	// Hopeless marks a permanent error, such as a 401 or 403, that has outlasted a
	// credential refresh and five seconds. The Tracker keeps retrying all the same.
	Hopeless bool
}

// TrackOptions configure a Tracker's Run.
type TrackOptions struct {
	// Poll is the longest time between two reads where CRDs, or kcp's APIBindings, cannot be
	// watched. The default is 5s.
	Poll time.Duration
	// OnChange gets each kind's first answer, and every later one with another
	// state, reason, resource or list of versions; a change of Terminating alone
	// shows only in Latest. Answers from one read come together. Calls do not
	// overlap, and must not block.
	OnChange func([]Answer)
}

// Tracker keeps answers current. Discovery alone decides them; a watch of CRDs,
// APIServices and kcp's APIBindings, where RBAC allows it, says when to ask. Without that it polls.
// Its methods do no I/O, are safe for concurrent use, and work before Run.
type Tracker struct {
	client *Client
	// wake has Run start the goroutine of a new group, or the watches.
	wake listwatch.Signal

	mu       sync.Mutex
	groups   map[string]*group
	answered chan struct{}
	hints    hints

	// onChangeMu serializes the calls of OnChange.
	onChangeMu sync.Mutex
}

type trackedKind struct {
	answer Answer
	// followed means that it is read again even while it is Present.
	followed bool
	// recheckSince is the latest time that was passed to Recheck.
	recheckSince time.Time
	failures     kube.FailureTimer
	// absentSince is zero unless the kind is Absent.
	absentSince time.Time
}

// active reports whether the next read of its group has to include the kind.
func (k *trackedKind) active() bool {
	return k.followed || k.answer.State != Present || k.answer.Asked.Before(k.recheckSince)
}

// NewTracker returns a Tracker that tracks nothing yet.
func NewTracker(client *Client) *Tracker {
	return &Tracker{
		client: client, wake: listwatch.NewSignal(), groups: map[string]*group{},
		answered: make(chan struct{}), hints: hints{bindings: newBindings()},
	}
}

// Run keeps the answers current until ctx ends, and returns with its goroutines gone. Call it once.
func (t *Tracker) Run(ctx context.Context, opts TrackOptions) {
	opts.Poll = cmp.Or(max(opts.Poll, 0), defaultPoll)
	var running sync.WaitGroup
	defer running.Wait()
	startWatches := sync.OnceFunc(func() {
		running.Go(func() { t.watchHints(ctx, crdHints) })
		running.Go(func() { t.watchHints(ctx, apiServiceHints) })
		running.Go(func() { t.watchHints(ctx, apiBindingHints) })
	})
	for {
		t.mu.Lock()
		// Each group has a goroutine, so that one that hangs delays no other.
		for _, g := range t.groups {
			if !g.running {
				g.running = true
				running.Go(func() { t.runGroup(ctx, g, opts) })
			}
		}
		if t.hints.wanted {
			startWatches()
		}
		t.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-t.wake:
		}
	}
}

// Follow tracks the kinds as they come and go.
func (t *Tracker) Follow(kinds ...Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kind := range kinds {
		k := t.track(kind)
		if !k.followed {
			k.followed = true
			t.groups[kind.Group].wake.Send()
			t.wantHints()
		}
	}
}

// FollowUntilPresent tracks the kinds, but reads a Present one again only after a
// Recheck, so that answer may go stale. It suits a caller that will notice when a kind goes.
func (t *Tracker) FollowUntilPresent(kinds ...Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kind := range kinds {
		t.track(kind)
	}
}

// Recheck has the kind read again at once, unless its answer was requested no
// earlier than since. It starts tracking a new kind, as FollowUntilPresent does.
func (t *Tracker) Recheck(kind Kind, since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	k := t.track(kind)
	if k.answer.Asked.Before(since) && k.recheckSince.Before(since) {
		k.recheckSince = since
		t.groups[kind.Group].wake.Send()
	}
}

// Forget stops tracking the kind.
func (t *Tracker) Forget(kind Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if g := t.groups[kind.Group]; g != nil {
		delete(g.kinds, kind.String())
		if len(g.kinds) == 0 {
			g.wake.Send()
		}
	}
}

// Answered returns a channel that the next answer closes, whatever that says.
// Call it before Latest or State, so that no answer is missed.
func (t *Tracker) Answered() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.answered
}

// Latest returns one Answer for each kind, in order. A kind that is not tracked is Unknown.
func (t *Tracker) Latest(kinds ...Kind) []Answer {
	t.mu.Lock()
	defer t.mu.Unlock()
	answers := make([]Answer, len(kinds))
	for i, kind := range kinds {
		answers[i] = t.latest(kind)
	}
	return answers
}

// State returns the need's state, by the latest answers.
func (t *Tracker) State(need Need) State {
	t.mu.Lock()
	defer t.mu.Unlock()
	return need.State(func(kind Kind) State { return t.latest(kind).State })
}

func (t *Tracker) latest(kind Kind) Answer {
	if g := t.groups[kind.Group]; g != nil {
		if k := g.kinds[kind.String()]; k != nil {
			return k.answer
		}
	}
	return Answer{Kind: kind}
}

// track returns the state of a kind, and starts tracking it if it is new.
func (t *Tracker) track(kind Kind) *trackedKind {
	g := t.groups[kind.Group]
	if g == nil {
		g = &group{name: kind.Group, wake: listwatch.NewSignal(), kinds: map[string]*trackedKind{}, definitions: map[string]definition{}}
		t.groups[kind.Group] = g
		t.wake.Send()
	}
	k := g.kinds[kind.String()]
	if k == nil {
		k = &trackedKind{answer: Answer{Kind: kind}}
		g.kinds[kind.String()] = k
		g.wake.Send()
	}
	return k
}

func (t *Tracker) wantHints() {
	if !t.hints.wanted {
		t.hints.wanted = true
		t.wake.Send()
	}
}
