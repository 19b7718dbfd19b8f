package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/announce"
	"github.com/upyet/upyet/gate/internal/known"
)

// Start runs the operator until ctx ends, and returns with its own goroutines
// gone. It returns ErrRestart, after a graceful stop, when RestartWhen calls for that.
func (m *Manager) Start(ctx context.Context) error {
	if err := m.amend("start", m.seal); err != nil {
		return err
	}

	// These outlast ctx, as reconcilers go on working while the manager stops.
	background, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	defer func() {
		cancel(nil)
		running.Wait()
		m.conn.Close()
	}()
	running.Go(func() { m.kinds.Run(background, m.Poll, m.onChange) })
	running.Go(func() { m.announcer.Send(background, m.EventSubject) })

	var live, atBoot []*feature
	for _, f := range m.plan.features {
		switch {
		case f.off:
			m.announcer.Dormant(f.name, announce.Off, f.need)
		case f.atBoot:
			atBoot = append(atBoot, f)
		default:
			live = append(live, f)
		}
	}
	missed, err := m.boot(ctx, atBoot)
	if err != nil || ctx.Err() != nil {
		return err
	}

	// A plain cancel, because the manager mistakes other causes for failures.
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var restart error
	watched := make(chan struct{})
	go func() {
		defer close(watched)
		if f := m.firstArrival(ctx, missed); f != nil {
			m.announcer.Restarting(f.name, f.need)
			restart = fmt.Errorf("%w: the cluster now serves %s, which %s needs", ErrRestart, f.need, f.name)
			stop()
		}
	}()
	if err = m.Add(supervisor{m, live}); err == nil {
		err = m.stock.Start(ctx)
	}
	stop()
	<-watched
	if err != nil {
		cancel(err)
		return err
	}
	return restart
}

// onChange keeps quiet about what an operator takes for granted, about versions
// that it does not use, and about a Go type of a kind that is announced already.
func (m *Manager) onChange(was, now known.View) {
	routine := was.Revision == 0 && now.Latest.State == apis.Present && !m.kinds.Optional(now.Kind) ||
		was.Latest.Reason == now.Latest.Reason && was.Shape == now.Shape
	told := !m.plan.declares(now.Kind) && slices.ContainsFunc(m.kinds.Views(), func(other known.View) bool {
		return known.GroupKind(other.Kind) == known.GroupKind(now.Kind) && other.Latest.State == now.Latest.State && m.plan.declares(other.Kind)
	})
	m.announcer.API(now.Kind, now.Latest, !routine && !told)
}

func (p *plan) declares(kind apis.Kind) bool {
	kinds := slices.Clone(p.optional)
	for _, need := range p.required {
		kinds = append(kinds, need.Kinds()...)
	}
	for _, f := range p.features {
		kinds = append(kinds, f.need.Kinds()...)
	}
	return slices.ContainsFunc(kinds, func(other apis.Kind) bool { return other.String() == kind.String() })
}

// A supervisor runs the live features, on every replica. The manager stops it
// first, so that they have ended before the lease is given up.
type supervisor struct {
	manager  *Manager
	features []*feature
}

func (supervisor) NeedLeaderElection() bool { return false }

func (s supervisor) Start(ctx context.Context) error {
	s.manager.began.Store(new(time.Now()))
	var running sync.WaitGroup
	for _, f := range s.features {
		running.Go(func() { f.follow(ctx, s.manager) })
	}
	running.Wait()
	return nil
}
