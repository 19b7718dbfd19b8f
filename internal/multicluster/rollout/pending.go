package rollout

import (
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// pendingWrites tracks the objects that one member's apply has not written yet.
type pendingWrites struct {
	states map[string]writeState
	counts map[writeState]int
}

// A writeState describes how an object affects the progress of an apply.
type writeState int

const (
	// nonBlocking is for an object that is written, or that may wait for long without holding others up.
	nonBlocking writeState = iota
	// queued is for an object that has not been tried yet.
	queued
	// blocking is for an object that keeps the apply from going on.
	blocking
)

func writeStateOf(item wait.Item) writeState {
	switch {
	case item.Action != wait.NotApplied && item.Action != "":
		return nonBlocking
	case item.State != health.NotYet:
		return blocking
	case item.Reason == apply.NotApplied:
		return queued
	case item.Reason == apply.WaitingForDependency, item.Reason == apply.WebhookNotReady:
		return nonBlocking
	}
	return blocking
}

// update records an item's new verdict. It reports whether the apply is still writing: more objects
// are queued, and none blocks them.
func (p *pendingWrites) update(item wait.Item) bool {
	if p.states == nil {
		p.states, p.counts = map[string]writeState{}, map[writeState]int{}
	}
	key := item.APIVersion + " " + item.String()
	p.counts[p.states[key]]--
	p.states[key] = writeStateOf(item)
	p.counts[p.states[key]]++
	return p.counts[queued] > 0 && p.counts[blocking] == 0
}

func countNotApplied(items []wait.Item) (n int) {
	for _, item := range items {
		if item.Action == wait.NotApplied {
			n++
		}
	}
	return n
}
