package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// History is what a run has seen of one object and its pods. Give each object its
// own, and pass it to every Judge of that object. With it the grace period
// starts no earlier than the run and is immune to clock skew, and a crash loop
// needs a restart during the run, so that a run after a fix is not failed by
// old restarts.
//
// The zero value is ready. It is not safe for concurrent use.
type History struct {
	object  types.UID
	failing map[containerKey]sighting
	// setback is the object's own present failure.
	setback setback
}

// A setback is a failure that an object's controller reports, and may yet take back.
type setback struct {
	at         time.Time
	generation int64
	state      State
	// seen means that the Judge under way has met it again.
	seen bool
}

type containerKey struct {
	uid            types.UID
	pod, container string
}

// A sighting is the first of a container's present trouble.
type sighting struct {
	reason   Reason
	at       time.Time
	restarts int32
	// up is when the container was first seen working since, if it still is.
	up time.Time
}

func keyOf(p *corev1.Pod, c container) containerKey { return containerKey{p.UID, p.Name, c.Name} }

func (h *History) begin(object types.UID) {
	if h != nil && (h.object != object || h.failing == nil) {
		*h = History{object: object, failing: map[containerKey]sighting{}}
	}
}

// end forgets the troubles that a verdict shows to be over.
func (h *History) end(v Verdict, env Env) {
	if h == nil {
		return
	}
	if !h.setback.seen {
		h.setback = setback{}
	}
	h.setback.seen = false
	if v.State == Available {
		for key := range h.failing {
			h.up(key, env)
		}
	}
}

// lasting lets a custom object's failure stand only once it has outlasted the
// grace period, as controllers often report one for a moment.
func lasting(v Verdict, obj *unstructured.Unstructured, cause signal, env Env) Verdict {
	since := cause.since
	if h := env.History; h != nil {
		if h.setback.state != v.State || h.setback.generation != obj.GetGeneration() {
			h.setback = setback{at: env.Now, generation: obj.GetGeneration(), state: v.State}
		}
		h.setback.seen, since = true, h.setback.at
	} else if since.IsZero() {
		since = obj.GetCreationTimestamp().Time
	}
	if deadline := since.Add(env.Grace); !cause.terminal && env.Grace > 0 && env.Now.Before(deadline) {
		if v.Recheck = deadline; v.State == Failed {
			v.State = NotYet
		}
	}
	return v
}

// up notes that a container works. A crash loop is forgotten only once that
// has lasted: with no readiness probe, every restart is ready for a moment.
func (h *History) up(key containerKey, env Env) {
	if h == nil {
		return
	}
	switch s := h.failing[key]; {
	case s.reason != CrashLoopBackOff || s.recovered(env):
		delete(h.failing, key)
	case s.up.IsZero():
		s.up = env.Now
		h.failing[key] = s
	}
}

func (s sighting) recovered(env Env) bool {
	return !s.up.IsZero() && env.Now.Sub(s.up) >= max(env.Grace, DefaultGrace)
}

func (h *History) crashing(p *corev1.Pod, c container) bool {
	return h != nil && h.failing[keyOf(p, c)].reason == CrashLoopBackOff
}

func (h *History) see(p *corev1.Pod, c container, reason Reason, env Env) sighting {
	key := keyOf(p, c)
	s := h.failing[key]
	if s.reason != reason || s.recovered(env) {
		s = sighting{reason: reason, at: env.Now, restarts: c.RestartCount}
	}
	s.up = time.Time{}
	h.failing[key] = s
	return s
}

// timed makes a container's trouble fatal once it has outlasted the grace period.
func timed(t trouble, p *corev1.Pod, c container, env Env) trouble {
	first := sighting{at: failingSince(p, c)}
	if env.History != nil {
		first = env.History.see(p, c, t.reason, env)
	}
	if t.reason == CrashLoopBackOff && (c.RestartCount <= first.restarts || c.State.Running != nil) {
		// It has not been tried again, or the try that may succeed is under way.
		return t
	}
	if deadline := first.at.Add(env.Grace); env.Now.Before(deadline) {
		t.recheck = deadline
	} else {
		t.fatal = true
	}
	return t
}

// manyRestarts is where a back-off shows a standing crash loop.
const manyRestarts = 3

// failingSince goes by the pod's own timestamps. A container with no
// readiness probe is ready for a moment on every restart, so a standing crash
// loop is dated from the pod's start instead.
func failingSince(p *corev1.Pod, c container) time.Time {
	looping := c.RestartCount >= manyRestarts && c.State.Waiting != nil && c.State.Waiting.Reason == string(CrashLoopBackOff)
	switch unready := podCondition(p, corev1.PodReady).LastTransitionTime; {
	case !looping && !unready.IsZero():
		return unready.Time
	case p.Status.StartTime != nil:
		return p.Status.StartTime.Time
	}
	return p.CreationTimestamp.Time
}

func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
