package gatetest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/gate/gatetest"
)

var gadget = apis.Kind{Group: "example.com", Kind: "Gadget", Versions: []string{"v1"}}

func TestSetDecidesEveryAnswer(t *testing.T) {
	for state, want := range map[gate.AccessState]struct {
		served    apis.State
		reason    string
		condition metav1.ConditionStatus
	}{
		gate.Unknown:     {apis.Unknown, "Unreachable", metav1.ConditionUnknown},
		gate.Usable:      {apis.Present, "Served", metav1.ConditionTrue},
		gate.Absent:      {apis.Absent, "KindNotServed", metav1.ConditionFalse},
		gate.Terminating: {apis.Present, "Deleting", metav1.ConditionFalse},
		gate.Forbidden:   {apis.Present, "Forbidden", metav1.ConditionFalse},
	} {
		g := gatetest.New(t, nil)
		g.Set(gadget, state)
		access := g.Access(t.Context(), gadget, "shop")
		c := access.Condition("Gadgets", 3)
		if access.State != state || g.State(gadget) != want.served || c.Reason != want.reason || c.Status != want.condition || c.ObservedGeneration != 3 {
			t.Errorf("%s: got %+v, %s and %+v", state, access, g.State(gadget), c)
		}
	}
}

func TestForbidIsByNamespaceAndVerb(t *testing.T) {
	g := gatetest.New(t, nil)
	g.Forbid(gadget, "closed")
	g.Forbid(gadget, "shop", gate.Create)
	for _, c := range []struct {
		namespace string
		verbs     []gate.Verb
		want      gate.AccessState
	}{
		{"closed", nil, gate.Forbidden},
		{"", nil, gate.Forbidden},
		{"shop", []gate.Verb{gate.Update}, gate.Usable},
		{"shop", []gate.Verb{gate.Update, gate.Create}, gate.Forbidden},
		{"other", []gate.Verb{gate.Create}, gate.Usable},
	} {
		if got := g.Access(t.Context(), gadget, c.namespace, c.verbs...); got.State != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
	g.Set(gadget, gate.Usable)
	if got := g.Access(t.Context(), gadget, "closed"); got.State != gate.Usable {
		t.Errorf("after Set, got %+v", got)
	}
}

func TestOtherVersionIsAbsent(t *testing.T) {
	g := gatetest.New(t, nil)
	g.Set(gadget, gate.Usable)
	if got := g.Result(apis.Kind{Group: gadget.Group, Kind: gadget.Kind, Versions: []string{"v2"}}); got.Reason != apis.VersionNotServed {
		t.Errorf("got %+v", got)
	}
	if got := g.Result(apis.Kind{Group: gadget.Group, Kind: gadget.Kind}).Resource; got.Version != "v1" || got.Plural != "gadgets" {
		t.Errorf("got %+v", got)
	}
}

type failures struct{ strings.Builder }

func (*failures) Helper()                             {}
func (f *failures) Errorf(format string, args ...any) { _, _ = fmt.Fprintf(f, format, args...) }

func TestKindThatWasNotSetFailsTheTest(t *testing.T) {
	var failed failures
	if got := gatetest.New(&failed, nil).Access(t.Context(), gadget, ""); got.State != gate.Unknown || !strings.Contains(failed.String(), gadget.String()) {
		t.Errorf("got %+v, and the failure %q", got, failed.String())
	}
}

func TestRequeueFiresOnSet(t *testing.T) {
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()
	if err := gatetest.New(t, nil).Requeue(gadget, &corev1.ConfigMapList{}).Start(t.Context(), queue); err == nil {
		t.Error("a Requeue started without a client")
	}
	g := gatetest.New(t, fake.NewClientBuilder().WithObjects(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "app"}}).Build())
	if err := g.Requeue(gadget, &corev1.ConfigMapList{}).Start(t.Context(), queue); err != nil {
		t.Fatal(err)
	}
	g.Set(gadget, gate.Usable)
	defer time.AfterFunc(time.Minute, queue.ShutDown).Stop()
	if got, _ := queue.Get(); got.String() != "shop/app" {
		t.Errorf("got %s", got)
	}
}
