// Package watchcache keeps a live copy of just those parts of a cluster that its
// readers ask for, and enqueues the readers that a change affects.
//
// It never hides an outage. Unlike an informer, it returns the error when a copy
// cannot be kept current, and says when that copy was last listed.
//
// A reader's query is answered from a store, which one source lists and watches.
// Many queries can share a store. Each of the three exists only while it is read.
package watchcache

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// ShareAbove is how many filtered watches one kind gets in one namespace.
// Further queries share a single watch of the whole namespace.
const ShareAbove = 16

// Cache is driven by one goroutine. R identifies a reader.
type Cache[R comparable] struct {
	// ClusterWide counts a kind's filtered watches in all namespaces together, and
	// past ShareAbove shares one of the whole cluster. Set it before the first Read.
	ClusterWide bool
	// PacePolls slows the polls of what may not be watched, the more of those there are. Set it before the first Read.
	PacePolls bool
	// polling counts the sources that PacePolls applies to.
	polling atomic.Int64

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	conn    *kube.Conn
	watch   bool
	updates chan Update

	tracker      *discovery.Tracker
	kindsChanged <-chan struct{}
	kinds        map[string]*trackedKind[R]

	stores map[storeKey]*store[R]
	// filtered counts the stores that one watch of each scope could replace.
	filtered map[kube.Collection]int
	// forbidden has the collections that may not be listed in full.
	forbidden map[kube.Collection]bool
	queries   map[Query]*query[R]
	// unassigned are the queries that have no store yet.
	unassigned []*query[R]

	subscriptions map[R][]*subscribers[R]
	queue         []R
	queued        map[R]bool
	lastChange    time.Time
	// unanswered means that the reader being processed has read something that has no answer yet.
	unanswered bool
}

// subscribers are the readers that depend on a query or a kind.
type subscribers[R comparable] struct {
	readers map[R]struct{}
	// release is called once, when no reader is left.
	release func()
}

// New returns a Cache that runs until ctx ends or Stop is called. Without
// watch it lists everything once, and again only after a failure or a Refresh.
func New[R comparable](ctx context.Context, conn *kube.Conn, tracker *discovery.Tracker, watch bool) *Cache[R] {
	ctx, cancel := context.WithCancel(ctx)
	return &Cache[R]{
		ctx: ctx, cancel: cancel, conn: conn, watch: watch, updates: make(chan Update, 256),
		tracker: tracker, kindsChanged: tracker.Answered(), kinds: map[string]*trackedKind[R]{},
		stores: map[storeKey]*store[R]{}, filtered: map[kube.Collection]int{}, forbidden: map[kube.Collection]bool{},
		queries: map[Query]*query[R]{}, subscriptions: map[R][]*subscribers[R]{}, queued: map[R]bool{},
	}
}

// Stop stops the Cache, and waits for its goroutines to exit.
func (c *Cache[R]) Stop() {
	c.cancel()
	c.running.Wait()
}

// Updates returns the channel whose values must be passed to Apply.
func (c *Cache[R]) Updates() <-chan Update { return c.updates }

// Enqueue has the next ProcessQueue process the reader.
func (c *Cache[R]) Enqueue(reader R) {
	if !c.queued[reader] {
		c.queued[reader] = true
		c.queue = append(c.queue, reader)
	}
}

// ProcessQueue calls process for each reader that was enqueued, or whose answers
// have changed. What a reader reads in that call replaces what it depended on
// before. Watches are then started and stopped to match.
func (c *Cache[R]) ProcessQueue(process func(R)) {
	for len(c.queue) > 0 {
		var previous []*subscribers[R]
		for i := 0; i < len(c.queue); i++ { // process may enqueue more.
			reader := c.queue[i]
			delete(c.queued, reader)
			for _, s := range c.subscriptions[reader] {
				delete(s.readers, reader)
			}
			previous = append(previous, c.subscriptions[reader]...)
			delete(c.subscriptions, reader)
			c.unanswered = false
			process(reader)
		}
		c.queue = nil
		for _, s := range previous {
			if len(s.readers) == 0 && s.release != nil {
				s.release()
				s.release = nil
			}
		}
		c.assignStores()
	}
}

func (c *Cache[R]) subscribe(reader R, s *subscribers[R]) {
	if s.readers == nil {
		s.readers = map[R]struct{}{}
	}
	s.readers[reader] = struct{}{}
	c.subscriptions[reader] = append(c.subscriptions[reader], s)
}

func (c *Cache[R]) notify(s *subscribers[R]) {
	for reader := range s.readers {
		c.Enqueue(reader)
	}
}

// Unanswered reports whether the reader being processed has read something that has no answer yet.
func (c *Cache[R]) Unanswered() bool { return c.unanswered }

// LastChange returns when something that a reader had already seen last changed.
func (c *Cache[R]) LastChange() time.Time { return c.lastChange }
