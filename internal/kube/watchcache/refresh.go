package watchcache

import (
	"context"
	"time"

	"github.com/upyet/upyet/internal/kube/discovery"
)

// Refresh reads again whatever was last requested before since. A watch that has
// stalled looks like one with no events, so only this makes a copy certain.
func (c *Cache[R]) Refresh(since time.Time) {
	for _, s := range c.stores {
		s.refresh(since)
	}
	for _, k := range c.kinds {
		if !k.answeredSince(since) {
			c.tracker.Recheck(k.kind, since)
		}
	}
}

// RefreshQuery is Refresh for one query that has been read. The answer enqueues its readers, even if nothing has changed.
func (c *Cache[R]) RefreshQuery(q Query, since time.Time) {
	active := c.queries[q]
	if s := active.store; s != nil && s.requestedAt.Before(since) {
		s.awaiting = append(s.awaiting, active)
		s.refresh(since)
	}
}

// PollNow is RefreshQuery if PacePolls has slowed the query's polls. A watch needs no such help.
func (c *Cache[R]) PollNow(q Query, since time.Time) {
	if s := c.queries[q].store; s != nil && s.source.pace.polling.Load() {
		c.RefreshQuery(q, since)
	}
}

func (s *store[R]) refresh(since time.Time) {
	if !s.requestedAt.IsZero() && s.requestedAt.Before(since) && s.refreshedFor.Before(since) {
		s.refreshedFor = since
		s.source.refresh.Send()
	}
}

// AnsweredSince reports whether everything has a result or an error from a
// request that was sent no earlier than since.
func (c *Cache[R]) AnsweredSince(since time.Time) bool {
	for _, s := range c.stores {
		if !answeredSince(s.requestedAt, since) {
			return false
		}
	}
	for _, k := range c.kinds {
		if !k.answeredSince(since) {
			return false
		}
	}
	return true
}

// PendingSince counts the lists that AnsweredSince still lacks. A store's first
// list counts twice, as it may turn out to be too old.
func (c *Cache[R]) PendingSince(since time.Time) (pending int) {
	for _, s := range c.stores {
		if !answeredSince(s.requestedAt, since) {
			pending++
		}
		if s.requestedAt.IsZero() {
			pending++
		}
	}
	return pending
}

// Abandon records a timeout for whatever AnsweredSince still lacks, unless that has an error already.
func (c *Cache[R]) Abandon(since time.Time) {
	for _, s := range c.stores {
		if !answeredSince(s.requestedAt, since) && s.err == nil {
			c.Apply(Update{source: s.source, requestedAt: since, err: context.DeadlineExceeded})
		}
	}
	for _, k := range c.kinds {
		if !k.answeredSince(since) && k.answer.Err == nil {
			k.answer = discovery.Unanswered(since)
			c.notify(&k.subscribers)
		}
	}
}

func answeredSince(requestedAt, since time.Time) bool {
	return !requestedAt.IsZero() && !requestedAt.Before(since)
}
