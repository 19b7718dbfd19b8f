// Package livecache is a controller-runtime cache whose informers start and
// stop as their kinds are installed and removed. Each informer keeps its
// indexes and event handlers, and delegates to an instance: a real cache of
// that one kind, which is replaced whenever the kind is reinstalled.
//
// A read never returns an empty list that did not come from the server, and one
// informer never waits for another.
package livecache

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
)

// Options configure a Cache.
type Options struct {
	// Options are complete, as a manager passes them to NewCache.
	cache.Options
	// NewCache creates the real cache of each instance.
	NewCache cache.NewCacheFunc
	// OnUnreadable is called with an error when a served kind can no longer be
	// listed or watched, and with nil when it can again.
	OnUnreadable func(apis.Kind, error)
}

// Cache is the manager's own cache: it runs the informers, and serves the
// client's reads. Controllers use it through a Scope of their own.
type Cache struct {
	*Scope
	cfg      *rest.Config
	opts     Options
	byObject map[schema.GroupVersionKind]cache.ByObject
	kinds    *kindstate.Store

	// started is closed once ctx is set.
	started chan struct{}
	ctx     context.Context
	running sync.WaitGroup

	mu        sync.RWMutex
	informers map[key]*informer
	stopped   bool
}

// A representation is one of the three Go forms of a kind's objects. Each has its own informer.
type representation int

const (
	asTyped representation = iota
	asUnstructured
	asMetadata
)

type key struct {
	schema.GroupVersionKind
	representation representation
}

// New returns a Cache. It sends no request, whatever kinds the options name.
func New(cfg *rest.Config, kinds *kindstate.Store, opts Options) (*Cache, error) {
	c := &Cache{
		cfg: cfg, opts: opts, kinds: kinds, started: make(chan struct{}),
		byObject: map[schema.GroupVersionKind]cache.ByObject{}, informers: map[key]*informer{},
	}
	c.Scope = c.NewScope("the client")
	c.opts.HTTPClient = withTransport(opts.HTTPClient)
	for obj, settings := range opts.ByObject {
		gvk, err := apiutil.GVKForObject(obj, opts.Scheme)
		if err != nil {
			return nil, fmt.Errorf("read Cache.ByObject: %w", err)
		}
		c.byObject[gvk] = settings
	}
	return c, nil
}

// Start runs the informers until ctx ends.
func (c *Cache) Start(ctx context.Context) error {
	c.mu.Lock()
	if c.ctx != nil {
		c.mu.Unlock()
		return errors.New("the cache was started already")
	}
	c.ctx = ctx
	close(c.started)
	informers := slices.Collect(maps.Values(c.informers))
	c.mu.Unlock()
	for _, i := range informers {
		i.start()
	}

	<-ctx.Done()
	c.mu.Lock()
	c.stopped = true
	c.mu.Unlock()
	c.running.Wait()
	return nil
}

// WaitForCacheSync waits only for Start, and for no informer. A manager cannot
// be stopped while it waits here, so it would ignore a signal during an outage.
func (c *Cache) WaitForCacheSync(ctx context.Context) bool { return waitClosed(ctx, c.started) }

// spawn runs work in a goroutine that Start waits for. It returns false, and
// runs nothing, if the cache is not running.
func (c *Cache) spawn(work func(context.Context)) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.ctx == nil || c.stopped {
		return false
	}
	c.running.Go(func() { work(c.ctx) })
	return true
}

// informerFor returns the informer for an object or a list.
func (c *Cache) informerFor(obj runtime.Object) (*informer, error) {
	gvk, err := apiutil.GVKForObject(obj, c.opts.Scheme)
	if err != nil {
		return nil, err
	}
	k := key{GroupVersionKind: gvk}
	switch obj.(type) {
	case runtime.Unstructured:
		k.representation = asUnstructured
	case *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		k.representation = asMetadata
	}
	// An object's own kind may end in List too.
	if _, isObject := obj.(client.Object); !isObject {
		k.Kind = strings.TrimSuffix(k.Kind, "List")
	}
	return c.informer(k)
}

func (c *Cache) informer(k key) (*informer, error) {
	c.mu.RLock()
	i := c.informers[k]
	c.mu.RUnlock()
	if i != nil {
		return i, nil
	}
	prototype, err := c.prototype(k)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.informers[k] == nil {
		c.informers[k] = newInformer(c, k.GroupVersionKind, prototype)
	}
	return c.informers[k], nil
}

func (c *Cache) prototype(k key) (client.Object, error) {
	var obj client.Object
	switch k.representation {
	case asUnstructured:
		obj = &unstructured.Unstructured{}
	case asMetadata:
		obj = &metav1.PartialObjectMetadata{}
	case asTyped:
		created, err := c.opts.Scheme.New(k.GroupVersionKind)
		if err != nil {
			return nil, err
		}
		typed, ok := created.(client.Object)
		if !ok {
			return nil, fmt.Errorf("%T has no object metadata, so it cannot be cached", created)
		}
		obj = typed
	}
	obj.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return obj, nil
}

// waitClosed blocks until done is closed or ctx ends, and reports whether done is closed.
func waitClosed(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	return isClosed(done)
}

func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
