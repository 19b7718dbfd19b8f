// Package observer watches objects on a cluster, and reports a verdict on each
// whenever something that the verdict depends on changes. It owns the watch
// cache and the judging. It never decides to stop, and never reports what it
// could not read as absent.
//
// One goroutine drives an Observer:
//
//	o := observer.Start(ctx, conn, client, opts)
//	defer o.Stop()
//	o.Set(0, observer.Object{Kind: kind, Namespace: "shop", Name: "web"})
//	for o.Sync(); !finished(); o.Sync() {
//		o.Wait(ctx, deadline)
//	}
//
// A watch can go silent unnoticed, so a caller that acts on a verdict first
// confirms it with Resync and Unread.
package observer

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/status/probe"
)

// Mode says how an Observer reads the cluster.
type Mode int

const (
	// Watch keeps the verdicts current. The caller confirms them before it acts.
	Watch Mode = iota
	// Continuous is Watch for a caller that runs indefinitely and confirms
	// nothing. Watches are shared across namespaces, and a good verdict stays
	// Pending until all that it read has been answered.
	Continuous
	// Once opens no watch. It reads again only after a failure or a Resync.
	Once
	// Snapshot is Once with no health.History: how long something has been
	// failing is judged by the objects' own timestamps.
	Snapshot
)

func (m Mode) watches() bool { return m == Watch || m == Continuous }

// Options configure an Observer. Its functions are called from the goroutine
// that drives it, and must not call its methods.
type Options struct {
	Mode Mode
	// Grace, Settle and Rules are as in health.Env.
	Grace  time.Duration
	Settle health.Settle
	Rules  *health.Rules
	// Prober, if set, sends real requests to Ingresses and HTTPRoutes.
	Prober *probe.Prober
	// NoLogs keeps containers' logs out of diagnoses.
	NoLogs bool
	// Skip, if set, reports whether an object is not to be read. The name is empty for a whole
	// Selection. Until discovery has answered, the resource holds only a group, a version and a kind.
	Skip func(r apis.Resource, name string) bool
	// OnStatus is called each time that an object is judged or diagnosed, whether or not its Status has changed.
	OnStatus func(Status)
	// OnGone is called when a Selection withdraws a Status. It is needed only with Selections.
	OnGone func(ID)
}

// Observer is not safe for concurrent use.
type Observer struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// calls are run by the goroutine that drives the Observer. See post.
	calls chan func()

	opts    Options
	conn    *kube.Conn
	tracker *discovery.Tracker
	cache   *watchcache.Cache[entry]
	roots   map[int]root

	throttle throttle
	unjudged unjudgedPods

	typed     typedCache
	routes    *routeSource
	probes    *probes
	diagnoser *diagnoser
	// timeUp means that no settle time can be waited for.
	timeUp bool
}

// An entry is an item of the cache's work queue.
type entry interface {
	// reconcile reads from the cache, and reports the Status.
	reconcile()
}

// A Target is an Object or a Selection.
type Target interface {
	// start begins to observe the target. old is what the key held before, or nil.
	start(o *Observer, key int, old root) root
}

// A root is the state of a Target that is being observed.
type root interface {
	objects() []*objectEntry
	stop()
}

// Start returns an Observer with no targets, which works until ctx ends. The caller must call Stop.
func Start(ctx context.Context, conn *kube.Conn, client *apis.Client, opts Options) *Observer {
	ctx, cancel := context.WithCancel(ctx)
	o := &Observer{
		ctx: ctx, cancel: cancel, calls: make(chan func()), opts: opts, conn: conn,
		tracker: discovery.Start(ctx, client), roots: map[int]root{}, unjudged: unjudgedPods{}, timeUp: !opts.Mode.watches(),
	}
	o.cache = watchcache.New[entry](ctx, conn, o.tracker, opts.Mode.watches())
	o.cache.ClusterWide, o.cache.PacePolls = opts.Mode == Continuous, opts.Mode == Continuous
	o.routes, o.probes, o.diagnoser = newRouteSource(&o.typed), newProbes(o), newDiagnoser(o, client)
	return o
}

// StopReading closes the watches. Only Explain and Stop may be called after it.
func (o *Observer) StopReading() { o.cache.Stop() }

// Stop returns when the Observer's goroutines have exited.
func (o *Observer) Stop() {
	o.cancel()
	for key := range o.roots {
		o.Remove(key)
	}
	o.diagnoser.stop()
	o.cache.Stop()
	o.tracker.Stop()
	o.running.Wait()
}

// Set observes the target under a key of the caller's choice, in place of what
// the key held. An Object that replaces an Object keeps its history; to start
// afresh, call Remove first.
func (o *Observer) Set(key int, t Target) { o.roots[key] = t.start(o, key, o.roots[key]) }

// Remove stops observing what the key holds, if anything. It does not call OnGone.
func (o *Observer) Remove(key int) {
	if r := o.roots[key]; r != nil {
		delete(o.roots, key)
		r.stop()
	}
}

// Sync judges everything that is new or whose inputs have changed, and starts
// and stops watches to match. When it returns, no verdict is older than the cache.
func (o *Observer) Sync() {
	began := time.Now()
	o.cache.ProcessQueue(entry.reconcile)
	o.throttle.record(began, time.Now())
	clear(o.unjudged)
}

// EndSettling cuts short all settle times, present and future. It is for the caller's timeout.
func (o *Observer) EndSettling() {
	o.timeUp = true
	for _, key := range slices.Sorted(maps.Keys(o.roots)) {
		for _, e := range o.roots[key].objects() {
			if e.status.Reason == health.Settling || e.status.Reason == health.StaleStatus {
				o.cache.Enqueue(e)
			}
		}
	}
}

// post runs a call in the goroutine that drives the Observer, unless the Observer stops first.
func (o *Observer) post(call func()) {
	select {
	case o.calls <- call:
	case <-o.ctx.Done():
	}
}

func (o *Observer) env() health.Env {
	now := time.Now()
	return health.Env{Now: now, ServerNow: o.conn.ServerTime(now), Grace: o.opts.Grace, Settle: o.opts.Settle, Rules: o.opts.Rules}
}
