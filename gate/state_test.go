package gate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestReconcilerIsRequeuedWhenAStateChanges(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	var mu sync.Mutex
	var last apis.State
	tc.Must(t, ctrl.NewControllerManagedBy(o).Named(o.id).For(&corev1.ConfigMap{}).
		WatchesRawSource(o.Requeue(kind(env.gadget), &corev1.ConfigMapList{})).
		Complete(reconcile.Func(func(context.Context, reconcile.Request) (reconcile.Result, error) {
			mu.Lock()
			defer mu.Unlock()
			last = o.State(kind(env.gadget))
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
	env.Install(t, env.gadget)
	saw(apis.Present)
	o.awaitIdle()
	before := len(o.proxy.Requests(nil))
	for range 100 {
		o.State(kind(env.gadget))
	}
	if extra := o.proxy.Requests(nil)[before:]; len(extra) > 0 {
		t.Errorf("asking for the state sent %+v", extra)
	}
	o.proxy.Refuse()
	saw(apis.Unknown)
	o.proxy.Heal()
	env.Uninstall(t, env.gadget)
	saw(apis.Absent)
}

func TestAwaitAnswersBeforeStartAndOutlastsAnOutage(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	if r := o.Result(kind(env.gadget)); r.State != apis.Unknown || r.Reason != apis.NotAsked || !strings.Contains(r.Message, "Await") {
		t.Errorf("before Start, got %+v", r)
	}
	if o.State(kind(env.gadget)) != apis.Unknown || len(o.logLines("has not started")) != 1 {
		t.Errorf("two early questions logged %q", o.logLines("has not started"))
	}

	o.proxy.Set(tc.Status(503))
	ctx, cancel := context.WithCancel(t.Context())
	var awaiting sync.WaitGroup
	awaiting.Go(func() {
		state, err := o.Await(ctx, kind(env.gadget))
		if state != apis.Unknown || !errors.Is(err, gate.ErrUnknown) || !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "503") {
			t.Errorf("a canceled Await returned %s and %v", state, err)
		}
	})
	tc.Await(t, "a failed request", func() bool { return o.Result(kind(env.gadget)).Reason == apis.ServerError })
	cancel()
	awaiting.Wait()

	check := func(need apis.Need, want apis.State) {
		if got, err := o.Await(t.Context(), need); got != want || err != nil || o.State(need) != want {
			t.Errorf("%s: got %s and %v, and then the state %s; want %s", need, got, err, o.State(need), want)
		}
	}
	awaiting.Go(func() { check(kind(env.gadget), apis.Present) })
	o.proxy.More(t, 3, nil)
	o.proxy.Heal()
	awaiting.Wait()
	check(apis.All(kind(env.gadget), kind(env.widget)), apis.Absent)

	// The client does not keep Await's answer, and nor does the started manager.
	env.Install(t, env.widget)
	tc.Must(t, o.GetAPIReader().List(t.Context(), &objectList[widgetKind]{}))
	c := o.gated(kind(env.widget), &widget{})
	o.start()
	c.awaitReconciles("app", 1)
	check(kind(env.widget), apis.Present)
	check(kind(tc.NewCRD("Other")), apis.Absent)
}

func TestManagerThatIsNilOrZeroSaysSo(t *testing.T) {
	gadget := kind(tc.NewCRD("Gadget"))
	for _, m := range []*gate.Manager{nil, {}} {
		_, awaitErr := m.Await(t.Context(), gadget)
		requeueErr := m.Requeue(gadget, &gadgets{}).Start(t.Context(), nil)
		access := m.Access(t.Context(), gadget, "shop")
		if m.State(gadget) != apis.Unknown || access.State != gate.Unknown {
			t.Fatalf("got %+v", access)
		}
		messages := []string{m.Result(gadget).Message, access.Message}
		for _, err := range []error{awaitErr, requeueErr, m.When("gadgets", gadget, nil), m.Require(gadget), m.Disable(), m.Start(t.Context())} {
			messages = append(messages, fmt.Sprint(err))
		}
		for _, message := range messages {
			if !strings.Contains(message, "gatetest.Fake") {
				t.Errorf("%q does not name the fix", message)
			}
		}
	}
}
