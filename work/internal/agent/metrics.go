package agent

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/work/internal/api"
)

// Metrics is a prometheus.Collector that outlasts a term.
type Metrics struct {
	changes   *prometheus.CounterVec
	hubErrors prometheus.Counter
	reports   prometheus.Histogram
	// leader is nil between terms.
	leader                 atomic.Pointer[Agent]
	leading, works, queued *prometheus.Desc
}

// NewMetrics returns metrics that label every series with the member's name.
func NewMetrics(member string) *Metrics {
	const prefix = "upyet_agent_"
	labels := prometheus.Labels{"member": member}
	return &Metrics{
		changes: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: prefix + "changes_total", Help: "Changes to objects on the member.", ConstLabels: labels,
		}, []string{"action"}),
		hubErrors: prometheus.NewCounter(prometheus.CounterOpts{
			Name: prefix + "hub_errors_total", Help: "Failed reads and writes of a Work.", ConstLabels: labels,
		}),
		reports: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: prefix + "report_seconds", Help: "How long the hub took to store a status.", ConstLabels: labels,
		}),
		leading: prometheus.NewDesc(prefix+"leader", "1 while this replica leads.", nil, labels),
		works:   prometheus.NewDesc(prefix+"works", "Works, by the conditions of their present generation.", []string{"condition", "status"}, labels),
		queued:  prometheus.NewDesc(prefix+"queued", "Works that wait for their turn.", []string{"queue"}, labels),
	}
}

// Describe implements prometheus.Collector.
func (m *Metrics) Describe(out chan<- *prometheus.Desc) {
	for _, c := range m.counters() {
		c.Describe(out)
	}
	for _, d := range []*prometheus.Desc{m.leading, m.works, m.queued} {
		out <- d
	}
}

func (m *Metrics) counters() []prometheus.Collector {
	return []prometheus.Collector{m.changes, m.hubErrors, m.reports}
}

// Collect implements prometheus.Collector.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	for _, c := range m.counters() {
		c.Collect(out)
	}
	gauge := func(d *prometheus.Desc, value int, labels ...string) {
		out <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, float64(value), labels...)
	}
	a := m.leader.Load()
	if a == nil {
		gauge(m.leading, 0)
		return
	}
	gauge(m.leading, 1)
	gauge(m.queued, a.reconciles.Len(), "sync")
	gauge(m.queued, a.reports.Len(), "report")
	counts := map[[2]string]int{}
	for _, c := range a.conditions() {
		counts[[2]string{c.Type, string(c.Status)}]++
	}
	for _, kind := range []api.ConditionType{api.Applied, api.Available, api.DiffReported, api.Pruned} {
		for _, status := range []metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown} {
			labels := [2]string{string(kind), string(status)}
			gauge(m.works, counts[labels], labels[:]...)
		}
	}
}
