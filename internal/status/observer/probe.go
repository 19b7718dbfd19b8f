package observer

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/probe"
	"github.com/upyet/upyet/route"
)

// minProbeInterval spares a gateway that answers at once.
const minProbeInterval = 250 * time.Millisecond

// probes sends real requests to the routes that need them, and holds the outcomes.
type probes struct {
	o    *Observer
	runs map[entry]*probeRun
}

func newProbes(o *Observer) *probes { return &probes{o: o, runs: map[entry]*probeRun{}} }

// A probeRun is the probing of one generation of an object, for as long as package route asks for the same requests.
type probeRun struct {
	uid        types.UID
	generation int64
	requests   []route.Request
	// used means that the reconcile under way still needs the run.
	used bool

	// outcome is that of the requests that were sent at sentAt, which is zero until there is one.
	outcome probe.Outcome
	sentAt  time.Time
	// cancel is set while requests are in flight.
	cancel  context.CancelFunc
	retryAt time.Time
	backoff kube.Backoff
}

// result lets real requests decide about a route that has nothing wrong with it, or lacks only what they can prove.
func (p *probes) result(e entry, obj *unstructured.Unstructured, r route.Result) Result {
	requests := r.Probe.Requests
	result := Result{Verdict: health.Verdict{State: health.NotYet, DecidedBy: r.DecidedBy, Warnings: r.Probe.Warnings}}
	if len(requests) == 0 || !p.o.opts.Prober.CanSend(requests) {
		return unprobedResult(result, r)
	}
	run := p.runs[e]
	if run == nil || run.uid != obj.GetUID() || run.generation != obj.GetGeneration() || !reflect.DeepEqual(run.requests, requests) {
		p.release(e)
		run = &probeRun{uid: obj.GetUID(), generation: obj.GetGeneration(), requests: requests}
		p.runs[e] = run
	}
	run.used = true
	retries := p.o.opts.Mode.watches()
	if !run.outcome.Passed && (run.sentAt.IsZero() || retries && !time.Now().Before(run.retryAt)) {
		p.send(e, run)
	}

	result.Message, result.Warnings = run.outcome.Message, slices.Concat(result.Warnings, run.outcome.Warnings)
	switch unproved := r.Probe.Unproved; {
	case run.sentAt.IsZero():
		result.Reason, result.Message = Probing, "the probe has not been answered yet"
	case run.outcome.Passed && unproved != nil:
		result.State, result.Reason, result.Message = health.Untrackable, unproved.Reason, unproved.Message+"; "+result.Message
	case run.outcome.Passed:
		result.State, result.Reason = health.Available, ProbePassed
	default:
		result.Reason = ProbeFailed
		if retries && run.cancel == nil {
			result.Recheck = run.retryAt
		}
		if r.State == health.NotYet || r.State == health.Unknown {
			result.Warnings = append(result.Warnings, r.Message)
		}
	}
	return result
}

// unprobedResult keeps an object that was to be probed, and cannot be, from being Available.
func unprobedResult(result Result, r route.Result) Result {
	switch {
	case len(r.Probe.Requests) > 0 && r.State != health.NotYet && !errors.Is(r.Err, health.ErrPending):
		// This includes a read that is forbidden, which a probe makes needless once there is an address.
		result.Reason, result.Message = health.NoAddress, "no address is published to probe; give one with --probe-address"
		if r.State == health.Unknown {
			result.State, result.Reason, result.Message = health.Unknown, resultOf(r).Reason, r.Message+"; a probe would settle that, but "+result.Message
		}
	case r.State != health.Available && r.State != health.Untrackable:
		return resultOf(r)
	default:
		result.State, result.Reason, result.Message = health.Untrackable, NotProbed, "there is no GET to probe it with"
	}
	return result
}

// send sends the run's requests in the background, unless they are in flight already.
func (p *probes) send(e entry, run *probeRun) {
	if run.cancel != nil {
		return
	}
	ctx, cancel := context.WithCancel(p.o.ctx)
	sentAt := time.Now()
	run.cancel = cancel
	p.o.running.Go(func() {
		defer cancel()
		outcome := p.o.opts.Prober.Send(ctx, run.requests)
		if ctx.Err() != nil {
			return
		}
		p.o.post(func() {
			run.outcome, run.sentAt, run.cancel = outcome, sentAt, nil
			run.retryAt = time.Now().Add(max(run.backoff.Next(nil), minProbeInterval))
			p.o.cache.Enqueue(e)
		})
	})
}

// releaseUnused ends the entry's run, unless the reconcile that has just ended used it.
func (p *probes) releaseUnused(e entry) {
	if run := p.runs[e]; run != nil && run.used {
		run.used = false
		return
	}
	p.release(e)
}

func (p *probes) release(e entry) {
	if run := p.runs[e]; run != nil && run.cancel != nil {
		run.cancel()
	}
	delete(p.runs, e)
}

// stale reports whether the run has no outcome yet, or a success from before the cutoff.
func (run *probeRun) stale(c Cutoff) bool {
	return run.sentAt.IsZero() || run.outcome.Passed && run.sentAt.Before(c.Probes)
}

func (p *probes) anyStale(c Cutoff) bool {
	for _, run := range p.runs {
		if run.stale(c) {
			return true
		}
	}
	return false
}

func (p *probes) resend(c Cutoff) {
	for e, run := range p.runs {
		if run.stale(c) {
			p.send(e, run)
		}
	}
}

func (p *probes) abandon(c Cutoff) {
	for e, run := range p.runs {
		if run.stale(c) {
			run.outcome, run.sentAt = probe.Outcome{Message: "the probe was not answered in time"}, c.Reads
			p.o.cache.Enqueue(e)
		}
	}
}
