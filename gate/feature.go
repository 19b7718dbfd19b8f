package gate

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/gate/internal/recorder"
	"github.com/upyet/upyet/internal/kube"
)

const (
	initialBackoff, maxBackoff = 250 * time.Millisecond, time.Minute
	// backoffResetAfter is how long a run must last for earlier failures to be forgotten.
	backoffResetAfter = time.Minute
)

// A feature is a Setup and the kinds that it needs.
type feature struct {
	name  string
	need  apis.Need
	setup Setup
	// needsRestart marks a feature that was added by RestartWhen.
	needsRestart bool
	disabled     bool

	// current is nil between runs.
	current atomic.Pointer[run]
	// failing is true if the last run ended with an error.
	failing  atomic.Bool
	webhooks webhookPaths
}

// supervise starts and stops the feature's runs until ctx ends. Runs never overlap.
func (f *feature) supervise(ctx context.Context, m *Manager) {
	m.recorder.NotRunning(f.name, recorder.Waiting, f.need)
	backoff := kube.Backoff{First: initialBackoff, Longest: maxBackoff}
	var lastFailure string
	for {
		statuses, ok := f.awaitPresent(ctx, m)
		if !ok {
			return
		}

		startedAt := time.Now()
		reason, err := f.runOnce(ctx, m, statuses)
		if ctx.Err() != nil {
			return
		}
		f.failing.Store(err != nil)
		if err == nil || time.Since(startedAt) > backoffResetAfter {
			backoff.Reset()
			lastFailure = ""
		}
		if err != nil {
			m.recorder.Failed(f.name, err, err.Error() == lastFailure)
			lastFailure = err.Error()
			backoffCtx, cancel := context.WithTimeout(ctx, backoff.Next(nil))
			reason = f.awaitReasonToStop(backoffCtx, m, statuses)
			cancel()
		}
		if reason != "" {
			m.recorder.Stopped(f.name, reason)
		}
	}
}

// runOnce sets up and starts a run, and blocks until it has fully stopped. It
// returns the reason why the run was stopped, or the error with which it
// failed.
func (f *feature) runOnce(ctx context.Context, m *Manager, statuses []kindstate.Status) (reason string, err error) {
	r := newRun(ctx, m, f)
	defer r.stop()
	f.current.Store(r)
	defer f.current.Store(nil)

	// Setup may block on the cache until the run is canceled, so the kinds are watched meanwhile.
	watcherDone := make(chan struct{})
	go func() {
		defer close(watcherDone)
		reason = f.awaitReasonToStop(r.ctx, m, statuses)
		r.cancel()
	}()
	if err := recoverPanic(func() error { return f.setup(r) }); err != nil {
		r.fail(fmt.Errorf("set up: %w", err))
	} else if r.start() {
		m.watchesChanged.Send()
		m.recorder.Started(f.name, f.need)
	}
	<-watcherDone
	if reason != "" {
		return reason, nil // Any error came from the loss of the API.
	}
	return "", r.failure()
}

// awaitPresent blocks until the need is Present, and returns the statuses of its
// kinds at that moment. It returns false if ctx ends first.
func (f *feature) awaitPresent(ctx context.Context, m *Manager) (statuses []kindstate.Status, ok bool) {
	ok = m.waitFor(ctx, func() bool {
		var state apis.State
		state, statuses = m.kinds.Follow(f.need)
		return state == apis.Present
	})
	return statuses, ok
}

// awaitReasonToStop blocks until there is a reason to stop. It returns "" if ctx ends first.
func (f *feature) awaitReasonToStop(ctx context.Context, m *Manager, atStart []kindstate.Status) (reason string) {
	m.waitFor(ctx, func() bool {
		reason = f.reasonToStop(m, atStart)
		return reason != ""
	})
	return reason
}

// reasonToStop returns why the run has to stop. It returns "" while the kinds
// are as they were at its start, or are Unknown.
func (f *feature) reasonToStop(m *Manager, atStart []kindstate.Status) string {
	state, statuses := m.kinds.Follow(f.need)
	var reasons []string
	for i, status := range statuses {
		switch {
		case status.Latest.State == apis.Absent && (state == apis.Absent || state == apis.Present && atStart[i].LastKnown.State == apis.Present):
			// In the second case an Any still holds, but the setup may have chosen this kind.
			reasons = append(reasons, status.Latest.Message)
		case state == apis.Present && status.MappingRevision != atStart[i].MappingRevision:
			reasons = append(reasons, fmt.Sprintf("%s has another version, scope or plural", status.Kind))
		}
	}
	return strings.Join(reasons, "; ")
}

// recoverPanic turns a panic into an error, so that one feature's setup cannot end the operator.
func recoverPanic(fn func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v; if it cannot run twice in one process, use RestartWhen", p)
		}
	}()
	return fn()
}
