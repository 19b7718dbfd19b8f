package gate_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestHandlerGetsDeletesMissedInAnOutageAndMayReadTheCache(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	env.Apply(t, env.ns, env.gadget.Object("old"))
	o := env.operator()
	informer, err := o.GetCache().GetInformer(t.Context(), &gadget{})
	tc.Must(t, err)
	events := make(chan string, 10)
	record := func(what string) func(any) {
		return func(obj any) {
			_ = o.GetCache().List(t.Context(), &gadgets{})
			key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(obj)
			events <- what + key
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: record("+"), DeleteFunc: record("-")})
	tc.Must(t, err)
	o.start()
	got := <-events

	// The manager sees the kind change its scope, with no Absent in between.
	o.proxy.Refuse()
	env.Uninstall(t, env.gadget)
	env.gadget.ClusterScoped = true
	env.Install(t, env.gadget)
	env.Apply(t, "", env.gadget.Object("new"))
	o.proxy.Heal()
	got += " " + <-events + " " + <-events
	if got != "+"+env.ns+"/old -"+env.ns+"/old +new" {
		t.Errorf("got %s", got)
	}
}

func TestInformerRunsUntilItsLastUserReleasesItAndKeepsItsIndexes(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	env.Install(t, env.widget)
	o := env.operator()
	c := o.gated(kind(env.widget), &gadget{})
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
	if err := o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour); err == nil {
		t.Error("one owner added an index twice")
	}
	o.start()
	_, watches := o.awaitIdle()

	tc.Must(t, o.GetCache().RemoveInformer(t.Context(), &gadget{}))
	env.Apply(t, env.ns, env.gadget.Object("red", "colour: red"))
	c.awaitReconciles("red", 1)
	env.Uninstall(t, env.widget)
	tc.Await(t, "the feature's two informers to stop", func() bool { return o.proxy.Watches() == watches-2 })
	o.awaitGadgets("red", client.MatchingFields{"colour": "red"})
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
}

func TestSlowHandlerGetsEveryDeleteEvent(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	env.Apply(t, env.ns, env.gadget.Object("a"), env.gadget.Object("b"), env.gadget.Object("c"))
	o := env.operator()
	informer, err := o.GetCache().GetInformer(t.Context(), &gadget{})
	tc.Must(t, err)
	var known atomic.Int64
	release := make(chan struct{})
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { known.Add(1) },
		DeleteFunc: func(any) { <-release; known.Add(-1) },
	})
	tc.Must(t, err)
	o.start()
	tc.Await(t, "three objects", func() bool { return known.Load() == 3 })
	env.Uninstall(t, env.gadget)
	o.awaitState(kind(env.gadget), apis.Absent)
	o.proxy.Quiet(t, idle, nil)
	close(release)
	tc.Await(t, "three deletions", func() bool { return known.Load() == 0 })
}

func TestCacheThatFailsToBuildIsUnknownAndIsRetried(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.NewCache = func(cfg *rest.Config, opts cache.Options) (cache.Cache, error) {
			opts.ByObject = map[client.Object]cache.ByObject{&gadget{}: {}}
			return cache.New(cfg, opts)
		}
	})
	c := o.alwaysOn()
	o.start()
	o.awaitEvent("APIUnreadable", "ConfigMap")
	if err := o.GetClient().List(t.Context(), &corev1.ConfigMapList{}); !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
	env.Install(t, env.gadget)
	c.awaitReconciles("app", 1)
}

func TestReadsFailOnceListIsForbidden(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	o.start()
	o.awaitGadgets("")
	o.proxy.Set(tc.Status(403).When(tc.Under("/apis/" + env.gadget.Group + "/v1/")))
	o.proxy.CutStreams()
	tc.Await(t, "reads to fail", func() bool { return errors.Is(o.GetClient().List(t.Context(), &gadgets{}), gate.ErrUnknown) })
}

func TestReconcilerThatAsksForAnInformerOfAnAbsentKindGetsNoMatch(t *testing.T) {
	o := newTestEnv(t).operator()
	got := make(chan error, 1)
	tc.Must(t, ctrl.NewControllerManagedBy(o).Named(o.id).For(&corev1.ConfigMap{}).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			_, err := o.GetCache().GetInformer(ctx, newUnstructured(tc.NewCRD("Missing")))
			got <- err
			return reconcile.Result{}, nil
		})))
	o.start()
	if err := <-got; !meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
	tc.Eventually(t, o.Ready)
}
