package gate_test

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func newUnstructured(d tc.CRD) client.Object {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(d.Group + "/v1")
	obj.SetKind(d.Kind)
	return obj
}

func TestReadinessWaitsForRequiredKindsAndTheyBlockNoOtherController(t *testing.T) {
	env := newTestEnv(t)
	own, either := tc.NewCRD("Own"), apis.Any(kind(env.gadget), kind(env.widget))
	o := env.operator()
	blocked, other := o.alwaysOn(newUnstructured(own)), o.alwaysOn()
	tc.Must(t, o.Require(either))
	o.start()
	other.awaitReconciles("app", 1)
	o.awaitNotReady("the cluster does not serve Own")
	if blocked.count("app") > 0 {
		t.Error("a controller started without a kind that is not optional")
	}

	env.Install(t, own)
	blocked.awaitReconciles("app", 1)
	o.awaitNotReady(either.String() + " is required, and is Absent")
	env.Install(t, env.widget)
	tc.Eventually(t, o.Ready)

	env.Uninstall(t, own)
	o.awaitNotReady("the cluster does not serve Own")
	env.Install(t, own)
	env.Apply(t, env.ns, own.Object("back"))
	blocked.awaitReconciles("back", 1)
	tc.Eventually(t, o.Ready)
}

func TestReadinessWaitsForTheFirstSyncOfAPresentKind(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	always, c := o.alwaysOn(&widget{}), o.gated(kind(env.gadget), &gadget{})
	release := make(chan struct{})
	var requests atomic.Int64
	o.proxy.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1) == 1 {
			tc.Status(429)(w, r, server) // A 429 must not make the operator ready.
			return
		}
		select {
		case <-release:
			server.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}).When(tc.Under("/apis/" + env.gadget.Group + "/v1/")))
	o.start()
	always.awaitReconciles("app", 1)
	tc.Await(t, "a second try", func() bool { return requests.Load() > 1 })
	o.awaitNotReady(kind(env.gadget).String() + ": ")
	if c.count("app") > 0 {
		t.Error("the feature reconciled before its cache had synced")
	}
	close(release)
	tc.Eventually(t, o.Ready)
	c.awaitReconciles("app", 1)
}

func TestKindThatMayNotBeListedBlocksNothingAndIsReported(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	env.Install(t, env.widget)
	env.Apply(t, env.ns, env.gadget.Object("hidden"))
	user := env.User(t, env.ns, tc.Rule("list watch", "configmaps"), tc.Rule("create", "events"), tc.Rule("list watch", "widgets."+env.widget.Group))
	o := env.operator(impersonate(user))
	always, other := o.alwaysOn(&gadget{}), o.gated(kind(env.widget), &widget{})
	o.gated(kind(env.gadget), &gadget{})
	o.start()
	always.awaitReconciles("app", 1)
	other.awaitReconciles("app", 1)
	tc.Eventually(t, o.Ready)
	o.awaitEvent("APIUnreadable", `cannot list resource "gadgets"`)
	awaitMetric(t, 1, "upyet_api_unreadable", kind(env.gadget).String())
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || !apierrors.IsForbidden(err) {
		t.Errorf("got %v", err)
	}

	env.Patch(t, env.ns, "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "+user.Impersonate.UserName+"}}",
		`{rules: [{apiGroups: ["*"], resources: ["*"], verbs: [list, watch, create]}]}`)
	always.awaitReconciles("hidden", 1)
	o.awaitEvent("APIReadable", "Gadget")
	awaitMetric(t, 0, "upyet_api_unreadable", kind(env.gadget).String())
	if got := o.events("APIUnreadable"); len(got) != 1 || !strings.Contains(got[0], "RBAC") {
		t.Errorf("got %q", got)
	}
}

func TestTypeThatIsNotInTheSchemeFailsReadiness(t *testing.T) {
	o := newTestEnv(t).operator()
	o.alwaysOn(&appsv1.Deployment{})
	o.start()
	o.awaitNotReady("cannot watch *v1.Deployment")
}
