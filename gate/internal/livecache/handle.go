package livecache

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// A handle is one Scope's reference to an informer. It is what GetInformer returns.
type handle struct {
	scope    *Scope
	informer *informer
	// synced is a registration with no handler, which tracks the informer's own sync.
	synced *registration
	// watched is set for a watch or an index, and not for reads alone.
	watched atomic.Bool
	// returned is set once GetInformer has returned the handle.
	returned atomic.Bool
	// waiting counts the calls of GetInformer that wait for the first sync.
	waiting atomic.Int64
}

var _ cache.Informer = (*handle)(nil)

// isWatch is false for a handle that only reads.
func (h *handle) isWatch() bool { return h.waiting.Load() > 0 || h.watched.Load() }

func (h *handle) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return h.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{})
}

func (h *handle) AddEventHandlerWithResyncPeriod(handler toolscache.ResourceEventHandler, period time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return h.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (h *handle) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	r := newRegistration(h, handler, options)
	if err := h.informer.register(r); err != nil {
		return nil, err
	}
	return r, nil
}

func (h *handle) RemoveEventHandler(reg toolscache.ResourceEventHandlerRegistration) error {
	r, ok := reg.(*registration)
	if !ok || r.handle.informer != h.informer {
		return fmt.Errorf("the handler was not added to the informer of %s", h.informer.kind)
	}
	h.informer.unregister(r)
	return nil
}

func (h *handle) AddIndexers(indexers toolscache.Indexers) error {
	for name, index := range indexers {
		if err := h.informer.addIndex(h, name, func(inst *instance) error { return inst.addIndexer(name, index) }); err != nil {
			return err
		}
	}
	return nil
}

func (h *handle) HasSynced() bool                          { return h.synced.HasSynced() }
func (h *handle) HasSyncedChecker() toolscache.DoneChecker { return h.synced }

func (h *handle) IsStopped() bool {
	c := h.scope.cache
	return isClosed(h.synced.removed) || isClosed(c.started) && c.ctx.Err() != nil
}

// A registration is an event handler that is added to every instance of its informer.
type registration struct {
	handle  *handle
	handler toolscache.ResourceEventHandler
	options toolscache.HandlerOptions
	// Both are closed under the informer's lock.
	synced, removed chan struct{}
}

func newRegistration(h *handle, handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) *registration {
	return &registration{handle: h, handler: handler, options: options, synced: make(chan struct{}), removed: make(chan struct{})}
}

func (r *registration) HasSynced() bool                          { return isClosed(r.synced) }
func (r *registration) HasSyncedChecker() toolscache.DoneChecker { return r }
func (r *registration) Name() string                             { return r.handle.informer.kind.String() }
func (r *registration) Done() <-chan struct{}                    { return r.synced }

func (r *registration) markSynced() {
	if !isClosed(r.synced) {
		close(r.synced)
	}
}

func (r *registration) wait(ctx context.Context) bool {
	select {
	case <-r.synced:
	case <-r.removed:
	case <-ctx.Done():
	}
	return r.HasSynced()
}
