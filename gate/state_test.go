package gate_test

import (
	"context"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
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
