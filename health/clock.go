package health

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Three clocks are involved. Env.Now is the caller's, and times what a History records. The API
// server's is in creation timestamps and managedFields. A node's is in a pod's status, and may be
// wrong by any amount.

// timestampPrecision is the unit to which the API server truncates timestamps.
const timestampPrecision = time.Second

// toLocal converts a timestamp of the cluster to the caller's clock.
func (env Env) toLocal(t time.Time) time.Time {
	if env.ServerNow.IsZero() || t.IsZero() {
		return t
	}
	return env.Now.Add(t.Sub(env.ServerNow))
}

// statusWritten returns a time after which the status has not changed, or zero if that is not known.
func (env Env) statusWritten(meta *metav1.ObjectMeta) time.Time {
	var last time.Time
	for _, entry := range meta.ManagedFields {
		if entry.Subresource == "status" && entry.Time != nil {
			last = latest(last, entry.Time.Add(timestampPrecision))
		}
	}
	return env.toLocal(last)
}

// A period is an unbroken time for which a pod is ready, or a container runs.
type period struct {
	// nodeStart is its start by the node's clock, which distinguishes it from the next period.
	nodeStart time.Time
	// start is a time by which it had certainly begun.
	start time.Time
}

// observe records that the period that began at nodeStart continues, and returns its start.
//
// With a History the node's clock is not trusted: the period began before the server stored the pod's
// status, and before it was first observed. Without one there is no later call to find out in, so
// nodeStart is used where it is earlier.
func (pd *period) observe(nodeStart time.Time, p *corev1.Pod, h *podHistory, env Env) time.Time {
	start := env.statusWritten(&p.ObjectMeta)
	switch {
	case env.History == nil && nodeStart.IsZero():
		return nodeStart
	case env.History == nil:
		start = earliest(start, env.toLocal(nodeStart.Add(timestampPrecision)))
	case start.IsZero() && h.firstSeen.Equal(env.Now):
		start = env.toLocal(latest(nodeStart, p.CreationTimestamp.Time).Add(timestampPrecision))
	}
	if !nodeStart.Equal(pd.nodeStart) {
		*pd = period{nodeStart: nodeStart}
	}
	pd.start = earliest(pd.start, earliest(start, env.Now))
	return pd.start
}

// earliest returns the earlier of two times, ignoring a zero time.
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
