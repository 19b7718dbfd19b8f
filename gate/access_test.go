package gate_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// An asker is a controller of ConfigMaps that asks about gadgets, and runs again only when Requeue fires.
type asker struct {
	t          *testing.T
	reconciles atomic.Int64
	mu         sync.Mutex
	last       map[string]gate.Access
}

func (o *operator) asker(watched []client.Object, verbs ...gate.Verb) *asker {
	a := &asker{t: o.t, last: map[string]gate.Access{}}
	b := ctrl.NewControllerManagedBy(o).Named(tc.Unique()).For(&corev1.ConfigMap{}).WatchesRawSource(o.Requeue(kind(o.env.gadget), &corev1.ConfigMapList{}))
	for _, obj := range watched {
		b = b.Watches(obj, handler.Funcs{})
	}
	tc.Must(o.t, b.Complete(reconcile.Func(func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		access := o.Access(ctx, kind(o.env.gadget), req.Namespace, verbs...)
		a.mu.Lock()
		defer a.mu.Unlock()
		a.last[req.Namespace] = access
		a.reconciles.Add(1)
		return reconcile.Result{}, nil
	})))
	return a
}

func (a *asker) await(namespace string, state gate.AccessState, message string) {
	a.t.Helper()
	tc.Eventually(a.t, func() error {
		a.mu.Lock()
		defer a.mu.Unlock()
		if got := a.last[namespace]; got.State != state || !strings.Contains(got.Message, message) {
			return fmt.Errorf("the last reconcile in %s saw %+v, want %s with %q", namespace, got, state, message)
		}
		return nil
	})
}

// grant replaces the user's rules in a namespace. It may record Events and cache ConfigMaps, and has these verbs on gadgets.
func (env *testEnv) grant(user *rest.Config, namespace, onGadgets string) {
	name, rules := user.Impersonate.UserName, `{apiGroups: [""], resources: [events], verbs: [create]}, {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}`
	if onGadgets != "" {
		rules += `, {apiGroups: [` + env.gadget.Group + `], resources: [gadgets], verbs: [` + onGadgets + `]}`
	}
	env.Apply(env.t, namespace,
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "+name+"}, rules: ["+rules+"]}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: "+name+"}, roleRef: {kind: Role, name: "+name+"}, subjects: [{kind: User, name: "+name+"}]}")
}

const read = "list, watch"

func TestAccessFollowsTheRightsOfAWatchedKind(t *testing.T) {
	env := newTestEnv(t)
	user := env.User(t, env.ns)
	env.grant(user, env.ns, "")
	o := env.operator(impersonate(user))
	a := o.asker([]client.Object{&gadget{}})
	o.start()
	a.await(env.ns, gate.Absent, "does not serve")
	env.Install(t, env.gadget)
	a.await(env.ns, gate.Forbidden, "grant list, watch on gadgets."+env.gadget.Group+" in the namespace "+env.ns)
	if o.State(kind(env.gadget)) != apis.Present {
		t.Error("a missing right has changed the kind's state")
	}
	o.proxy.More(t, 4, tc.Under("/apis/"+env.gadget.Group+"/v1/namespaces/"))
	if n := countWatchErrors(env.gadget.Group); n != 1 {
		t.Errorf(`"Failed to watch" was logged %d times`, n)
	}

	env.grant(user, env.ns, read)
	a.await(env.ns, gate.Usable, "served")
	o.awaitGadgets("")
	env.grant(user, env.ns, "")
	tc.Await(t, "the authorizer to notice", func() bool {
		return apierrors.IsForbidden(o.GetAPIReader().List(t.Context(), &gadgets{}, client.InNamespace(env.ns)))
	})
	o.proxy.CutStreams()
	a.await(env.ns, gate.Forbidden, "list, watch")
}

func TestKindThatMayBeListedButNotWatchedIsForbiddenAndLoggedOnce(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	user := env.User(t, env.ns)
	env.grant(user, env.ns, "")
	o := env.operator(impersonate(user))
	a := o.asker([]client.Object{&gadget{}})
	o.start()
	a.await(env.ns, gate.Forbidden, "watch")
	env.grant(user, env.ns, "list")
	for _, names := range []string{"a", "a b"} {
		env.Apply(t, env.ns, env.gadget.Object(names[len(names)-1:]))
		o.awaitGadgets(names)
		if got := o.Access(t.Context(), kind(env.gadget), env.ns); got.State != gate.Forbidden {
			t.Errorf("got %+v", got)
		}
	}
	if n := countWatchErrors(env.gadget.Group); n != 1 {
		t.Errorf(`"Failed to watch" was logged %d times`, n)
	}
}

func TestAccessReviewsAKindWithNoInformerAndTheVerbsThatItIsGiven(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	user := env.User(t, env.ns)
	env.grant(user, env.ns, "")
	o := env.operator(impersonate(user))
	reader, writer := o.asker(nil), o.asker(nil, gate.Create, gate.Delete)
	o.start()
	reader.await(env.ns, gate.Forbidden, "grant list, watch on")
	writer.await(env.ns, gate.Forbidden, "grant create, delete on")
	env.grant(user, env.ns, "create, delete")
	writer.await(env.ns, gate.Usable, "")
	reader.await(env.ns, gate.Forbidden, "")
	env.grant(user, env.ns, "create, delete, list, watch")
	reader.await(env.ns, gate.Usable, "")

	isReview := tc.Under("/apis/authorization.k8s.io/")
	before := len(o.proxy.Requests(isReview))
	const times = 100
	for range times {
		o.Access(t.Context(), kind(env.gadget), env.ns, gate.Create)
	}
	if len(o.proxy.Requests(isReview)) >= before+times || len(o.proxy.Requests(tc.Under("/apis/"+env.gadget.Group+"/v1/namespaces/"))) > 0 {
		t.Error("asking has repeated a review, or has started an informer")
	}

	env.grant(user, env.ns, "create, list, watch")
	tc.Await(t, "a refused delete", func() bool {
		return apierrors.IsForbidden(o.GetClient().Delete(t.Context(), &gadget{ObjectMeta: metav1.ObjectMeta{Namespace: env.ns, Name: "none"}}))
	})
	if got := o.Access(t.Context(), kind(env.gadget), env.ns, gate.Delete); got.State != gate.Forbidden {
		t.Errorf("after a 403, got %+v", got)
	}
	writer.await(env.ns, gate.Forbidden, "grant delete on")

	// A right that is taken away is noticed with no request for it too.
	env.grant(user, env.ns, "create")
	reader.await(env.ns, gate.Forbidden, "grant list, watch on")
}

func TestGrantInManyNamespacesRequeuesAFewTimes(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	user, cached := env.User(t, env.ns), map[string]cache.Config{}
	for range 20 {
		ns := env.Namespace(t)
		cached[ns] = cache.Config{}
		env.grant(user, ns, "")
		env.Apply(t, ns, tc.ConfigMap("app"))
	}
	o := env.operator(impersonate(user), func(_ *rest.Config, opts *ctrl.Options) { opts.Cache.DefaultNamespaces = cached })
	a := o.asker(nil, gate.Create, gate.Update, gate.Patch, gate.Delete)
	o.start()
	for ns := range cached {
		a.await(ns, gate.Forbidden, "")
	}
	before, name := a.reconciles.Load(), user.Impersonate.UserName
	env.Apply(t, "",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "+name+"}, rules: [{apiGroups: ["+env.gadget.Group+"], resources: [gadgets], verbs: ['*']}]}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: "+name+"}, roleRef: {kind: ClusterRole, name: "+name+"}, subjects: [{kind: User, name: "+name+"}]}")
	for ns := range cached {
		a.await(ns, gate.Usable, "")
	}
	if each := int(a.reconciles.Load()-before) / len(cached); each > 3 {
		t.Errorf("each object was reconciled %d times", each)
	}
}

func TestNamespaceThatTheCacheLeavesOutIsNotUsable(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o, other := env.operator(), env.Namespace(t)
	o.start()
	tc.Eventually(t, o.Ready)
	check := func(want apis.Reason, verbs ...gate.Verb) {
		t.Helper()
		if got := o.Access(t.Context(), kind(env.gadget), other, verbs...); got.Reason != want || (got.State == gate.Usable) != (want == apis.Served) {
			t.Errorf("for %v got %+v, want %s", verbs, got, want)
		}
	}
	check(apis.NotCached)
	check(apis.Served, gate.Create) // It may only write.
	o.awaitGadgets("")
	check(apis.NotCached, gate.Create)
}

func TestReviewThatFailsIsUnknownUntilItIsAnswered(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	o.proxy.Set(tc.Status(403).When(tc.Under("/apis/authorization.k8s.io/")))
	a := o.asker(nil, gate.Create)
	o.start()
	a.await(env.ns, gate.Unknown, "could not tell whether the operator may create")
	o.proxy.Heal()
	a.await(env.ns, gate.Usable, "")
}

func TestRightThatIsMissingInOneNamespaceSpoilsNoOther(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	noGadgets, nothing := env.Namespace(t), env.Namespace(t)
	user := env.User(t, env.ns)
	env.grant(user, env.ns, read)
	env.grant(user, noGadgets, "")
	for _, ns := range []string{env.ns, noGadgets, nothing} {
		env.Apply(t, ns, tc.ConfigMap("app"), env.gadget.Object("mine"))
	}
	o := env.operator(impersonate(user), func(_ *rest.Config, opts *ctrl.Options) {
		opts.Cache.DefaultNamespaces = map[string]cache.Config{env.ns: {}, noGadgets: {}, nothing: {}}
	})
	a := o.asker([]client.Object{&gadget{}})
	o.start()
	a.await(env.ns, gate.Usable, "")
	a.await(noGadgets, gate.Forbidden, noGadgets)
	tc.Eventually(t, o.Ready)
	o.awaitGadgets("mine", client.InNamespace(env.ns))
	tc.Must(t, o.GetClient().Get(t.Context(), client.ObjectKey{Namespace: env.ns, Name: "mine"}, &gadget{}))
	for _, ns := range []string{noGadgets, ""} {
		if err := o.GetClient().List(t.Context(), &gadgets{}, client.InNamespace(ns)); !errors.Is(err, gate.ErrUnknown) {
			t.Errorf("a list in %q returned %v", ns, err)
		}
		if got := o.Access(t.Context(), kind(env.gadget), ns); got.State != gate.Forbidden {
			t.Errorf("in %q, got %+v", ns, got)
		}
	}

	// Requeue lists the ConfigMaps, though it may not in every namespace.
	env.grant(user, noGadgets, read)
	a.await(noGadgets, gate.Usable, "")
	env.grant(user, nothing, read)
	a.await(nothing, gate.Usable, "")
	o.awaitGadgets("mine mine mine")
}

func TestCRDThatIsBeingDeletedIsTerminating(t *testing.T) {
	for _, how := range []string{"watching CRDs", "polling"} {
		t.Run(how, func(t *testing.T) {
			env := newTestEnv(t)
			env.Install(t, env.gadget)
			env.Apply(t, env.ns, env.gadget.Object("held"))
			env.Patch(t, env.ns, env.gadget.Object("held"), "{metadata: {finalizers: [example.com/held]}}")
			o := env.operator()
			if how == "polling" {
				o.proxy.Set(tc.Status(403).When(tc.Under("/apis/apiextensions.k8s.io/")))
			}
			a, c := o.asker([]client.Object{&gadget{}}), o.gated(kind(env.gadget), &gadget{})
			o.start()
			a.await(env.ns, gate.Usable, "")
			c.awaitReconciles("held", 1)

			env.Delete(t, "", env.gadget.String())
			a.await(env.ns, gate.Terminating, "is being deleted")
			c.awaitReconciles("held", 2) // The feature still runs, and could remove its finalizer.
			c.checkSetups(1)
			env.Patch(t, env.ns, env.gadget.Object("held"), "{metadata: {finalizers: null}}")
			a.await(env.ns, gate.Absent, "")
			if n := countWatchErrors(env.gadget.Group); n > 0 {
				t.Errorf(`"Failed to watch" was logged %d times`, n)
			}
		})
	}
}

func TestRefusalsOfAStartingServerRaiseNoAlarm(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	a, c := o.asker([]client.Object{&gadget{}}), o.alwaysOn(&gadget{})
	o.start()
	a.await(env.ns, gate.Usable, "")
	o.awaitIdle()

	// The outage is longer than any grace period, and must not count for the 403s.
	isGadgets, notEvents := tc.Under("/apis/"+env.gadget.Group+"/v1/namespaces/"), func(r tc.Request) bool { return !strings.HasSuffix(r.Path, "/events") }
	o.proxy.Refuse()
	ctx, cancel := context.WithTimeout(t.Context(), 16*time.Second)
	defer cancel()
	<-ctx.Done()
	o.proxy.Set(tc.Status(403).When(notEvents))
	o.proxy.Accept()
	o.proxy.More(t, 1, isGadgets)
	tc.Await(t, "a refused discovery", func() bool { return o.Result(kind(env.gadget)).Reason == apis.Forbidden })
	if got := o.Access(t.Context(), kind(env.gadget), env.ns); got.State != gate.Unknown || got.Reason != apis.Refused || strings.Contains(got.Message, "RBAC") {
		t.Errorf("got %+v", got)
	}
	tc.Must(t, o.GetClient().List(t.Context(), &gadgets{}))
	o.proxy.Heal()

	env.Apply(t, env.ns, env.gadget.Object("after"))
	c.awaitReconciles("after", 1)
	a.await(env.ns, gate.Usable, "")
	o.proxy.Quiet(t, 11*time.Second, nil)
	if lines := o.logLines("RBAC"); len(lines) > 0 || len(o.events("APIUnreadable")) > 0 {
		t.Errorf("the log has %q, and the Events %q", lines, o.events("APIUnreadable"))
	}
	isOutage := regexp.MustCompile("still Unknown: (cannot reach|the connection)")
	if warnings := env.warnings(); len(warnings) == 0 || slices.ContainsFunc(warnings, func(w string) bool { return !isOutage.MatchString(w) }) {
		t.Errorf("want Warnings of the outage alone, got %q", warnings)
	}
}

func TestShortOutageIsNoWarning(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	o.start()
	o.awaitIdle()
	o.proxy.Refuse()
	o.awaitState(kind(env.gadget), apis.Unknown)
	o.proxy.Accept()
	o.awaitEvent("APIUnknown", "is Unknown")
	o.proxy.Quiet(t, 11*time.Second, nil)
	if warnings, lines := env.warnings(), o.logLines(`"error"=`); len(warnings) > 0 || len(lines) > 0 {
		t.Errorf("got the Warnings %q, and the errors %q", warnings, lines)
	}
}
