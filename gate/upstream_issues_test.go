package gate_test

// Each test here reproduces an issue that was reported in another project.

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func byObject(obj client.Object, selector labels.Set) option {
	return func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{obj: {Label: labels.SelectorFromSet(selector)}}
	}
}

// apisix-ingress-controller#2817
func TestOutageAtBootIsNotAbsence(t *testing.T) {
	t.Parallel()
	env := newTestEnvOn(t, tc.Start(t, apiServerOnly))
	env.Install(t, env.gadget)
	env.StopAPIServer(t)

	// With a default manager, either of these fails while the server is down.
	o := env.operator(byObject(&corev1.ConfigMap{}, labels.Set{"app": "x"}), func(cfg *rest.Config, _ *ctrl.Options) { *cfg = *env.Config() })
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
	always, installed, missing := o.alwaysOn(), o.gated(kind(env.gadget), &gadget{}), o.gated(kind(env.widget), &widget{})
	o.start()
	o.awaitNotReady("cannot reach the API server")
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}

	env.StartAPIServer(t)
	env.Apply(t, env.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: later, labels: {app: x}}}")
	always.awaitReconciles("later", 1)
	installed.awaitReconciles("later", 1)
	tc.Eventually(t, o.Ready)
	missing.checkSetups(0)
	o.awaitEvent("APIUnknown", "cannot reach the API server")
	if got := o.events("APIAbsent"); strings.Contains(fmt.Sprint(got), "Gadget") {
		t.Errorf("got %q", got)
	}
}

// envoyproxy/gateway#7871
func TestDiscoveryThatHangsIsUnknownAndRetried(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	always, c := o.alwaysOn(&gadget{}), o.gated(kind(env.gadget), &gadget{})
	o.proxy.Set(tc.Hang().When(tc.Discovery(env.gadget.Group)))
	o.start()
	o.awaitEvent("APIUnknown", "no answer within 10s")
	always.awaitReconciles("app", 1)
	c.checkSetups(0)
	o.proxy.Heal()
	c.awaitReconciles("app", 1)
}

// cluster-api-control-plane-provider-kamaji#340
func TestForbiddenDiscoveryNamesRBACAndDropsNoWatch(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	c := o.alwaysOn(&gadget{})
	forbid := tc.Status(403).When(tc.Discovery(env.gadget.Group))
	o.proxy.Set(forbid)
	o.start()
	c.awaitReconciles("app", 1)
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || !strings.Contains(err.Error(), "RBAC") {
		t.Errorf("got %v", err)
	}
	o.awaitEvent("APIUnknown", "system:discovery")
	o.proxy.Heal()
	env.Apply(t, env.ns, env.gadget.Object("first"))
	c.awaitReconciles("first", 1)

	o.proxy.Set(forbid)
	env.Install(t, env.widget) // This triggers a discovery request for the group.
	o.awaitState(kind(env.gadget), apis.Unknown)
	env.Apply(t, env.ns, env.gadget.Object("second"))
	c.awaitReconciles("second", 1)
	o.awaitGadgets("first second")
}

// controller-runtime#2456
func TestByObjectOfAnAbsentKindAppliesLater(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator(byObject(&gadget{}, labels.Set{"app": "wanted"}))
	c := o.alwaysOn(&gadget{})
	o.start()
	c.awaitReconciles("app", 1)
	env.Install(t, env.gadget)
	env.Apply(t, env.ns, env.gadget.Object("unwanted"), env.gadget.Object("wanted"))
	c.awaitReconciles("wanted", 1)
	o.awaitGadgets("wanted")
}

// kong-operator#3861
func TestIndexOnAnAbsentKindWorksLaterAndAgain(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
	o.start()
	tc.Eventually(t, o.Ready)
	red := client.MatchingFields{"colour": "red"}
	for _, name := range []string{"first", "second"} {
		o.awaitState(kind(env.gadget), apis.Absent)
		if err := o.GetClient().List(t.Context(), &gadgets{}, red); !meta.IsNoMatchError(err) {
			t.Errorf("got %v", err)
		}
		env.Install(t, env.gadget)
		env.Apply(t, env.ns, env.gadget.Object("other", "colour: blue"), env.gadget.Object(name, "colour: red"))
		o.awaitGadgets(name, red)
		env.Uninstall(t, env.gadget)
	}
}

// controller-runtime#2983
func TestFiveReinstallsReconcileEachTimeAndLeakNothing(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	always, c := o.alwaysOn(&gadget{}), o.newController(&gadget{}, &corev1.Secret{})
	tc.Must(t, o.When(c.name, kind(env.gadget), func(mgr ctrl.Manager) error {
		// The informer of ConfigMaps outlives the run, and keeps the index.
		return errors.Join(mgr.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name), c.SetupWithManager(mgr))
	}))
	o.start()
	goroutines, watches := o.awaitIdle()
	for round := range 5 {
		object := fmt.Sprint("round-", round)
		env.Install(t, env.gadget)
		env.Apply(t, env.ns, env.gadget.Object(object))
		always.awaitReconciles(object, 1)
		c.awaitReconciles(object, 1)
		var list corev1.ConfigMapList
		if err := o.GetClient().List(t.Context(), &list, client.MatchingFields{"name": "app"}); err != nil || len(list.Items) != 1 {
			t.Errorf("got %d objects and %v", len(list.Items), err)
		}
		env.Uninstall(t, env.gadget)
		c.awaitStopped()
		o.awaitBaseline(goroutines, watches)
	}
	c.checkSetups(5)
}

// gardener#4802
func TestRequestsForADeletedKindCease(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	objects := tc.Under("/apis/" + env.gadget.Group + "/v1/")
	// One may watch CRDs, and the other has to poll.
	user := env.User(t, env.ns, tc.Rule("list watch", "configmaps"), tc.Rule("list watch", "gadgets."+env.gadget.Group))
	operators := []*operator{env.operator(), env.operator(impersonate(user))}
	for _, o := range operators {
		always, c := o.alwaysOn(&gadget{}), o.gated(kind(env.gadget), &gadget{})
		o.start()
		always.awaitReconciles("app", 1)
		c.awaitReconciles("app", 1)
	}
	env.Uninstall(t, env.gadget)
	for _, o := range operators {
		o.awaitState(kind(env.gadget), apis.Absent)
	}
	for _, o := range operators {
		before := len(o.proxy.Requests(objects))
		for _, reader := range []client.Reader{o.GetClient(), o.GetAPIReader(), o.GetCache()} {
			if err := reader.Get(t.Context(), client.ObjectKey{Namespace: env.ns, Name: "x"}, &gadget{}); !meta.IsNoMatchError(err) {
				t.Errorf("got %v", err)
			}
		}
		// An informer that was left running would try again within this time.
		o.proxy.Quiet(t, 2*idle, objects)
		if late := o.proxy.Requests(objects)[before:]; len(late) > 1 {
			t.Errorf("it sent %+v", late)
		}
	}
}

// opentelemetry-operator#5571
func TestEachKindOfAGroupHasItsOwnState(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	g, w := kind(env.gadget), kind(env.widget)
	one, other, all, either := o.gated(g), o.gated(w), o.gated(apis.All(g, w)), o.gated(apis.Any(g, w))
	o.start()
	one.awaitReconciles("app", 1)
	either.awaitReconciles("app", 1)
	o.awaitState(w, apis.Absent)
	other.checkSetups(0)
	all.checkSetups(0)

	env.Install(t, env.widget)
	all.awaitReconciles("app", 1)
	env.Uninstall(t, env.gadget)
	one.awaitStopped()
	all.awaitStopped()
	either.awaitReconciles("app", 2) // Its setup may have chosen the kind that has gone.
	either.checkSetups(2)
	env.Apply(t, env.ns, tc.ConfigMap("later"))
	other.awaitReconciles("later", 1)
	other.checkSetups(1)
}

// external-dns#6520
func TestVersionThatIsNotServedIsAbsentAndNamesTheOthers(t *testing.T) {
	env := newTestEnv(t)
	env.gadget.Versions = []string{"v2", "-v1"}
	env.Install(t, env.gadget)
	o := env.operator()
	c := o.gated(kind(env.gadget), &gadget{})
	o.start()
	const want = "is served as v2, not v1"
	o.awaitEvent("APIAbsent", want)
	tc.Eventually(t, o.Ready)
	if err := o.GetClient().List(t.Context(), &gadgets{}); !meta.IsNoMatchError(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v", err)
	}
	c.checkSetups(0)

	env.gadget.Versions = []string{"v2", "v1"}
	env.Apply(t, "", env.gadget.String())
	c.awaitReconciles("app", 1)
}

// percona-server-mongodb-operator#1847
func TestBrokenAggregatedAPIAffectsOnlyWhatNeedsIt(t *testing.T) {
	env := newTestEnv(t)
	broken := apis.Kind{Group: tc.Unique() + ".example.com", Kind: "Metric"}
	env.Apply(t, "", tc.BrokenAPI(broken.Group))
	o := env.operator()
	c, metrics := o.gated(kind(env.gadget), &gadget{}), o.gated(broken)
	o.start()
	o.awaitEvent("APIUnknown", broken.String())
	env.Install(t, env.gadget)
	c.awaitReconciles("app", 1)
	tc.Eventually(t, o.Ready)
	tc.Must(t, o.GetClient().Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: env.ns, Name: "written"}}))
	metrics.checkSetups(0)
}

// crossplane#7728
func TestStandbyRunsNoControllerAndLeaksNoHandler(t *testing.T) {
	env := newTestEnv(t)
	leader, standby := env.operator(withLeaderElection), env.operator(withLeaderElection)
	onLeader, onStandby := leader.gated(kind(env.gadget), &gadget{}), standby.gated(kind(env.gadget), &gadget{})
	tc.Must(t, standby.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
	leader.start()
	<-leader.Elected()
	standby.start()
	goroutines, watches := standby.awaitIdle()

	for round := range 3 {
		env.Install(t, env.gadget)
		onLeader.awaitReconciles("app", round+1)
		tc.Await(t, "the standby's setup", func() bool { return onStandby.setups.Load() == int64(round+1) })
		tc.Eventually(t, standby.Ready)
		env.Uninstall(t, env.gadget)
		onLeader.awaitStopped()
		standby.awaitState(kind(env.gadget), apis.Absent)
		standby.awaitBaseline(goroutines, watches)
	}
	env.Install(t, env.gadget)
	onLeader.awaitReconciles("app", 4)
	if n := onStandby.count("app"); n > 0 || onStandby.running.Load() > 0 {
		t.Errorf("the standby runs, and has reconciled %d times", n)
	}

	leader.stop()
	<-standby.Elected()
	if onLeader.running.Load() > 0 {
		t.Error("the lease was given up before the feature had stopped")
	}
	onStandby.awaitReconciles("app", 1)
}

// crossplane#6884
func TestSetupThatFailsIsRetried(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	c := o.newController(&gadget{})
	var tries atomic.Int64
	tc.Must(t, o.When(c.name, kind(env.gadget), func(mgr ctrl.Manager) error {
		err := errors.Join(mgr.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour), c.SetupWithManager(mgr))
		switch tries.Add(1) {
		case 1:
			return errors.New("not today")
		case 2:
			panic("nor today")
		}
		return err
	}))
	o.start()
	c.awaitReconciles("app", 1)
	c.checkSetups(3)
	o.awaitEvent("FeatureFailed", "not today")
	o.awaitEvent("FeatureFailed", "panic: nor today")
	if n := c.count("app"); n != 1 {
		t.Errorf("%d reconciles, so a controller of a failed setup ran", n)
	}
}

// controller-runtime#3303
func TestKindThatReturnsWithAnotherScopeOrPluralWorks(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{&gadget{}: {Namespaces: map[string]cache.Config{env.ns: {}}}}
	})
	always, c := o.alwaysOn(&gadget{}), o.gated(kind(env.gadget), &gadget{})
	o.start()
	for _, mapping := range []struct{ name, namespace, plural string }{{"a", env.ns, "gadgets"}, {"b", "", "gadgets"}, {"c", env.ns, "gadgetry"}} {
		env.gadget.ClusterScoped, env.gadget.Resource = mapping.namespace == "", mapping.plural
		env.Install(t, env.gadget)
		o.awaitState(kind(env.gadget), apis.Present)

		obj := &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: mapping.namespace, Name: mapping.name}}
		tc.Must(t, o.GetClient().Create(t.Context(), obj))
		tc.Must(t, o.GetAPIReader().Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
		always.awaitReconciles(mapping.name, 1)
		c.awaitReconciles(mapping.name, 1)
		o.awaitGadgets(mapping.name)
		if namespaced, err := o.GetClient().IsObjectNamespaced(obj); err != nil || namespaced == env.gadget.ClusterScoped {
			t.Errorf("got %t and %v", namespaced, err)
		}
		env.Uninstall(t, env.gadget)
		o.awaitState(kind(env.gadget), apis.Absent)
	}
}

// kubernetes#125471
func TestEstablishedDefinitionStartsNothingBeforeDiscoveryListsIt(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	c := o.gated(kind(env.gadget), &gadget{})
	o.start()
	o.awaitIdle()
	o.proxy.Set(tc.Status(404).When(tc.Discovery(env.gadget.Group)))
	env.Install(t, env.gadget)
	o.proxy.More(t, 40, tc.Discovery(env.gadget.Group))
	c.checkSetups(0)
	o.proxy.Heal()
	c.awaitReconciles("app", 1)
}
