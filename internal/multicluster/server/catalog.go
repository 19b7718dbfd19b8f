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
	// catalogLife covers the burst of requests in which a client reads all of discovery.
	catalogLife = time.Second
	// catalogPatience is how long discovery waits for one member while another has answered.
	catalogPatience = 2 * time.Second
)

// A catalog is what a member was last known to serve.
type catalog struct {
	mu      sync.Mutex
	entries []apis.Entry
	// err is that of the last try.
	err error
	// asking is closed when the latest try ends, which has not happened while ended is before began.
	asking       chan struct{}
	began, ended time.Time
}

// ask starts a try, unless one is under way or has just ended. It says until when that is worth waiting for,
// or gives the zero time if there is no answer without it.
func (s *Server) ask(m *member) (done <-chan struct{}, until time.Time) {
	c := &m.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asking == nil || !c.ended.Before(c.began) && time.Since(c.ended) > catalogLife {
		asking := make(chan struct{})
		c.asking, c.began = asking, time.Now()
		s.running.Go(func() {
			defer close(asking)
			entries, err := m.discover(s.life)
			c.mu.Lock()
			defer c.mu.Unlock()
			if c.err, c.ended = err, time.Now(); err == nil {
				c.entries = entries
			}
		})
	}
	switch {
	case c.err != nil:
		return c.asking, c.began.Add(secondChance)
	case c.entries == nil && !s.opts.Partial:
		return c.asking, time.Time{}
	}
	return c.asking, c.began.Add(catalogPatience)
}

// unheard reports whether the member has never said what it serves.
func (m *member) unheard() bool {
	m.catalog.mu.Lock()
	defer m.catalog.mu.Unlock()
	return m.catalog.entries == nil
}

func (m *member) discover(ctx context.Context) ([]apis.Entry, error) {
	if m.conn == nil {
		return nil, m.broken
	}
	client, err := apis.NewClient(m.conn.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	return client.List(ctx)
}

// entries gives what the members serve, or last did, and those that could not say now.
func (s *Server) entries(ctx context.Context, members []*member) (entries []apis.Entry, dark []fleet.Status) {
	asking := make([]<-chan struct{}, len(members))
	each(ctx, members, func(i int, m *member) {
		done, until := s.ask(m)
		asking[i] = done
		var late <-chan time.Time
		if !until.IsZero() {
			late = time.After(time.Until(until))
		}
		select {
		case <-done:
		case <-late:
		case <-ctx.Done():
		}
	})
	if entries, dark = known(members); len(entries) > 0 {
		return entries, dark
	}
	for _, done := range asking {
		select {
		case <-done:
		case <-ctx.Done():
		}
		if entries, dark = known(members); len(entries) > 0 {
			break
		}
	}
	return entries, dark
}

func known(members []*member) (entries []apis.Entry, dark []fleet.Status) {
	parts := make([][]apis.Entry, len(members))
	for i, m := range members {
		c := &m.catalog
		c.mu.Lock()
		err := c.err
		if parts[i] = c.entries; err == nil && c.ended.Before(c.began) && (c.entries == nil || time.Since(c.began) >= catalogPatience) {
			err = context.DeadlineExceeded
		}
		c.mu.Unlock()
		if err != nil {
			r := discovery.Failure(err)
			dark = append(dark, fleet.Status{Cluster: m.Name, Reason: r.Reason, Message: r.Message})
		}
	}
	return slices.Concat(parts...), dark
}
