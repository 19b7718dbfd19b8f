package gate

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/announce"
	"github.com/upyet/upyet/gate/internal/known"
	"github.com/upyet/upyet/internal/kube"
)

const (
	firstRetry, longestRetry = 250 * time.Millisecond, time.Minute
	// steadyRun is how long a run must last for an earlier failure to be forgotten.
	steadyRun = time.Minute
)

type feature struct {
	name        string
	need        apis.Need
	setup       Setup
	atBoot, off bool

	// current is nil between runs.
	current atomic.Pointer[run]
	// failing says that the last run ended in a failure.
	failing atomic.Bool
	hooks   webhooks
}

// follow starts and stops runs until ctx ends. Two never overlap.
func (f *feature) follow(ctx context.Context, m *Manager) {
	m.announcer.Dormant(f.name, announce.Waiting, f.need)
	backoff := kube.Backoff{First: firstRetry, Longest: longestRetry}
	var lastFailure string
	for {
		var views []known.View
		if !m.until(ctx, func() bool {
			var state apis.State
			state, views = m.kinds.Follow(f.need)
			return state == apis.Present
		}) {
			return
		}

		began := time.Now()
		why, err := f.runOnce(ctx, m, views)
		if ctx.Err() != nil {
			return
		}
		f.failing.Store(err != nil)
		if err == nil || time.Since(began) > steadyRun {
			backoff.Reset()
			lastFailure = ""
		}
		if err != nil {
			m.announcer.Failed(f.name, err, err.Error() == lastFailure)
			lastFailure = err.Error()
			pause, cancel := context.WithTimeout(ctx, backoff.Next(nil))
			m.until(pause, func() bool { why = f.reasonToStop(m, views); return why != "" })
			cancel()
		}
		if why != "" {
			m.announcer.Stopped(f.name, why)
		}
	}
}

// runOnce returns when all of the run has stopped, with the reason or the failure.
func (f *feature) runOnce(ctx context.Context, m *Manager, views []known.View) (why string, err error) {
	r := newRun(ctx, m, f)
	defer r.stop()
	f.current.Store(r)
	defer f.current.Store(nil)

	// Setup may block on the cache, which only the run's end would release.
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		m.until(r.ctx, func() bool { why = f.reasonToStop(m, views); return why != "" })
		r.cancel()
	}()
	if err := guard(func() error { return f.setup(r) }); err != nil {
		r.fail(fmt.Errorf("set up: %w", err))
	} else if r.start() {
		m.announcer.Started(f.name, f.need)
	}
	<-watched
	if why != "" {
		return why, nil // Whatever failed meanwhile had lost its API.
	}
	return "", r.failure()
}

// reasonToStop is empty while the kinds are as the run found them, or cannot be asked about.
func (f *feature) reasonToStop(m *Manager, found []known.View) string {
	state, views := m.kinds.Follow(f.need)
	var reasons []string
	for i, v := range views {
		switch {
		case v.Latest.State == apis.Absent && (state == apis.Absent || state == apis.Present && found[i].Believed.State == apis.Present):
			// The second is a part of an Any that the setup may have chosen.
			reasons = append(reasons, v.Latest.Message)
		case state == apis.Present && v.Shape != found[i].Shape:
			reasons = append(reasons, fmt.Sprintf("%s has another version, scope or plural", v.Kind))
		}
	}
	return strings.Join(reasons, "; ")
}

// guard keeps a panic in one feature's setup from ending the operator.
func guard(work func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v; if it cannot run twice in one process, use RestartWhen", p)
		}
	}()
	return work()
}
