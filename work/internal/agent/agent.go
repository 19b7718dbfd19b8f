// Package agent does a leader's work: it reconciles each Work when it or its
// objects change, and reports its status. The two have separate queues, so a
// slow apply delays no verdict.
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

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/member"
)

// How many Works are reconciled, and reported on, at once.
const reconcileWorkers, reportWorkers = 16, 8

// Config is what an Agent works with.
type Config struct {
	Hub     hub.Hub
	Member  *kube.Conn
	Judging follow.Options
	Log     logr.Logger
	Metrics *Metrics
	// OnStale is called with why a status on the hub may be out of date, or with "" once none is. It may block.
	OnStale func(ctx context.Context, why string)
}

// Agent lasts for one term as the leader, and at most until the member leaves the fleet.
type Agent struct {
	Config
	cluster             *member.Cluster
	discovery           *apis.Client
	reconciles, reports queue
	stale               *staleWorks

	mu    sync.Mutex
	works map[string]*workState
}

// workState is what the agent keeps of one Work.
type workState struct {
	// latest and result are guarded by the Agent's lock.
	latest *unstructured.Unstructured
	result *member.Result
	// reportedAt belongs to the goroutine that has the Work from the report queue.
	reportedAt time.Time
}

// New returns an Agent, and sends no request. Run must be called, once.
func New(c Config) (*Agent, error) {
	client, err := apis.NewClient(c.Member.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	a := &Agent{Config: c, discovery: client, reconciles: newQueue(), reports: newQueue(), stale: newStaleWorks(), works: map[string]*workState{}}
	a.cluster = &member.Cluster{
		Conn: c.Member, Hub: c.Hub, Kinds: follow.NewKinds(client, a.reconciles.Add), Objects: follow.NewObjects(c.Judging, a.reports.Add, a.reconciles.Add),
		OnMove: a.reconciles.Add,
		OnChange: func(work string, action member.Action, ref object.Ref) {
			c.Metrics.changes.WithLabelValues(string(action)).Inc()
			c.Log.Info("Changed an object", "work", work, "object", ref.String(), "action", action)
		},
	}
	return a, nil
}

// Run works until ctx ends, and waits for its goroutines to exit.
func (a *Agent) Run(ctx context.Context) error {
	a.Metrics.leader.Store(a)
	defer a.Metrics.leader.Store(nil)
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer func() {
		cancel()
		a.reconciles.ShutDown()
		a.reports.ShutDown()
		running.Wait()
	}()
	listed := make(chan struct{})
	running.Go(func() { a.watchWorks(ctx, sync.OnceFunc(func() { close(listed) })) })
	select {
	case <-listed:
	case <-ctx.Done():
		return nil
	}
	running.Go(func() { a.warnIfPolling(ctx) })
	running.Go(func() { a.warnOfUnknownSkips(ctx) })
	running.Go(func() { a.cluster.Kinds.Run(ctx) })
	running.Go(func() { a.stale.publish(ctx, a.OnStale) })
	for range reconcileWorkers {
		running.Go(func() { a.reconciles.process(ctx, a.reconcile) })
	}
	for range reportWorkers {
		running.Go(func() { a.reports.process(ctx, a.report) })
	}
	return a.cluster.Objects.Run(ctx, a.Member.Config())
}

// store keeps the newest version of a Work, and reports whether that needs a reconcile.
func (a *Agent) store(obj *unstructured.Unstructured) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	w := a.stateOf(obj.GetName())
	old := w.latest
	if old != nil {
		if order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), old.GetResourceVersion()); err == nil && order < 0 {
			return false
		}
	}
	w.latest = obj
	switch {
	case obj.GetDeletionTimestamp() != nil:
		a.stale.set(obj.GetName(), "") // It is Terminating, whatever its status says.
	case old == nil && len(api.ReadStatus(obj).Conditions) > 0:
		a.stale.set(obj.GetName(), Starting)
	}
	return old == nil || old.GetUID() != obj.GetUID() || old.GetGeneration() != obj.GetGeneration() || hasFinalizer(old) && !hasFinalizer(obj)
}

func hasFinalizer(obj *unstructured.Unstructured) bool {
	return slices.Contains(obj.GetFinalizers(), api.Finalizer)
}

// stateOf returns the Work's state, which it adds if there is none. The caller holds the lock.
func (a *Agent) stateOf(name string) *workState {
	if a.works[name] == nil {
		a.works[name] = &workState{}
	}
	return a.works[name]
}

// reconcile begins with a read of the Work, so nothing is written on the member from an old copy, or while the hub is down.
func (a *Agent) reconcile(ctx context.Context, name string) {
	a.mu.Lock()
	w := a.stateOf(name)
	previous := w.result
	a.mu.Unlock()

	var result *member.Result
	current, err := a.Hub.Get(ctx, name)
	if deferred := previous.DeferredWork(); deferred != nil && errors.Is(err, hub.ErrNotFound) {
		current, err = deferred, nil
	}
	if err == nil {
		// The hub says Leave before it removes a finalizer or deletes a Work for that, so this read must come second.
		err = a.Hub.CheckJoined(ctx)
	}
	if err == nil {
		a.store(current.Object)
		result, err = a.cluster.Reconcile(ctx, current, previous)
	}
	switch {
	case ctx.Err() != nil:
		return // What was cut short says nothing about the member.
	case errors.Is(err, hub.ErrNotFound):
		a.mu.Lock()
		delete(a.works, name)
		a.stale.set(name, "")
		a.mu.Unlock()
		a.cluster.Kinds.Retain(name)
		a.reports.Forget(name)
	case err != nil:
		a.logHubError(name, err)
		a.reconciles.retry(name, err)
		return
	default:
		a.mu.Lock()
		w.result = result
		a.mu.Unlock()
		a.reports.Add(name)
		if !result.RequeueAt.IsZero() {
			a.reconciles.AddAfter(name, time.Until(result.RequeueAt))
		}
	}
	a.reconciles.Forget(name)
	previous.StopUnusedWatches(ctx, result)
}

func (a *Agent) logHubError(name string, err error) {
	if !apierrors.IsConflict(err) && !errors.Is(err, hub.ErrNotJoined) {
		a.Metrics.hubErrors.Inc()
		a.Log.Error(err, "A request to the hub failed, and is tried again", "work", name)
	}
}
