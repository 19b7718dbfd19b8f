package gate

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/upyet/upyet/apis"
)

// sourceStartGrace is how long controllers' sources get to call GetInformer.
// They do so in goroutines, and nothing signals when the last one has.
const sourceStartGrace = 500 * time.Millisecond

// serverKind returns a kind that every cluster serves, so its state is that of the API server.
func serverKind() apis.Kind { return apis.Kind{Kind: "Namespace", Versions: []string{"v1"}} }

// ready is the readiness check. It uses the last known states, so that an
// outage does not take a working operator's webhooks out of service.
func (m *Manager) ready(req *http.Request) error {
	if startedAt := m.startedAt.Load(); startedAt == nil || time.Since(*startedAt) < sourceStartGrace || !m.leaderElection && !m.elected() {
		return errors.New("the manager is starting")
	}
	server := m.kinds.Get(serverKind())
	if server.LastKnown.State != apis.Present {
		return fmt.Errorf("the API server has not answered yet: %s", server.Latest.Message)
	}

	pending := m.alwaysOn.Unsynced()
	for _, status := range m.kinds.List() {
		// An Unknown kind stops blocking readiness once it has been requested since the
		// server answered, which rules out an outage as the cause.
		if status.LastKnown.State == apis.Unknown && (status.Revision == 0 || m.kinds.RequestedAt(status.Kind).Before(m.kinds.RequestedAt(server.Kind))) {
			pending = append(pending, fmt.Sprintf("%s: not asked yet", status.Kind))
		}
	}
	for _, need := range m.registry.required {
		if need.State(func(kind apis.Kind) apis.State { return m.kinds.Get(kind).LastKnown.State }) != apis.Present {
			pending = append(pending, fmt.Sprintf("%s is required, and is %s", need, m.State(need)))
		}
	}
	for _, f := range m.registry.features {
		pending = append(pending, f.pending(m, req)...)
	}
	return joinMessages(pending)
}

func (m *Manager) elected() bool {
	select {
	case <-m.Elected():
		return true
	default:
		return false
	}
}

// pending returns why the feature is not ready. It returns nothing for one that
// keeps failing, which is optional, and is reported by an Event.
func (f *feature) pending(m *Manager, req *http.Request) []string {
	r := f.current.Load()
	switch {
	case f.disabled, f.needsRestart:
		return nil
	case f.failing.Load() && (r == nil || r.startedAt().IsZero() || time.Since(r.startedAt()) < backoffResetAfter):
		return nil
	case r == nil && m.State(f.need) != apis.Present, r != nil && r.ctx.Err() != nil:
		return nil
	case r == nil || r.startedAt().IsZero() || time.Since(r.startedAt()) < sourceStartGrace:
		return []string{f.name + " is starting"}
	}
	return append(r.scope.Unsynced(), r.check(readiness, req)...)
}

// healthy runs the liveness checks that running features have added.
func (m *Manager) healthy(req *http.Request) error {
	var failed []string
	for _, f := range m.registry.features {
		if r := f.current.Load(); r != nil && r.ctx.Err() == nil && !r.startedAt().IsZero() {
			failed = append(failed, r.check(liveness, req)...)
		}
	}
	return joinMessages(failed)
}

func joinMessages(messages []string) error {
	if len(messages) == 0 {
		return nil
	}
	slices.Sort(messages)
	return errors.New(strings.Join(slices.Compact(messages), "; "))
}
