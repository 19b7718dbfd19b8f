// Package agent does a leader's work: it syncs each Work when it or its objects
// change, and reports on it. The two never wait for each other, so a slow apply
// delays no verdict.
package agent

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/util/workqueue"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/member"
	"github.com/upyet/upyet/work/internal/status"
)

const (
	// syncers and reporters are how many Works are synced, and reported on, at once.
	syncers, reporters = 16, 8
	// longestRetry is the longest gap between two tries of a request to the hub.
	longestRetry = 10 * time.Second
)

// Config is what an Agent works with.
type Config struct {
	Hub     hub.Hub
	Member  *kube.Conn
	Judging wait.Options
	Log     logr.Logger
	Metrics *Metrics
	// Behind hears why a status on the hub may be out of date, or "" once none is. It may block.
	Behind func(ctx context.Context, why string)
}

// Agent lasts for one term as the leader.
type Agent struct {
	Config
	cluster        *member.Cluster
	syncs, reports workqueue.TypedDelayingInterface[string]
	arrears        arrears

	mu    sync.Mutex
	works map[string]*work
}

// A work is what the agent holds of one.
type work struct {
	// latest and placement are guarded by the Agent's lock.
	latest    *unstructured.Unstructured
	placement *member.Placement

	// A queue hands a name to one goroutine at a time, and these belong to that.
	syncRetry, reportRetry kube.Backoff
	reported               time.Time
}

// New sends nothing. Run has to be called, once.
func New(c Config) (*Agent, error) {
	client, err := apis.NewClient(c.Member.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	a := &Agent{Config: c, syncs: workqueue.NewTypedDelayingQueue[string](), reports: workqueue.NewTypedDelayingQueue[string](), works: map[string]*work{}}
	a.arrears.why, a.arrears.changed = map[string]string{}, make(chan struct{}, 1)
	a.cluster = &member.Cluster{
		Conn: c.Member, Hub: c.Hub, Kinds: follow.NewKinds(client, a.syncs.Add), Objects: follow.NewObjects(c.Judging, a.reports.Add, a.syncs.Add),
		Changed: func(work string, action member.Action, id api.Identifier) {
			c.Metrics.changes.WithLabelValues(string(action)).Inc()
			c.Log.Info("Changed an object", "work", work, "object", status.Name(id), "action", action)
		},
	}
	return a, nil
}

// Run works until ctx ends, and returns with its goroutines gone. Observe has to have had the Works that exist.
func (a *Agent) Run(ctx context.Context) error {
	a.Metrics.leader.Store(a)
	defer a.Metrics.leader.Store(nil)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		cancel()
		a.syncs.ShutDown()
		a.reports.ShutDown()
		running.Wait()
	}()
	running.Go(func() { a.cluster.Kinds.Run(ctx) })
	running.Go(func() { a.arrears.announce(ctx, a.Behind) })
	for range syncers {
		running.Go(func() { drain(ctx, a.syncs, a.sync) })
	}
	for range reporters {
		running.Go(func() { drain(ctx, a.reports, a.report) })
	}
	return a.cluster.Objects.Run(ctx, a.Member.Config())
}

func drain(ctx context.Context, queue workqueue.TypedInterface[string], handle func(context.Context, string)) {
	for name, closed := queue.Get(); !closed && ctx.Err() == nil; name, closed = queue.Get() {
		handle(ctx, name)
		queue.Done(name)
	}
}

// Observe takes a version of a Work, which it keeps and does not change.
func (a *Agent) Observe(obj *unstructured.Unstructured) {
	if a.store(obj) {
		a.syncs.Add(obj.GetName())
	}
	a.reports.Add(obj.GetName())
}

// Doubt takes a hint that a Work has gone. Only the hub's own answer settles that.
func (a *Agent) Doubt(name string) { a.syncs.Add(name) }

// store keeps the newest version, and reports whether that brings new orders.
func (a *Agent) store(obj *unstructured.Unstructured) (ordered bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.hold(obj.GetName())
	was := w.latest
	if was != nil {
		if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), was.GetResourceVersion()); err == nil && order < 0 {
			return false
		}
	}
	switch w.latest = obj; {
	case obj.GetDeletionTimestamp() != nil:
		a.arrears.set(obj.GetName(), "") // It is Terminating, whatever its status says.
	case was == nil && len(api.ReadStatus(obj).Conditions) > 0:
		a.arrears.set(obj.GetName(), Starting)
	}
	held := func(obj *unstructured.Unstructured) bool { return slices.Contains(obj.GetFinalizers(), api.Finalizer) }
	return was == nil || was.GetUID() != obj.GetUID() || was.GetGeneration() != obj.GetGeneration() || held(was) && !held(obj)
}

func (a *Agent) hold(name string) *work {
	if a.works[name] == nil {
		a.works[name] = &work{syncRetry: kube.Backoff{Longest: longestRetry}, reportRetry: kube.Backoff{Longest: longestRetry}}
	}
	return a.works[name]
}

// sync begins with a read of the Work, so nothing is written on the member from an old copy, or while the hub is down.
func (a *Agent) sync(ctx context.Context, name string) {
	a.mu.Lock()
	w := a.hold(name)
	before := w.placement
	a.mu.Unlock()

	var after *member.Placement
	current, err := a.Hub.Work(ctx, name)
	if err == nil {
		a.store(current.Object)
		after, err = a.cluster.Sync(ctx, current, before)
	}
	switch {
	case ctx.Err() != nil:
		return // What was cut short says nothing about the member.
	case errors.Is(err, hub.ErrGone):
		a.mu.Lock()
		delete(a.works, name)
		a.arrears.set(name, "")
		a.mu.Unlock()
		a.cluster.Kinds.Keep(name)
	case err != nil:
		a.troubled(name, err)
		a.syncs.AddAfter(name, w.syncRetry.Next(err))
		return
	default:
		w.syncRetry.Reset()
		a.mu.Lock()
		w.placement = after
		a.mu.Unlock()
		if a.reports.Add(name); !after.Again.IsZero() {
			a.syncs.AddAfter(name, time.Until(after.Again))
		}
	}
	before.Retire(ctx, after)
}

func (a *Agent) troubled(name string, err error) {
	if !apierrors.IsConflict(err) {
		a.Metrics.hubErrors.Inc()
		a.Log.Error(err, "A request to the hub failed, and is tried again", "work", name)
	}
}
