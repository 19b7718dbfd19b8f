package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/recorder"
)

// setUpOnce waits until no RestartWhen feature's need is Unknown. It then sets
// up those that are Present, and returns the others.
func (m *Manager) setUpOnce(ctx context.Context, features []*feature) (absent []*feature, err error) {
	states := make([]apis.State, len(features))
	known := m.waitFor(ctx, func() bool {
		for i, f := range features {
			states[i] = m.State(f.need)
		}
		return !slices.Contains(states, apis.Unknown)
	})
	if !known {
		return nil, nil
	}
	for i, f := range features {
		if states[i] == apis.Absent {
			m.recorder.NotRunning(f.name, recorder.Waiting, f.need)
			absent = append(absent, f)
			continue
		}
		if err := f.setup(m); err != nil {
			return nil, fmt.Errorf("set up %s: %w", f.name, err)
		}
		m.recorder.Started(f.name, f.need)
	}
	return absent, nil
}

// awaitFirstPresent blocks until a feature's need is Present, and returns that
// feature. It returns nil if ctx ends first.
func (m *Manager) awaitFirstPresent(ctx context.Context, features []*feature) *feature {
	i := -1
	found := m.waitFor(ctx, func() bool {
		i = slices.IndexFunc(features, func(f *feature) bool { return m.State(f.need) == apis.Present })
		return i >= 0
	})
	if !found {
		return nil
	}
	return features[i]
}
