package livecache

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
)

// Reading is how the informers of a kind fare in a namespace.
type Reading struct {
	// Running means that the kind has an informer, and Cached that one covers the namespace.
	Running, Cached bool
	// Err is why one of them cannot list or watch.
	Err error
	// Lasting means that Err has outlasted a server's start. It is then about Namespace.
	Lasting   bool
	Namespace string
}

// Reading waits until each of the kind's informers has synced the namespace, or has failed to. It starts none.
func (c *Cache) Reading(ctx context.Context, kind schema.GroupKind, namespace string) (all Reading) {
	if !isClosed(c.started) {
		return all
	}
	for _, i := range c.informersOf(kind) {
		r := i.reading(ctx, namespace)
		if r.Err != nil {
			return r
		}
		all.Running, all.Cached = all.Running || r.Running, all.Cached || r.Cached
	}
	return all
}

func (c *Cache) informersOf(kind schema.GroupKind) (informers []*informer) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	for k, i := range c.informers {
		if k.GroupKind() == kind {
			informers = append(informers, i)
		}
	}
	return informers
}

func (i *informer) reading(ctx context.Context, namespace string) Reading {
	c := i.cache
	for {
		kindChanged := c.kinds.Changed()
		snap := i.snapshot(namespace)
		if !snap.used {
			return Reading{}
		}
		switch status := c.kinds.Get(i.kind); {
		case status.Revision > 0 && status.LastKnown.State != apis.Present:
			return Reading{} // It is for a version that is not served.
		case status.Revision == 0, snap.generation != status.Generation:
			// Wait for the instance of this generation.
		case snap.errs.unreadable != nil:
			return Reading{Err: snap.errs.unreadable, Lasting: true, Namespace: snap.errs.unreadableIn}
		case snap.reader != nil:
			return Reading{Running: true, Cached: snap.covers}
		case snap.errs.latest != nil:
			return Reading{Err: snap.errs.latest}
		}
		select {
		case <-kindChanged:
		case <-snap.changed:
		case <-ctx.Done():
			return Reading{Err: ctx.Err()}
		case <-c.ctx.Done():
			return Reading{Err: errStopped}
		}
	}
}
