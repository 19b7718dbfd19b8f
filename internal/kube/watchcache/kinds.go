package watchcache

import (
	"reflect"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube/discovery"
)

type trackedKind[R comparable] struct {
	subscribers[R]
	kind   apis.Kind
	answer discovery.Answer
}

// answeredSince always holds for a Present kind: reading its objects confirms it.
func (k *trackedKind[R]) answeredSince(since time.Time) bool {
	return k.answer.State == apis.Present || answeredSince(k.answer.Asked, since)
}

// Kind returns what is known so far of whether a kind is served, and subscribes the reader to it.
func (c *Cache[R]) Kind(reader R, kind apis.Kind) discovery.Answer {
	k := c.kinds[kind.String()]
	if k == nil {
		k = &trackedKind[R]{kind: kind, answer: c.tracker.Get(kind)[0]}
		k.release = func() {
			delete(c.kinds, kind.String())
			c.tracker.Forget(kind)
		}
		c.kinds[kind.String()] = k
	}
	c.subscribe(reader, &k.subscribers)
	return k.answer
}

// KindsChanged returns a channel that is closed when ApplyKinds has something to do.
func (c *Cache[R]) KindsChanged() <-chan struct{} { return c.kindsChanged }

// ApplyKinds takes the tracker's latest answers, and enqueues the readers of those that have changed.
func (c *Cache[R]) ApplyKinds() {
	c.kindsChanged = c.tracker.Answered()
	for _, k := range c.kinds {
		old, latest := k.answer, c.tracker.Get(k.kind)[0]
		k.answer = latest
		if old.Message == latest.Message && old.Hopeless == latest.Hopeless && reflect.DeepEqual(old.Resource, latest.Resource) {
			continue
		}
		c.notify(&k.subscribers)
		if !old.Asked.IsZero() {
			c.lastChange = time.Now()
		}
	}
}
