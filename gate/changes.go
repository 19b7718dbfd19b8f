package gate

import (
	"context"
	"slices"
	"sync"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/internal/kube"
)

// recordChanges returns the function that records each change of a kind's
// status. A restart of the API server is no cause for alarm, so an Unknown
// becomes a warning only once it has lasted, by a goroutine of running that ends
// with ctx. Until then a 401 or a 403 is not mentioned at all.
func (m *Manager) recordChanges(ctx context.Context, running *sync.WaitGroup) kindstate.OnChange {
	return func(before, after kindstate.Status) {
		notable := m.isNotable(before, after)
		refused := after.Latest.Reason == apis.Forbidden || after.Latest.Reason == apis.Unauthorized
		m.recorder.APIChanged(after.Kind, after.Latest, notable && !refused)
		if notable && after.Latest.State == apis.Unknown {
			running.Go(func() {
				if kube.Sleep(ctx, kindstate.RestartGrace, nil) && m.kinds.Get(after.Kind).Revision == after.Revision {
					m.recorder.StillUnknown(after.Kind, after.Latest)
				}
			})
		}
	}
}

// isNotable is false for a required kind that is Present from the start, for a
// change of versions that the operator does not use, and for a Go type whose
// declared kind is in the same state.
func (m *Manager) isNotable(before, after kindstate.Status) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	routine := before.Revision == 0 && after.Latest.State == apis.Present && !m.kinds.Optional(after.Kind) ||
		before.Latest.Reason == after.Latest.Reason && before.MappingRevision == after.MappingRevision
	duplicate := !m.registry.declares(after.Kind) && slices.ContainsFunc(m.kinds.List(), func(other kindstate.Status) bool {
		return kindstate.GroupKind(other.Kind) == kindstate.GroupKind(after.Kind) && other.Latest.State == after.Latest.State && m.registry.declares(other.Kind)
	})
	return !routine && !duplicate
}
