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

// LiveView holds the latest status of every item in a run, and renders it as a tree or as a
// heartbeat line. It is safe for concurrent use.
type LiveView struct {
	Text Text
	// Fleet prefixes each row with its cluster.
	Fleet bool

	mu      sync.Mutex
	entries map[entryKey]*entry
	counts  map[string]int
	goal    string
	wave    string
	// sorted caches the entries in display order. A change resets it to nil.
	sorted []*entry
}

type entryKey struct{ cluster, apiVersion, name string }

func keyOf(item wait.Item) entryKey {
	return entryKey{item.Cluster, item.APIVersion, item.String() + " " + string(item.Hook)}
}

// An entry is the display state of one object or API. Its text is sanitized.
type entry struct {
	priority    priority
	mark, label string
	row
	causes []row
	// cause is the primary cause, formatted for the end of a line.
	cause string
	// groupKey is equal for entries that may share a row.
	groupKey string
}

// priority orders the rows, the lowest value first.
type priority int

const (
	priorityFailed priority = iota
	priorityUnknown
	// priorityBlocked is for an item that is not done, and has a known obstacle.
	priorityBlocked
	priorityInProgress
	priorityQueued
	priorityDone
)

// Update records an object's new verdict.
func (v *LiveView) Update(event wait.Event) {
	item := event.Item
	e := &entry{priority: v.priority(item), mark: v.Text.mark(item), label: v.Text.label(item), row: row{name: title(item), text: message(item)}}
	e.groupKey = e.mark + item.Kind
	if e.priority < priorityDone {
		e.groupKey, e.cause = e.groupKey+e.text, sanitize.Line(causeSuffix(item))
		for _, cause := range item.Causes {
			if !isOwnCause(item, cause) {
				e.causes = append(e.causes, row{name: causeBranch(cause), text: sanitize.Line(causeText(cause))})
				e.groupKey += string(cause.Reason)
			}
		}
	}
	v.put(keyOf(item), e, v.Text.goal())
}

func (v *LiveView) priority(item wait.Item) priority {
	_, hasCause := primaryCause(item)
	switch {
	case item.Skipped || v.Text.isDone(item):
		return priorityDone
	case item.State == health.Failed:
		return priorityFailed
	case item.State == health.Unknown:
		return priorityUnknown
	case item.Reason == apply.NotApplied, item.Reason == apply.WaitingForDependency:
		return priorityQueued
	case hasCause || item.State != health.NotYet:
		return priorityBlocked
	}
	return priorityInProgress
}

// UpdateAPI records an API's new status.
func (v *LiveView) UpdateAPI(item rollout.APIItem) {
	e := &entry{mark: apiMark(item), label: apiLabel(item), row: row{name: item.String(), text: item.Message}, groupKey: item.String() + item.Message}
	e.priority = map[apis.State]priority{apis.Unknown: priorityUnknown, apis.Absent: priorityInProgress, apis.Present: priorityDone}[item.State]
	v.put(entryKey{item.Cluster, "", item.Key}, e, apiGoal)
}

func (v *LiveView) put(key entryKey, e *entry, goal string) {
	if v.Fleet {
		e.name = key.cluster + ": " + e.name
	}
	e.name, e.text = sanitize.Line(e.name), sanitize.Line(e.text)
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.entries == nil {
		v.entries, v.counts = map[entryKey]*entry{}, map[string]int{}
	}
	if old := v.entries[key]; old != nil {
		v.counts[old.label]--
	}
	v.counts[e.label]++
	v.entries[key], v.goal, v.sorted = e, goal, nil
}

// Remove removes an object from the view.
func (v *LiveView) Remove(item wait.Item) {
	key := keyOf(item)
	v.mu.Lock()
	defer v.mu.Unlock()
	if old := v.entries[key]; old != nil {
		v.counts[old.label]--
		delete(v.entries, key)
		v.sorted = nil
	}
}

// StartWave records the start of a wave.
func (v *LiveView) StartWave(wave, total int, _ []fleet.Member) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.wave = fmt.Sprintf("wave %d of %d: ", wave, total)
}

// snapshot returns the counts as text, and the entries in priority order. The slice is never modified afterwards.
func (v *LiveView) snapshot() (summary string, entries []*entry) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.entries) == 0 {
		return v.wave + "waiting for the API server", nil
	}
	if v.sorted == nil {
		for _, e := range v.entries {
			v.sorted = append(v.sorted, e)
		}
		slices.SortFunc(v.sorted, func(x, y *entry) int { return cmp.Or(int(x.priority-y.priority), strings.Compare(x.name, y.name)) })
	}
	return v.wave + strings.Join(formatCounts(v.counts, v.goal), ", "), v.sorted
}

// Heartbeat returns one line with the counts and the first item that is not done.
func (v *LiveView) Heartbeat() string {
	summary, entries := v.snapshot()
	if len(entries) == 0 {
		return "still " + summary
	}
	line := "still waiting: " + summary
	if first := entries[0]; first.priority < priorityDone {
		line += "; " + first.name + ": " + first.text + first.cause
	}
	return line
}
