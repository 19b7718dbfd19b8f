package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A failure is one that an object's controller reports, and that may still clear.
type failure struct {
	firstSeen  time.Time
	generation int64
	state      State
	// reported means that the current call of Judge has found it again.
	reported bool
}

// applyGrace turns a custom object's Failed verdict into NotYet until the failure has lasted for the
// grace period, as controllers often report one for a moment.
func applyGrace(v Verdict, obj *unstructured.Unstructured, cause signal, env Env) Verdict {
	since := env.toLocal(cause.since)
	if h := env.History; h != nil {
		if h.failure.state != v.State || h.failure.generation != obj.GetGeneration() {
			h.failure = failure{firstSeen: env.Now, generation: obj.GetGeneration(), state: v.State}
		}
		h.failure.reported, since = true, h.failure.firstSeen
	} else if since.IsZero() {
		since = env.toLocal(obj.GetCreationTimestamp().Time)
	}
	if deadline := since.Add(env.Grace); !cause.terminal && env.Grace > 0 && env.Now.Before(deadline) {
		v.Recheck = deadline
		if v.State == Failed {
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

// graceEnd returns when the container will have been waiting with this reason for the grace period.
func (c container) graceEnd(reason Reason, env Env) time.Time {
	waiting := &c.history.waiting
	if waiting.reason != reason {
		*waiting = waitingError{reason: reason, since: env.Now}
	}
	if env.History == nil {
		waiting.since = env.toLocal(unreadySince(c.pod))
	}
	return waiting.since.Add(env.Grace)
}

// fatalAt makes a problem fatal from the deadline on.
func (prob problem) fatalAt(deadline time.Time, env Env) problem {
	if env.Now.Before(deadline) {
		prob.recheck = deadline
	} else {
		prob.fatal = true
	}
	return prob
}

// unreadySince returns when the pod became unready, by its own timestamps.
func unreadySince(p *corev1.Pod) time.Time {
	if changed := podCondition(p, corev1.PodReady).LastTransitionTime; !changed.IsZero() {
		return changed.Time
	}
	return startTime(p)
}

func startTime(p *corev1.Pod) time.Time {
	if p.Status.StartTime != nil {
		return p.Status.StartTime.Time
	}
	return p.CreationTimestamp.Time
}
