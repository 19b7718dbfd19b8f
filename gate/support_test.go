package gate_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/go-logr/logr/funcr"
	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// idle is longer than any gap between two requests of a manager that is still polling.
const idle = 3 * time.Second

var (
	apiServerOnly = tc.Options{NoControllers: true, NoNode: true}
	shared        = tc.Shared(apiServerOnly)
	sharedCluster atomic.Pointer[tc.Cluster]
)

// TestMain checks for leaks after all tests. Each test also checks its own
// manager's goroutines, which carry a pprof label.
func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	utilruntime.ErrorHandlers = append(utilruntime.ErrorHandlers, recordWatchError)
	goleak.VerifyTestMain(clusterCloser{m})
}

// watchErrors holds what reflectors have logged as "Failed to watch".
var watchErrors struct {
	sync.Mutex
	messages []string
}

func recordWatchError(_ context.Context, err error, message string, _ ...any) {
	watchErrors.Lock()
	defer watchErrors.Unlock()
	if message == "Failed to watch" {
		watchErrors.messages = append(watchErrors.messages, err.Error())
	}
}

func countWatchErrors(containing string) int {
	watchErrors.Lock()
	defer watchErrors.Unlock()
	return len(slices.DeleteFunc(slices.Clone(watchErrors.messages), func(message string) bool { return !strings.Contains(message, containing) }))
}

// A clusterCloser stops the shared cluster before the leak check.
type clusterCloser struct{ *testing.M }

func (m clusterCloser) Run() int {
	code := m.M.Run()
	if c := sharedCluster.Load(); c != nil && c.Close() != nil {
		return 1
	}
	return code
}

// A testEnv is a test's part of a cluster: a namespace with the ConfigMap
// "app", and two kinds that are not installed.
type testEnv struct {
	*tc.Cluster
	t              *testing.T
	ns             string
	gadget, widget tc.CRD
}

func newTestEnv(t *testing.T) *testEnv {
	t.Parallel()
	sharedCluster.Store(shared(t))
	return newTestEnvOn(t, shared(t))
}

func newTestEnvOn(t *testing.T, c *tc.Cluster) *testEnv {
	env := &testEnv{Cluster: c, t: t, ns: c.Namespace(t), gadget: tc.NewCRD("Gadget")}
	env.widget = tc.CRD{Group: env.gadget.Group, Kind: "Widget"}
	c.Apply(t, env.ns, tc.ConfigMap("app"))
	return env
}

func kind(d tc.CRD) apis.Kind {
	return apis.Kind{Group: d.Group, Kind: d.Kind, Versions: []string{"v1"}}
}

// An operator is a manager behind a proxy of its own.
type operator struct {
	*gate.Manager
	env   *testEnv
	t     *testing.T
	proxy *tc.Proxy
	id    string
	stop  context.CancelFunc
	ended chan struct{}
	err   error

	mu  sync.Mutex
	log []string
}

// An option changes how an operator is created.
type option func(*rest.Config, *ctrl.Options)

func impersonate(user *rest.Config) option {
	return func(cfg *rest.Config, _ *ctrl.Options) { cfg.Impersonate = user.Impersonate }
}

func withLeaderElection(_ *rest.Config, opts *ctrl.Options) {
	opts.LeaderElection, opts.LeaderElectionID, opts.LeaderElectionReleaseOnCancel = true, "lock", true
	opts.LeaseDuration, opts.RenewDeadline, opts.RetryPeriod = new(tc.Limit), new(tc.Limit/2), new(500*time.Millisecond)
}

// operator returns an operator for which both kinds are optional, and which
// caches only the test's namespace.
func (env *testEnv) operator(options ...option) *operator {
	env.t.Helper()
	o := &operator{env: env, t: env.t, proxy: env.Proxy(env.t), id: tc.Unique(), ended: make(chan struct{})}
	scheme := runtime.NewScheme()
	tc.Must(env.t, corev1.AddToScheme(scheme))
	register[gadgetKind](scheme, env.gadget.Group, env.gadget.Kind)
	register[widgetKind](scheme, env.widget.Group, env.widget.Kind)
	cfg, opts := o.proxy.Config(), ctrl.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, LeaderElectionNamespace: env.ns,
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{env.ns: {}}},
		Logger: funcr.New(func(_, line string) {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.log = append(o.log, line)
		}, funcr.Options{}),
	}
	for _, apply := range options {
		apply(cfg, &opts)
	}
	var err error
	o.Manager, err = gate.NewManager(cfg, opts, kind(env.gadget), kind(env.widget))
	tc.Must(env.t, err)
	o.Poll, o.EventSubject = 300*time.Millisecond, corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: env.ns, Name: o.id}
	return o
}

func (o *operator) start() {
	var ctx context.Context
	ctx, o.stop = context.WithCancel(context.Background())
	go func() {
		defer close(o.ended)
		pprof.Do(ctx, pprof.Labels("operator", o.id), func(ctx context.Context) { o.err = o.Start(ctx) })
	}()
	o.t.Cleanup(func() {
		o.stop()
		if err := o.result(); err != nil {
			o.t.Errorf("Start returned %v", err)
		}
		if o.t.Failed() {
			o.t.Log(strings.Join(o.logLines(""), "\n"))
			return
		}
		o.awaitGoroutines(0)
	})
}

// result waits for Start to return, and returns its error once.
func (o *operator) result() (err error) {
	o.t.Helper()
	select {
	case <-o.ended:
	case <-time.After(tc.Limit):
		o.t.Fatal("Start has not returned")
	}
	err, o.err = o.err, nil
	return err
}

// goroutines counts those that descend from Start, except the HTTP connections'.
func (o *operator) goroutines() (n int, stacks string) {
	var profile bytes.Buffer
	tc.Must(o.t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
	_, records, _ := strings.Cut(profile.String(), "\n")
	for record := range strings.SplitSeq(records, "\n\n") {
		if strings.Contains(record, o.id) && !strings.Contains(record, "readLoop") && !strings.Contains(record, "writeLoop") {
			count, _ := strconv.Atoi(strings.Fields(record)[0])
			n, stacks = n+count, stacks+record+"\n\n"
		}
	}
	return n, stacks
}

func (o *operator) awaitGoroutines(want int) {
	o.t.Helper()
	tc.Eventually(o.t, func() error {
		if got, stacks := o.goroutines(); got != want {
			return fmt.Errorf("%d goroutines, want %d:\n%s", got, want, stacks)
		}
		return nil
	})
}

// awaitIdle waits until requests have ceased, and returns the numbers of goroutines and watches.
func (o *operator) awaitIdle() (goroutines, watches int) {
	o.t.Helper()
	tc.Eventually(o.t, o.Ready)
	o.proxy.Quiet(o.t, idle, func(r tc.Request) bool { return !strings.Contains(r.Path, "/leases") })
	goroutines, _ = o.goroutines()
	return goroutines, o.proxy.Watches()
}

func (o *operator) awaitBaseline(goroutines, watches int) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprint(watches, " watches"), func() bool { return o.proxy.Watches() == watches })
	o.awaitGoroutines(goroutines)
}

func (o *operator) logLines(containing string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.log), func(line string) bool { return !strings.Contains(line, containing) })
}

func (o *operator) awaitState(need apis.Need, state apis.State) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprintf("%s to be %s", need, state), func() bool { return o.State(need) == state })
}

// events returns the messages of the operator's Events with the reason.
func (o *operator) events(reason string) []string {
	return o.env.eventMessages("reason=" + reason + ",involvedObject.name=" + o.id)
}

func (env *testEnv) warnings() []string { return env.eventMessages("type=Warning") }

func (env *testEnv) eventMessages(fieldSelector string) (messages []string) {
	list, err := env.Client.CoreV1().Events(env.ns).List(env.t.Context(), metav1.ListOptions{FieldSelector: fieldSelector})
	tc.Must(env.t, err)
	for _, e := range list.Items {
		messages = append(messages, e.Message)
	}
	return messages
}

func (o *operator) awaitEvent(reason, text string) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprintf("the Event %s with %q", reason, text), func() bool { return strings.Contains(strings.Join(o.events(reason), "\n"), text) })
}

func (o *operator) awaitNotReady(message string) {
	o.t.Helper()
	tc.Eventually(o.t, func() error {
		if err := o.Ready(); err == nil || !strings.Contains(err.Error(), message) {
			return errors.Join(fmt.Errorf("readiness does not fail with %q", message), err)
		}
		return nil
	})
}

// A testController watches ConfigMaps and some other kinds, and counts its setups and reconciles.
type testController struct {
	t       *testing.T
	name    string
	watched []client.Object

	// lastToReconcile is the number of the setup whose controller reconciled last.
	setups, running, lastToReconcile atomic.Int64
	mu                               sync.Mutex
	reconciled                       map[string]int
}

func (o *operator) newController(watched ...client.Object) *testController {
	return &testController{t: o.t, name: tc.Unique(), watched: watched, reconciled: map[string]int{}}
}

func (o *operator) alwaysOn(watched ...client.Object) *testController {
	c := o.newController(watched...)
	tc.Must(o.t, c.SetupWithManager(o.Manager))
	return c
}

func (o *operator) gated(need apis.Need, watched ...client.Object) *testController {
	c := o.newController(watched...)
	tc.Must(o.t, o.When(c.name, need, c.SetupWithManager))
	return c
}

func (c *testController) SetupWithManager(mgr ctrl.Manager) error {
	setup := c.setups.Add(1)
	reconciler := reconcile.Func(func(_ context.Context, req reconcile.Request) (reconcile.Result, error) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.reconciled[req.Name]++
		c.lastToReconcile.Store(setup)
		return reconcile.Result{}, nil
	})
	b := ctrl.NewControllerManagedBy(mgr).Named(c.name).For(&corev1.ConfigMap{})
	for _, obj := range c.watched {
		b = b.Watches(obj, &handler.EnqueueRequestForObject{})
	}
	return errors.Join(b.Complete(reconciler), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if c.running.Add(1) > 1 {
			c.t.Error("two runs overlap")
		}
		defer c.running.Add(-1)
		<-ctx.Done()
		return nil
	})))
}

func (c *testController) count(name string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reconciled[name]
}

func (c *testController) awaitReconciles(name string, times int) {
	c.t.Helper()
	tc.Await(c.t, fmt.Sprintf("%d reconciles of %s", times, name), func() bool { return c.count(name) >= times })
}

func (c *testController) awaitStopped() {
	c.t.Helper()
	tc.Await(c.t, "the feature to stop", func() bool { return c.running.Load() == 0 })
}

func (c *testController) checkSetups(times int64) {
	c.t.Helper()
	if got := c.setups.Load(); got != times {
		c.t.Errorf("it was set up %d times, want %d", got, times)
	}
}

// awaitGadgets waits until a list of gadgets returns these names.
func (o *operator) awaitGadgets(want string, opts ...client.ListOption) {
	o.t.Helper()
	tc.Eventually(o.t, func() error {
		var list gadgets
		if err := o.GetClient().List(o.t.Context(), &list, opts...); err != nil {
			return err
		}
		var names []string
		for _, item := range list.Items {
			names = append(names, item.Name)
		}
		slices.Sort(names)
		if strings.Join(names, " ") != want {
			return fmt.Errorf("got %v, want %s", names, want)
		}
		return nil
	})
}
