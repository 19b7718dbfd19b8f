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

func TestHandlerHearsOfObjectsThatWentUnseenAndMayReadMeanwhile(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	s.Apply(t, s.ns, s.gadget.Object("old"))
	o := s.operator()
	informer, err := o.GetCache().GetInformer(t.Context(), &gadget{})
	tc.Must(t, err)
	heard := make(chan string, 10)
	hear := func(what string) func(any) {
		return func(obj any) {
			_ = o.GetCache().List(t.Context(), &gadgets{})
			key, _ := toolscache.DeletionHandlingMetaNamespaceKeyFunc(obj)
			heard <- what + key
		}
	}
	_, err = informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: hear("+"), DeleteFunc: hear("-")})
	tc.Must(t, err)
	o.start()
	got := <-heard

	// It goes straight from one scope to the other, with no Absent between.
	o.proxy.Refuse()
	s.Uninstall(t, s.gadget)
	s.gadget.ClusterScoped = true
	s.Install(t, s.gadget)
	s.Apply(t, "", s.gadget.Object("new"))
	o.proxy.Heal()
	if got += " " + <-heard + " " + <-heard; got != "+"+s.ns+"/old -"+s.ns+"/old +new" {
		t.Errorf("got %s", got)
	}
}

func TestInformerRunsUntilItsLastUserLetsGoAndKeepsItsIndexes(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	s.Install(t, s.widget)
	o := s.operator()
	w := o.gated(kind(s.widget), &gadget{})
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
	if err := o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour); err == nil {
		t.Error("one owner added an index twice")
	}
	o.start()
	_, watches := o.atRest()

	tc.Must(t, o.GetCache().RemoveInformer(t.Context(), &gadget{}))
	s.Apply(t, s.ns, s.gadget.Object("red", "colour: red"))
	w.reconciles("red", 1)
	s.Uninstall(t, s.widget)
	tc.Await(t, "the feature's two informers to stop", func() bool { return o.proxy.Watches() == watches-2 })
	o.lists("red", client.MatchingFields{"colour": "red"})
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
}

func TestSlowHandlerHearsOfEveryDeletion(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	s.Apply(t, s.ns, s.gadget.Object("a"), s.gadget.Object("b"), s.gadget.Object("c"))
	o := s.operator()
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
	s.Uninstall(t, s.gadget)
	o.sees(kind(s.gadget), apis.Absent)
	o.proxy.Quiet(t, idle, nil)
	close(release)
	tc.Await(t, "three deletions", func() bool { return known.Load() == 0 })
}

func TestCacheThatCouldNotBeMadeIsUnknownAndIsTriedAgain(t *testing.T) {
	s := newSite(t)
	o := s.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.NewCache = func(cfg *rest.Config, opts cache.Options) (cache.Cache, error) {
			opts.ByObject = map[client.Object]cache.ByObject{&gadget{}: {}}
			return cache.New(cfg, opts)
		}
	})
	w := o.alwaysOn()
	o.start()
	o.records("APIUnreadable", "ConfigMap")
	if err := o.GetClient().List(t.Context(), &corev1.ConfigMapList{}); !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
	s.Install(t, s.gadget)
	w.reconciles("app", 1)
}

func TestCacheThatMayNoLongerListStopsAnswering(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	o.start()
	o.lists("")
	o.proxy.Set(tc.Status(403).When(tc.Under("/apis/" + s.gadget.Group + "/v1/")))
	o.proxy.CutStreams()
	tc.Await(t, "reads to fail", func() bool { return errors.Is(o.GetClient().List(t.Context(), &gadgets{}), gate.ErrUnknown) })
}

func TestReconcilerThatAsksForAnInformerOfAnAbsentKindGetsNoMatch(t *testing.T) {
	o := newSite(t).operator()
	got := make(chan error, 1)
	tc.Must(t, ctrl.NewControllerManagedBy(o).Named(o.id).For(&corev1.ConfigMap{}).
		Complete(reconcile.Func(func(ctx context.Context, _ reconcile.Request) (reconcile.Result, error) {
			_, err := o.GetCache().GetInformer(ctx, blank(tc.NewCRD("Missing")))
			got <- err
			return reconcile.Result{}, nil
		})))
	o.start()
	if err := <-got; !meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
	tc.Eventually(t, o.Ready)
}
