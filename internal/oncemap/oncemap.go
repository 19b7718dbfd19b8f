// Package oncemap computes one value for each key, however many goroutines ask
// for it. Unlike singleflight it never forgets a result, not even an error.
package oncemap

import (
	"maps"
	"sync"
)

// Map holds one Entry for each key. Its zero value is empty, and it is safe for concurrent use.
type Map[K comparable, V any] struct {
	mu      sync.Mutex
	entries map[K]*Entry[V]
}

// Entry is the result of a call that may still be running.
type Entry[V any] struct {
	done  chan struct{}
	value V
	err   error
}

// Do returns the key's result. Only the first caller's f is called.
func (m *Map[K, V]) Do(key K, f func() (V, error)) (V, error) {
	e, added := m.entry(key)
	if added {
		e.run(f)
	}
	return e.Wait()
}

// Start is like Do, but calls f in a new goroutine and does not wait for it.
func (m *Map[K, V]) Start(key K, f func() (V, error)) *Entry[V] {
	e, added := m.entry(key)
	if added {
		go e.run(f)
	}
	return e
}

// Entries returns a copy of the map.
func (m *Map[K, V]) Entries() map[K]*Entry[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.entries)
}

// Wait returns when all calls that were started before it have returned.
func (m *Map[K, V]) Wait() {
	for _, e := range m.Entries() {
		<-e.done
	}
}

func (m *Map[K, V]) entry(key K) (e *Entry[V], added bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if e, ok := m.entries[key]; ok {
		return e, false
	}
	if m.entries == nil {
		m.entries = map[K]*Entry[V]{}
	}
	e = &Entry[V]{done: make(chan struct{})}
	m.entries[key] = e
	return e, true
}

func (e *Entry[V]) run(f func() (V, error)) {
	defer close(e.done)
	e.value, e.err = f()
}

// Done returns a channel that is closed when the result is ready.
func (e *Entry[V]) Done() <-chan struct{} { return e.done }

// Wait blocks until the result is ready, and returns it.
func (e *Entry[V]) Wait() (V, error) {
	<-e.done
	return e.value, e.err
}
