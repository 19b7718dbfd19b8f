package main

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Monitor asks for some endpoints to be scraped, and charted where that is possible.
type Monitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              MonitorSpec   `json:"spec"`
	Status            MonitorStatus `json:"status,omitzero"`
}

// MonitorSpec is what to scrape, and where the samples end up.
type MonitorSpec struct {
	Targets       []string `json:"targets"`
	PrometheusURL string   `json:"prometheusURL"`
}

// MonitorStatus has the conditions Ready and Dashboards.
type MonitorStatus struct {
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// MonitorList is a list of Monitors.
type MonitorList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Monitor `json:"items"`
}

func addMonitor(scheme *runtime.Scheme) {
	version := schema.GroupVersion{Group: "operator.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Monitor{}, &MonitorList{})
	metav1.AddToGroupVersion(scheme, version)
}

func (m *Monitor) clone() *Monitor {
	out := *m
	m.DeepCopyInto(&out.ObjectMeta)
	out.Spec.Targets, out.Status.Conditions = slices.Clone(m.Spec.Targets), slices.Clone(m.Status.Conditions)
	return &out
}

// DeepCopyObject implements runtime.Object.
func (m *Monitor) DeepCopyObject() runtime.Object { return m.clone() }

// DeepCopyObject implements runtime.Object.
func (l *MonitorList) DeepCopyObject() runtime.Object {
	out := &MonitorList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		out.Items = append(out.Items, *l.Items[i].clone())
	}
	return out
}
