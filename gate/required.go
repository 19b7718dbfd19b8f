package gate

import (
	"context"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/livecache"
)

// A runnableRecorder is a manager that keeps what is added to it, until take is called.
type runnableRecorder struct {
	manager.Manager
	mu    sync.Mutex
	added []manager.Runnable
	taken bool
}

func (r *runnableRecorder) Add(runnable manager.Runnable) error {
	if err := r.Manager.Add(runnable); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.taken {
		r.added = append(r.added, runnable)
	}
	return nil
}

func (r *runnableRecorder) take() (added []manager.Runnable) {
	r.mu.Lock()
	defer r.mu.Unlock()
	added, r.added, r.taken = r.added, nil, true
	return added
}

// expectWatches tells the cache what the always-on controllers will watch. Add
// cannot, as the builder gives a controller its sources after it has added it.
func (m *Manager) expectWatches() {
	for _, runnable := range m.runnables.take() {
		m.alwaysOn.Expect(runnable)
	}
}

// A requirement is a need that a controller, or the whole operator, cannot work without.
type requirement struct {
	by   string
	need apis.Need
}

func (m *Manager) requirements() (all []requirement) {
	for _, need := range m.registry.required {
		all = append(all, requirement{"the operator", need})
	}
	for _, w := range m.requiredWatches() {
		all = append(all, requirement{w.By, w.Kind})
	}
	return all
}

func (m *Manager) requiredWatches() []livecache.Watch {
	watches := m.alwaysOn.Required()
	for _, f := range m.registry.features {
		if r := f.current.Load(); r != nil {
			watches = append(watches, r.scope.Required()...)
		}
	}
	return watches
}

// reportRequired records each requirement that turns Absent, until ctx ends.
func (m *Manager) reportRequired(ctx context.Context) {
	poll := time.NewTicker(m.poll())
	defer poll.Stop()
	reported := map[[2]string]bool{}
	for {
		changed := m.kinds.Changed()
		absent := map[[2]string]bool{}
		for _, r := range m.requirements() {
			key := [2]string{r.by, r.need.String()}
			message, isAbsent := m.whyAbsent(r.need)
			if isAbsent && !reported[key] && !absent[key] {
				m.recorder.RequiredAbsent(r.by, r.need, message)
			}
			absent[key] = isAbsent
		}
		reported = absent

		select {
		case <-ctx.Done():
			return
		case <-changed:
		case <-m.watchesChanged:
		case <-poll.C:
			m.recheckOnStandby()
		}
	}
}

// whyAbsent uses the last known states, so that an outage does not repeat a report.
func (m *Manager) whyAbsent(need apis.Need) (message string, absent bool) {
	var messages []string
	state := need.State(func(kind apis.Kind) apis.State {
		result := m.kinds.Get(kind).LastKnown
		if result.State == apis.Absent {
			messages = append(messages, result.Message)
		}
		return result.State
	})
	return strings.Join(messages, "; "), state == apis.Absent
}

// recheckOnStandby asks whether the required kinds are still served, as a standby
// has no informers that would notice. A CRD's group has a dot.
func (m *Manager) recheckOnStandby() {
	if m.elected() {
		return
	}
	for _, w := range m.requiredWatches() {
		if strings.Contains(w.Kind.Group, ".") {
			m.kinds.Invalidate(w.Kind)
		}
	}
}
