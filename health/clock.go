package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Three clocks are involved. Env.Now is the caller's, and times what a run sees
// happen. The API server's is in creation timestamps and managedFields. A node's
// is in a pod's status, and may be wrong by any amount.

// timestampPrecision is what the API server cuts off a timestamp.
const timestampPrecision = time.Second

// local puts a timestamp of the cluster on the caller's clock.
func (env Env) local(t time.Time) time.Time {
	if env.ServerNow.IsZero() || t.IsZero() {
		return t
	}
	return env.Now.Add(t.Sub(env.ServerNow))
}

// statusWritten is a time after which the status has not changed, or zero if that is not known.
func (env Env) statusWritten(meta *metav1.ObjectMeta) time.Time {
	var last time.Time
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" && entry.Time != nil {
			last = latest(last, entry.Time.Add(timestampPrecision))
		}
	}
	return env.local(last)
}

// A period is an unbroken time for which a pod is ready, or a container runs.
type period struct {
	// stamp is its start by the node's clock, which tells it from the next.
	stamp time.Time
	// start is a time by which it had certainly begun.
	start time.Time
}

// observe notes that the period with this stamp goes on, and returns its start.
//
// A run does not believe the node: the period began before the server stored
// the pod's status, and before the run saw it. A single look has no time to
// find out, and takes the node's word where that is earlier.
func (d *period) observe(stamp time.Time, p *corev1.Pod, h *podHistory, env Env) time.Time {
	start := env.statusWritten(&p.ObjectMeta)
	switch {
	case env.History == nil && stamp.IsZero():
		return stamp
	case env.History == nil:
		start = earliest(start, env.local(stamp.Add(timestampPrecision)))
	case start.IsZero() && h.firstSeen.Equal(env.Now):
		start = env.local(latest(stamp, p.CreationTimestamp.Time).Add(timestampPrecision))
	}
	if !stamp.Equal(d.stamp) {
		*d = period{stamp: stamp}
	}
	d.start = earliest(d.start, earliest(start, env.Now))
	return d.start
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
