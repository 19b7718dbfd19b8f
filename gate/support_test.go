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

// idle is longer than any gap between two looks of a manager that is still asking.
const idle = 3 * time.Second

var (
	bare     = tc.Options{NoControllers: true, NoNode: true}
	shared   = tc.Shared(bare)
	launched atomic.Pointer[tc.Cluster]
)

// TestMain checks for leaks after all tests. Each also checks its own manager's goroutines, which it tells apart by a label.
func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	goleak.VerifyTestMain(closing{m})
}

type closing struct{ *testing.M }

func (m closing) Run() int {
	code := m.M.Run()
	if c := launched.Load(); c != nil && c.Close() != nil {
		return 1
	}
	return code
}

// A site is a test's part of a cluster: a namespace with the ConfigMap "app", and two kinds that are not installed.
type site struct {
	*tc.Cluster
	t              *testing.T
	ns             string
	gadget, widget tc.CRD
}

func newSite(t *testing.T) *site {
	t.Parallel()
	launched.Store(shared(t))
	return siteOn(t, shared(t))
}

func siteOn(t *testing.T, c *tc.Cluster) *site {
	s := &site{Cluster: c, t: t, ns: c.Namespace(t), gadget: tc.NewCRD("Gadget")}
	s.widget = tc.CRD{Group: s.gadget.Group, Kind: "Widget"}
	c.Apply(t, s.ns, tc.ConfigMap("app"))
	return s
}

func kind(d tc.CRD) apis.Kind {
	return apis.Kind{Group: d.Group, Kind: d.Kind, Versions: []string{"v1"}}
}

// An operator is a manager behind a proxy of its own.
type operator struct {
	*gate.Manager
	site  *site
	t     *testing.T
	proxy *tc.Proxy
	id    string
	stop  context.CancelFunc
	ended chan struct{}
	err   error

	mu  sync.Mutex
	log []string
}

// A tweak changes how an operator is made.
type tweak func(*rest.Config, *ctrl.Options)

func as(user *rest.Config) tweak {
	return func(cfg *rest.Config, _ *ctrl.Options) { cfg.Impersonate = user.Impersonate }
}

// operator has both of the site's kinds as optional ones, and caches only its namespace.
func (s *site) operator(tweaks ...tweak) *operator {
	s.t.Helper()
	o := &operator{site: s, t: s.t, proxy: s.Proxy(s.t), id: tc.Unique(), ended: make(chan struct{})}
	scheme := runtime.NewScheme()
	tc.Must(s.t, corev1.AddToScheme(scheme))
	register[gadgetKind](scheme, s.gadget.Group, s.gadget.Kind)
	register[widgetKind](scheme, s.widget.Group, s.widget.Kind)
	cfg, opts := o.proxy.Config(), ctrl.Options{
		Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, LeaderElectionNamespace: s.ns,
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{s.ns: {}}},
		Logger: funcr.New(func(_, line string) {
			o.mu.Lock()
			defer o.mu.Unlock()
			o.log = append(o.log, line)
		}, funcr.Options{}),
	}
	for _, apply := range tweaks {
		apply(cfg, &opts)
	}
	var err error
	o.Manager, err = gate.NewManager(cfg, opts, kind(s.gadget), kind(s.widget))
	tc.Must(s.t, err)
	o.Poll, o.EventSubject = 300*time.Millisecond, corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: s.ns, Name: o.id}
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
			o.t.Log(strings.Join(o.lines(""), "\n"))
			return
		}
		o.goroutinesReturnTo(0)
	})
}

// result waits for Start to return, and takes its error.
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

// goroutines counts those that descend from Start, but for the HTTP connections'.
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

func (o *operator) goroutinesReturnTo(want int) {
	o.t.Helper()
	tc.Eventually(o.t, func() error {
		if got, stacks := o.goroutines(); got != want {
			return fmt.Errorf("%d goroutines, want %d:\n%s", got, want, stacks)
		}
		return nil
	})
}

// atRest gives the goroutines and the watches once requests have ceased.
func (o *operator) atRest() (goroutines, watches int) {
	o.t.Helper()
	tc.Eventually(o.t, o.Ready)
	o.proxy.Quiet(o.t, idle, func(r tc.Request) bool { return !strings.Contains(r.Path, "/leases") })
	goroutines, _ = o.goroutines()
	return goroutines, o.proxy.Watches()
}

func (o *operator) returnsTo(goroutines, watches int) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprint(watches, " watches"), func() bool { return o.proxy.Watches() == watches })
	o.goroutinesReturnTo(goroutines)
}

func (o *operator) lines(containing string) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(o.log), func(line string) bool { return !strings.Contains(line, containing) })
}

func (o *operator) sees(need apis.Need, state apis.State) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprintf("%s to be %s", need, state), func() bool { return o.State(need) == state })
}

// events gives the messages of the operator's Events with the reason.
func (o *operator) events(reason string) (messages []string) {
	list, err := o.site.Client.CoreV1().Events(o.site.ns).List(o.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason + ",involvedObject.name=" + o.id})
	tc.Must(o.t, err)
	for _, e := range list.Items {
		messages = append(messages, e.Message)
	}
	return messages
}

func (o *operator) records(reason, text string) {
	o.t.Helper()
	tc.Await(o.t, fmt.Sprintf("the Event %s with %q", reason, text), func() bool { return strings.Contains(strings.Join(o.events(reason), "\n"), text) })
}

func (o *operator) notReady(why string) {
	o.t.Helper()
	tc.Eventually(o.t, func() error {
		if err := o.Ready(); err == nil || !strings.Contains(err.Error(), why) {
			return errors.Join(fmt.Errorf("readiness does not fail with %q", why), err)
		}
		return nil
	})
}

// A worker is a controller of ConfigMaps and of some other kinds, which notes what it does.
type worker struct {
	t       *testing.T
	name    string
	watched []client.Object

	// lastToReconcile is the number of the setup whose controller did.
	setups, running, lastToReconcile atomic.Int64
	mu                               sync.Mutex
	reconciled                       map[string]int
}

func (o *operator) worker(watched ...client.Object) *worker {
	return &worker{t: o.t, name: tc.Unique(), watched: watched, reconciled: map[string]int{}}
}

func (o *operator) alwaysOn(watched ...client.Object) *worker {
	w := o.worker(watched...)
	tc.Must(o.t, w.SetupWithManager(o.Manager))
	return w
}

func (o *operator) gated(need apis.Need, watched ...client.Object) *worker {
	w := o.worker(watched...)
	tc.Must(o.t, o.When(w.name, need, w.SetupWithManager))
	return w
}

func (w *worker) SetupWithManager(mgr ctrl.Manager) error {
	setup := w.setups.Add(1)
	reconciler := reconcile.Func(func(_ context.Context, req reconcile.Request) (reconcile.Result, error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.reconciled[req.Name]++
		w.lastToReconcile.Store(setup)
		return reconcile.Result{}, nil
	})
	b := ctrl.NewControllerManagedBy(mgr).Named(w.name).For(&corev1.ConfigMap{})
	for _, obj := range w.watched {
		b = b.Watches(obj, &handler.EnqueueRequestForObject{})
	}
	return errors.Join(b.Complete(reconciler), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
		if w.running.Add(1) > 1 {
			w.t.Error("two runs overlap")
		}
		defer w.running.Add(-1)
		<-ctx.Done()
		return nil
	})))
}

func (w *worker) count(name string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.reconciled[name]
}

func (w *worker) reconciles(name string, times int) {
	w.t.Helper()
	tc.Await(w.t, fmt.Sprintf("%d reconciles of %s", times, name), func() bool { return w.count(name) >= times })
}

func (w *worker) stops() {
	w.t.Helper()
	tc.Await(w.t, "the feature to stop", func() bool { return w.running.Load() == 0 })
}

func (w *worker) wasSetUp(times int64) {
	w.t.Helper()
	if got := w.setups.Load(); got != times {
		w.t.Errorf("it was set up %d times, want %d", got, times)
	}
}

// lists waits until a list of gadgets gives these names.
func (o *operator) lists(want string, opts ...client.ListOption) {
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
		if slices.Sort(names); strings.Join(names, " ") != want {
			return fmt.Errorf("got %v, want %s", names, want)
		}
		return nil
	})
}
