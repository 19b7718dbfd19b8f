package gate

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	// retryPeriod is source.Kind's. The kinds arrive evenly spread over it.
	retryPeriod = 10 * time.Second
	arrivals    = 20
	idleTime    = time.Minute
)

// An operator is a manager with one controller for each kind. Each controller reconciles an
// existing ConfigMap, and owns its kind.
type operator struct {
	name  string
	proxy *tc.Proxy

	mu    sync.Mutex
	first map[string]time.Time
}

// A comparison runs several operators against the same kinds.
type comparison struct {
	b         *testing.B
	cluster   *tc.Cluster
	namespace string
	kinds     []tc.CRD
	operators []*operator
	stop      func()
}

// A userFunc returns the configuration of a user for whom a gate has to poll.
type userFunc func(namespace string) *rest.Config

func withoutCRDs(b *testing.B, c *tc.Cluster) userFunc {
	return func(namespace string) *rest.Config { return c.User(b, namespace, tc.Rule("list watch create", "*.*")) }
}

// start runs the named operators, each behind a proxy: a stock manager, a watching gate or a polling one.
func start(b *testing.B, c *tc.Cluster, kinds int, polling userFunc, names ...string) *comparison {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	r := &comparison{b: b, cluster: c, namespace: c.Namespace(b)}
	c.Apply(b, r.namespace, tc.ConfigMap("app"))
	for range kinds {
		r.kinds = append(r.kinds, tc.NewCRD("Gadget"))
	}
	ctx, cancel := context.WithCancel(b.Context())
	var running sync.WaitGroup
	for _, name := range names {
		op := &operator{name: name, proxy: c.Proxy(b), first: map[string]time.Time{}}
		cfg := op.proxy.Config()
		if name == "polling" {
			cfg = op.proxy.Through(polling(r.namespace))
		}
		mgr := r.manager(op, cfg)
		running.Go(func() { _ = mgr.Start(ctx) })
		r.operators = append(r.operators, op)
	}
	r.stop = func() { cancel(); running.Wait() }
	return r
}

func (r *comparison) manager(op *operator, cfg *rest.Config) ctrl.Manager {
	opts := ctrl.Options{
		Metrics: metricsserver.Options{BindAddress: "0"}, LeaderElectionNamespace: r.namespace,
		Cache:      cache.Options{DefaultNamespaces: map[string]cache.Config{r.namespace: {}}},
		Controller: config.Controller{SkipNameValidation: new(true)},
	}
	if op.name == "stock" {
		mgr, err := ctrl.NewManager(cfg, opts)
		tc.Must(r.b, err)
		for _, d := range r.kinds {
			tc.Must(r.b, op.setup(d)(mgr))
		}
		return mgr
	}
	mgr, err := gate.NewManager(cfg, opts)
	tc.Must(r.b, err)
	for _, d := range r.kinds {
		tc.Must(r.b, mgr.When(d.Group, apis.Kind{Group: d.Group, Kind: d.Kind, Versions: []string{"v1"}}, op.setup(d)))
	}
	return mgr
}

func (c *operator) setup(d tc.CRD) gate.Setup {
	return func(mgr ctrl.Manager) error {
		owned := &unstructured.Unstructured{}
		owned.SetGroupVersionKind(schema.GroupVersionKind{Group: d.Group, Version: "v1", Kind: d.Kind})
		return ctrl.NewControllerManagedBy(mgr).For(&corev1.ConfigMap{}).Owns(owned).
			Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
				c.mu.Lock()
				defer c.mu.Unlock()
				if c.first[d.Group].IsZero() {
					c.first[d.Group] = time.Now()
				}
				return reconcile.Result{}, nil
			}))
	}
}

func (c *operator) firstReconcile(b *testing.B, d tc.CRD) (first time.Time) {
	tc.Await(b, c.name+" to reconcile", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		first = c.first[d.Group]
		return !first.IsZero()
	})
	return first
}

// install applies the CRD or APIBinding that brings the kind. It returns when the last discovery
// request that missed the kind was sent, so that no delay is understated.
func (r *comparison) install(d tc.CRD, document string) time.Time {
	missed := time.Now()
	r.cluster.Apply(r.b, "", document)
	for {
		sent := time.Now()
		if list, err := r.cluster.Client.Discovery().ServerResourcesForGroupVersion(d.Group + "/v1"); err == nil && len(list.APIResources) > 0 {
			return missed
		}
		missed = sent
		if !kube.Sleep(r.b.Context(), time.Millisecond, nil) {
			r.b.FailNow()
		}
	}
}

// BenchmarkFirstReconcile measures from "discovery lists the kind" to the first reconcile.
func BenchmarkFirstReconcile(b *testing.B) {
	c := tc.Start(b, tc.Options{NoControllers: true, NoNode: true})
	firstReconciles(b, c, withoutCRDs(b, c), tc.CRD.String, "stock", "watching", "polling")
}

// BenchmarkAPIBinding measures the same on a real kcp. The gate that polls may watch CRDs, but not APIBindings.
// kcp takes seconds to bind a new schema, so a stock manager would give up before the last kind arrives.
func BenchmarkAPIBinding(b *testing.B) {
	kcp := tc.StartKCP(b)
	w := kcp.Workspace(b, kcp.Root, "team")
	withoutBindings := func(namespace string) *rest.Config {
		user := w.Tenant(b, tc.Rule("list watch", "customresourcedefinitions.apiextensions.k8s.io"))
		w.Apply(b, namespace, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: polling},
			roleRef: {kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: %s}]}`, user.Impersonate.UserName))
		return user
	}
	firstReconciles(b, w.Cluster, withoutBindings, func(d tc.CRD) string { return kcp.Export(b, d) }, "watching", "polling")
}

// firstReconciles reports the operators' delays. prepare returns the object that brings a kind.
func firstReconciles(b *testing.B, c *tc.Cluster, polling userFunc, prepare func(tc.CRD) string, names ...string) {
	delays, sinceApply := map[string][]time.Duration{}, map[string]time.Duration{}
	for b.Loop() {
		r := start(b, c, arrivals, polling, names...)
		documents := make([]string, arrivals)
		for i, d := range r.kinds {
			documents[i] = prepare(d)
		}
		// One period lets the polling gate slow down to its steady interval.
		next := time.Now().Add(retryPeriod + retryPeriod/arrivals/2)
		applied, listed := make([]time.Time, arrivals), make([]time.Time, arrivals)
		for i, d := range r.kinds {
			kube.Sleep(b.Context(), time.Until(next), nil)
			applied[i] = time.Now()
			listed[i], next = r.install(d, documents[i]), next.Add(retryPeriod/arrivals)
		}
		for _, op := range r.operators {
			for i, d := range r.kinds {
				first := op.firstReconcile(b, d)
				delays[op.name] = append(delays[op.name], first.Sub(listed[i]))
				sinceApply[op.name] = max(sinceApply[op.name], first.Sub(applied[i]))
			}
		}
		r.stop()
	}

	b.ReportMetric(0, "ns/op")
	for name, all := range delays {
		b.ReportMetric(mean(all), name+"-mean-ms")
		b.ReportMetric(float64(slices.Max(all).Milliseconds()), name+"-worst-ms")
		b.ReportMetric(float64(sinceApply[name].Milliseconds()), name+"-worst-since-apply-ms")
		if name != "stock" && delays["stock"] != nil {
			b.ReportMetric(mean(delays["stock"])/mean(all), name+"-times-sooner")
		}
	}
}

func mean(delays []time.Duration) (ms float64) {
	for _, d := range delays {
		ms += d.Seconds() * 1000 / float64(len(delays))
	}
	return ms
}

// BenchmarkIdle counts the requests of a minute in which one kind is served and one is not.
func BenchmarkIdle(b *testing.B) {
	c := tc.Start(b, tc.Options{NoControllers: true, NoNode: true})
	requests := map[string]int{}
	for b.Loop() {
		r := start(b, c, 2, withoutCRDs(b, c), "stock", "watching", "polling")
		r.install(r.kinds[0], r.kinds[0].String())
		kube.Sleep(b.Context(), 2*retryPeriod, nil)
		for _, op := range r.operators {
			op.firstReconcile(b, r.kinds[0])
			requests[op.name] -= len(op.proxy.Requests(nil))
		}
		kube.Sleep(b.Context(), idleTime, nil)
		for _, op := range r.operators {
			requests[op.name] += len(op.proxy.Requests(nil))
		}
		r.stop()
	}
	b.ReportMetric(0, "ns/op")
	for name, n := range requests {
		b.ReportMetric(float64(n)/float64(b.N), fmt.Sprint(name, "-requests/min"))
	}
}
