package observer

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/route"
)

// A judge decides the health of one object that exists, and holds what it must remember between calls.
type judge struct {
	reader
	// configured is Object.Configured.
	configured bool
	// everyNamespace means that the object is one of all of its kind in the cluster.
	everyNamespace bool

	history  health.History
	grace    graceState
	settle   settler
	backends backendSettler
}

// reset takes in a new Object from the caller.
func (j *judge) reset(t Object, now time.Time) {
	j.configured, j.grace.overdueAt = t.Configured, time.Time{}
	j.settle.reset(t, j.o.opts.Settle.Duration, now)
	if t.Applied != nil && t.Applied.AnyChanged && health.Judge(t.Since, health.Env{}).Reason == health.ProgressDeadlineExceeded {
		j.grace.overdueAt = now
	}
}

func (j *judge) result(obj *unstructured.Unstructured, resource apis.Resource) Result {
	if judgedByRoute(obj, j.o.opts.Rules) {
		return j.routeResult(obj)
	}
	source := &related{reader: j.reader}
	env := j.o.env()
	env.Related, env.NoStatusSubresource = source, !resource.HasStatus
	if j.o.opts.Mode != Snapshot {
		env.History = &j.history
	}
	v := j.settle.judge(obj, env, j.o.timeUp)
	v = j.withGrace(v, graceInput{now: env.Now})
	switch {
	case source.failedLease.Err != nil:
		return relatedErrorResult("its agent's Lease", source.failedLease)
	case source.failedPods.Err != nil && (v.State == health.Available || v.Reason == health.Settling):
		return relatedErrorResult("its pods", source.failedPods)
	case v.Reason == health.PodsNotRead:
		return pendingResult()
	}

	kind := resource.GroupVersionKind().GroupKind()
	if j.o.opts.Prober != nil && route.Covers(kind) && (kind.Kind == "Ingress" || kind.Kind == "HTTPRoute") {
		v.Warnings = append(v.Warnings, "not probed, as a rule of yours judges its kind")
	}
	if v.State == health.Available && v.DecidedBy == health.BuiltIn && crd.Is(kind) {
		result := discoveryResult(j.reader, obj)
		result.Warnings = append(result.Warnings, v.Warnings...)
		return result
	}
	return Result{Verdict: v, Permanent: v.State == health.Unknown && (v.Recheck.IsZero() || !j.o.opts.Mode.watches())}
}

func (j *judge) withGrace(v health.Verdict, in graceInput) health.Verdict {
	in.period = cmp.Or(j.o.opts.Grace, health.DefaultGrace)
	v, j.grace = applyGrace(v, j.grace, in)
	return v
}
