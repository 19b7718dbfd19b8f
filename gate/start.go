package gate

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/upyet/upyet/gate/internal/recorder"
)

const defaultPoll = 5 * time.Second

// Start runs the operator until ctx ends, and returns with its own goroutines
// gone. It returns ErrRestart, after a graceful stop, when RestartWhen calls for that.
func (m *Manager) Start(ctx context.Context) error {
	if err := m.beforeStart("start", m.finishRegistration); err != nil {
		return err
	}

	// Tracking and Events outlast ctx, as reconcilers keep working while the manager stops.
	background, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer func() {
		cancel(nil)
		running.Wait()
		m.conn.Close()
	}()
	running.Go(func() { m.kinds.Run(background, m.poll(), m.recordChanges(background, &running)) })
	running.Go(func() { m.rights.Run(background, m.poll()) })
	running.Go(func() { m.recorder.Send(background, m.EventSubject) })

	var live, needsRestart []*feature
	for _, f := range m.registry.features {
		switch {
		case f.disabled:
			m.recorder.NotRunning(f.name, recorder.Off, f.need)
		case f.needsRestart:
			needsRestart = append(needsRestart, f)
		default:
			live = append(live, f)
		}
	}
	absent, err := m.setUpOnce(ctx, needsRestart)
	if err != nil || ctx.Err() != nil {
		return err
	}
	m.expectWatches()
	running.Go(func() { m.reportRequired(background) })

	// Cancel without a cause, which the manager would treat as a failure.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var restart error
	watcherDone := make(chan struct{})
	go func() {
		defer close(watcherDone)
		if f := m.awaitFirstPresent(ctx, absent); f != nil {
			m.recorder.Restarting(f.name, f.need)
			restart = fmt.Errorf("%w: the cluster now serves %s, which %s needs", ErrRestart, f.need, f.name)
			stop()
		}
	}()
	err = m.Add(supervisor{m, live})
	if err == nil {
		err = m.delegate.Start(ctx)
	}
	stop()
	<-watcherDone
	if err != nil {
		cancel(err)
		return err
	}
	return restart
}

func (m *Manager) poll() time.Duration { return cmp.Or(max(m.Poll, 0), defaultPoll) }

// A supervisor runs the features that were added by When, on every replica. The
// manager stops it first, so that they have ended before the lease is released.
type supervisor struct {
	manager  *Manager
	features []*feature
}

func (supervisor) NeedLeaderElection() bool { return false }

func (s supervisor) Start(ctx context.Context) error {
	s.manager.startedAt.Store(new(time.Now()))
	var running sync.WaitGroup
	for _, f := range s.features {
		running.Go(func() { f.supervise(ctx, s.manager) })
	}
	running.Wait()
	return nil
}
