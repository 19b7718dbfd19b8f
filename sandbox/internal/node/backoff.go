package node

import "time"

// DefaultBackOff is the first step of the kubelet's back-off.
const DefaultBackOff = 10 * time.Second

// A pace is the first step of the back-off. The kubelet's other delays keep their proportion to it.
type pace time.Duration

// grow gives the back-off that follows the given one: 0, 10, 20, 40 … 300 s at the default pace.
func (p pace) grow(backOff time.Duration) time.Duration {
	return min(max(2*backOff, time.Duration(p)), 30*time.Duration(p))
}

// resetAfter is how long a run must last for the back-off to start over.
func (p pace) resetAfter() time.Duration { return 60 * time.Duration(p) }

// lag is how long the kubelet takes to notice an exit, or the end of a restart's back-off.
func (p pace) lag() time.Duration { return time.Duration(p) / 10 }

// pullLag is how long ErrImagePull stands before ImagePullBackOff replaces it.
func (p pace) pullLag() time.Duration { return time.Duration(p) / 2 }
