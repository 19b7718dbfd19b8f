package watchcache

import (
	"reflect"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
)

type kindTopic[R comparable] struct {
	topic[R]
	kind   apis.Kind
	answer discovery.Answer
}

// answeredSince always holds for a Present kind: reading its objects confirms it.
func (k *kindTopic[R]) answeredSince(since time.Time) bool {
	return k.answer.State == apis.Present || answeredSince(k.answer.Asked, since)
}

// Kind says whether a kind is served, as far as is known yet.
func (m *Cache[R]) Kind(reader R, kind apis.Kind) discovery.Answer {
	k := m.kinds[kind.String()]
	if k == nil {
		k = &kindTopic[R]{kind: kind, answer: m.tracker.Get(kind)[0]}
		k.drop = func() {
			delete(m.kinds, kind.String())
			m.tracker.Forget(kind)
		}
		m.kinds[kind.String()] = k
	}
	m.depend(reader, &k.topic)
	return k.answer
}

// KindsChanged is ready when ApplyKinds has something to do.
func (m *Cache[R]) KindsChanged() <-chan struct{} { return m.kindsChanged }

// ApplyKinds takes in new answers about kinds.
func (m *Cache[R]) ApplyKinds() {
	m.kindsChanged = m.tracker.Answered()
	for _, k := range m.kinds {
		was, now := k.answer, m.tracker.Get(k.kind)[0]
		k.answer = now
		if was.Message == now.Message && was.Hopeless == now.Hopeless && reflect.DeepEqual(was.Resource, now.Resource) {
			continue
		}
		m.notify(&k.topic)
		if !was.Asked.IsZero() {
			m.lastChange = time.Now()
		}
	}
}
