// Package livecache is a controller-runtime cache whose informers come and go
// with their kinds. Each informer is a placeholder that keeps its indexes and
// handlers, in front of a disposable cache for one life of one kind.
//
// It never answers a read with an empty list that the server did not give,
// and one informer never waits for another.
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
	"github.com/upyet/upyet/gate/internal/known"
)

// Options configure a Cache.
type Options struct {
	// Options are complete, as a manager passes them to NewCache.
	cache.Options
	// NewCache makes the disposable caches.
	NewCache cache.NewCacheFunc
	// OnTrouble hears when the server starts to withhold a served kind's objects, and nil when that ends.
	OnTrouble func(apis.Kind, error)
}

// Cache is what the manager itself holds: it starts the informers, and serves
// the client's reads. Controllers reach it through a Scope of their own.
type Cache struct {
	*Scope
	cfg      *rest.Config
	opts     Options
	byObject map[schema.GroupVersionKind]cache.ByObject
	kinds    *known.Kinds

	// started is closed once ctx is set.
	started chan struct{}
	ctx     context.Context
	running sync.WaitGroup

	mu        sync.RWMutex
	informers map[key]*informer
	stopped   bool
}

// A form is one of the three ways to hold a kind's objects. Each has its own informer.
type form int

const (
	typed form = iota
	untyped
	metadataOnly
)

type key struct {
	schema.GroupVersionKind
	form form
}

// New sends nothing, whatever kinds the options name.
func New(cfg *rest.Config, kinds *known.Kinds, opts Options) (*Cache, error) {
	c := &Cache{
		cfg: cfg, opts: opts, kinds: kinds, started: make(chan struct{}),
		byObject: map[schema.GroupVersionKind]cache.ByObject{}, informers: map[key]*informer{},
	}
	c.Scope = c.NewScope("the client")
	c.opts.HTTPClient = withoutRetries(opts.HTTPClient)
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

// WaitForCacheSync waits for no informer. A manager cannot be stopped while it
// waits here, so it would hang on a signal during an outage.
func (c *Cache) WaitForCacheSync(ctx context.Context) bool { return closes(ctx, c.started) }

// spawn runs work until the cache stops. It reports false before Start and after its end.
func (c *Cache) spawn(work func(context.Context)) bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.ctx == nil || c.stopped {
		return false
	}
	c.running.Go(func() { work(c.ctx) })
	return true
}

// informerFor takes an object or a list.
func (c *Cache) informerFor(obj runtime.Object) (*informer, error) {
	gvk, err := apiutil.GVKForObject(obj, c.opts.Scheme)
	if err != nil {
		return nil, err
	}
	k := key{GroupVersionKind: gvk}
	switch obj.(type) {
	case runtime.Unstructured:
		k.form = untyped
	case *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		k.form = metadataOnly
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
	example, err := c.example(k)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.informers[k] == nil {
		c.informers[k] = newInformer(c, k.GroupVersionKind, example)
	}
	return c.informers[k], nil
}

func (c *Cache) example(k key) (client.Object, error) {
	var obj client.Object
	switch k.form {
	case untyped:
		obj = &unstructured.Unstructured{}
	case metadataOnly:
		obj = &metav1.PartialObjectMetadata{}
	case typed:
		made, err := c.opts.Scheme.New(k.GroupVersionKind)
		if err != nil {
			return nil, err
		}
		var ok bool
		if obj, ok = made.(client.Object); !ok {
			return nil, fmt.Errorf("%T has no object metadata, so it cannot be cached", made)
		}
	}
	obj.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return obj, nil
}

func closes(ctx context.Context, done <-chan struct{}) bool {
	select {
	case <-done:
	case <-ctx.Done():
	}
	return closed(done)
}

func closed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
