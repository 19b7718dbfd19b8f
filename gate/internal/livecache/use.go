package livecache

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
)

// A use is one Scope's handle on an informer.
type use struct {
	scope    *Scope
	informer *informer
	// synced is a registration with no handler, which stands for the informer's own sync.
	synced *registration
	// needed marks a use for a watch or an index, not just for reads.
	needed, handedOut atomic.Bool
	// waiting counts the calls of GetInformer that wait for the first sync.
	waiting atomic.Int64
}

var _ cache.Informer = (*use)(nil)

func (u *use) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	return u.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{})
}

func (u *use) AddEventHandlerWithResyncPeriod(handler toolscache.ResourceEventHandler, period time.Duration) (toolscache.ResourceEventHandlerRegistration, error) {
	return u.AddEventHandlerWithOptions(handler, toolscache.HandlerOptions{ResyncPeriod: &period})
}

func (u *use) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	r := newRegistration(u, handler, options)
	if err := u.informer.register(r); err != nil {
		return nil, err
	}
	return r, nil
}

func (u *use) RemoveEventHandler(handle toolscache.ResourceEventHandlerRegistration) error {
	r, ok := handle.(*registration)
	if !ok || r.use.informer != u.informer {
		return fmt.Errorf("the handler was not added to the informer of %s", u.informer.kind)
	}
	u.informer.unregister(r)
	return nil
}

func (u *use) AddIndexers(indexers toolscache.Indexers) error {
	for name, index := range indexers {
		if err := u.informer.addIndex(u, name, func(l *life) error { return l.addIndexer(name, index) }); err != nil {
			return err
		}
	}
	return nil
}

func (u *use) HasSynced() bool                          { return u.synced.HasSynced() }
func (u *use) HasSyncedChecker() toolscache.DoneChecker { return u.synced }

func (u *use) IsStopped() bool {
	c := u.scope.cache
	return closed(u.synced.removed) || closed(c.started) && c.ctx.Err() != nil
}

// A registration is a handler that outlasts the lives of its kind.
type registration struct {
	use     *use
	handler toolscache.ResourceEventHandler
	options toolscache.HandlerOptions
	// Both are closed under the informer's lock.
	synced, removed chan struct{}
}

func newRegistration(u *use, handler toolscache.ResourceEventHandler, options toolscache.HandlerOptions) *registration {
	return &registration{use: u, handler: handler, options: options, synced: make(chan struct{}), removed: make(chan struct{})}
}

func (r *registration) HasSynced() bool                          { return closed(r.synced) }
func (r *registration) HasSyncedChecker() toolscache.DoneChecker { return r }
func (r *registration) Name() string                             { return r.use.informer.kind.String() }
func (r *registration) Done() <-chan struct{}                    { return r.synced }

func (r *registration) markSynced() {
	if !closed(r.synced) {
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
