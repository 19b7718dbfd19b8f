package observer

import (
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/health"
)

// Each event of a rollout makes a workload be judged again, at a cost that grows with
// its pods. So while such events keep coming, they are applied to the cache at once and judged together.
const (
	// judgingShare is the inverse of the share of time that judging may take.
	judgingShare = 40
	// judgingBurst is how much judging may be done at once after a quiet time.
	judgingBurst = 10 * time.Millisecond
	// maxJudgingDelay overrides the share.
	maxJudgingDelay = 500 * time.Millisecond
	// maxFinalDelay does so for finalPeriod after an event that cannot be deferred, such as the end of a
	// rollout. The last pods' events may follow that, and the end of a wait must not be noticeably late.
	maxFinalDelay = 80 * time.Millisecond
	finalPeriod   = time.Second
)

// A throttle is a token bucket for the time spent judging. Its zero value is full.
type throttle struct {
	// notBefore is when the bucket is no longer empty.
	notBefore time.Time
	// urgentAt is when the last event came that could not be deferred.
	urgentAt time.Time
}

// record charges for one round of judging.
func (t *throttle) record(began, ended time.Time) {
	if full := began.Add(-judgingShare * judgingBurst); t.notBefore.Before(full) {
		t.notBefore = full
	}
	t.notBefore = t.notBefore.Add(judgingShare * ended.Sub(began))
	longest := maxJudgingDelay
	if began.Sub(t.urgentAt) < finalPeriod {
		longest = maxFinalDelay
	}
	if limit := ended.Add(longest); t.notBefore.After(limit) {
		t.notBefore = limit
	}
}

// canDefer reports whether the judging of a watch event may wait for later ones. That is so only
// for the kinds that change with every pod. The judging of others may depend on each state being
// seen, such as a custom object's brief failure, or a Job that is deleted as it finishes.
func canDefer(event watch.EventType, obj *unstructured.Unstructured, rules *health.Rules) bool {
	if obj == nil {
		return false
	}
	kind := obj.GroupVersionKind().GroupKind()
	switch kind.String() {
	case "Pod", "ReplicaSet.apps", "EndpointSlice.discovery.k8s.io":
		return rules.Method(kind).DecidedBy != health.UserRule
	case "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps":
		// Any other state is likely to end a wait.
		return event == watch.Modified && rules.Method(kind).DecidedBy != health.UserRule && health.Judge(obj, health.Env{}).State == health.NotYet
	}
	return false
}

// unjudgedPods holds the pods whose present status has not been judged, and must be before it is replaced.
type unjudgedPods map[types.UID]*unstructured.Unstructured

// add records the object of a watch event, if it is such a pod.
func (p unjudgedPods) add(obj *unstructured.Unstructured) {
	if obj != nil && obj.GetKind() == "Pod" && mustBeSeen(obj) {
		p[obj.GetUID()] = obj
	}
}

// overwrittenBy reports whether an update would replace the status of one of the pods. obj is nil for a list.
func (p unjudgedPods) overwrittenBy(event watch.EventType, obj *unstructured.Unstructured) bool {
	if obj == nil {
		return len(p) > 0
	}
	pod := p[obj.GetUID()]
	return pod != nil && (event == watch.Deleted || !reflect.DeepEqual(pod.Object["status"], obj.Object["status"]))
}

// mustBeSeen reports whether a pod's status may hold what the next one lacks, and a health.History
// needs: an exit, the error of a pull or a hook, or a break in its readiness. Only a pod
// that is still being created, or is ready with no restart, holds none of that.
func mustBeSeen(pod *unstructured.Unstructured) bool {
	ready := false
	for _, condition := range statusList(pod, "conditions") {
		ready = ready || condition["type"] == "Ready" && condition["status"] == "True"
	}
	for _, c := range append(statusList(pod, "initContainerStatuses"), statusList(pod, "containerStatuses")...) {
		restarts, _ := c["restartCount"].(int64)
		reason, _, _ := unstructured.NestedString(c, "state", "waiting", "reason")
		creating := reason == "ContainerCreating" || reason == "PodInitializing"
		running := ready && c["ready"] == true
		if restarts > 0 || !creating && !running {
			return true
		}
	}
	return false
}

// statusList returns the items of a list in the object's status, without copying them.
func statusList(obj *unstructured.Unstructured, field string) (items []map[string]any) {
	status, _ := obj.Object["status"].(map[string]any)
	list, _ := status[field].([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		items = append(items, fields)
	}
	return items
}
