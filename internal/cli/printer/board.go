package printer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// Board holds the latest word on everything in a run, for a live tree or a heartbeat. It is safe for concurrent use.
type Board struct {
	Text Text
	// Fleet names each row's cluster.
	Fleet bool

	mu     sync.Mutex
	slots  map[slotKey]*slot
	counts map[string]int
	goal   string
	wave   string
	// sorted is nil after a change.
	sorted []*slot
}

type slotKey struct{ cluster, apiVersion, name string }

// A slot is one object or API. Its texts are clean.
type slot struct {
	urgency     urgency
	mark, label string
	row
	causes []row
	// cause is the leading one, for the end of a line.
	cause string
	// gist is what slots must share to be shown in one row.
	gist string
}

// urgency orders the rows.
type urgency int

const (
	failing urgency = iota
	dark
	// troubled is not done, and something is known to be in its way.
	troubled
	underway
	queued
	finished
)

// Change takes news of an object.
func (b *Board) Change(e wait.Event) {
	item := e.Item
	s := &slot{urgency: b.urgency(item), mark: b.Text.mark(item), label: b.Text.label(item), row: row{name: title(item), text: message(item)}}
	s.gist = s.mark + item.Kind
	if s.urgency < finished {
		s.gist, s.cause = s.gist+s.text, sanitize.Line(causeInBrief(item))
		for _, cause := range item.Causes {
			if !isItself(item, cause) {
				s.causes = append(s.causes, row{name: causeBranch(cause), text: sanitize.Line(explain(cause))})
				s.gist += string(cause.Reason)
			}
		}
	}
	b.put(slotKey{item.Cluster, item.APIVersion, item.String()}, s, b.Text.goal())
}

func (b *Board) urgency(item wait.Item) urgency {
	_, blamed := leadingCause(item)
	switch {
	case item.Skipped || b.Text.Done(item.State):
		return finished
	case item.State == health.Failed:
		return failing
	case item.State == health.Unknown:
		return dark
	case item.Reason == apply.NotApplied, item.Reason == apply.WaitingForDependency:
		return queued
	case blamed || item.State != health.NotYet:
		return troubled
	}
	return underway
}

// APIChange takes news of an API.
func (b *Board) APIChange(item rollout.APIItem) {
	s := &slot{mark: apiMark(item), label: apiLabel(item), row: row{name: item.String(), text: item.Message}, gist: item.String() + item.Message}
	s.urgency = map[apis.State]urgency{apis.Unknown: dark, apis.Absent: underway, apis.Present: finished}[item.State]
	b.put(slotKey{item.Cluster, "", item.Key}, s, apiGoal)
}

func (b *Board) put(key slotKey, s *slot, goal string) {
	if b.Fleet {
		s.name = key.cluster + ": " + s.name
	}
	s.name, s.text = sanitize.Line(s.name), sanitize.Line(s.text)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.slots == nil {
		b.slots, b.counts = map[slotKey]*slot{}, map[string]int{}
	}
	if old := b.slots[key]; old != nil {
		b.counts[old.label]--
	}
	b.counts[s.label]++
	b.slots[key], b.goal, b.sorted = s, goal, nil
}

// Drop takes an object off the board.
func (b *Board) Drop(item wait.Item) {
	key := slotKey{item.Cluster, item.APIVersion, item.String()}
	b.mu.Lock()
	defer b.mu.Unlock()
	if old := b.slots[key]; old != nil {
		b.counts[old.label]--
		delete(b.slots, key)
		b.sorted = nil
	}
}

// Wave takes the start of a wave.
func (b *Board) Wave(wave, of int, _ []fleet.Member) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wave = fmt.Sprintf("wave %d of %d: ", wave, of)
}

// look gives the counts, and the slots with the most urgent first. Neither changes afterwards.
func (b *Board) look() (tally string, slots []*slot) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.slots) == 0 {
		return b.wave + "waiting for the API server", nil
	}
	if b.sorted == nil {
		for _, s := range b.slots {
			b.sorted = append(b.sorted, s)
		}
		slices.SortFunc(b.sorted, func(x, y *slot) int { return cmp.Or(int(x.urgency-y.urgency), strings.Compare(x.name, y.name)) })
	}
	return b.wave + strings.Join(counted(b.counts, b.goal), ", "), b.sorted
}

// Heartbeat is one line with the counts, and what holds the run up most.
func (b *Board) Heartbeat() string {
	tally, slots := b.look()
	if len(slots) == 0 {
		return "still " + tally
	}
	line := "still waiting: " + tally
	if first := slots[0]; first.urgency < finished {
		line += "; " + first.name + ": " + first.text + first.cause
	}
	return line
}
