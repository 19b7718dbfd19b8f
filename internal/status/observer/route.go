package observer

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/route"
)

// JudgedByRoute reports whether package route judges the object. A user's rule comes first, as for any kind.
func JudgedByRoute(obj *unstructured.Unstructured, rules *health.Rules) bool {
	kind := obj.GroupVersionKind().GroupKind()
	return route.Covers(kind) && rules.Method(kind).DecidedBy == health.BuiltIn
}

// routeResult returns the Result for a Service, an Ingress, a Gateway or a route.
func (j *judge) routeResult(obj *unstructured.Unstructured) Result {
	opts := routeOptions{everyNamespace: j.everyNamespace, checkPods: j.configured, podsIfForbidden: j.o.opts.Mode == Continuous}
	if j.o.opts.Settle.Duration <= 0 || j.o.opts.Mode == Snapshot {
		return j.finishRoute(obj, j.o.routes.judge(j.reader, obj, opts))
	}

	services := newBackends()
	opts.onRead = services.add
	r := j.o.routes.judge(j.reader, obj, opts)
	if r.State != health.Available && r.Probe == nil {
		return j.finishRoute(obj, r)
	}

	pods, ok := j.backends.check(j.reader, &j.settle, services, obj.GetNamespace(), health.Verdict{Message: r.Message, DecidedBy: r.DecidedBy})
	if !ok {
		pods.Warnings = slices.Concat(r.Warnings, pods.Warnings)
		return pods
	}
	result := j.finishRoute(obj, r)
	result.Warnings = slices.Concat(result.Warnings, pods.Warnings)
	result.recheckBy(pods.Recheck)
	if result.State == health.Available {
		result.Reason = cmp.Or(pods.Reason, result.Reason)
	}
	return result
}

// finishRoute adds the probe, or the grace period of a rejection.
func (j *judge) finishRoute(obj *unstructured.Unstructured, r route.Result) Result {
	if j.o.opts.Prober != nil && r.Probe != nil {
		return j.o.probes.result(j.entry, obj, r)
	}
	if j.o.opts.Mode != Snapshot {
		r.Verdict = j.withGrace(r.Verdict, graceInput{now: time.Now(), byRoute: true, generation: obj.GetGeneration()})
	}
	return resultOf(r)
}

func resultOf(r route.Result) Result {
	result := Result{Verdict: r.Verdict, Permanent: r.State == health.Unknown}
	var failed *readError
	switch {
	case errors.Is(r.Err, health.ErrPending):
		return pendingResult()
	case errors.As(r.Err, &failed):
		result.Reason, result.Permanent = failed.reason, failed.permanent
	}
	return result
}
