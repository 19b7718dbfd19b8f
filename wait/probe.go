package wait

import (
	"context"
	"crypto/x509"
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

// Probe has a real GET sent for each host and path of an Ingress or an
// HTTPRoute before it is Available. No redirect is followed, and no credential of the cluster is sent.
type Probe struct {
	// Address, as HOST:PORT, replaces the published addresses. TLSAddress, if set, does so for HTTPS.
	Address, TLSAddress string
	// Statuses are those that pass. With none, 200 to 499 do, except 404 and 421.
	Statuses []int
	// Insecure accepts any certificate.
	Insecure bool
	// RootCAs, if set, replaces the system's.
	RootCAs *x509.CertPool
}

// A trial is the probing of one generation of an object, for as long as its chain stays whole.
type trial struct {
	uid        types.UID
	generation int64
	requests   []route.Request
	// wanted is set by the visit under way.
	wanted bool

	// outcome is that of the requests sent at asked, which is zero until there is one.
	outcome probe.Outcome
	asked   time.Time
	// cancel is set while requests are under way, and retry after a failure.
	cancel  context.CancelFunc
	retry   time.Time
	backoff kube.Backoff
}

// probed lets real requests decide about a chain that is whole, or lacks only what they can prove.
func (w *waiter) probed(e *entry, obj *unstructured.Unstructured, r route.Result) outcome {
	requests := r.Probe.Requests
	o := outcome{Verdict: health.Verdict{State: health.NotYet, DecidedBy: r.DecidedBy, Warnings: r.Probe.Warnings}}
	if len(requests) == 0 || !w.prober.CanSend(requests) {
		return unprobed(o, r)
	}
	t := w.trials[e]
	if t != nil && t.uid == obj.GetUID() && t.generation == obj.GetGeneration() && reflect.DeepEqual(t.requests, requests) {
		t.wanted = true
	} else {
		t = &trial{uid: obj.GetUID(), generation: obj.GetGeneration(), requests: requests}
		w.trials[e] = t
	}
	if !t.outcome.Passed && (t.asked.IsZero() || !w.opts.Once && !time.Now().Before(t.retry)) {
		w.send(e, t)
	}
	o.Message, o.Warnings = t.outcome.Message, slices.Concat(o.Warnings, t.outcome.Warnings)
	switch {
	case t.asked.IsZero():
		o.Reason, o.Message = Probing, "the probe has not been answered yet"
	case t.outcome.Passed && r.Probe.Unproved != nil:
		o.State, o.Reason, o.Message = health.Untrackable, r.Probe.Unproved.Reason, r.Probe.Unproved.Message+"; "+o.Message
	case t.outcome.Passed:
		o.State, o.Reason = health.Available, ProbePassed
	default:
		if o.Reason = ProbeFailed; t.cancel == nil && !w.opts.Once {
			o.Recheck = t.retry
		}
		if r.State == health.NotYet || r.State == health.Unknown {
			o.Warnings = append(o.Warnings, r.Message)
		}
	}
	return o
}

// unprobed keeps an object that was to be probed, and cannot be, from being Available.
func unprobed(o outcome, r route.Result) outcome {
	switch {
	case len(r.Probe.Requests) > 0 && r.State != health.NotYet && !errors.Is(r.Err, health.ErrPending):
		// Also what may not be read, which a probe will settle once the address has come.
		o.Reason, o.Message = health.NoAddress, "no address is published to probe; give one with --probe-address"
		if r.State == health.Unknown {
			o.State, o.Reason, o.Message = health.Unknown, outcomeOf(r).Reason, r.Message+"; a probe would settle that, but "+o.Message
		}
	case r.State != health.Available && r.State != health.Untrackable:
		return outcomeOf(r)
	default:
		o.State, o.Reason, o.Message = health.Untrackable, NotProbed, "there is no GET to probe it with"
	}
	return o
}

func (w *waiter) send(e *entry, t *trial) {
	if t.cancel != nil {
		return
	}
	ctx, cancel := context.WithCancel(w.ctx)
	asked := time.Now()
	t.cancel = cancel
	w.running.Go(func() {
		defer cancel()
		result := w.prober.Send(ctx, t.requests)
		if ctx.Err() != nil {
			return
		}
		w.post(func() {
			t.outcome, t.asked, t.cancel, t.retry = result, asked, nil, time.Now().Add(max(t.backoff.Next(nil), minProbeGap))
			w.mirror.Enqueue(e)
		})
	})
}

// minProbeGap spares a gateway that answers at once.
const minProbeGap = 250 * time.Millisecond

// dropTrial ends, after a visit, the trial from before it, unless the visit has taken that up again.
func (w *waiter) dropTrial(e *entry, t *trial) {
	if t == nil {
		return
	}
	if !t.wanted && t.cancel != nil {
		t.cancel()
	}
	if !t.wanted && w.trials[e] == t {
		delete(w.trials, e)
	}
	t.wanted = false
}

// unconfirmed reports a trial with no outcome, or with a success from before
// since on which the wait's own would rest. A wait that has failed anyway takes none back.
func (w *waiter) unconfirmed(t *trial, since time.Time) bool {
	return t.asked.IsZero() || t.outcome.Passed && t.asked.Before(since) && w.tally[stuck]+w.tally[held]+w.tally[retrying]+w.tally[open] == 0
}

// reprobe sends again what has passed too long ago, and reports whether there is no such thing.
func (w *waiter) reprobe(since time.Time) (confirmed bool) {
	confirmed = true
	for e, t := range w.trials {
		if w.unconfirmed(t, since) {
			w.send(e, t)
			confirmed = false
		}
	}
	return confirmed
}

// abandonProbes takes back the successes that could not be confirmed in time.
func (w *waiter) abandonProbes(since time.Time) {
	for e, t := range w.trials {
		if w.unconfirmed(t, since) {
			t.outcome, t.asked = probe.Outcome{Message: "the probe was not answered in time"}, since
			w.mirror.Enqueue(e)
		}
	}
}
