package apis

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/upyet/upyet/internal/kube"
)

const defaultPoll = 5 * time.Second

// Answer is a Tracker's latest Result for a kind.
type Answer struct {
	Kind Kind
	Result
	// Asked is when the question was sent; zero until there is an answer.
	Asked time.Time
	// Hopeless marks a refusal that has outlasted a credential refresh and five
	// seconds. The Tracker keeps asking all the same.
	Hopeless bool
}

// TrackOptions configure a Tracker's Run.
type TrackOptions struct {
	// Poll is the longest gap between two looks where CRDs cannot be watched. The default is 5s.
	Poll time.Duration
	// OnChange gets each kind's first answer, and every later one with another
	// state, reason, resource or list of versions. Answers from one look come
	// together. Calls do not overlap, and must not block.
	OnChange func([]Answer)
}

// Tracker keeps answers current. Discovery alone decides them; a watch of CRDs
// and APIServices, where RBAC allows it, says when to ask. Without that it polls.
// Its methods do no I/O, are safe for concurrent use, and work before Run.
type Tracker struct {
	client *Client
	// work wakes Run, to start what a new group or a longer wait calls for.
	work wakeUp

	mu       sync.Mutex
	groups   map[string]*group
	answered chan struct{}
	hints    hints

	// reporting keeps calls of OnChange apart.
	reporting sync.Mutex
}

type question struct {
	answer   Answer
	followed bool
	doubted  time.Time
	refusals kube.FailureTimer
	// absentSince is zero unless the kind is Absent.
	absentSince time.Time
}

func (q *question) open() bool {
	return q.followed || q.answer.State != Present || q.answer.Asked.Before(q.doubted)
}

// A wakeUp holds at most one signal.
type wakeUp chan struct{}

func (w wakeUp) send() {
	select {
	case w <- struct{}{}:
	default:
	}
}

// NewTracker tracks nothing yet.
func NewTracker(client *Client) *Tracker {
	return &Tracker{client: client, work: make(wakeUp, 1), groups: map[string]*group{}, answered: make(chan struct{})}
}

// Run asks until ctx ends, and returns with its goroutines gone. Call it once.
func (t *Tracker) Run(ctx context.Context, opts TrackOptions) {
	opts.Poll = cmp.Or(max(opts.Poll, 0), defaultPoll)
	var running sync.WaitGroup
	defer running.Wait()
	watch := sync.OnceFunc(func() {
		running.Go(func() { t.watch(ctx, definitionHints) })
		running.Go(func() { t.watch(ctx, serviceHints) })
	})
	for {
		t.mu.Lock()
		// Each group has a goroutine, so that one that hangs delays no other.
		for _, g := range t.groups {
			if !g.running {
				g.running = true
				running.Go(func() { t.keep(ctx, g, opts) })
			}
		}
		if t.hints.wanted {
			watch()
		}
		t.mu.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-t.work:
		}
	}
}

// Follow tracks the kinds as they come and go.
func (t *Tracker) Follow(kinds ...Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kind := range kinds {
		if q := t.question(kind); !q.followed {
			q.followed = true
			t.groups[kind.Group].wake.send()
			t.wantHints()
		}
	}
}

// FollowUntilPresent asks about a Present kind again only after a Recheck, so
// that answer may go stale. It suits a caller that will notice when a kind goes.
func (t *Tracker) FollowUntilPresent(kinds ...Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, kind := range kinds {
		t.question(kind)
	}
}

// Recheck asks about the kind at once, unless it was asked since then. One that
// was not tracked is from now on, as by FollowUntilPresent.
func (t *Tracker) Recheck(kind Kind, since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if q := t.question(kind); q.answer.Asked.Before(since) && q.doubted.Before(since) {
		q.doubted = since
		t.groups[kind.Group].wake.send()
	}
}

// Forget stops tracking the kind.
func (t *Tracker) Forget(kind Kind) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if g := t.groups[kind.Group]; g != nil {
		if delete(g.questions, kind.String()); len(g.questions) == 0 {
			g.wake.send()
		}
	}
}

// Answered is closed by the next answer, whatever it says. Take it before
// calling Latest or State, so that none is missed.
func (t *Tracker) Answered() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.answered
}

// Latest gives one Answer for each kind, in order. A kind that is not tracked is Unknown.
func (t *Tracker) Latest(kinds ...Kind) []Answer {
	t.mu.Lock()
	defer t.mu.Unlock()
	answers := make([]Answer, len(kinds))
	for i, kind := range kinds {
		answers[i] = t.latest(kind)
	}
	return answers
}

// State is the need's state, by the latest answers.
func (t *Tracker) State(need Need) State {
	t.mu.Lock()
	defer t.mu.Unlock()
	return need.State(func(kind Kind) State { return t.latest(kind).State })
}

func (t *Tracker) latest(kind Kind) Answer {
	if g := t.groups[kind.Group]; g != nil {
		if q := g.questions[kind.String()]; q != nil {
			return q.answer
		}
	}
	return Answer{Kind: kind}
}

func (t *Tracker) question(kind Kind) *question {
	g := t.groups[kind.Group]
	if g == nil {
		g = &group{name: kind.Group, wake: make(wakeUp, 1), questions: map[string]*question{}, read: map[string]definition{}}
		t.groups[kind.Group] = g
		t.work.send()
	}
	q := g.questions[kind.String()]
	if q == nil {
		q = &question{answer: Answer{Kind: kind}}
		g.questions[kind.String()] = q
		g.wake.send()
	}
	return q
}

func (t *Tracker) wantHints() {
	if !t.hints.wanted {
		t.hints.wanted = true
		t.work.send()
	}
}
