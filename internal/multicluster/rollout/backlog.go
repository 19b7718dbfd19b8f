package rollout

import (
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// A backlog is the objects that one member's apply has yet to write.
type backlog struct {
	places map[string]place
	counts map[place]int
}

// A place is how an object that is not written stands with the rest.
type place int

const (
	// aside holds no other up, and may itself wait for long.
	aside place = iota
	queued
	inTheWay
)

func placeOf(item wait.Item) place {
	switch {
	case item.Action != wait.NotApplied && item.Action != "":
		return aside
	case item.State != health.NotYet:
		return inTheWay
	case item.Reason == apply.NotApplied:
		return queued
	case item.Reason == apply.WaitingForDependency, item.Reason == apply.WebhookNotReady:
		return aside
	}
	return inTheWay
}

// advances takes news of an item, and reports whether the apply has more to write and nothing in its way.
func (b *backlog) advances(item wait.Item) bool {
	if b.places == nil {
		b.places, b.counts = map[string]place{}, map[place]int{}
	}
	key := item.APIVersion + " " + item.String()
	b.counts[b.places[key]]--
	b.places[key] = placeOf(item)
	b.counts[b.places[key]]++
	return b.counts[queued] > 0 && b.counts[inTheWay] == 0
}

func countUnsent(items []wait.Item) (n int) {
	for _, item := range items {
		if item.Action == wait.NotApplied {
			n++
		}
	}
	return n
}
