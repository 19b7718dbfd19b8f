package gate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/upyet/upyet/gate/internal/livecache"
)

// A run is the manager that is passed to a feature's setup. It owns the
// runnables, checks and informers that are added to it, as a real manager
// cannot remove any.
type run struct {
	manager.Manager
	feature *feature
	scope   *livecache.Scope
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// webhooks is lazy, as GetWebhookServer makes the manager start the server.
	webhooks func() featureServer

	mu sync.Mutex
	// startTime is zero until setup has succeeded. Until then runnables are queued.
	startTime time.Time
	queued    []manager.Runnable
	err       error
	checks    map[probe]map[string]healthz.Checker
}

type probe int

const (
	readiness probe = iota
	liveness
)

func newRun(ctx context.Context, m *Manager, f *feature) *run {
	r := &run{
		Manager: m, feature: f, scope: m.cache.NewScope("the feature " + f.name),
		checks: map[probe]map[string]healthz.Checker{readiness: {}, liveness: {}},
	}
	r.webhooks = sync.OnceValue(func() featureServer { return f.webhooks.serverForRun(m.GetWebhookServer()) })
	r.ctx, r.cancel = context.WithCancel(ctx)
	return r
}

func (r *run) GetCache() cache.Cache                { return r.scope }
func (r *run) GetFieldIndexer() client.FieldIndexer { return r.scope }

// GetControllerOptions skips name validation. Controller names stay registered
// in the process, and each run reuses those of the previous one.
func (r *run) GetControllerOptions() config.Controller {
	opts := r.Manager.GetControllerOptions()
	opts.SkipNameValidation = new(true)
	return opts
}

func (r *run) GetWebhookServer() webhook.Server { return r.webhooks() }

func (r *run) AddReadyzCheck(name string, check healthz.Checker) error {
	return r.addCheck(readiness, name, check)
}

func (r *run) AddHealthzCheck(name string, check healthz.Checker) error {
	return r.addCheck(liveness, name, check)
}

func (r *run) addCheck(p probe, name string, check healthz.Checker) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.checks[p][name] = check
	return nil
}

// check runs the checks that were added to the run, and returns a message for each failure.
func (r *run) check(p probe, req *http.Request) (failures []string) {
	r.mu.Lock()
	checks := maps.Clone(r.checks[p])
	r.mu.Unlock()
	for name, check := range checks {
		if err := check(req); err != nil {
			failures = append(failures, fmt.Sprintf("%s: %s: %v", r.feature.name, name, err))
		}
	}
	return failures
}

func (r *run) AddMetricsServerExtraHandler(path string, _ http.Handler) error {
	return fmt.Errorf("the metrics server has started, and cannot take %s; use RestartWhen", path)
}

func (r *run) Start(context.Context) error {
	return errors.New("a feature's manager is started by gate, once its setup has returned")
}

func (r *run) Add(runnable manager.Runnable) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.ctx.Err() != nil:
		return fmt.Errorf("the feature %s has stopped", r.feature.name)
	case r.startTime.IsZero():
		r.queued = append(r.queued, runnable)
	default:
		r.launch(runnable)
	}
	return nil
}

// start launches the queued runnables. It returns false if the run was canceled during its setup.
func (r *run) start() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return false
	}
	r.startTime = time.Now()
	for _, runnable := range r.queued {
		r.scope.Expect(runnable)
		r.launch(runnable)
	}
	r.queued = nil
	return true
}

func (r *run) startedAt() time.Time {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.startTime
}

func (r *run) launch(runnable manager.Runnable) {
	if w, ok := runnable.(interface{ Warmup(context.Context) error }); ok {
		r.running.Go(func() { r.fail(w.Warmup(r.ctx)) })
	}
	r.running.Go(func() {
		if needsLeader(runnable) {
			select {
			case <-r.Elected():
			case <-r.ctx.Done():
				return
			}
		}
		r.fail(runnable.Start(r.ctx))
	})
}

// needsLeader reports whether the runnable needs leader election, by the manager's own rules.
func needsLeader(runnable manager.Runnable) bool {
	switch runnable := runnable.(type) {
	case interface{ GetCache() cache.Cache }:
		return false
	case manager.LeaderElectionRunnable:
		return runnable.NeedLeaderElection()
	}
	return true
}

// fail cancels the run, and keeps its first error. Errors after the cancellation are ignored.
func (r *run) fail(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil && r.ctx.Err() == nil {
		r.err = err
		r.cancel()
	}
}

func (r *run) failure() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

// stop cancels the run and waits for its runnables. It stops their informers
// last, as a reconciler may still be reading.
func (r *run) stop() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.running.Wait()
	r.scope.Close()
}
