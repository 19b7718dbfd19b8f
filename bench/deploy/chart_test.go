//go:build linux

package deploy

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// chartVariable holds the path of kube-prometheus-stack, with its dependencies.
const chartVariable = "UPYET_CHART"

// BenchmarkChart installs the chart on an empty cluster, and then deploys it again unchanged.
func BenchmarkChart(b *testing.B) {
	// With a random password, the second deploy would restart Grafana.
	w := workload{chart: os.Getenv(chartVariable), set: "grafana.adminPassword=benchmark", timeout: longTimeout}
	if w.chart == "" {
		b.Skip(chartVariable + " does not name kube-prometheus-stack")
	}
	binary, meter := build(b, "cmd/upyet"), build(b, "bench/cmd/meter")
	withSettle := func(settle string) func(workload) [][]string {
		return func(w workload) [][]string {
			// No operator and no control plane's pods run here. Helm does not wait for these.
			return [][]string{{binary, "apply", "--release=work", "--chart=" + w.chart, "--set=" + w.set, "--settle=" + settle, "--skip=service", "--skip=prometheus", "--skip=alertmanager"}}
		}
	}
	tools := []tool{{"upyet --settle 0", withSettle("0")}, {"upyet", withSettle(health.DefaultSettle.String())}}
	tools = append(tools, slices.DeleteFunc(otherTools(b), func(t tool) bool { return !strings.HasPrefix(t.name, "Helm") })...)
	first, again := make([][]result, len(tools)), make([][]result, len(tools))
	for b.Loop() {
		for i, tool := range tools {
			onEmptyCluster(b, func(c *tc.Cluster) {
				e := &env{Cluster: c, t: b, tool: tool, proxy: c.Proxy(b), namespace: c.Namespace(b), home: b.TempDir(), meter: meter}
				e.proxy.Set(tc.Latency(latency))
				first[i] = append(first[i], e.start(w)().mustPass(b))
				pause(b, betweenDeploys)
				again[i] = append(again[i], e.start(w)().mustPass(b))
			})
		}
	}
	rows := costHeader("Tool", "Times the first's wall time")
	for n, runs := range [][][]result{first, again} {
		state, ours, best := []string{"install", "unchanged"}[n], medians(runs[0]).wall, longTimeout
		for i, tool := range tools {
			r := medians(runs[i])
			rows.Add(r.costRow(tool.name+", "+state, ratio(r.wall, ours))...)
			if strings.HasPrefix(tool.name, "Helm") {
				best = min(best, r.wall)
			}
		}
		b.ReportMetric(float64(best)/float64(ours), "times-faster-"+state)
	}
	publish(b, rows, "chart")
}
