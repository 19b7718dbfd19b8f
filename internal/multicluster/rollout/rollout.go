// Package rollout answers whether enough of a fleet is up. It puts one cluster's
// question to every member, wave by wave, and merges the reports. It never
// leaves a member out of them, and never counts one that has not finished.
package rollout

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// Once the result is certain the other members get a little longer, so that the report can say how far a trouble reaches.
const (
	lingerForSome = 3 * time.Second
	lingerForAll  = 10 * time.Second
)

// Plan says which members are asked, when, and how many must be up.
type Plan struct {
	Members []fleet.Member
	// AtLeast only counts in the last wave. Those before it need all of their members.
	AtLeast Count
	Waves   Waves
	// OnWave hears of the start of each wave, from 1, if there are several.
	OnWave func(wave, of int, members []fleet.Member)
	// OnEnd hears of each member that ends by itself. Calls do not overlap.
	OnEnd func(Run)
}

// Run is how one member's part went.
type Run struct {
	Name string `json:"name"`
	// ExitCode is the one that the member would have had alone.
	ExitCode wait.ExitCode `json:"exitCode"`
	Wave     int           `json:"wave,omitempty"`
	// Untouched means that the member was never started.
	Untouched bool `json:"untouched,omitempty"`
	// Unfinished means that it was stopped, as the result was certain or there was an interrupt.
	Unfinished bool `json:"unfinished,omitempty"`
	// Namespace is the member's own.
	Namespace string `json:"-"`
}

// Cluster is a Run with the state of its items.
type Cluster[State any] struct {
	Run
	State State `json:"state"`
}

// Check refuses a plan that cannot succeed.
func (p Plan) Check() error {
	if need := p.Needed(); need > len(p.Members) {
		return fmt.Errorf("--at-least %d asks for more than the %d clusters that are named", need, len(p.Members))
	}
	return nil
}

// Needed is how many members must be up.
func (p Plan) Needed() int { return p.AtLeast.Of(len(p.Members)) }

// beforeLastWave counts the members that a further wave waits for.
func (p Plan) beforeLastWave() int {
	ends := p.Waves.ends(len(p.Members))
	if len(ends) < 2 {
		return 0
	}
	return ends[len(ends)-2]
}

// A job is one member's part. It gives ExitInterrupted if its context ended it.
type job struct {
	do func(ctx context.Context, i int, t *turn) wait.ExitCode
	// timeout is each member's own. looks is set if it does not wait.
	timeout time.Duration
	looks   bool
}

// run reports whether enough members were up.
func (p Plan) run(ctx context.Context, j job) (runs []Run, enough bool) {
	runs = make([]Run, len(p.Members))
	ends := p.Waves.ends(len(runs))
	for i, m := range p.Members {
		runs[i] = Run{Name: m.Name, Namespace: m.Namespace, ExitCode: wait.ExitNotYet, Untouched: true}
		if len(p.Waves) > 0 {
			runs[i].Wave = 1 + slices.IndexFunc(ends, func(end int) bool { return i < end })
		}
	}
	start := 0
	for n, end := range ends {
		w := &wave{Plan: p, job: j, runs: runs, certain: make(chan struct{}), need: end - start, open: end - start}
		if end == len(runs) {
			w.need = p.Needed() - start
		}
		if len(ends) > 1 && p.OnWave != nil {
			p.OnWave(n+1, len(ends), p.Members[start:end])
		}
		if w.run(ctx, start, end); w.need > 0 || ctx.Err() != nil {
			return runs, false
		}
		start = end
	}
	return runs, true
}

type wave struct {
	Plan
	job   job
	began time.Time
	// certain is closed once the members that are still open cannot change the result.
	certain chan struct{}

	mu         sync.Mutex
	runs       []Run
	need, open int
	decided    bool
}

func (w *wave) run(ctx context.Context, start, end int) {
	w.began = time.Now()
	w.decide()
	fleet.Each(ctx, w.Members[start:end], 0, func(i int, _ fleet.Member) {
		if ctx.Err() == nil || len(w.Waves) == 0 {
			w.end(start+i, w.member(ctx, start+i))
		}
	})
}

func (w *wave) member(ctx context.Context, i int) wait.ExitCode {
	ctx, cancel := context.WithCancel(ctx)
	t := &turn{cancel: cancel}
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	watching.Go(func() {
		linger := lingerForSome
		if w.AtLeast == (Count{}) {
			linger = lingerForAll
		}
		select {
		case <-w.certain:
			kube.Sleep(ctx, linger, nil)
			t.end()
		case <-ctx.Done():
		}
	})
	return w.job.do(ctx, i, t)
}

func (w *wave) end(i int, code wait.ExitCode) {
	w.mu.Lock()
	defer w.mu.Unlock()
	run := &w.runs[i]
	run.Untouched, run.ExitCode, run.Unfinished = false, code, code == wait.ExitInterrupted
	if w.open--; code == wait.ExitOK {
		w.need--
	}
	if w.OnEnd != nil && !run.Unfinished && code != wait.ExitUsage {
		w.OnEnd(*run)
	}
	w.decide()
}

func (w *wave) decide() {
	switch {
	case w.decided, w.need > 0 && w.need <= w.open:
	case w.job.looks && w.AtLeast == (Count{}): // A look is soon over, and was asked of all.
	case w.need > 0 && w.job.timeout > 0 && time.Since(w.began) >= w.job.timeout: // The rest are about to end, and to say why.
	default:
		w.decided = true
		close(w.certain)
	}
}

// A turn puts its end off while the member is in the middle of writing.
type turn struct {
	cancel context.CancelFunc

	mu            sync.Mutex
	writing, over bool
}

func (t *turn) end() { t.set(&t.over, true) }

func (t *turn) setWriting(writing bool) { t.set(&t.writing, writing) }

func (t *turn) set(field *bool, value bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if *field = value; t.over && !t.writing {
		t.cancel()
	}
}

// exitCode is the whole run's.
func exitCode[State any](ctx context.Context, clusters []Cluster[State], enough bool) wait.ExitCode {
	switch {
	case ctx.Err() != nil:
		return wait.ExitInterrupted
	case enough:
		return wait.ExitOK
	}
	for _, code := range []wait.ExitCode{wait.ExitFailed, wait.ExitUnknown} {
		if slices.ContainsFunc(clusters, func(c Cluster[State]) bool { return c.ExitCode == code }) {
			return code
		}
	}
	return wait.ExitNotYet
}
