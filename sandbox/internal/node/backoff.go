package node

import "time"

// DefaultBackOff is the kubelet's initial back-off.
const DefaultBackOff = 10 * time.Second

// A timing is the initial back-off, from which the kubelet's other delays are
// derived in proportion.
type timing time.Duration

// nextBackOff returns the back-off that follows the given one: 0, 10, 20, 40 … 300 s by default.
func (t timing) nextBackOff(backOff time.Duration) time.Duration {
	return min(max(2*backOff, time.Duration(t)), 30*time.Duration(t))
}

// backOffResetAfter returns how long a container must run for its back-off to be reset.
func (t timing) backOffResetAfter() time.Duration { return 60 * time.Duration(t) }

// syncDelay returns how long the kubelet takes to notice an exit, or the end of
// a restart's back-off.
func (t timing) syncDelay() time.Duration { return time.Duration(t) / 10 }

// pullBackOffDelay returns how long ErrImagePull is shown before ImagePullBackOff replaces it.
func (t timing) pullBackOffDelay() time.Duration { return time.Duration(t) / 2 }
