package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A setback is a failure that an object's controller reports, and may yet take back.
type setback struct {
	at         time.Time
	generation int64
	state      State
	// seen means that the Judge under way has met it again.
	seen bool
}

// lasting lets a custom object's failure stand only once it has outlasted the
// grace period, as controllers often report one for a moment.
func lasting(v Verdict, obj *unstructured.Unstructured, cause signal, env Env) Verdict {
	since := env.local(cause.since)
	if h := env.History; h != nil {
		if h.setback.state != v.State || h.setback.generation != obj.GetGeneration() {
			h.setback = setback{at: env.Now, generation: obj.GetGeneration(), state: v.State}
		}
		h.setback.seen, since = true, h.setback.at
	} else if since.IsZero() {
		since = env.local(obj.GetCreationTimestamp().Time)
	}
	if deadline := since.Add(env.Grace); !cause.terminal && env.Grace > 0 && env.Now.Before(deadline) {
		if v.Recheck = deadline; v.State == Failed {
			v.State = NotYet
		}
	}
	return v
}

// A waitingError is why the kubelet cannot create a container.
type waitingError struct {
	reason Reason
	since  time.Time
	pull   pullHistory
}

// graceEnd is when the container will have been waiting with this reason for the grace period.
func (c container) graceEnd(reason Reason, env Env) time.Time {
	waiting := &c.history.waiting
	if waiting.reason != reason {
		*waiting = waitingError{reason: reason, since: env.Now}
	}
	if env.History == nil {
		waiting.since = env.local(unreadySince(c.pod))
	}
	return waiting.since.Add(env.Grace)
}

// fatalAt makes a trouble fatal from the deadline on.
func (t trouble) fatalAt(deadline time.Time, env Env) trouble {
	if env.Now.Before(deadline) {
		t.recheck = deadline
	} else {
		t.fatal = true
	}
	return t
}

// unreadySince goes by the pod's own timestamps.
func unreadySince(p *corev1.Pod) time.Time {
	if unready := podCondition(p, corev1.PodReady).LastTransitionTime; !unready.IsZero() {
		return unready.Time
	}
	return startTime(p)
}

func startTime(p *corev1.Pod) time.Time {
	if p.Status.StartTime != nil {
		return p.Status.StartTime.Time
	}
	return p.CreationTimestamp.Time
}
