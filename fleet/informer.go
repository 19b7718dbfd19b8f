package fleet

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
)

// Key is a cache.KeyFunc that distinguishes objects with the same name on different members. As in
// kcp, a key is CLUSTER|NAMESPACE/NAME, or CLUSTER|NAME.
func Key(obj any) (string, error) {
	switch known := obj.(type) {
	case cache.DeletedFinalStateUnknown:
		return known.Key, nil
	case cache.ExplicitKey:
		return string(known), nil
	}
	m, err := meta.Accessor(obj)
	if err != nil {
		return "", fmt.Errorf("make a key: %w", err)
	}
	name := cache.MetaObjectToName(m)
	cluster := m.GetAnnotations()[ClusterAnnotation]
	if cluster == "" {
		return "", fmt.Errorf("make a key: %s has no %s annotation", name, ClusterAnnotation)
	}
	return cluster + "|" + name.String(), nil
}

// NewInformer returns a client-go informer that uses Key, for a client of upyet serve or of kcp's
// wildcard path. The handler may be nil.
//
// client-go's own constructors always key by namespace and name. So does its reflector while it
// collects a streaming list, whatever its store does, so this informer uses an ordinary list.
func NewInformer(client metadata.ResourceInterface, selector metav1.ListOptions, handler cache.ResourceEventHandler) (cache.Store, cache.Controller) {
	if handler == nil {
		handler = cache.ResourceEventHandlerFuncs{}
	}
	store := cache.NewStore(Key)
	lw := cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error) {
			opts.LabelSelector, opts.FieldSelector = selector.LabelSelector, selector.FieldSelector
			return client.List(ctx, opts)
		},
		WatchFuncWithContext: func(ctx context.Context, opts metav1.ListOptions) (watch.Interface, error) {
			opts.LabelSelector, opts.FieldSelector = selector.LabelSelector, selector.FieldSelector
			return client.Watch(ctx, opts)
		},
	}, noWatchList{})
	return store, cache.New(&cache.Config{
		Queue:         cache.NewDeltaFIFOWithOptions(cache.DeltaFIFOOptions{KeyFunction: Key, KnownObjects: store, EmitDeltaTypeReplaced: true}),
		ListerWatcher: lw,
		ObjectType:    &metav1.PartialObjectMetadata{},
		Process: func(popped any, initial bool) error {
			deltas, _ := popped.(cache.Deltas)
			for _, d := range deltas {
				if err := processDelta(store, handler, d, initial); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func processDelta(store cache.Store, handler cache.ResourceEventHandler, d cache.Delta, initial bool) error {
	if d.Type == cache.Deleted {
		defer handler.OnDelete(d.Object)
		return store.Delete(d.Object)
	}
	old, exists, err := store.Get(d.Object)
	if err == nil {
		err = store.Update(d.Object)
	}
	switch {
	case err != nil:
	case exists:
		handler.OnUpdate(old, d.Object)
	default:
		handler.OnAdd(d.Object, initial)
	}
	return err
}

// noWatchList makes a reflector list without streaming.
type noWatchList struct{}

func (noWatchList) IsWatchListSemanticsUnSupported() bool { return true }
