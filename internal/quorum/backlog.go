package quorum

import (
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// A backlog is the objects that one member's apply has yet to write.
type backlog struct {
	states map[string]health.State
	counts map[health.State]int
}

func isUnsent(item wait.Item) bool { return item.Action == wait.NotApplied || item.Action == "" }

// advances takes news of an item, and reports whether the apply has more to write and nothing in its way.
func (b *backlog) advances(item wait.Item) bool {
	if b.states == nil {
		b.states, b.counts = map[string]health.State{}, map[health.State]int{}
	}
	key := item.APIVersion + " " + item.String()
	if was, ok := b.states[key]; ok {
		b.counts[was]--
		delete(b.states, key)
	}
	if isUnsent(item) {
		b.states[key] = item.State
		b.counts[item.State]++
	}
	return b.counts[health.NotYet] > 0 && b.counts[health.Unknown]+b.counts[health.Missing]+b.counts[health.Failed] == 0
}

func countUnsent(items []wait.Item) (n int) {
	for _, item := range items {
		if item.Action == wait.NotApplied {
			n++
		}
	}
	return n
}
