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
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/internal/kube"
)

// rebuildDelay is the delay before an instance that failed to build is built again.
const rebuildDelay = 2 * time.Second

// An informer holds the handlers and indexes of one representation of one kind,
// across its instances.
type informer struct {
	cache     *Cache
	gvk       schema.GroupVersionKind
	kind      apis.Kind
	prototype client.Object

	mu            sync.RWMutex
	running       bool
	registrations map[*registration]struct{}
	indexes       map[string]index
	instance      *instance
	// drained is closed when the handlers have received the last event of every earlier instance.
	drained chan struct{}
	changed chan struct{}
	// reportedUnreadable is true if OnUnreadable was last called with an error.
	reportedUnreadable bool
	// obstacles describes the failures that the Store was last told of.
	obstacles string
}

type index struct {
	owner *handle
	build func(*instance) error
}

func newInformer(c *Cache, gvk schema.GroupVersionKind, prototype client.Object) *informer {
	i := &informer{
		cache: c, gvk: gvk, kind: kindstate.FromGVK(gvk), prototype: prototype,
		registrations: map[*registration]struct{}{}, indexes: map[string]index{},
		drained: make(chan struct{}), changed: make(chan struct{}),
	}
	close(i.drained)
	return i
}

// A snapshot is an informer's state at one moment.
type snapshot struct {
	used       bool
	generation int
	// reader is nil until the instance has synced.
	reader client.Reader
	errs   readErrors
	// covers is false for a namespace that the instance does not cache.
	covers bool
	// partlySynced means that there is no reader, but that the namespaces which RBAC does not forbid have synced.
	partlySynced bool
	changed      <-chan struct{}
}

// snapshot is about one namespace, or about all if that is empty.
func (i *informer) snapshot(namespace string) snapshot {
	i.mu.RLock()
	defer i.mu.RUnlock()
	snap := snapshot{used: len(i.registrations) > 0, changed: i.changed}
	if inst := i.instance; inst != nil {
		serving := inst.serving(namespace)
		snap.generation, snap.errs = inst.generation, inst.readErrors(serving)
		snap.covers = len(serving) > 0 || len(inst.listWatches) == 0
		if inst.hasSynced(serving) {
			snap.reader = inst.cache
		} else {
			snap.partlySynced = inst.partlySynced()
		}
	}
	return snap
}

// pending returns why the informer is not ready, or "" if it is.
func (i *informer) pending() string {
	status, snap, optional := i.cache.kinds.Get(i.kind), i.snapshot(""), i.cache.kinds.Optional(i.kind)
	switch {
	case status.Revision == 0:
		return "not asked yet"
	case optional && nothingToSync(status, snap.generation, snap.errs):
		return ""
	case status.Err() != nil:
		return status.Latest.Message
	case snap.generation == status.Generation && (snap.reader != nil || snap.partlySynced):
		return ""
	case snap.errs.latest != nil:
		return kube.DescribeAny(snap.errs.latest)
	}
	return "its cache is syncing"
}

// nothingToSync reports whether there is no sync to wait for: the kind is
// Absent or Unknown, or its requests keep failing.
func nothingToSync(status kindstate.Status, generation int, errs readErrors) bool {
	return status.Revision > 0 && status.LastKnown.State != apis.Present || generation == status.Generation && errs.persistent != nil
}

// notify wakes whoever waits on changed. The caller holds the lock.
func (i *informer) notify() {
	close(i.changed)
	i.changed = make(chan struct{})
}

func (i *informer) acquire(s *Scope) *handle {
	h := &handle{scope: s, informer: i}
	h.synced = newRegistration(h, nil, toolscache.HandlerOptions{})
	i.cache.kinds.Get(i.kind)
	_ = i.register(h.synced) // It can fail only for a registration with a handler.
	i.start()
	return h
}

func (i *informer) release(h *handle) {
	i.unregister(h.synced) // From here on, h accepts no new handler.
	for _, r := range i.registrationsOf(h) {
		i.unregister(r)
	}
}

func (i *informer) registrationsOf(h *handle) []*registration {
	i.mu.RLock()
	defer i.mu.RUnlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(i.registrations)), func(r *registration) bool { return r.handle != h })
}

func (i *informer) register(r *registration) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if isClosed(r.handle.synced.removed) {
		return fmt.Errorf("the informer of %s has stopped", i.kind)
	}
	if i.instance.usable() {
		if err := i.instance.attach(r); err != nil {
			return err
		}
	}
	i.registrations[r] = struct{}{}
	i.notify()
	return nil
}

func (i *informer) unregister(r *registration) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if isClosed(r.removed) {
		return
	}
	close(r.removed)
	delete(i.registrations, r)
	if i.instance != nil {
		i.instance.detach(r)
	}
	i.notify()
}

// addIndex adds an index. Its owner may add it again in its next run, or after
// RemoveInformer. A running instance keeps the first function, as it cannot
// drop an index.
func (i *informer) addIndex(h *handle, name string, build func(*instance) error) error {
	i.mu.Lock()
	defer i.mu.Unlock()
	if old, ok := i.indexes[name]; ok {
		if old.owner == h || old.owner.scope.owner != h.scope.owner {
			return fmt.Errorf("indexer conflict: %s has added the index %s of %s already", old.owner.scope.owner, name, i.kind)
		}
	} else if i.instance.usable() {
		if err := build(i.instance); err != nil {
			return err
		}
	}
	i.indexes[name] = index{owner: h, build: build}
	return nil
}

// start starts run, unless it is running or the cache is not.
func (i *informer) start() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.running = i.running || i.cache.spawn(i.run)
}

// run keeps an instance running while the kind is last known to be Present. It
// returns when the last handle is released.
func (i *informer) run(ctx context.Context) {
	for {
		kindChanged := i.cache.kinds.Changed()
		changed, retry, again := i.reconcile(ctx)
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

// reconcile stops or starts an instance to match the kind's status. It returns
// the channels on which to wait before the next call, and whether there should
// be one.
func (i *informer) reconcile(ctx context.Context) (changed <-chan struct{}, retry <-chan time.Time, again bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if ctx.Err() != nil {
		return nil, nil, false // The instance stops with ctx. It stays readable for webhooks, which stop after the cache.
	}
	status := i.cache.kinds.Get(i.kind)
	i.running = len(i.registrations) > 0
	wanted := i.running && status.LastKnown.State == apis.Present
	if inst := i.instance; inst != nil && (!wanted || inst.generation != status.Generation || !inst.usable() && time.Since(inst.startedAt) >= rebuildDelay) {
		inst.stop()
		i.instance = nil
		i.notify()
	}
	if i.instance == nil && wanted {
		i.instance = i.startInstance(ctx, status)
		i.notify()
	}

	var errs readErrors
	partlySynced, obstacles := false, ""
	if i.instance != nil {
		errs, partlySynced, obstacles = i.instance.readErrors(i.instance.listWatches), i.instance.partlySynced(), i.instance.obstacles()
		if !i.instance.usable() {
			retry = time.After(rebuildDelay)
		}
	}
	if obstacles != i.obstacles {
		i.obstacles = obstacles
		i.cache.kinds.AccessChanged(i.gvk.GroupKind())
	}
	if partlySynced || i.cache.kinds.Optional(i.kind) && nothingToSync(status, status.Generation, errs) {
		for r := range i.registrations {
			r.markSynced()
		}
	}
	// Another failure, such as an outage, does not show that the kind is readable again.
	becameUnreadable := !i.reportedUnreadable && errs.unreadable != nil
	becameReadable := i.reportedUnreadable && errs.latest == nil
	if becameUnreadable || becameReadable {
		i.reportedUnreadable = becameUnreadable
		i.cache.opts.OnUnreadable(i.kind, errs.unreadable)
	}
	return i.changed, retry, i.running
}
