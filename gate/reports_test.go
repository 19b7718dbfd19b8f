package gate_test

// Each test here is a failure that another project has reported.

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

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

func byObject(obj client.Object, selector labels.Set) tweak {
	return func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{obj: {Label: labels.SelectorFromSet(selector)}}
	}
}

// apisix-ingress-controller#2817
func TestOutageAtBootIsNotAbsence(t *testing.T) {
	t.Parallel()
	s := siteOn(t, tc.Start(t, bare))
	s.Install(t, s.gadget)
	s.StopAPIServer(t)

	// With a stock manager, either of these fails while the server is down.
	o := s.operator(byObject(&corev1.ConfigMap{}, labels.Set{"app": "x"}), func(cfg *rest.Config, _ *ctrl.Options) { *cfg = *s.Config() })
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
	always, installed, missing := o.alwaysOn(), o.gated(kind(s.gadget), &gadget{}), o.gated(kind(s.widget), &widget{})
	o.start()
	o.notReady("cannot reach the API server")
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || meta.IsNoMatchError(err) {
		t.Errorf("got %v", err)
	}

	s.StartAPIServer(t)
	s.Apply(t, s.ns, "{apiVersion: v1, kind: ConfigMap, metadata: {name: later, labels: {app: x}}}")
	always.reconciles("later", 1)
	installed.reconciles("later", 1)
	tc.Eventually(t, o.Ready)
	missing.wasSetUp(0)
	o.records("APIUnknown", "cannot reach the API server")
	if got := o.events("APIAbsent"); strings.Contains(fmt.Sprint(got), "Gadget") {
		t.Errorf("got %q", got)
	}
}

// envoyproxy/gateway#7871
func TestDiscoveryThatHangsIsUnknownAndRetried(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	always, w := o.alwaysOn(&gadget{}), o.gated(kind(s.gadget), &gadget{})
	o.proxy.Set(tc.Hang().When(tc.Discovery(s.gadget.Group)))
	o.start()
	o.records("APIUnknown", "no answer within 10s")
	always.reconciles("app", 1)
	w.wasSetUp(0)
	o.proxy.Heal()
	w.reconciles("app", 1)
}

// cluster-api-control-plane-provider-kamaji#340
func TestForbiddenProbeNamesRBACAndDropsNoWatch(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	w := o.alwaysOn(&gadget{})
	forbid := tc.Status(403).When(tc.Discovery(s.gadget.Group))
	o.proxy.Set(forbid)
	o.start()
	w.reconciles("app", 1)
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || !strings.Contains(err.Error(), "RBAC") {
		t.Errorf("got %v", err)
	}
	o.records("APIUnknown", "system:discovery")
	o.proxy.Heal()
	s.Apply(t, s.ns, s.gadget.Object("first"))
	w.reconciles("first", 1)

	o.proxy.Set(forbid)
	s.Install(t, s.widget) // This prompts a look at the group.
	o.sees(kind(s.gadget), apis.Unknown)
	s.Apply(t, s.ns, s.gadget.Object("second"))
	w.reconciles("second", 1)
	o.lists("first second")
}

// controller-runtime#2456
func TestByObjectOfAnAbsentKindAppliesLater(t *testing.T) {
	s := newSite(t)
	o := s.operator(byObject(&gadget{}, labels.Set{"app": "wanted"}))
	w := o.alwaysOn(&gadget{})
	o.start()
	w.reconciles("app", 1)
	s.Install(t, s.gadget)
	s.Apply(t, s.ns, s.gadget.Object("unwanted"), s.gadget.Object("wanted"))
	w.reconciles("wanted", 1)
	o.lists("wanted")
}

// kong-operator#3861
func TestIndexOnAnAbsentKindWorksLaterAndAgain(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour))
	o.start()
	tc.Eventually(t, o.Ready)
	red := client.MatchingFields{"colour": "red"}
	for _, name := range []string{"first", "second"} {
		o.sees(kind(s.gadget), apis.Absent)
		if err := o.GetClient().List(t.Context(), &gadgets{}, red); !meta.IsNoMatchError(err) {
			t.Errorf("got %v", err)
		}
		s.Install(t, s.gadget)
		s.Apply(t, s.ns, s.gadget.Object("other", "colour: blue"), s.gadget.Object(name, "colour: red"))
		o.lists(name, red)
		s.Uninstall(t, s.gadget)
	}
}

// controller-runtime#2983
func TestFiveReinstallsReconcileEachTimeAndLeakNothing(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	always, w := o.alwaysOn(&gadget{}), o.worker(&gadget{}, &corev1.Secret{})
	tc.Must(t, o.When(w.name, kind(s.gadget), func(mgr ctrl.Manager) error {
		// The informer of ConfigMaps outlives the run, and keeps the index.
		return errors.Join(mgr.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name), w.SetupWithManager(mgr))
	}))
	o.start()
	goroutines, watches := o.atRest()
	for round := range 5 {
		object := fmt.Sprint("round-", round)
		s.Install(t, s.gadget)
		s.Apply(t, s.ns, s.gadget.Object(object))
		always.reconciles(object, 1)
		w.reconciles(object, 1)
		var list corev1.ConfigMapList
		if err := o.GetClient().List(t.Context(), &list, client.MatchingFields{"name": "app"}); err != nil || len(list.Items) != 1 {
			t.Errorf("got %d objects and %v", len(list.Items), err)
		}
		s.Uninstall(t, s.gadget)
		w.stops()
		o.returnsTo(goroutines, watches)
	}
	w.wasSetUp(5)
}

// gardener#4802
func TestRequestsForADeletedKindCease(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	objects := tc.Under("/apis/" + s.gadget.Group + "/v1/")
	// One may watch CRDs, and the other has to poll.
	user := s.User(t, s.ns, tc.Rule("list watch", "configmaps"), tc.Rule("list watch", "gadgets."+s.gadget.Group))
	operators := []*operator{s.operator(), s.operator(as(user))}
	for _, o := range operators {
		always, w := o.alwaysOn(&gadget{}), o.gated(kind(s.gadget), &gadget{})
		o.start()
		always.reconciles("app", 1)
		w.reconciles("app", 1)
	}
	s.Uninstall(t, s.gadget)
	for _, o := range operators {
		o.sees(kind(s.gadget), apis.Absent)
	}
	for _, o := range operators {
		before := len(o.proxy.Requests(objects))
		for _, reader := range []client.Reader{o.GetClient(), o.GetAPIReader(), o.GetCache()} {
			if err := reader.Get(t.Context(), client.ObjectKey{Namespace: s.ns, Name: "x"}, &gadget{}); !meta.IsNoMatchError(err) {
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
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	g, w := kind(s.gadget), kind(s.widget)
	one, other, all, either := o.gated(g), o.gated(w), o.gated(apis.All(g, w)), o.gated(apis.Any(g, w))
	o.start()
	one.reconciles("app", 1)
	either.reconciles("app", 1)
	o.sees(w, apis.Absent)
	other.wasSetUp(0)
	all.wasSetUp(0)

	s.Install(t, s.widget)
	all.reconciles("app", 1)
	s.Uninstall(t, s.gadget)
	one.stops()
	all.stops()
	either.reconciles("app", 2) // Its setup may have chosen the kind that has gone.
	either.wasSetUp(2)
	s.Apply(t, s.ns, tc.ConfigMap("later"))
	other.reconciles("later", 1)
	other.wasSetUp(1)
}

// external-dns#6520
func TestVersionThatIsNotServedIsAbsentAndNamesTheOthers(t *testing.T) {
	s := newSite(t)
	s.gadget.Versions = []string{"v2", "-v1"}
	s.Install(t, s.gadget)
	o := s.operator()
	w := o.gated(kind(s.gadget), &gadget{})
	o.start()
	const says = "is served as v2, not v1"
	o.records("APIAbsent", says)
	tc.Eventually(t, o.Ready)
	if err := o.GetClient().List(t.Context(), &gadgets{}); !meta.IsNoMatchError(err) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v", err)
	}
	w.wasSetUp(0)

	s.gadget.Versions = []string{"v2", "v1"}
	s.Apply(t, "", s.gadget.String())
	w.reconciles("app", 1)
}

// percona-server-mongodb-operator#1847
func TestBrokenAggregatedAPIAffectsOnlyWhatNeedsIt(t *testing.T) {
	s := newSite(t)
	broken := apis.Kind{Group: tc.Unique() + ".example.com", Kind: "Metric"}
	s.Apply(t, "", tc.BrokenAPI(broken.Group))
	o := s.operator()
	w, metrics := o.gated(kind(s.gadget), &gadget{}), o.gated(broken)
	o.start()
	o.records("APIUnknown", broken.String())
	s.Install(t, s.gadget)
	w.reconciles("app", 1)
	tc.Eventually(t, o.Ready)
	tc.Must(t, o.GetClient().Create(t.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: s.ns, Name: "written"}}))
	metrics.wasSetUp(0)
}

// crossplane#7728
func TestStandbyRunsNoControllerAndLeaksNoHandler(t *testing.T) {
	s := newSite(t)
	electing := func(_ *rest.Config, opts *ctrl.Options) {
		opts.LeaderElection, opts.LeaderElectionID, opts.LeaderElectionReleaseOnCancel = true, "lock", true
		opts.LeaseDuration, opts.RenewDeadline, opts.RetryPeriod = new(tc.Limit), new(tc.Limit/2), new(500*time.Millisecond)
	}
	leader, standby := s.operator(electing), s.operator(electing)
	led, held := leader.gated(kind(s.gadget), &gadget{}), standby.gated(kind(s.gadget), &gadget{})
	tc.Must(t, standby.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
	leader.start()
	<-leader.Elected()
	standby.start()
	goroutines, watches := standby.atRest()

	for round := range 3 {
		s.Install(t, s.gadget)
		led.reconciles("app", round+1)
		tc.Await(t, "the standby's setup", func() bool { return held.setups.Load() == int64(round+1) })
		tc.Eventually(t, standby.Ready)
		s.Uninstall(t, s.gadget)
		led.stops()
		standby.sees(kind(s.gadget), apis.Absent)
		standby.returnsTo(goroutines, watches)
	}
	s.Install(t, s.gadget)
	led.reconciles("app", 4)
	if n := held.count("app"); n > 0 || held.running.Load() > 0 {
		t.Errorf("the standby runs, and has reconciled %d times", n)
	}

	leader.stop()
	<-standby.Elected()
	if led.running.Load() > 0 {
		t.Error("the lease was given up before the feature had stopped")
	}
	held.reconciles("app", 1)
}

// crossplane#6884
func TestSetupThatFailsIsRetried(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	w := o.worker(&gadget{})
	var tries atomic.Int64
	tc.Must(t, o.When(w.name, kind(s.gadget), func(mgr ctrl.Manager) error {
		err := errors.Join(mgr.GetFieldIndexer().IndexField(t.Context(), &gadget{}, "colour", colour), w.SetupWithManager(mgr))
		switch tries.Add(1) {
		case 1:
			return errors.New("not today")
		case 2:
			panic("nor today")
		}
		return err
	}))
	o.start()
	w.reconciles("app", 1)
	w.wasSetUp(3)
	o.records("FeatureFailed", "not today")
	o.records("FeatureFailed", "panic: nor today")
	if n := w.count("app"); n != 1 {
		t.Errorf("%d reconciles, so a controller of a failed setup ran", n)
	}
}

// controller-runtime#3303
func TestKindThatReturnsWithAnotherScopeOrPluralWorks(t *testing.T) {
	s := newSite(t)
	o := s.operator(func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.ByObject = map[client.Object]cache.ByObject{&gadget{}: {Namespaces: map[string]cache.Config{s.ns: {}}}}
	})
	always, w := o.alwaysOn(&gadget{}), o.gated(kind(s.gadget), &gadget{})
	o.start()
	for _, shape := range []struct{ name, namespace, plural string }{{"a", s.ns, "gadgets"}, {"b", "", "gadgets"}, {"c", s.ns, "gadgetry"}} {
		s.gadget.ClusterScoped, s.gadget.Resource = shape.namespace == "", shape.plural
		s.Install(t, s.gadget)
		o.sees(kind(s.gadget), apis.Present)

		obj := &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: shape.namespace, Name: shape.name}}
		tc.Must(t, o.GetClient().Create(t.Context(), obj))
		tc.Must(t, o.GetAPIReader().Get(t.Context(), client.ObjectKeyFromObject(obj), obj))
		always.reconciles(shape.name, 1)
		w.reconciles(shape.name, 1)
		o.lists(shape.name)
		if namespaced, err := o.GetClient().IsObjectNamespaced(obj); err != nil || namespaced == s.gadget.ClusterScoped {
			t.Errorf("got %t and %v", namespaced, err)
		}
		s.Uninstall(t, s.gadget)
		o.sees(kind(s.gadget), apis.Absent)
	}
}

// kubernetes#125471
func TestEstablishedDefinitionStartsNothingBeforeDiscoveryListsIt(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	w := o.gated(kind(s.gadget), &gadget{})
	o.start()
	o.atRest()
	o.proxy.Set(tc.Status(404).When(tc.Discovery(s.gadget.Group)))
	s.Install(t, s.gadget)
	o.proxy.More(t, 40, tc.Discovery(s.gadget.Group))
	w.wasSetUp(0)
	o.proxy.Heal()
	w.reconciles("app", 1)
}
