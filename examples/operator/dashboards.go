package main

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
)

const dashboardsFeature = "dashboards"

func persesKind(name string) apis.Kind {
	return apis.Kind{Group: "perses.dev", Kind: name, Versions: []string{"v1alpha2"}}
}

func dashboard() apis.Kind  { return persesKind("PersesDashboard") }
func datasource() apis.Kind { return persesKind("PersesDatasource") }
func perses() apis.Need     { return apis.All(dashboard(), datasource()) }

// newUnstructured returns an empty object of the kind. Unstructured objects
// spare the operator a dependency on Perses. Go types work the same way.
func newUnstructured(kind apis.Kind) *unstructured.Unstructured {
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(schema.GroupVersionKind{Group: kind.Group, Version: kind.Versions[0], Kind: kind.Kind})
	return obj
}

// persesAccess says whether the operator can keep a Monitor's Perses objects now.
func persesAccess(ctx context.Context, g gate.Interface, m *Monitor) gate.Access {
	return g.Access(ctx, perses(), m.Namespace, gate.Get, gate.Create, gate.Update)
}

// A dashboardReconciler asks the gate before it writes, as a served kind may
// still be forbidden or on its way out. In restart mode it even keeps running
// after one of its kinds has been removed.
type dashboardReconciler struct {
	client.Client
	gate gate.Interface
}

func (r *dashboardReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).Named(dashboardsFeature).
		For(&Monitor{}).Owns(newUnstructured(dashboard())).Owns(newUnstructured(datasource())).
		WatchesRawSource(r.gate.Requeue(perses(), &MonitorList{})).
		Complete(r)
}

func (r *dashboardReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	m := &Monitor{}
	err := r.Get(ctx, req.NamespacedName, m)
	if err != nil || !m.DeletionTimestamp.IsZero() || persesAccess(ctx, r.gate, m).State != gate.Usable {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	return ctrl.Result{}, errors.Join(r.ensureConfig(ctx, m, datasource(), datasourceConfig(m)), r.ensureConfig(ctx, m, dashboard(), dashboardConfig(m)))
}

// fields is a part of an unstructured object.
type fields = map[string]any

func (r *dashboardReconciler) ensureConfig(ctx context.Context, m *Monitor, kind apis.Kind, config fields) error {
	obj := newUnstructured(kind)
	if err := ensure(ctx, r.Client, m, obj, func() { obj.Object["spec"] = fields{"config": config} }); err != nil {
		return fmt.Errorf("keep the %s: %w", kind.Kind, err)
	}
	return nil
}

func plugin(kind string, spec fields) fields { return fields{"kind": kind, "spec": spec} }

func datasourceConfig(m *Monitor) fields {
	return fields{"default": false, "plugin": plugin("PrometheusDatasource", fields{"directUrl": m.Spec.PrometheusURL})}
}

func dashboardConfig(m *Monitor) fields {
	query := plugin("TimeSeriesQuery", fields{"plugin": plugin("PrometheusTimeSeriesQuery", fields{
		"query":      fmt.Sprintf("up{job=%q}", jobName(m)),
		"datasource": fields{"kind": "PrometheusDatasource", "name": m.Name},
	})})
	panel := plugin("Panel", fields{"display": fields{"name": "Targets up"}, "plugin": plugin("TimeSeriesChart", fields{}), "queries": []any{query}})
	gridItem := fields{"x": int64(0), "y": int64(0), "width": int64(24), "height": int64(8), "content": fields{"$ref": "#/spec/panels/up"}}
	return fields{
		"display": fields{"name": m.Name}, "duration": "1h",
		"panels": fields{"up": panel}, "layouts": []any{plugin("Grid", fields{"items": []any{gridItem}})},
	}
}
