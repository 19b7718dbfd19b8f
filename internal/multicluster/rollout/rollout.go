// Package rollout runs an apply, a wait, a status read or an API check on every member of a fleet,
// wave by wave, and merges the reports. It never leaves a member out of a report, and never counts
// an unfinished member as up.
//
// It also holds the check of a single cluster's APIs, which the fleet's is built on.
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

// Once the result is decided, the remaining members get a grace period, so that the report shows
// how far a problem reaches. It is shorter with --at-least.
const (
	graceForSome = 3 * time.Second
	graceForAll  = 10 * time.Second
)

// Runner runs an operation on the members of a fleet.
type Runner struct {
	Members []fleet.Member
	// AtLeast is how many members must be up. It applies only to the last wave: earlier waves need all their members.
	AtLeast Count
	Waves   Waves
	// OnWave is called at the start of each wave, numbered from 1, if there are several.
	OnWave func(wave, total int, members []fleet.Member)
	// OnFinish is called for each member that finishes without being canceled. Calls do not overlap.
	OnFinish func(MemberResult)
}

// MemberResult is the outcome of an operation on one member.
type MemberResult struct {
	Name string `json:"name"`
	// ExitCode is the code that a run on this member alone would have had.
	ExitCode wait.ExitCode `json:"exitCode"`
	Wave     int           `json:"wave,omitempty"`
	// Untouched means that the member was never started.
	Untouched bool `json:"untouched,omitempty"`
	// Unfinished means that the member was canceled, by an interrupt or because the result was decided.
	Unfinished bool `json:"unfinished,omitempty"`
	// Release is that of the member's report.
	Release *wait.Release `json:"release,omitempty"`
	// Namespace is the member's default namespace.
	Namespace string `json:"-"`
}

// Cluster is a MemberResult with the overall state of that member's items.
type Cluster[State any] struct {
	MemberResult
	State State `json:"state"`
}

// Validate returns an error if the run could never succeed.
func (r Runner) Validate() error {
	if need := r.Needed(); need > len(r.Members) {
		return fmt.Errorf("--at-least %d asks for more than the %d clusters that are named", need, len(r.Members))
	}
	return nil
}

// Needed returns how many members must be up.
func (r Runner) Needed() int { return r.AtLeast.Of(len(r.Members)) }

// beforeLastWave returns the number of members in all waves but the last.
func (r Runner) beforeLastWave() int {
	ends := r.Waves.ends(len(r.Members))
	if len(ends) < 2 {
		return 0
	}
	return ends[len(ends)-2]
}

// A job is the work to do on each member.
type job struct {
	// do runs on the member at index i. It returns ExitInterrupted if ctx was canceled.
	do func(ctx context.Context, i int, c *canceler) wait.ExitCode
	// timeout applies to each member separately.
	timeout time.Duration
	// once is true if the job reads once, and does not wait.
	once bool
	// patient is true if a member is never canceled because the result is decided.
	patient bool
}

// runWaves runs the job wave by wave. It returns every member's result, and whether enough were up.
func (r Runner) runWaves(ctx context.Context, j job) (results []MemberResult, enough bool) {
	results = make([]MemberResult, len(r.Members))
	ends := r.Waves.ends(len(results))
	for i, m := range r.Members {
		results[i] = MemberResult{Name: m.Name, Namespace: m.Namespace, ExitCode: wait.ExitNotYet, Untouched: true}
		if len(r.Waves) > 0 {
			results[i].Wave = 1 + slices.IndexFunc(ends, func(end int) bool { return i < end })
		}
	}
	start := 0
	for n, end := range ends {
		w := &wave{Runner: r, job: j, results: results, decided: make(chan struct{}), need: end - start, pending: end - start}
		if end == len(results) {
			w.need = r.Needed() - start
		}
		if len(ends) > 1 && r.OnWave != nil {
			r.OnWave(n+1, len(ends), r.Members[start:end])
		}
		w.run(ctx, start, end)
		if w.need > 0 || ctx.Err() != nil {
			return results, false
		}
		start = end
	}
	return results, true
}

// A wave runs a job on a range of members concurrently.
type wave struct {
	Runner
	job     job
	started time.Time
	// decided is closed once the members that are still running cannot change the result.
	decided chan struct{}

	mu      sync.Mutex
	results []MemberResult
	// need is how many more members must succeed, and pending is how many have not finished.
	need, pending int
	isDecided     bool
}

func (w *wave) run(ctx context.Context, start, end int) {
	w.started = time.Now()
	w.decide()
	fleet.Each(ctx, w.Members[start:end], 0, func(i int, _ fleet.Member) {
		if ctx.Err() == nil || len(w.Waves) == 0 {
			w.record(start+i, w.runMember(ctx, start+i))
		}
	})
}

// runMember runs the job on one member, and cancels it a grace period after the result is decided.
func (w *wave) runMember(ctx context.Context, i int) wait.ExitCode {
	ctx, cancel := context.WithCancel(ctx)
	c := &canceler{cancel: cancel}
	var wg sync.WaitGroup
	defer wg.Wait()
	defer cancel()
	wg.Go(func() {
		grace := graceForSome
		if w.AtLeast == (Count{}) {
			grace = graceForAll
		}
		select {
		case <-w.decided:
			kube.Sleep(ctx, grace, nil)
			c.requestCancel()
		case <-ctx.Done():
		}
	})
	return w.job.do(ctx, i, c)
}

func (w *wave) record(i int, code wait.ExitCode) {
	w.mu.Lock()
	defer w.mu.Unlock()
	result := &w.results[i]
	result.Untouched, result.ExitCode, result.Unfinished = false, code, code == wait.ExitInterrupted
	w.pending--
	if code == wait.ExitOK {
		w.need--
	}
	if w.OnFinish != nil && !result.Unfinished && code != wait.ExitUsage {
		w.OnFinish(*result)
	}
	w.decide()
}

// decide closes w.decided if the pending members can no longer change the result.
func (w *wave) decide() {
	switch {
	case w.isDecided, w.job.patient, w.need > 0 && w.need <= w.pending:
	case w.job.once && w.AtLeast == (Count{}): // A single read finishes soon, and the user asked about every member.
	case w.need > 0 && w.job.timeout > 0 && time.Since(w.started) >= w.job.timeout: // The others are about to time out, and report why.
	default:
		w.isDecided = true
		close(w.decided)
	}
}

// A canceler cancels a member's context, but not while that member is writing objects.
type canceler struct {
	cancel context.CancelFunc

	mu                 sync.Mutex
	writing, requested bool
}

func (c *canceler) requestCancel() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requested = true
	if !c.writing {
		c.cancel()
	}
}

func (c *canceler) setWriting(writing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.writing = writing
	if c.requested && !writing {
		c.cancel()
	}
}

// exitCode returns the exit code of the whole run.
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
