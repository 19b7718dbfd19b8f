package wait

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/status/observer"
	"github.com/upyet/upyet/route"
)

// follows reports a kind that package route judges. A user's rule comes first, as for any kind.
func (o Options) follows(obj *unstructured.Unstructured) bool {
	kind := obj.GroupVersionKind().GroupKind()
	return route.Covers(kind) && o.Rules.Method(kind).DecidedBy == health.BuiltIn
}

// follow gives the verdict on a Service, an Ingress, a Gateway or a route.
func (w *waiter) follow(e *entry, obj *unstructured.Unstructured) outcome {
	opts := observer.Options{
		OneOfAll: e.parent != nil && e.parent.base.Namespace == "" && e.parent.selection.selector == "",
		Changed:  e.base.Action == Configured,
	}
	if w.opts.Settle.Duration <= 0 || w.plan.singleLook {
		return w.conclude(e, obj, w.chain.Judge(e, obj, opts))
	}

	read := newBackends()
	opts.OnRead = read.add
	r := w.chain.Judge(e, obj, opts)
	if r.State != health.Available && r.Probe == nil {
		return w.conclude(e, obj, r)
	}

	pods, stands := w.settleBackends(e, read, health.Verdict{Message: r.Message, DecidedBy: r.DecidedBy})
	if !stands {
		pods.Warnings = slices.Concat(r.Warnings, pods.Warnings)
		return pods
	}
	o := w.conclude(e, obj, r)
	o.Warnings = slices.Concat(o.Warnings, pods.Warnings)
	o.recheckBy(pods.Recheck)
	if o.State == health.Available {
		o.Reason = cmp.Or(pods.Reason, o.Reason)
	}
	return o
}

// conclude adds the probe, or the grace period of a refusal.
func (w *waiter) conclude(e *entry, obj *unstructured.Unstructured, r route.Result) outcome {
	if w.prober != nil && r.Probe != nil {
		return w.probed(e, obj, r)
	}
	r.Verdict = w.spareRefused(e, obj, r.Verdict)
	return outcomeOf(r)
}

func outcomeOf(r route.Result) outcome {
	o := outcome{Verdict: r.Verdict, hopeless: r.State == health.Unknown}
	var failure *observer.Failure
	switch {
	case errors.Is(r.Err, health.ErrPending):
		return notAsked()
	case errors.As(r.Err, &failure):
		o.Reason, o.hopeless = failure.Reason, failure.Hopeless
	}
	return o
}

// A refusal is a controller's, of one generation of a route.
type refusal struct {
	since      time.Time
	generation int64
}

// spareRefused gives a refusal the grace period, as controllers often report one for a moment.
func (w *waiter) spareRefused(e *entry, obj *unstructured.Unstructured, v health.Verdict) health.Verdict {
	if v.State != health.Failed || w.plan.singleLook {
		e.refusal = refusal{}
		return v
	}
	if e.refusal.since.IsZero() || e.refusal.generation != obj.GetGeneration() {
		e.refusal = refusal{time.Now(), obj.GetGeneration()}
	}
	if end := e.refusal.since.Add(cmp.Or(w.opts.Grace, health.DefaultGrace)); time.Now().Before(end) {
		v.State, v.Recheck = health.NotYet, end
	}
	return v
}
