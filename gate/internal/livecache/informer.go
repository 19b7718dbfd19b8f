package livecache

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/known"
)

// rebuildAfter is the pause before a cache that could not be made is tried again.
const rebuildAfter = 2 * time.Second

// An informer is the placeholder for one form of one kind.
type informer struct {
	cache   *Cache
	gvk     schema.GroupVersionKind
	kind    apis.Kind
	example client.Object

	mu            sync.RWMutex
	following     bool
	registrations map[*registration]struct{}
	indexes       map[string]index
	life          *life
	// quiet is closed when handlers have had the last event of every earlier life.
	quiet   chan struct{}
	changed chan struct{}
	// reported says that OnTrouble last heard of an error.
	reported bool
}

type index struct {
	owner *use
	build func(*life) error
}

func newInformer(c *Cache, gvk schema.GroupVersionKind, example client.Object) *informer {
	i := &informer{
		cache: c, gvk: gvk, kind: known.Exactly(gvk), example: example,
		registrations: map[*registration]struct{}{}, indexes: map[string]index{},
		quiet: make(chan struct{}), changed: make(chan struct{}),
	}
	close(i.quiet)
	return i
}

// A glance is an informer's state at one moment.
type glance struct {
	used bool
	life int
	// reader is nil until the life has synced.
	reader  client.Reader
	trouble trouble
	changed <-chan struct{}
}

func (i *informer) glance() glance {
	i.mu.RLock()
	defer i.mu.RUnlock()
	g := glance{used: len(i.registrations) > 0, changed: i.changed}
	if l := i.life; l != nil {
		g.life, g.trouble = l.number, l.trouble()
		if l.synced {
			g.reader = l.cache
		}
	}
	return g
}

// pending says what keeps the informer from being ready, if anything does.
func (i *informer) pending() string {
	view, now, optional := i.cache.kinds.View(i.kind), i.glance(), i.cache.kinds.Optional(i.kind)
	switch {
	case view.Revision == 0:
		return "not asked yet"
	case optional && excused(view, now.life, now.trouble):
		return ""
	case view.Err() != nil:
		return view.Latest.Message
	case now.life == view.Life && now.reader != nil:
		return ""
	case now.trouble.latest != nil:
		return known.Describe(now.trouble.latest)
	}
	return "its cache is syncing"
}

// excused reports that no sync is under way which would be worth waiting for.
func excused(view known.View, life int, t trouble) bool {
	return view.Revision > 0 && view.Believed.State != apis.Present || life == view.Life && t.stuck != nil
}

func (i *informer) announce() {
	close(i.changed)
	i.changed = make(chan struct{})
}

func (i *informer) join(s *Scope) *use {
	u := &use{scope: s, informer: i}
	u.synced = newRegistration(u, nil, toolscache.HandlerOptions{})
	i.cache.kinds.View(i.kind)
	_ = i.register(u.synced) // Only a handler can be refused.
	i.start()
	return u
}

func (i *informer) release(u *use) {
	i.unregister(u.synced) // From here on it takes no new handler.
	for _, r := range i.registrationsOf(u) {
		i.unregister(r)
	}
}

func (i *informer) registrationsOf(u *use) []*registration {
	i.mu.RLock()
	defer i.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(i.registrations)), func(r *registration) bool { return r.use != u })
}

func (i *informer) register(r *registration) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if closed(r.use.synced.removed) {
		return fmt.Errorf("the informer of %s has stopped", i.kind)
	}
	if i.life.works() {
		if err := i.life.attach(r); err != nil {
			return err
		}
	}
	i.registrations[r] = struct{}{}
	i.announce()
	return nil
}

func (i *informer) unregister(r *registration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if closed(r.removed) {
		return
	}
	close(r.removed)
	delete(i.registrations, r)
	if i.life != nil {
		i.life.detach(r)
	}
	i.announce()
}

// addIndex lets an owner repeat an index in its next run, or after RemoveInformer.
// The first function stays, as a running informer cannot drop an index.
func (i *informer) addIndex(u *use, name string, build func(*life) error) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if old, ok := i.indexes[name]; ok {
		if old.owner == u || old.owner.scope.owner != u.scope.owner {
			return fmt.Errorf("indexer conflict: %s has added the index %s of %s already", old.owner.scope.owner, name, i.kind)
		}
	} else if i.life.works() {
		if err := build(i.life); err != nil {
			return err
		}
	}
	i.indexes[name] = index{owner: u, build: build}
	return nil
}

// start makes sure that follow runs, once the cache does.
func (i *informer) start() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.following = i.following || i.cache.spawn(i.follow)
}

// follow keeps a life going while the kind is believed to be Present. It ends with the last use.
func (i *informer) follow(ctx context.Context) {
	for {
		kindChanged := i.cache.kinds.Changed()
		changed, retry, again := i.adjust(ctx)
		if !again {
			return
		}
		select {
		case <-ctx.Done():
		case <-kindChanged:
		case <-changed:
		case <-retry:
		}
	}
}

func (i *informer) adjust(ctx context.Context) (changed <-chan struct{}, retry <-chan time.Time, again bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if ctx.Err() != nil {
		return nil, nil, false // The life ends with ctx. It is kept for webhooks, which stop after the cache.
	}
	view := i.cache.kinds.View(i.kind)
	i.following = len(i.registrations) > 0
	wanted := i.following && view.Believed.State == apis.Present
	if l := i.life; l != nil && (!wanted || l.number != view.Life || !l.works() && time.Since(l.began) >= rebuildAfter) {
		l.end()
		i.life = nil
		i.announce()
	}
	if i.life == nil && wanted {
		i.life = i.begin(ctx, view)
		i.announce()
	}

	var t trouble
	if i.life != nil {
		if t = i.life.trouble(); !i.life.works() {
			retry = time.After(rebuildAfter)
		}
	}
	if i.cache.kinds.Optional(i.kind) && excused(view, view.Life, t) {
		for r := range i.registrations {
			r.markSynced()
		}
	}
	// Another kind of failure, such as an outage, does not show that the first has ended.
	if began, ended := !i.reported && t.withheld != nil, i.reported && t.latest == nil; began || ended {
		i.reported = began
		i.cache.opts.OnTrouble(i.kind, t.withheld)
	}
	return i.changed, retry, i.following
}
