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

	"github.com/upyet/upyet/gate/internal/known"
)

// A life is a real cache for one kind, from its arrival to its end. Its
// informer's lock guards it.
type life struct {
	informer *informer
	number   int
	ctx      context.Context
	end      context.CancelFunc
	after    <-chan struct{}
	began    time.Time

	// broken is why there is no cache.
	broken error
	cache  cache.Cache
	// parts are the real informers, one for each namespace.
	parts  []cache.Informer
	relays map[*registration][]*relay

	synced bool
	// failures holds the last error of each part that has no watch open.
	failures map[*feed]*failure
}

// begin replays the indexes before the handlers, which may read through them.
func (i *informer) begin(ctx context.Context, view known.View) *life {
	l := &life{
		informer: i, number: view.Life, after: i.quiet, began: time.Now(),
		relays: map[*registration][]*relay{}, failures: map[*feed]*failure{},
	}
	l.ctx, l.end = context.WithCancel(ctx)
	if l.broken = l.build(view); l.broken != nil {
		l.end()
		return l
	}
	quiet := make(chan struct{})
	i.quiet = quiet
	i.cache.running.Go(func() {
		defer close(quiet)
		if err := l.cache.Start(l.ctx); err != nil {
			l.update(func() { l.broken, l.synced = err, false })
		}
		<-l.ctx.Done()
		<-l.after
		if ctx.Err() == nil {
			l.sayGoodbye()
		}
	})
	l.when(l.checkers(), nil, func() { l.synced = true })
	return l
}

func (l *life) build(view known.View) error {
	i := l.informer
	var err error
	if l.cache, err = i.cache.opts.NewCache(i.cache.cfg, l.options(view)); err != nil {
		return err
	}
	whole, err := l.cache.GetInformer(l.ctx, i.example, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	if len(l.parts) == 0 {
		l.parts = []cache.Informer{whole} // The caller's NewCache does not use NewInformer.
	}
	for _, index := range i.indexes {
		if err := index.build(l); err != nil {
			return err
		}
	}
	for r := range i.registrations {
		if err := l.attach(r); err != nil {
			return err
		}
	}
	return nil
}

// options are the manager's, narrowed to this kind in this shape.
func (l *life) options(view known.View) cache.Options {
	i := l.informer
	opts := i.cache.opts.Options
	opts.Mapper, opts.ByObject = pinned{RESTMapper: opts.Mapper, mapping: view.Mapping()}, nil
	if settings, ok := i.cache.byObject[i.gvk]; ok {
		if !view.Believed.Resource.Namespaced {
			settings.Namespaces = nil
		}
		opts.ByObject = map[client.Object]cache.ByObject{i.example: settings}
	}

	newInformer := opts.NewInformer
	if newInformer == nil {
		newInformer = toolscache.NewSharedIndexInformer
	}
	opts.NewInformer = func(lw toolscache.ListerWatcher, obj runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		part := newInformer(newFeed(l, lw), obj, resync, indexers)
		l.parts = append(l.parts, part)
		return mortal{part, l.ctx.Done()}
	}
	return opts
}

// pinned keeps a life's kind in the shape that it began with, and its reads off the network.
type pinned struct {
	meta.RESTMapper
	mapping *meta.RESTMapping
}

func (p pinned) RESTMapping(kind schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	// A cache of several namespaces asks for the scope of a list's kind, too.
	if own := p.mapping.GroupVersionKind; kind.Group == own.Group && (kind.Kind == own.Kind || kind.Kind == own.Kind+"List") {
		return p.mapping, nil
	}
	return p.RESTMapper.RESTMapping(kind, versions...)
}

// mortal is an informer as the real cache sees it. A cache of several
// namespaces waits on this checker in a goroutine, which would otherwise
// outlive an informer that never syncs.
type mortal struct {
	toolscache.SharedIndexInformer
	ended <-chan struct{}
}

func (m mortal) HasSyncedChecker() toolscache.DoneChecker { return m }
func (m mortal) Name() string                             { return "the end of an informer" }
func (m mortal) Done() <-chan struct{}                    { return m.ended }

func (l *life) works() bool { return l != nil && l.broken == nil }

func (l *life) checkers() []toolscache.DoneChecker {
	checkers := make([]toolscache.DoneChecker, len(l.parts))
	for n, part := range l.parts {
		checkers[n] = part.HasSyncedChecker()
	}
	return checkers
}

// when makes a change once the checkers are done, unless the life ends or abandoned is closed first.
func (l *life) when(checkers []toolscache.DoneChecker, abandoned <-chan struct{}, change func()) {
	l.informer.cache.spawn(func(context.Context) {
		for _, checker := range checkers {
			select {
			case <-checker.Done():
			case <-abandoned:
				return
			case <-l.ctx.Done():
				return
			}
		}
		l.update(change)
	})
}

func (l *life) update(change func()) {
	l.informer.mu.Lock()
	defer l.informer.mu.Unlock()
	change()
	l.informer.announce()
}

func (l *life) attach(r *registration) error {
	checkers := l.checkers()
	if r.handler != nil {
		for n, part := range l.parts {
			next := newRelay(r, l.after)
			var err error
			if next.handle, err = part.AddEventHandlerWithOptions(next, r.options); err != nil {
				l.detach(r)
				return err
			}
			l.relays[r], checkers[n] = append(l.relays[r], next), next.handle.HasSyncedChecker()
		}
	}
	if !r.HasSynced() {
		l.when(checkers, r.removed, r.markSynced)
	}
	return nil
}

func (l *life) detach(r *registration) {
	for n, relay := range l.relays[r] {
		_ = l.parts[n].RemoveEventHandler(relay.handle) // It fails only for another informer's handle.
	}
	delete(l.relays, r)
}

func (l *life) addIndexer(name string, index toolscache.IndexFunc) error {
	for _, part := range l.parts {
		if err := part.AddIndexers(toolscache.Indexers{name: index}); err != nil {
			return err
		}
	}
	return nil
}

// sayGoodbye tells the handlers of the objects whose deletion they have not heard of.
func (l *life) sayGoodbye() {
	l.informer.mu.RLock()
	relays := slices.Concat(slices.Collect(maps.Values(l.relays))...)
	l.informer.mu.RUnlock()
	for _, r := range relays {
		r.sayGoodbye()
	}
}
