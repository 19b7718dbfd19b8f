package membership

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/api"
)

// shortestCollection is the least time between two collections of the properties, as each lists all pods.
const shortestCollection = 10 * time.Second

// serving is what runs between a join and a leave.
type serving struct {
	// uid is the InternalMemberCluster's.
	uid     types.UID
	stop    context.CancelFunc
	running sync.WaitGroup
	// stale is why a Work's status may be out of date. properties is nil until they have been collected.
	stale      atomic.Pointer[string]
	properties atomic.Pointer[api.Properties]
}

func (s *serving) staleReason() string { return *s.stale.Load() }

// startServing starts the agent for the Works, and the collection of properties, unless they are running.
func (m *member) startServing(ctx context.Context, cluster *api.InternalMemberCluster) error {
	if m.joined != nil && m.joined.uid == cluster.UID {
		return nil
	}
	m.stopServing() // The member may have left and joined again unnoticed.
	s, config := &serving{uid: cluster.UID}, m.Config
	config.Hub.JoinedAt = cluster.CreationTimestamp.Time
	s.stale.Store(new(agent.Starting))
	config.OnStale = func(_ context.Context, why string) {
		if *s.stale.Swap(&why) != why {
			m.wake.Send()
		}
	}
	a, err := agent.New(config)
	if err != nil {
		return err
	}
	ctx, s.stop = context.WithCancel(ctx)
	s.running.Go(func() {
		if err := a.Run(ctx); err != nil {
			m.Log.Error(err, "The Works are not served")
			config.OnStale(ctx, "it cannot watch the member")
		}
	})
	s.running.Go(func() { m.collectProperties(ctx, s) })
	m.joined = s
	m.Log.Info("Joining the fleet")
	return nil
}

// stopServing returns once no request for a Work is left, to either cluster.
func (m *member) stopServing() {
	if m.joined == nil {
		return
	}
	m.joined.stop()
	m.joined.running.Wait()
	m.joined = nil
	m.Log.Info("No longer serving the Works; the objects on the member stay as they are")
}

// collectProperties runs beside the heartbeats, which a slow list must not delay. After a
// failure the last properties stay, with the time at which they were observed.
func (m *member) collectProperties(ctx context.Context, s *serving) {
	backoff, failures := kube.Backoff{First: time.Second, Longest: time.Minute}, agent.FailureLog{Log: m.Log}
	for {
		cluster := m.cluster.Load()
		delay := max(cluster.HeartbeatPeriod(), shortestCollection)
		properties, err := collect(ctx, m.Member, cluster != nil && cluster.Status != nil && cluster.Status.Namespaces != nil)
		if err != nil {
			failures.Note(ctx, err, "The member's properties cannot be collected, which is tried again")
			delay = backoff.Next(err)
		} else {
			backoff.Reset()
			failures.Reset()
			if s.properties.Swap(properties) == nil {
				m.wake.Send()
			}
		}
		if !kube.Sleep(ctx, delay, nil) {
			return
		}
	}
}
