package livecache

import (
	"context"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/gate/internal/kindstate"
)

// An instance is a real cache for one generation of one kind. Its informer's lock guards it.
type instance struct {
	informer        *informer
	generation      int
	ctx             context.Context
	stop            context.CancelFunc
	previousDrained <-chan struct{}
	startedAt       time.Time

	// err is why the cache could not be built or started.
	err   error
	cache cache.Cache
	// delegates are the real informers, one for each namespace.
	delegates []cache.Informer
	handlers  map[*registration][]*instanceHandler

	synced bool
	// listWatches has one for each delegate, unless the caller's NewCache does not use NewInformer.
	listWatches []*listWatch
	// logged holds the status codes that the reflectors have logged since they last all worked.
	logged map[int32]bool
}

// startInstance builds and starts an instance. If that fails, the instance holds the error.
func (i *informer) startInstance(ctx context.Context, status kindstate.Status) *instance {
	inst := &instance{
		informer: i, generation: status.Generation, previousDrained: i.drained, startedAt: time.Now(),
		handlers: map[*registration][]*instanceHandler{}, logged: map[int32]bool{},
	}
	inst.ctx, inst.stop = context.WithCancel(ctx)
	inst.err = inst.build(status)
	if inst.err != nil {
		inst.stop()
		return inst
	}
	drained := make(chan struct{})
	i.drained = drained
	i.cache.running.Go(func() {
		defer close(drained)
		if err := inst.cache.Start(inst.ctx); err != nil {
			inst.update(func() { inst.err, inst.synced = err, false })
		}
		<-inst.ctx.Done()
		<-inst.previousDrained
		if ctx.Err() == nil {
			inst.deleteRemaining()
		}
	})
	inst.afterSync(inst.checkers(), nil, func() { inst.synced = true })
	for n, lw := range inst.listWatches {
		inst.afterSync([]toolscache.DoneChecker{inst.delegates[n].HasSyncedChecker()}, nil, func() { lw.synced = true })
	}
	return inst
}

// build creates the cache. It adds the indexes before the handlers, which may read through them.
func (inst *instance) build(status kindstate.Status) error {
	i := inst.informer
	var err error
	inst.cache, err = i.cache.opts.NewCache(i.cache.cfg, inst.options(status))
	if err != nil {
		return err
	}
	combined, err := inst.cache.GetInformer(inst.ctx, i.prototype, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	if len(inst.delegates) == 0 {
		inst.delegates = []cache.Informer{combined} // The caller's NewCache does not use NewInformer.
	}
	for _, index := range i.indexes {
		if err := index.build(inst); err != nil {
			return err
		}
	}
	for r := range i.registrations {
		if err := inst.attach(r); err != nil {
			return err
		}
	}
	return nil
}

// options returns the manager's cache options, narrowed to this kind and its current mapping.
func (inst *instance) options(status kindstate.Status) cache.Options {
	i := inst.informer
	opts := i.cache.opts.Options
	opts.Mapper, opts.ByObject = pinnedMapper{RESTMapper: opts.Mapper, mapping: status.Mapping()}, nil
	if settings, ok := i.cache.byObject[i.gvk]; ok {
		if !status.LastKnown.Resource.Namespaced {
			settings.Namespaces = nil
		}
		opts.ByObject = map[client.Object]cache.ByObject{i.prototype: settings}
	}

	if opts.DefaultWatchErrorHandler == nil {
		opts.DefaultWatchErrorHandler = inst.logWatchError
	}

	newInformer := opts.NewInformer
	if newInformer == nil {
		newInformer = toolscache.NewSharedIndexInformer
	}
	opts.NewInformer = func(lw toolscache.ListerWatcher, obj runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		wrapped := &listWatch{instance: inst, next: toolscache.ToListerWatcherWithContext(lw)}
		delegate := newInformer(&toolscache.ListWatch{ListWithContextFunc: wrapped.list, WatchFuncWithContext: wrapped.watch}, obj, resync, indexers)
		inst.delegates, inst.listWatches = append(inst.delegates, delegate), append(inst.listWatches, wrapped)
		return stoppableInformer{delegate, inst.ctx.Done()}
	}
	return opts
}

// A pinnedMapper returns the mapping that an instance started with, so that its
// reads send no request.
type pinnedMapper struct {
	meta.RESTMapper
	mapping *meta.RESTMapping
}

func (p pinnedMapper) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	// A cache of several namespaces asks for the scope of a list's kind, too.
	if own := p.mapping.GroupVersionKind; kind.Group == own.Group && (kind.Kind == own.Kind || kind.Kind == own.Kind+"List") {
		return p.mapping, nil
	}
	return p.RESTMapper.RESTMapping(kind, versions...)
}

// A stoppableInformer is an informer as the real cache sees it: its sync
// checker is done when the instance stops. A cache of several namespaces waits
// on that checker in a goroutine, which would otherwise outlive an informer
// that never syncs.
type stoppableInformer struct {
	toolscache.SharedIndexInformer
	stopped <-chan struct{}
}

func (s stoppableInformer) HasSyncedChecker() toolscache.DoneChecker { return s }
func (s stoppableInformer) Name() string                             { return "the end of an informer" }
func (s stoppableInformer) Done() <-chan struct{}                    { return s.stopped }

func (inst *instance) usable() bool { return inst != nil && inst.err == nil }

func (inst *instance) checkers() []toolscache.DoneChecker {
	checkers := make([]toolscache.DoneChecker, len(inst.delegates))
	for n, delegate := range inst.delegates {
		checkers[n] = delegate.HasSyncedChecker()
	}
	return checkers
}

// afterSync applies a change once the checkers are done, unless the instance
// stops or removed is closed first.
func (inst *instance) afterSync(checkers []toolscache.DoneChecker, removed <-chan struct{}, change func()) {
	inst.informer.cache.spawn(func(context.Context) {
		for _, checker := range checkers {
			select {
			case <-checker.Done():
			case <-removed:
				return
			case <-inst.ctx.Done():
				return
			}
		}
		inst.update(change)
	})
}

// update applies a change under the informer's lock, and notifies its waiters.
func (inst *instance) update(change func()) {
	inst.informer.mu.Lock()
	defer inst.informer.mu.Unlock()
	change()
	inst.informer.notify()
}

func (inst *instance) attach(r *registration) error {
	checkers := inst.checkers()
	if r.handler != nil {
		for n, delegate := range inst.delegates {
			h := newInstanceHandler(r, inst.previousDrained)
			added, err := delegate.AddEventHandlerWithOptions(h, r.options)
			if err != nil {
				inst.detach(r)
				return err
			}
			h.registration = added
			inst.handlers[r] = append(inst.handlers[r], h)
			checkers[n] = added.HasSyncedChecker()
		}
	}
	if !r.HasSynced() {
		inst.afterSync(checkers, r.removed, r.markSynced)
	}
	return nil
}

func (inst *instance) detach(r *registration) {
	for n, h := range inst.handlers[r] {
		_ = inst.delegates[n].RemoveEventHandler(h.registration) // It fails only for another informer's registration.
	}
	delete(inst.handlers, r)
}

func (inst *instance) addIndexer(name string, index toolscache.IndexFunc) error {
	for _, delegate := range inst.delegates {
		if err := delegate.AddIndexers(toolscache.Indexers{name: index}); err != nil {
			return err
		}
	}
	return nil
}

// deleteRemaining sends every handler a delete event for each object that it still knows.
func (inst *instance) deleteRemaining() {
	inst.informer.mu.RLock()
	handlers := slices.Concat(slices.Collect(maps.Values(inst.handlers))...)
	inst.informer.mu.RUnlock()
	for _, h := range handlers {
		h.deleteRemaining()
	}
}
