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

// sourcesStart is how long controllers get to ask for their informers. They do
// so in goroutines, and nothing tells when the last one has.
const sourcesStart = 500 * time.Millisecond

// serverKind is served by every cluster, so its state is that of the API server.
func serverKind() apis.Kind { return apis.Kind{Kind: "Namespace", Versions: []string{"v1"}} }

// ready goes by beliefs, so an outage does not take a working operator's webhooks out of service.
func (m *Manager) ready(req *http.Request) error {
	if began := m.began.Load(); began == nil || time.Since(*began) < sourcesStart || !m.electing && !m.elected() {
		return errors.New("the manager is starting")
	}
	server := m.kinds.View(serverKind())
	if server.Believed.State != apis.Present {
		return fmt.Errorf("the API server has not answered yet: %s", server.Latest.Message)
	}

	pending := m.alwaysOn.Unsynced()
	for _, v := range m.kinds.Views() {
		// A kind that cannot be asked about holds nothing up, once that is known not to be the server's fault.
		if v.Believed.State == apis.Unknown && (v.Revision == 0 || m.kinds.Asked(v.Kind).Before(m.kinds.Asked(server.Kind))) {
			pending = append(pending, fmt.Sprintf("%s: not asked yet", v.Kind))
		}
	}
	for _, need := range m.plan.required {
		if need.State(func(kind apis.Kind) apis.State { return m.kinds.View(kind).Believed.State }) != apis.Present {
			pending = append(pending, fmt.Sprintf("%s is required, and is %s", need, m.State(need)))
		}
	}
	for _, f := range m.plan.features {
		pending = append(pending, f.pending(m, req)...)
	}
	return failures(pending)
}

func (m *Manager) elected() bool {
	select {
	case <-m.Elected():
		return true
	default:
		return false
	}
}

// pending is empty for a feature that keeps failing: it is optional, and is reported.
func (f *feature) pending(m *Manager, req *http.Request) []string {
	r := f.current.Load()
	switch {
	case f.off, f.atBoot:
		return nil
	case f.failing.Load() && (r == nil || r.startedAt().IsZero() || time.Since(r.startedAt()) < steadyRun):
		return nil
	case r == nil && m.State(f.need) != apis.Present, r != nil && r.ctx.Err() != nil:
		return nil
	case r == nil || r.startedAt().IsZero() || time.Since(r.startedAt()) < sourcesStart:
		return []string{f.name + " is starting"}
	}
	return append(r.scope.Unsynced(), r.check(readiness, req)...)
}

// healthy runs the liveness checks that running features have added.
func (m *Manager) healthy(req *http.Request) error {
	var failed []string
	for _, f := range m.plan.features {
		if r := f.current.Load(); r != nil && r.ctx.Err() == nil && !r.startedAt().IsZero() {
			failed = append(failed, r.check(liveness, req)...)
		}
	}
	return failures(failed)
}

func failures(messages []string) error {
	if len(messages) == 0 {
		return nil
	}
	slices.Sort(messages)
	return errors.New(strings.Join(slices.Compact(messages), "; "))
}
