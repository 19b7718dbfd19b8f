package observer

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/status/diagnose"
)

// A settler handles the settle time of one object: that of its pods, and that which its controller gets to write a new status.
type settler struct {
	// waited means that the object has had to wait for its pods to settle.
	waited bool
	// written is a custom object just after a write that changed its spec. Its status names no
	// generation, so only another write of the status shows that the controller has seen the change.
	written *unstructured.Unstructured
	// statusDue is when the controller should have written the status.
	statusDue time.Time
}

// reset takes in a new Object from the caller.
func (s *settler) reset(t Object, settle time.Duration, now time.Time) {
	s.written = nil
	if settle > 0 && t.Applied != nil && t.Applied.NewGeneration && !namesGeneration(t.Since.Object["status"]) && health.Judge(t.Since, health.Env{}).Reason != health.StaleStatus {
		s.written, s.statusDue = t.Since, now.Add(settle)
	}
}

// judge is diagnose.Judge, except that timeUp cuts a settle time short, as nothing has gone wrong in it.
// The verdict is then Available, and keeps the reason Settling.
func (s *settler) judge(obj *unstructured.Unstructured, env health.Env, timeUp bool) health.Verdict {
	v := diagnose.Judge(obj, env)
	settling := v.Reason == health.Settling && (v.DecidedBy == health.BuiltIn || v.DecidedBy == health.OwnedObjects)
	if settling {
		s.waited = !timeUp
	}
	noSettle := env
	noSettle.Settle.Duration = -1
	// Of the built-in kinds, only a placement has a status that is stale for a time.
	if timeUp && v.DecidedBy == health.BuiltIn && v.Reason == health.StaleStatus && !v.Recheck.IsZero() {
		v = diagnose.Judge(obj, noSettle)
		if v.State == health.Available {
			v.Warnings = append(v.Warnings, "the run ended before the hub had had time to notice a new object or an override")
		}
	}
	if settling && timeUp {
		v = health.Judge(obj, noSettle)
		if v.State != health.Available {
			return v
		}
		v.Reason = health.Settling
		v.Warnings = append(v.Warnings, fmt.Sprintf("the run ended before its pods had been ready for the settle time of %s; none has crashed in it", env.Settle.Duration))
	}
	return s.awaitStatus(obj, v, env, timeUp)
}

// awaitStatus distrusts the old status for the settle time. A controller with nothing
// new to report writes nothing, so after that the old status has to do.
func (s *settler) awaitStatus(obj *unstructured.Unstructured, v health.Verdict, env health.Env, timeUp bool) health.Verdict {
	switch {
	case s.written == nil || v.DecidedBy == health.BuiltIn:
		return v
	case obj.GetUID() != s.written.GetUID() || !reflect.DeepEqual(obj.Object["status"], s.written.Object["status"]):
		s.written = nil
		return v
	case v.State != health.Available && v.State != health.Failed, v.Reason == health.Exists:
		return v
	case env.Now.Before(s.statusDue) && !timeUp:
		return health.Verdict{
			State: health.NotYet, Reason: health.StaleStatus, DecidedBy: v.DecidedBy, Recheck: s.statusDue,
			Message: fmt.Sprintf("its status is from before this change, and names no generation; its controller has %s to write it again", env.Settle.Duration),
		}
	}
	v.Warnings = append(v.Warnings, "its status has not been written since this change, and names no generation, so it may be about the old version")
	return v
}

// namesGeneration reports whether a JSON value has an observedGeneration at any depth.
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
