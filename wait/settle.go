package wait

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
)

// judgeSettled is health.Judge, except that the end of the run cuts a settle time short: nothing has gone wrong in it.
// The verdict is then Available, and keeps the reason Settling.
func (w *waiter) judgeSettled(e *entry, obj *unstructured.Unstructured, env health.Env) health.Verdict {
	v := health.Judge(obj, env)
	if v.Reason == health.Settling && v.DecidedBy == health.BuiltIn {
		if e.settled = !w.outOfTime; w.outOfTime {
			env.Settle.Duration = -1
			if v = health.Judge(obj, env); v.State != health.Available {
				return v
			}
			v.Reason = health.Settling
			v.Warnings = append(v.Warnings, fmt.Sprintf("the run ended before its pods had been ready for the settle time of %s; none has crashed in it", w.opts.Settle.Duration))
		}
	}
	return w.awaitStatus(e, obj, v, env.Now)
}

// endSettling is for the timeout.
func (w *waiter) endSettling() {
	w.outOfTime = true
	for _, e := range w.entries() {
		if e.item.Reason == health.Settling || e.item.Reason == health.StaleStatus {
			w.mirror.Enqueue(e)
		}
	}
}

// explainSettling says, on one item only, why the run took longer than its pods did.
func (w *waiter) explainSettling(entries []*entry) {
	i := slices.IndexFunc(entries, func(e *entry) bool { return e.settled && e.item.State == health.Available })
	if i >= 0 && !w.opts.Settle.AllPods {
		item := &entries[i].item
		item.Warnings = append(slices.Clip(item.Warnings), fmt.Sprintf(
			"the run waited to see that pods stay up for %s; a readiness probe on each container ends that wait, and --settle changes it", w.opts.Settle.Duration))
	}
}

// An oldStatus is a custom object's, from before a write that changed its spec.
// It names no generation, so only another write of it shows that the controller has seen the change.
type oldStatus struct {
	of    *unstructured.Unstructured
	until time.Time
}

// awaitStatus gives the controller the settle time. One that has nothing new to say writes nothing, so then the old status has to do.
func (w *waiter) awaitStatus(e *entry, obj *unstructured.Unstructured, v health.Verdict, now time.Time) health.Verdict {
	old := e.oldStatus
	switch {
	case old.of == nil || v.DecidedBy == health.BuiltIn:
		return v
	case obj.GetUID() != old.of.GetUID() || !reflect.DeepEqual(obj.Object["status"], old.of.Object["status"]):
		e.oldStatus = oldStatus{}
		return v
	case v.State != health.Available && v.State != health.Failed, v.Reason == health.Exists:
		return v
	case now.Before(old.until) && !w.outOfTime:
		return health.Verdict{
			State: health.NotYet, Reason: health.StaleStatus, DecidedBy: v.DecidedBy, Recheck: old.until,
			Message: fmt.Sprintf("its status is from before this change, and names no generation; its controller has %s to write it again", w.opts.Settle.Duration),
		}
	}
	v.Warnings = append(v.Warnings, "its status has not been written since this change, and names no generation, so it may be about the old version")
	return v
}

// namesGeneration looks through a JSON value for an observedGeneration.
func namesGeneration(value any) bool {
	switch v := value.(type) {
	case []any:
		return slices.ContainsFunc(v, namesGeneration)
	case map[string]any:
		if generation, _ := v["observedGeneration"].(int64); generation > 0 {
			return true
		}
		for _, inner := range v {
			if namesGeneration(inner) {
				return true
			}
		}
	}
	return false
}
