package gate_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testcluster"
)

// calls are the ways to touch a gadget.
func (o *operator) calls(ctx context.Context) map[string]error {
	c, key := o.GetClient(), client.ObjectKey{Namespace: o.site.ns, Name: "x"}
	obj := &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	untyped := tc.Parse(o.t, o.site.gadget.Object("x"))
	partial := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: untyped.GetAPIVersion(), Kind: "GadgetList"}}
	_, mapping := o.GetRESTMapper().RESTMapping(untyped.GroupVersionKind().GroupKind())
	return map[string]error{
		"get": c.Get(ctx, key, &gadget{}), "list": c.List(ctx, &gadgets{}), "unstructured": c.Get(ctx, key, untyped), "metadata": c.List(ctx, partial),
		"uncached": o.GetAPIReader().List(ctx, &gadgets{}), "create": c.Create(ctx, obj), "delete": c.Delete(ctx, obj), "status": c.Status().Update(ctx, obj),
		"apply": c.Apply(ctx, client.ApplyConfigurationFromUnstructured(untyped), client.FieldOwner("test")), "mapping": mapping,
	}
}

func TestAbsentKindIsNoMatchAndUnknownOneIsAnotherError(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	expect := func(when string, noMatch bool) {
		t.Helper()
		for call, err := range o.calls(t.Context()) {
			if meta.IsNoMatchError(err) != noMatch || errors.Is(err, gate.ErrUnknown) == noMatch || apierrors.IsNotFound(err) {
				t.Errorf("%s, %s gives %v", when, call, err)
			}
		}
	}
	expect("before Start", true)
	o.proxy.Set(tc.Status(404))
	o.start()
	expect("behind a proxy with no route", false)
	o.proxy.Heal()
	o.sees(kind(s.gadget), apis.Absent)
	expect("while it is absent", true)
	o.proxy.Refuse()
	o.sees(kind(s.gadget), apis.Unknown)
	expect("in an outage after that", false)
	o.proxy.Heal()
}

func TestReconcilerIsRequeuedWhenAStateChanges(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	var mu sync.Mutex
	var last apis.State
	tc.Must(t, ctrl.NewControllerManagedBy(o).Named(o.id).For(&corev1.ConfigMap{}).
		WatchesRawSource(o.Requeue(kind(s.gadget), &corev1.ConfigMapList{})).
		Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
			mu.Lock()
			defer mu.Unlock()
			last = o.State(kind(s.gadget))
			return reconcile.Result{}, nil
		})))
	saw := func(state apis.State) {
		t.Helper()
		tc.Await(t, "a reconcile that sees "+state.String(), func() bool {
			mu.Lock()
			defer mu.Unlock()
			return last == state
		})
	}
	o.start()
	saw(apis.Absent)
	s.Install(t, s.gadget)
	saw(apis.Present)
	o.atRest()
	before := len(o.proxy.Requests(nil))
	for range 100 {
		o.State(kind(s.gadget))
	}
	if extra := o.proxy.Requests(nil)[before:]; len(extra) > 0 {
		t.Errorf("asking for the state sent %+v", extra)
	}
	o.proxy.Refuse()
	saw(apis.Unknown)
	o.proxy.Heal()
	s.Uninstall(t, s.gadget)
	saw(apis.Absent)
}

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

func TestCacheAndClientOptionsStillApply(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.DefaultNamespaces, opts.Cache.ReaderFailOnMissingInformer = nil, true
		opts.Client.Cache = &client.CacheOptions{Unstructured: true, EnableReadYourWritesConsistency: new(true)}
		opts.NewCache = func(cfg *rest.Config, opts cache.Options) (cache.Cache, error) {
			opts.DefaultTransform = cache.TransformStripManagedFields()
			return cache.New(cfg, opts)
		}
	})
	o.start()
	tc.Eventually(t, o.Ready)
	var notCached *cache.ErrResourceNotCached
	if err := o.GetCache().List(t.Context(), &corev1.SecretList{}); !errors.As(err, &notCached) {
		t.Errorf("got %v", err)
	}

	written := tc.Parse(t, s.gadget.Object("mine"))
	written.SetNamespace(s.ns)
	tc.Must(t, o.GetClient().Create(t.Context(), written))
	read := &unstructured.Unstructured{}
	read.SetGroupVersionKind(written.GroupVersionKind())
	tc.Must(t, o.GetClient().Get(t.Context(), client.ObjectKeyFromObject(written), read))
	if read.GetUID() != written.GetUID() || read.GetManagedFields() != nil {
		t.Errorf("got %v", read)
	}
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

func TestKindThatNobodyDeclaredIsNeverAbsentByMistake(t *testing.T) {
	s := newSite(t)
	broken, absent := tc.NewCRD("Metric"), tc.NewCRD("Missing")
	s.Apply(t, "", tc.BrokenAPI(broken.Group))
	o := s.operator()
	key := client.ObjectKey{Namespace: s.ns, Name: "app"}
	o.proxy.Set(tc.Status(404))
	errs := []error{o.GetAPIReader().Get(t.Context(), key, &corev1.ConfigMap{})}
	o.proxy.Heal()
	tc.Await(t, "the API to break", func() bool { return errors.Is(o.GetClient().Get(t.Context(), key, blank(broken)), gate.ErrUnknown) })
	_, byKind := o.GetRESTMapper().RESTMapping(schema.GroupKind{Group: broken.Group, Kind: broken.Kind})
	_, byResource := o.GetRESTMapper().KindFor(schema.GroupVersionResource{Group: broken.Group, Resource: broken.Plural()})
	for _, err := range append(errs, byKind, byResource) {
		if !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			t.Errorf("got %v", err)
		}
	}
	if err := o.GetClient().Get(t.Context(), key, blank(absent)); !meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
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

func TestRequiredKindThatChangesScopeUnseenWorks(t *testing.T) {
	s := newSite(t)
	own := tc.NewCRD("Own")
	s.Install(t, own)
	o := s.operator(func(_ *rest.Config, opts *ctrl.Options) { opts.Cache.DefaultNamespaces = nil })
	o.alwaysOn(blank(own))
	o.start()
	tc.Eventually(t, o.Ready)
	o.proxy.Refuse()
	s.Uninstall(t, own)
	own.ClusterScoped = true
	s.Install(t, own)
	o.proxy.Heal()
	tc.Eventually(t, func() error { return o.GetClient().Create(t.Context(), tc.Parse(t, own.Object("global"))) })
}
