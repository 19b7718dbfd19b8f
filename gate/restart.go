package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/announce"
)

// boot sets up the features whose needs are Present, once none is Unknown, and gives the others.
func (m *Manager) boot(ctx context.Context, features []*feature) (missed []*feature, err error) {
	states := make([]apis.State, len(features))
	if !m.until(ctx, func() bool {
		for i, f := range features {
			states[i] = m.State(f.need)
		}
		return !slices.Contains(states, apis.Unknown)
	}) {
		return nil, nil
	}
	for i, f := range features {
		if states[i] == apis.Absent {
			m.announcer.Dormant(f.name, announce.Waiting, f.need)
			missed = append(missed, f)
			continue
		}
		if err := f.setup(m); err != nil {
			return nil, fmt.Errorf("set up %s: %w", f.name, err)
		}
		m.announcer.Started(f.name, f.need)
	}
	return missed, nil
}

// firstArrival gives a feature whose need has turned Present, or nil once ctx ends.
func (m *Manager) firstArrival(ctx context.Context, features []*feature) *feature {
	i := -1
	if !m.until(ctx, func() bool {
		i = slices.IndexFunc(features, func(f *feature) bool { return m.State(f.need) == apis.Present })
		return i >= 0
	}) {
		return nil
	}
	return features[i]
}
