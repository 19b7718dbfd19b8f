package gate_test

import (
	"context"
	"errors"
	"reflect"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// calls makes every kind of client call for a gadget, and returns their errors by name.
func (o *operator) calls(ctx context.Context) map[string]error {
	c, key := o.GetClient(), client.ObjectKey{Namespace: o.env.ns, Name: "x"}
	obj := &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	untyped := tc.Parse(o.t, o.env.gadget.Object("x"))
	partial := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: untyped.GetAPIVersion(), Kind: "GadgetList"}}
	_, mapping := o.GetRESTMapper().RESTMapping(untyped.GroupVersionKind().GroupKind())
	return map[string]error{
		"get": c.Get(ctx, key, &gadget{}), "list": c.List(ctx, &gadgets{}), "unstructured": c.Get(ctx, key, untyped), "metadata": c.List(ctx, partial),
		"uncached": o.GetAPIReader().List(ctx, &gadgets{}), "create": c.Create(ctx, obj), "delete": c.Delete(ctx, obj), "status": c.Status().Update(ctx, obj),
		"apply": c.Apply(ctx, client.ApplyConfigurationFromUnstructured(untyped), client.FieldOwner("test")), "mapping": mapping,
	}
}

func TestAbsentKindIsNoMatchAndUnknownOneIsAnotherError(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	expect := func(when string, noMatch bool) {
		t.Helper()
		for call, err := range o.calls(t.Context()) {
			if meta.IsNoMatchError(err) != noMatch || errors.Is(err, gate.ErrUnknown) == noMatch || apierrors.IsNotFound(err) || (gate.IgnoreAbsent(err) == nil) != noMatch {
				t.Errorf("%s, %s returns %v", when, call, err)
			}
		}
	}
	expect("before Start", true)
	o.proxy.Set(tc.Status(404))
	o.start()
	expect("behind a proxy with no route", false)
	o.proxy.Heal()
	o.awaitState(kind(env.gadget), apis.Absent)
	expect("while it is absent", true)
	o.proxy.Refuse()
	o.awaitState(kind(env.gadget), apis.Unknown)
	expect("in an outage after that", false)
	o.proxy.Heal()
}

func TestUndeclaredKindIsNeverAbsentByMistake(t *testing.T) {
	env := newTestEnv(t)
	broken, absent := tc.NewCRD("Metric"), tc.NewCRD("Missing")
	env.Apply(t, "", tc.BrokenAPI(broken.Group))
	o := env.operator()
	key := client.ObjectKey{Namespace: env.ns, Name: "app"}
	o.proxy.Set(tc.Status(404))
	errs := []error{o.GetAPIReader().Get(t.Context(), key, &corev1.ConfigMap{})}
	o.proxy.Heal()
	tc.Await(t, "the API to break", func() bool {
		return errors.Is(o.GetClient().Get(t.Context(), key, newUnstructured(broken)), gate.ErrUnknown)
	})
	_, byKind := o.GetRESTMapper().RESTMapping(schema.GroupKind{Group: broken.Group, Kind: broken.Kind})
	_, byResource := o.GetRESTMapper().KindFor(schema.GroupVersionResource{Group: broken.Group, Resource: broken.Plural()})
	for _, err := range append(errs, byKind, byResource) {
		if !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			t.Errorf("got %v", err)
		}
	}
	if err := o.GetClient().Get(t.Context(), key, newUnstructured(absent)); !meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}
}

func TestCacheAndClientOptionsStillApply(t *testing.T) {
	consistent := &client.CacheOptions{}
	field := reflect.ValueOf(consistent).Elem().FieldByName("EnableReadYourWritesConsistency")
	if !field.IsValid() {
		t.Skip("controller-runtime v0.24 has no EnableReadYourWritesConsistency")
	}
	field.Set(reflect.ValueOf(new(true)))
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.DefaultNamespaces, opts.Cache.ReaderFailOnMissingInformer = nil, true
		opts.Client.Cache = consistent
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

	written, read := &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: env.ns, Name: "mine"}}, &gadget{}
	tc.Must(t, o.GetClient().Create(t.Context(), written))
	tc.Must(t, o.GetClient().Get(t.Context(), client.ObjectKeyFromObject(written), read))
	if read.GetUID() != written.GetUID() || read.GetManagedFields() != nil {
		t.Errorf("got %v", read)
	}
}

func TestRequiredKindThatChangesScopeInAnOutageWorks(t *testing.T) {
	env := newTestEnv(t)
	own := tc.NewCRD("Own")
	env.Install(t, own)
	o := env.operator(func(_ *rest.Config, opts *ctrl.Options) { opts.Cache.DefaultNamespaces = nil })
	o.alwaysOn(newUnstructured(own))
	o.start()
	tc.Eventually(t, o.Ready)
	o.proxy.Refuse()
	env.Uninstall(t, own)
	own.ClusterScoped = true
	env.Install(t, own)
	o.proxy.Heal()
	tc.Eventually(t, func() error { return o.GetClient().Create(t.Context(), tc.Parse(t, own.Object("global"))) })
}
