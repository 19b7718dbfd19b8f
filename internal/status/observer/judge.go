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
	// settleTime is Object.Settle.
	settleTime health.Settle
	// everyNamespace means that the object is one of all of its kind in the cluster.
	everyNamespace bool

	// version is the object's last resource version, which was first seen at changedAt.
	version   string
	changedAt time.Time

	history  health.History
	grace    graceState
	settle   settler
	backends backendSettler
}

// reset takes in a new Object from the caller.
func (j *judge) reset(t Object, now time.Time) {
	j.configured, j.settleTime, j.grace.overdueAt = t.Configured, t.Settle, time.Time{}
	j.settle.reset(t, j.o.opts.Settle.Duration, now)
	if t.Applied != nil && t.Applied.AnyChanged && health.Judge(t.Since, health.Env{}).Reason == health.ProgressDeadlineExceeded {
		j.grace.overdueAt = now
	}
}

func (j *judge) result(obj *unstructured.Unstructured, resource apis.Resource) Result {
	if JudgedByRoute(obj, j.o.opts.Rules) {
		return j.routeResult(obj)
	}
	env := j.o.env()
	env.Settle = cmp.Or(j.settleTime, env.Settle)
	if obj.GetResourceVersion() != j.version {
		j.version, j.changedAt = obj.GetResourceVersion(), env.Now
	}
	source, kind := &related{reader: j.reader, changedAt: j.changedAt}, resource.GroupVersionKind().GroupKind()
	defined := env.Rules.Method(kind).DecidedBy != health.Convention || source.readDefinition(&env, obj, resource)
	env.Related, env.NoStatusSubresource = source, !resource.HasStatus
	if j.o.opts.Mode != Snapshot {
		env.History = &j.history
	}
	v := j.settle.judge(obj, env, j.o.timeUp)
	v = j.withGrace(v, graceInput{now: env.Now})
	source.relistPods(&v, env.Now)
	passes := v.State == health.Available || v.State == health.Untrackable || v.Reason == health.Settling
	switch {
	case source.failedLease.Err != nil:
		return relatedErrorResult("its agent's Lease", source.failedLease)
	case source.failed.Err != nil && passes:
		return relatedErrorResult(source.failed.what, source.failed.Answer)
	case source.failedNamed.Err != nil && v.Reason == health.RelatedNotRead:
		return relatedErrorResult(source.failedNamed.what+", which its rule needs", source.failedNamed.Answer)
	case v.Reason == health.PodsNotRead, v.Reason == health.RelatedNotRead, !defined && passes:
		return pendingResult()
	}

	if v.State == health.Untrackable && source.forbiddenCRD {
		v.Warnings = append(v.Warnings, "its CRD may not be read, so a status field that is not written yet goes unnoticed")
	}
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
