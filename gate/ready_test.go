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

func blank(d tc.CRD) client.Object {
	obj := &unstructured.Unstructured{}
	obj.SetAPIVersion(d.Group + "/v1")
	obj.SetKind(d.Kind)
	return obj
}

func TestReadinessWaitsForRequiredKindsAndTheyHoldUpNoOtherController(t *testing.T) {
	s := newSite(t)
	own, either := tc.NewCRD("Own"), apis.Any(kind(s.gadget), kind(s.widget))
	o := s.operator()
	needy, other := o.alwaysOn(blank(own)), o.alwaysOn()
	tc.Must(t, o.Require(either))
	o.start()
	other.reconciles("app", 1)
	o.notReady("the cluster does not serve Own")
	if needy.count("app") > 0 {
		t.Error("a controller started without a kind that is not optional")
	}

	s.Install(t, own)
	needy.reconciles("app", 1)
	o.notReady(either.String() + " is required, and is Absent")
	s.Install(t, s.widget)
	tc.Eventually(t, o.Ready)

	s.Uninstall(t, own)
	o.notReady("the cluster does not serve Own")
	s.Install(t, own)
	s.Apply(t, s.ns, own.Object("back"))
	needy.reconciles("back", 1)
	tc.Eventually(t, o.Ready)
}

func TestReadinessWaitsForTheFirstSyncOfAPresentKind(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	always, w := o.alwaysOn(&widget{}), o.gated(kind(s.gadget), &gadget{})
	release := make(chan struct{})
	var requests atomic.Int64
	o.proxy.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if requests.Add(1) == 1 {
			tc.Status(429)(w, r, server) // A busy server is no excuse.
			return
		}
		select {
		case <-release:
			server.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}).When(tc.Under("/apis/" + s.gadget.Group + "/v1/")))
	o.start()
	always.reconciles("app", 1)
	tc.Await(t, "a second try", func() bool { return requests.Load() > 1 })
	o.notReady(kind(s.gadget).String() + ": ")
	if w.count("app") > 0 {
		t.Error("the feature reconciled before its cache had synced")
	}
	close(release)
	tc.Eventually(t, o.Ready)
	w.reconciles("app", 1)
}

func TestKindThatMayNotBeListedBlocksNothingAndIsReported(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	s.Install(t, s.widget)
	s.Apply(t, s.ns, s.gadget.Object("hidden"))
	user := s.User(t, s.ns, tc.Rule("list watch", "configmaps"), tc.Rule("create", "events"), tc.Rule("list watch", "widgets."+s.widget.Group))
	o := s.operator(as(user))
	always, other := o.alwaysOn(&gadget{}), o.gated(kind(s.widget), &widget{})
	o.gated(kind(s.gadget), &gadget{})
	o.start()
	always.reconciles("app", 1)
	other.reconciles("app", 1)
	tc.Eventually(t, o.Ready)
	o.records("APIUnreadable", `cannot list resource "gadgets"`)
	measures(t, 1, "upyet_api_unreadable", kind(s.gadget).String())
	if err := o.GetClient().List(t.Context(), &gadgets{}); !errors.Is(err, gate.ErrUnknown) || !apierrors.IsForbidden(err) {
		t.Errorf("got %v", err)
	}

	s.Patch(t, s.ns, "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "+user.Impersonate.UserName+"}}",
		`{rules: [{apiGroups: ["*"], resources: ["*"], verbs: [list, watch, create]}]}`)
	always.reconciles("hidden", 1)
	o.records("APIReadable", "Gadget")
	measures(t, 0, "upyet_api_unreadable", kind(s.gadget).String())
	if got := o.events("APIUnreadable"); len(got) != 1 || !strings.Contains(got[0], "RBAC") {
		t.Errorf("got %q", got)
	}
}

func TestTypeThatIsNotInTheSchemeFailsReadiness(t *testing.T) {
	o := newSite(t).operator()
	o.alwaysOn(&appsv1.Deployment{})
	o.start()
	o.notReady("cannot watch *v1.Deployment")
}
