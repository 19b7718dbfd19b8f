// Package watchcache keeps a live copy of just those parts of a cluster that its
// readers ask for, and tells which readers a change concerns.
//
// It never hides an outage: unlike an informer, a copy that cannot be kept
// current answers with the error, and says when it was last read in full.
package watchcache

import (
	"context"
	"sync"
	"time"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

// ShareAbove is how many narrow watches one kind gets in one namespace.
// Further queries share a single watch of the whole namespace.
const ShareAbove = 16

// Cache is driven by one goroutine. R identifies a reader.
type Cache[R comparable] struct {
	// ClusterWide counts a kind's narrow watches in all namespaces together, and past
	// ShareAbove shares one of the whole cluster. Set it before the first Read.
	ClusterWide bool

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	conn    *kube.Conn
	watch   bool
	updates chan Update

	tracker      *discovery.Tracker
	kindsChanged <-chan struct{}
	kinds        map[string]*kindTopic[R]

	feeds    map[feedKey]*feed[R]
	narrow   map[kube.Collection]int
	unshared map[kube.Collection]bool
	queries  map[Query]*query[R]
	unplaced []*query[R]

	reads      map[R][]*topic[R]
	released   []*topic[R]
	dirty      []R
	isDirty    map[R]bool
	lastChange time.Time
	// unanswered means that the visit under way has read what has no answer yet.
	unanswered bool
}

// A topic is something that readers depend on. It is dropped when the last one lets go.
type topic[R comparable] struct {
	readers map[R]struct{}
	drop    func()
}

// New returns a Cache that works until ctx ends or Stop is called. Without
// watch it reads everything once, and again only after a failure or a Refresh.
func New[R comparable](ctx context.Context, conn *kube.Conn, tracker *discovery.Tracker, watch bool) *Cache[R] {
	ctx, cancel := context.WithCancel(ctx)
	return &Cache[R]{
		ctx: ctx, cancel: cancel, conn: conn, watch: watch, updates: make(chan Update, 256),
		tracker: tracker, kindsChanged: tracker.Answered(), kinds: map[string]*kindTopic[R]{},
		feeds: map[feedKey]*feed[R]{}, narrow: map[kube.Collection]int{}, unshared: map[kube.Collection]bool{},
		queries: map[Query]*query[R]{}, reads: map[R][]*topic[R]{}, isDirty: map[R]bool{},
	}
}

// Stop returns when the Cache's goroutines are gone.
func (m *Cache[R]) Stop() {
	m.cancel()
	m.running.Wait()
}

// Updates delivers what Apply takes.
func (m *Cache[R]) Updates() <-chan Update { return m.updates }

// Enqueue makes the next ProcessQueue visit the reader.
func (m *Cache[R]) Enqueue(reader R) {
	if !m.isDirty[reader] {
		m.isDirty[reader] = true
		m.dirty = append(m.dirty, reader)
	}
}

// ProcessQueue visits each reader that was touched or whose answers have changed.
// What a reader asks during its visit replaces what it depended on before.
// Watches are then started and stopped to match.
func (m *Cache[R]) ProcessQueue(visit func(R)) {
	for len(m.dirty) > 0 {
		for i := 0; i < len(m.dirty); i++ { // A visit may touch other readers.
			reader := m.dirty[i]
			delete(m.isDirty, reader)
			for _, t := range m.reads[reader] {
				delete(t.readers, reader)
			}
			m.released = append(m.released, m.reads[reader]...)
			delete(m.reads, reader)
			m.unanswered = false
			visit(reader)
		}
		m.dirty = nil
		for _, t := range m.released {
			if len(t.readers) == 0 && t.drop != nil {
				t.drop()
				t.drop = nil
			}
		}
		m.released = nil
		m.place()
	}
}

func (m *Cache[R]) depend(reader R, t *topic[R]) {
	if t.readers == nil {
		t.readers = map[R]struct{}{}
	}
	t.readers[reader] = struct{}{}
	m.reads[reader] = append(m.reads[reader], t)
}

func (m *Cache[R]) notify(t *topic[R]) {
	for reader := range t.readers {
		m.Enqueue(reader)
	}
}

// Unanswered reports whether the reader that is being visited has read something that has no answer yet.
func (m *Cache[R]) Unanswered() bool { return m.unanswered }

// LastChange is when something that a reader had already seen last changed.
func (m *Cache[R]) LastChange() time.Time { return m.lastChange }

// Refresh reads again whatever was last asked for before since. A watch that
// has gone silent looks like one with no news, so only this makes a copy certain.
func (m *Cache[R]) Refresh(since time.Time) {
	for _, f := range m.feeds {
		if !f.asked.IsZero() && f.asked.Before(since) && f.refreshed.Before(since) {
			f.refreshed = since
			f.source.refresh()
		}
	}
	for _, k := range m.kinds {
		if !k.answeredSince(since) {
			m.tracker.Recheck(k.kind, since)
		}
	}
}

// AnsweredSince reports whether everything has an answer, good or bad, to a
// question that was sent no earlier than since.
func (m *Cache[R]) AnsweredSince(since time.Time) bool {
	for _, f := range m.feeds {
		if !answeredSince(f.asked, since) {
			return false
		}
	}
	for _, k := range m.kinds {
		if !k.answeredSince(since) {
			return false
		}
	}
	return true
}

// PendingSince counts the lists that AnsweredSince still lacks. A first one counts twice, as it may come back too old.
func (m *Cache[R]) PendingSince(since time.Time) (unread int) {
	for _, f := range m.feeds {
		if !answeredSince(f.asked, since) {
			unread++
		}
		if f.asked.IsZero() {
			unread++
		}
	}
	return unread
}

// Abandon turns whatever has no such answer into a failure.
func (m *Cache[R]) Abandon(since time.Time) {
	for _, f := range m.feeds {
		if !answeredSince(f.asked, since) && f.err == nil {
			m.Apply(Update{source: f.source, asked: since, err: context.DeadlineExceeded})
		}
	}
	for _, k := range m.kinds {
		if !k.answeredSince(since) && k.answer.Err == nil {
			k.answer = discovery.Unanswered(since)
			m.notify(&k.topic)
		}
	}
}

func answeredSince(asked, since time.Time) bool { return !asked.IsZero() && !asked.Before(since) }
