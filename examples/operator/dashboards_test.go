package main

import (
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/gate/gatetest"
)

func newMonitor() *Monitor {
	return &Monitor{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "web"},
		Spec:       MonitorSpec{Targets: []string{"web:80"}, PrometheusURL: "http://prometheus"},
	}
}

// A unit test calls Reconcile, with controller-runtime's fake client and a fake gate.
func TestDashboardIsCreatedOnlyWhilePersesIsUsable(t *testing.T) {
	for _, state := range []gate.AccessState{gate.Usable, gate.Absent, gate.Terminating, gate.Forbidden, gate.Unknown} {
		t.Run(state.String(), func(t *testing.T) {
			m := newMonitor()
			c := fake.NewClientBuilder().WithScheme(newScheme()).WithObjects(m).Build()
			g := gatetest.New(t, c)
			g.Set(perses(), state)

			r := &dashboardReconciler{Client: c, gate: g}
			if _, err := r.Reconcile(t.Context(), ctrl.Request{NamespacedName: client.ObjectKeyFromObject(m)}); err != nil {
				t.Fatal(err)
			}
			err := c.Get(t.Context(), client.ObjectKeyFromObject(m), newUnstructured(dashboard()))
			if state == gate.Usable && err != nil || state != gate.Usable && !apierrors.IsNotFound(err) {
				t.Errorf("getting the dashboard returned %v", err)
			}
		})
	}
}
