// Package served keeps asking about kinds until they are Present. It never
// asks about a Present kind again unless it is told to doubt it.
package served

import (
	"context"
	"sync"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
)

// Answer is the latest Result for a kind.
type Answer struct {
	apis.Result
	// Asked is when the question was sent; zero until there is an answer.
	Asked time.Time
	// Hopeless marks a refusal that has outlasted kube.Patience.
	Hopeless bool
}

// Unanswered stands in for an answer that did not come in time.
func Unanswered(asked time.Time) Answer {
	err := context.DeadlineExceeded
	return Answer{Asked: asked, Result: apis.Result{Reason: apis.Reason(kube.Classify(err)), Message: kube.Describe(err), Err: err}}
}

// Verdict is what an answer other than Present means for an object of the kind.
func (a Answer) Verdict() health.Verdict {
	v := health.Verdict{Reason: health.Reason(a.Reason), Message: a.Message}
	if a.State == apis.Absent {
		v.State = health.Missing
	}
	return v
}

// Poller asks with backoff, one group at a time, so that a group that hangs
// delays no other. It is safe for concurrent use.
type Poller struct {
	ctx     context.Context
	cancel  context.CancelFunc
	client  *apis.Client
	running sync.WaitGroup

	mu      sync.Mutex
	groups  map[string]*group
	changed chan struct{}
}

type group struct {
	wake      chan struct{}
	questions map[string]*question
}

type question struct {
	kind     apis.Kind
	answer   Answer
	doubted  time.Time
	refusals kube.Streak
}

// Start returns a Poller that works until ctx ends or Stop is called.
func Start(ctx context.Context, client *apis.Client) *Poller {
	ctx, cancel := context.WithCancel(ctx)
	return &Poller{ctx: ctx, cancel: cancel, client: client, groups: map[string]*group{}, changed: make(chan struct{})}
}

// Stop returns when the Poller's goroutines are gone.
func (p *Poller) Stop() {
	p.cancel()
	p.running.Wait()
}

// Changed is closed by the next answer. Take it before calling Get.
func (p *Poller) Changed() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.changed
}

// Get gives the latest answer for each kind, and starts asking about new ones.
func (p *Poller) Get(kinds ...apis.Kind) []Answer {
	p.mu.Lock()
	defer p.mu.Unlock()
	answers := make([]Answer, len(kinds))
	for i, kind := range kinds {
		answers[i] = p.question(kind).answer
	}
	return answers
}

// Doubt asks about the kind again at once, unless it was asked since then.
func (p *Poller) Doubt(kind apis.Kind, since time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if q := p.question(kind); q.answer.Asked.Before(since) && q.doubted.Before(since) {
		q.doubted = since
		p.groups[kind.Group].nudge()
	}
}

// Forget stops asking about the kind.
func (p *Poller) Forget(kind apis.Kind) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g := p.groups[kind.Group]; g != nil {
		delete(g.questions, kind.String())
	}
}

func (p *Poller) question(kind apis.Kind) *question {
	g := p.groups[kind.Group]
	if g == nil {
		g = &group{wake: make(chan struct{}, 1), questions: map[string]*question{}}
		p.groups[kind.Group] = g
		p.running.Go(func() { p.poll(g) })
	}
	q := g.questions[kind.String()]
	if q == nil {
		q = &question{kind: kind}
		g.questions[kind.String()] = q
		g.nudge()
	}
	return q
}

func (g *group) nudge() {
	select {
	case g.wake <- struct{}{}:
	default:
	}
}

func (p *Poller) poll(g *group) {
	var backoff kube.Backoff
	var retry <-chan time.Time
	for {
		select {
		case <-p.ctx.Done():
			return
		case <-g.wake:
			backoff = kube.Backoff{}
		case <-retry:
		}
		retry = nil
		if again, err := p.round(g); again {
			retry = time.After(backoff.Next(err))
		}
	}
}

// round asks the group's open questions. It reports whether any stays open, and a failure if there was one.
func (p *Poller) round(g *group) (again bool, failure error) {
	var open []*question
	var kinds []apis.Kind
	p.mu.Lock()
	for _, q := range g.questions {
		if q.answer.State != apis.Present || q.answer.Asked.Before(q.doubted) {
			open, kinds = append(open, q), append(kinds, q.kind)
		}
	}
	p.mu.Unlock()

	asked := time.Now()
	results := p.client.Check(p.ctx, kinds...)
	if p.ctx.Err() != nil {
		return false, nil // Results cut off by the end of the work say nothing about the server.
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	for i, result := range results {
		refused := result.Err != nil && kube.Classify(result.Err).Refusal()
		open[i].answer = Answer{Result: result, Asked: asked, Hopeless: open[i].refusals.Outlasts(refused)}
		again = again || result.State != apis.Present
		if result.Err != nil {
			failure = result.Err
		}
	}
	close(p.changed)
	p.changed = make(chan struct{})
	return again, failure
}
