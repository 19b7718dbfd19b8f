package livecache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"

	"github.com/upyet/upyet/gate/internal/kindstate"
)

// sourceRetryPeriod is a little more than the interval at which a source
// retries a failed GetInformer.
const sourceRetryPeriod = 12 * time.Second

var errStopped = errors.New("the cache has stopped")

// Scope is one owner's view of the cache. An informer runs while any Scope uses
// it, and Close removes the handlers that the owner added.
type Scope struct {
	cache *Cache
	owner string

	mu      sync.Mutex
	closed  bool
	handles map[*informer]*handle
	// informerErrors holds when GetInformer last failed with each message.
	informerErrors map[string]time.Time
	expected       []expectedWatch
}

var _ cache.Cache = (*Scope)(nil)

// NewScope returns a Scope. One with the owner of an earlier one may add the same indexes again.
func (c *Cache) NewScope(owner string) *Scope {
	return &Scope{cache: c, owner: owner, handles: map[*informer]*handle{}, informerErrors: map[string]time.Time{}}
}

// Close removes the Scope's handlers, and stops the informers that no other uses.
func (s *Scope) Close() {
	s.mu.Lock()
	handles := s.handles
	s.closed, s.handles = true, nil
	s.mu.Unlock()
	for i, h := range handles {
		i.release(h)
	}
}

// handle returns the Scope's handle on the informer, and acquires one if it has none.
func (s *Scope) handle(i *informer) (*handle, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fmt.Errorf("%s has stopped, and its cache with it", s.owner)
	}
	if s.handles[i] == nil {
		s.handles[i] = i.acquire(s)
	}
	return s.handles[i], nil
}

func (s *Scope) allHandles() []*handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.handles))
}

// Get returns a no-match error if the kind is Absent, and kindstate.ErrUnknown if it cannot tell.
func (s *Scope) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	reader, err := s.reader(ctx, obj, key.Namespace)
	if err != nil {
		return err
	}
	return reader.Get(ctx, key, obj, opts...)
}

// List returns the same errors as Get.
func (s *Scope) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	reader, err := s.reader(ctx, list, new(client.ListOptions).ApplyOptions(opts).Namespace)
	if err != nil {
		return err
	}
	return reader.List(ctx, list, opts...)
}

// reader returns the cache of the object's kind. It blocks until that has synced
// the namespace, or until it is known why it cannot.
func (s *Scope) reader(ctx context.Context, obj runtime.Object, namespace string) (client.Reader, error) {
	c := s.cache
	i, err := c.informerFor(obj)
	if err != nil {
		return nil, err
	}
	for {
		kindChanged := c.kinds.Changed()
		snap := i.snapshot(namespace)
		if !snap.used {
			// A read keeps an informer running only if it had to start it.
			if c.opts.ReaderFailOnMissingInformer {
				return nil, &cache.ErrResourceNotCached{GVK: i.gvk}
			}
			if _, err := s.handle(i); err != nil {
				return nil, err
			}
		}
		if !isClosed(c.started) {
			return nil, &cache.ErrCacheNotStarted{}
		}
		switch status := c.kinds.Get(i.kind); {
		case status.Revision == 0:
			// Wait for the first discovery result.
		case status.Err() != nil:
			return nil, status.Err()
		case snap.generation != status.Generation:
			// Wait for the instance of this generation.
		case snap.errs.revoked != nil:
			return nil, kindstate.ReadError(i.kind, snap.errs.revoked)
		case snap.reader != nil:
			return snap.reader, nil
		case snap.errs.latest != nil:
			return nil, kindstate.ReadError(i.kind, snap.errs.latest)
		}
		select {
		case <-kindChanged:
		case <-snap.changed:
		case <-ctx.Done():
			return nil, kindstate.ReadError(i.kind, ctx.Err())
		case <-c.ctx.Done():
			return nil, kindstate.ReadError(i.kind, errStopped)
		}
	}
}

// GetInformer blocks until the first sync. For an optional kind it blocks only
// while that sync is in progress: not if the kind is Absent, Unknown or
// unreadable. For a required kind that is not served, it returns an error
// within a reconcile, and waits elsewhere.
func (s *Scope) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	i, err := s.cache.informerFor(obj)
	if err == nil {
		return s.informer(ctx, i, opts)
	}
	if !inReconcile(ctx) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.informerErrors[fmt.Sprintf("cannot watch %T: %v", obj, err)] = time.Now()
	}
	return nil, err
}

func inReconcile(ctx context.Context) bool { return controller.ReconcileIDFromContext(ctx) != "" }

// GetInformerForKind is GetInformer for the kind's Go type.
func (s *Scope) GetInformerForKind(ctx context.Context, gvk schema.GroupVersionKind, opts ...cache.InformerGetOption) (cache.Informer, error) {
	i, err := s.cache.informer(key{GroupVersionKind: gvk})
	if err != nil {
		return nil, err
	}
	return s.informer(ctx, i, opts)
}

func (s *Scope) informer(ctx context.Context, i *informer, opts []cache.InformerGetOption) (cache.Informer, error) {
	var options cache.InformerGetOptions
	for _, apply := range opts {
		apply(&options)
	}
	kinds := s.cache.kinds
	if inReconcile(ctx) && !kinds.Optional(i.kind) {
		status, err := kinds.Await(ctx, i.kind)
		if err != nil || status.Err() != nil {
			return nil, cmp.Or(err, status.Err())
		}
	}
	h, err := s.handle(i)
	if err != nil {
		return nil, err
	}
	h.waiting.Add(1)
	defer h.waiting.Add(-1)
	if ptr.Deref(options.BlockUntilSynced, true) && isClosed(s.cache.started) && !h.synced.wait(ctx) {
		if status := kinds.Get(i.kind); status.Revision > 0 && status.Err() != nil {
			return nil, status.Err()
		}
		return nil, kindstate.ReadError(i.kind, errors.New("its informer has not synced"))
	}
	h.watched.Store(true)
	h.returned.Store(true)
	return h, nil
}

// IndexField sends no request. The index is built whenever the kind is served.
func (s *Scope) IndexField(ctx context.Context, obj client.Object, field string, extract client.IndexerFunc) error {
	i, err := s.cache.informerFor(obj)
	if err != nil {
		return err
	}
	h, err := s.handle(i)
	if err != nil {
		return err
	}
	h.watched.Store(true)
	ctx = context.WithoutCancel(ctx)
	return i.addIndex(h, "field:"+field, func(inst *instance) error { return inst.cache.IndexField(ctx, i.prototype, field, extract) })
}

// RemoveInformer releases this Scope's handle on the informer, and the
// client's. Other Scopes keep theirs, and the indexes are kept.
func (s *Scope) RemoveInformer(_ context.Context, obj client.Object) error {
	i, err := s.cache.informerFor(obj)
	if err != nil {
		return err
	}
	for _, scope := range []*Scope{s, s.cache.Scope} {
		scope.mu.Lock()
		h := scope.handles[i]
		delete(scope.handles, i)
		scope.expected = slices.DeleteFunc(scope.expected, func(w expectedWatch) bool { return w.informer == i })
		scope.mu.Unlock()
		if h != nil {
			i.release(h)
		}
	}
	return nil
}

// Start only waits for ctx, as the manager runs the informers.
func (s *Scope) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// WaitForCacheSync waits for the informers that the Scope's GetInformer has
// returned, and for their handlers. One that a controller is still waiting for
// blocks no other controller.
func (s *Scope) WaitForCacheSync(ctx context.Context) bool {
	if !waitClosed(ctx, s.cache.started) {
		return false
	}
	for _, h := range s.allHandles() {
		if h.returned.Load() {
			for _, r := range h.informer.registrationsOf(h) {
				r.wait(ctx)
			}
		}
	}
	return ctx.Err() == nil
}
