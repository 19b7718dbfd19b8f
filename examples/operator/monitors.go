package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/gate"
)

// A monitorReconciler always runs. It also reports in each Monitor's status
// whether to expect a dashboard.
type monitorReconciler struct {
	client.Client
	gate       gate.Interface
	dashboards bool
}

func newMonitorReconciler(mgr *gate.Manager, disabled []string) *monitorReconciler {
	return &monitorReconciler{Client: mgr.GetClient(), gate: mgr, dashboards: !slices.Contains(disabled, dashboardsFeature)}
}

func (r *monitorReconciler) SetupWithManager(mgr ctrl.Manager) error {
	b := ctrl.NewControllerManagedBy(mgr).For(&Monitor{}).Owns(&corev1.ConfigMap{})
	if r.dashboards {
		b = b.WatchesRawSource(r.gate.Requeue(perses(), &MonitorList{}))
	}
	return b.Complete(r)
}

func (r *monitorReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	m := &Monitor{}
	err := r.Get(ctx, req.NamespacedName, m)
	if err != nil || !m.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	ready := metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue, ObservedGeneration: m.Generation, Reason: "Configured", Message: "the scrape configuration is in the ConfigMap " + m.Name}
	err = r.ensureScrapeConfig(ctx, m)
	if err != nil {
		ready.Status, ready.Reason, ready.Message = metav1.ConditionFalse, "NotConfigured", err.Error()
	}

	before, changed := m.clone(), false
	for _, c := range []metav1.Condition{ready, r.dashboardsCondition(ctx, m)} {
		changed = meta.SetStatusCondition(&m.Status.Conditions, c) || changed
	}
	if changed {
		err = errors.Join(err, r.Status().Patch(ctx, m, client.MergeFrom(before)))
	}
	return ctrl.Result{}, err
}

func (r *monitorReconciler) ensureScrapeConfig(ctx context.Context, m *Monitor) error {
	type targets struct {
		Targets []string `json:"targets"`
	}
	type job struct {
		Name   string    `json:"job_name"`
		Static []targets `json:"static_configs"`
	}
	text, err := yaml.Marshal(map[string][]job{"scrape_configs": {{jobName(m), []targets{{m.Spec.Targets}}}}})
	if err != nil {
		return err
	}
	config := &corev1.ConfigMap{}
	if err := ensure(ctx, r.Client, m, config, func() { config.Data = map[string]string{"scrape.yaml": string(text)} }); err != nil {
		return fmt.Errorf("keep the ConfigMap: %w", err)
	}
	return nil
}

func (r *monitorReconciler) dashboardsCondition(ctx context.Context, m *Monitor) metav1.Condition {
	const conditionType = "Dashboards"
	if !r.dashboards {
		return metav1.Condition{
			Type: conditionType, Status: metav1.ConditionFalse, ObservedGeneration: m.Generation,
			Reason: "TurnedOff", Message: "the operator runs with --disable=dashboards",
		}
	}
	return persesAccess(ctx, r.gate, m).Condition(conditionType, m.Generation)
}
