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

	"github.com/upyet/upyet/gate/internal/known"
)

// sourceRetry is a little more than the pause after which a source asks again for its informer, for ever.
const sourceRetry = 12 * time.Second

// Scope is the cache as one owner sees it. An informer runs while any Scope
// uses it, and Close takes back all that the owner added.
type Scope struct {
	cache *Cache
	owner string

	mu     sync.Mutex
	closed bool
	uses   map[*informer]*use
	// unusable holds when each reason that an informer could not be made was last seen.
	unusable map[string]time.Time
}

var _ cache.Cache = (*Scope)(nil)

// NewScope gives a Scope. One with the name of an earlier one may repeat its indexes.
func (c *Cache) NewScope(owner string) *Scope {
	return &Scope{cache: c, owner: owner, uses: map[*informer]*use{}, unusable: map[string]time.Time{}}
}

// Close removes the Scope's handlers, and stops the informers that no other uses.
func (s *Scope) Close() {
	s.mu.Lock()
	uses := s.uses
	s.closed, s.uses = true, nil
	s.mu.Unlock()
	for i, u := range uses {
		i.release(u)
	}
}

func (s *Scope) use(i *informer) (*use, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, fmt.Errorf("%s has stopped, and its cache with it", s.owner)
	}
	if s.uses[i] == nil {
		s.uses[i] = i.join(s)
	}
	return s.uses[i], nil
}

func (s *Scope) allUses() []*use {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.uses))
}

// Get fails with a no-match error if the kind is Absent, and with known.ErrUnknown if it cannot tell.
func (s *Scope) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	reader, err := s.reader(ctx, obj)
	if err != nil {
		return err
	}
	return reader.Get(ctx, key, obj, opts...)
}

// List fails as Get does.
func (s *Scope) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	reader, err := s.reader(ctx, list)
	if err != nil {
		return err
	}
	return reader.List(ctx, list, opts...)
}

func (s *Scope) reader(ctx context.Context, obj runtime.Object) (client.Reader, error) {
	c := s.cache
	i, err := c.informerFor(obj)
	if err != nil {
		return nil, err
	}
	for {
		kindChanged := c.kinds.Changed()
		now := i.glance()
		if !now.used {
			// A read keeps an informer running only if it had to start it.
			if c.opts.ReaderFailOnMissingInformer {
				return nil, &cache.ErrResourceNotCached{GVK: i.gvk}
			}
			if _, err := s.use(i); err != nil {
				return nil, err
			}
		}
		if !closed(c.started) {
			return nil, &cache.ErrCacheNotStarted{}
		}
		switch view := c.kinds.View(i.kind); {
		case view.Revision == 0:
		case view.Err() != nil:
			return nil, view.Err()
		case now.life != view.Life:
		case now.trouble.revoked != nil:
			return nil, known.Unknown(i.kind, now.trouble.revoked)
		case now.reader != nil:
			return now.reader, nil
		case now.trouble.latest != nil:
			return nil, known.Unknown(i.kind, now.trouble.latest)
		}
		select {
		case <-kindChanged:
		case <-now.changed:
		case <-ctx.Done():
			return nil, known.Unknown(i.kind, ctx.Err())
		case <-c.ctx.Done():
			return nil, known.Unknown(i.kind, errors.New("the cache has stopped"))
		}
	}
}

// GetInformer blocks until the first sync. For an optional kind it blocks only
// while that sync is under way: not if the kind is Absent, Unknown or withheld.
// Any other kind that is not served is an error within a reconcile, and is waited for elsewhere.
func (s *Scope) GetInformer(ctx context.Context, obj client.Object, opts ...cache.InformerGetOption) (cache.Informer, error) {
	i, err := s.cache.informerFor(obj)
	if err == nil {
		return s.informer(ctx, i, opts)
	}
	if !reconciling(ctx) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unusable[fmt.Sprintf("cannot watch %T: %v", obj, err)] = time.Now()
	}
	return nil, err
}

func reconciling(ctx context.Context) bool { return controller.ReconcileIDFromContext(ctx) != "" }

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
	if reconciling(ctx) && !kinds.Optional(i.kind) {
		if view, err := kinds.Answered(ctx, i.kind); err != nil || view.Err() != nil {
			return nil, cmp.Or(err, view.Err())
		}
	}
	u, err := s.use(i)
	if err != nil {
		return nil, err
	}
	u.waiting.Add(1)
	defer u.waiting.Add(-1)
	if ptr.Deref(options.BlockUntilSynced, true) && closed(s.cache.started) && !u.synced.wait(ctx) {
		if view := kinds.View(i.kind); view.Revision > 0 && view.Err() != nil {
			return nil, view.Err()
		}
		return nil, known.Unknown(i.kind, errors.New("its informer has not synced"))
	}
	u.needed.Store(true)
	u.handedOut.Store(true)
	return u, nil
}

// IndexField sends nothing. The index is built whenever the kind is served.
func (s *Scope) IndexField(ctx context.Context, obj client.Object, field string, extract client.IndexerFunc) error {
	i, err := s.cache.informerFor(obj)
	if err != nil {
		return err
	}
	u, err := s.use(i)
	if err != nil {
		return err
	}
	u.needed.Store(true)
	ctx = context.WithoutCancel(ctx)
	return i.addIndex(u, "field:"+field, func(l *life) error { return l.cache.IndexField(ctx, i.example, field, extract) })
}

// RemoveInformer ends this Scope's use of the informer, and the client's. Others' go on, and its indexes are kept.
func (s *Scope) RemoveInformer(_ context.Context, obj client.Object) error {
	i, err := s.cache.informerFor(obj)
	if err != nil {
		return err
	}
	for _, scope := range []*Scope{s, s.cache.Scope} {
		scope.mu.Lock()
		u := scope.uses[i]
		delete(scope.uses, i)
		scope.mu.Unlock()
		if u != nil {
			i.release(u)
		}
	}
	return nil
}

// Start only waits for ctx, as the manager runs the informers.
func (s *Scope) Start(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// WaitForCacheSync waits for the informers that the Scope has handed out, and
// for their handlers. One that a controller is still waiting for holds up no other.
func (s *Scope) WaitForCacheSync(ctx context.Context) bool {
	if !closes(ctx, s.cache.started) {
		return false
	}
	for _, u := range s.allUses() {
		if u.handedOut.Load() {
			for _, r := range u.informer.registrationsOf(u) {
				r.wait(ctx)
			}
		}
	}
	return ctx.Err() == nil
}

// Unsynced says what the Scope's watches and indexes still wait for.
func (s *Scope) Unsynced() []string {
	var pending []string
	for _, u := range s.allUses() {
		if why := u.informer.pending(); why != "" && (u.waiting.Load() > 0 || u.needed.Load()) {
			pending = append(pending, fmt.Sprintf("%s: %s", u.informer.kind, why))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.unusable, func(_ string, seen time.Time) bool { return time.Since(seen) > sourceRetry })
	return slices.AppendSeq(pending, maps.Keys(s.unusable))
}
