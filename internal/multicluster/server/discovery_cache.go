package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube/discovery"
)

const (
	// discoveryTTL covers the burst of requests in which a client reads all of discovery.
	discoveryTTL = time.Second
	// slowMemberTimeout is how long discovery waits for one member when another has answered.
	slowMemberTimeout = 2 * time.Second
)

// A discoveryCache holds what a member was last known to serve.
type discoveryCache struct {
	mu      sync.Mutex
	entries []apis.Entry
	// err is the result of the last refresh.
	err error
	// refreshed is closed when the latest refresh ends. One is running while ended is before started.
	refreshed      chan struct{}
	started, ended time.Time
}

// refreshDiscovery starts a refresh, unless one is running or has just ended. The caller should
// wait for done until deadline, which is zero if there is no answer without this refresh.
func (s *Server) refreshDiscovery(m *member) (done <-chan struct{}, deadline time.Time) {
	c := &m.discoveryCache
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refreshed == nil || !c.ended.Before(c.started) && time.Since(c.ended) > discoveryTTL {
		refreshed := make(chan struct{})
		c.refreshed, c.started = refreshed, time.Now()
		s.wg.Go(func() {
			defer close(refreshed)
			entries, err := m.discover(s.ctx)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.err, c.ended = err, time.Now()
			if err == nil {
				c.entries = entries
			}
		})
	}
	switch {
	case c.err != nil:
		return c.refreshed, c.started.Add(recoveryGrace)
	case c.entries == nil && !s.opts.Partial:
		return c.refreshed, time.Time{}
	}
	return c.refreshed, c.started.Add(slowMemberTimeout)
}

// neverDiscovered reports whether the member's discovery has never succeeded.
func (m *member) neverDiscovered() bool {
	m.discoveryCache.mu.Lock()
	defer m.discoveryCache.mu.Unlock()
	return m.discoveryCache.entries == nil
}

func (m *member) discover(ctx context.Context) ([]apis.Entry, error) {
	if m.conn == nil {
		return nil, m.connErr
	}
	client, err := apis.NewClient(m.conn.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	return client.List(ctx)
}

// discoverAll returns what the members serve, or last served, and the members that are unreachable now.
func (s *Server) discoverAll(ctx context.Context, members []*member) (entries []apis.Entry, unreachable []fleet.Status) {
	refreshed := make([]<-chan struct{}, len(members))
	eachMember(ctx, members, func(i int, m *member) {
		done, deadline := s.refreshDiscovery(m)
		refreshed[i] = done
		var timeout <-chan time.Time
		if !deadline.IsZero() {
			timeout = time.After(time.Until(deadline))
		}
		select {
		case <-done:
		case <-timeout:
		case <-ctx.Done():
		}
	})
	entries, unreachable = cachedEntries(members)
	if len(entries) > 0 {
		return entries, unreachable
	}
	for _, done := range refreshed {
		select {
		case <-done:
		case <-ctx.Done():
		}
		entries, unreachable = cachedEntries(members)
		if len(entries) > 0 {
			break
		}
	}
	return entries, unreachable
}

func cachedEntries(members []*member) (entries []apis.Entry, unreachable []fleet.Status) {
	parts := make([][]apis.Entry, len(members))
	for i, m := range members {
		c := &m.discoveryCache
		c.mu.Lock()
		err := c.err
		parts[i] = c.entries
		if err == nil && c.ended.Before(c.started) && (c.entries == nil || time.Since(c.started) >= slowMemberTimeout) {
			err = context.DeadlineExceeded
		}
		c.mu.Unlock()
		if err != nil {
			r := discovery.Failure(err)
			unreachable = append(unreachable, fleet.Status{Cluster: m.Name, Reason: r.Reason, Message: r.Message})
		}
	}
	return slices.Concat(parts...), unreachable
}
