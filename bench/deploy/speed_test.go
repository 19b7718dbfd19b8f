//go:build linux

package deploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/bench/internal/table"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	longTimeout = 10 * time.Minute
	// quiesce is a pause that lets the controllers finish their own writes.
	quiesce = 2 * time.Second
	// betweenDeploys lets the control plane come to rest, as it has between two real deploys.
	betweenDeploys = 10 * time.Second
)

// application returns a workload with five ConfigMaps for each Deployment.
func application(t testing.TB, deployments int) workload {
	var documents []string
	for i := range 5 * deployments {
		documents = append(documents, tc.ConfigMap(fmt.Sprintf("config-%d", i), "settings: "+strings.Repeat("x", 200)))
	}
	for i := range deployments {
		documents = append(documents, tc.Deployment(fmt.Sprintf("web-%d", i), "ready"))
	}
	return newWorkload(t, longTimeout, documents...)
}

// BenchmarkDeploy runs each tool on an empty cluster, again with the same manifests, and then with another image for one Deployment.
func BenchmarkDeploy(b *testing.B) {
	const deployments = 100
	tools, meter, w := releaseTools(b), build(b, "bench/cmd/meter"), application(b, deployments)
	// The others mostly wait for one response at a time. They run once, and without the change.
	quick := len(tools)
	tools = append(tools, otherTools(b)...)
	next := newWorkload(b, longTimeout, append(slices.Clone(w.documents[:len(w.documents)-1]), tc.Deployment(fmt.Sprint("web-", deployments-1), "ready:2"))...)
	first, again, changed := make([][]result, len(tools)), make([][]result, len(tools)), make([][]result, quick)
	concurrencies := []int{16, 64, len(w.documents)}
	baselines := make([][]result, len(concurrencies))
	for b.Loop() {
		for i, concurrency := range concurrencies {
			onEmptyCluster(b, func(c *tc.Cluster) {
				baselines[i] = append(baselines[i], result{wall: newEnv(b, c, meter, tools[0]).baseline(w, deployments, concurrency)})
			})
		}
		for i, tool := range tools {
			if i >= quick && len(first[i]) > 0 {
				break
			}
			onEmptyCluster(b, func(c *tc.Cluster) {
				e := newEnv(b, c, meter, tool)
				first[i] = append(first[i], e.start(w)().mustPass(b))
				watchDeployments(b, c.Client, e.namespace, deployments)()
				pause(b, betweenDeploys)
				again[i] = append(again[i], e.start(w)().mustPass(b))
				if i < quick {
					changed[i] = append(changed[i], e.start(next)().mustPass(b))
				}
			})
		}
	}

	compare := func(name string, runs [][]result) table.Table {
		rows, ours, best := costHeader("Tool", "Times the first's wall time"), medians(runs[0]).wall, longTimeout
		for i, tool := range tools[:len(runs)] {
			r := medians(runs[i])
			rows.Add(r.costRow(tool.name, ratio(r.wall, ours))...)
			if !strings.HasPrefix(tool.name, "upyet") {
				best = min(best, r.wall)
				b.ReportMetric(float64(best)/float64(ours), "times-faster-"+name)
			}
		}
		return rows
	}
	publish(b, compare("unchanged", again), "unchanged")
	publish(b, compare("changed", changed), "changed")
	rows, ours, floor := compare("empty", first), medians(first[0]).wall, longTimeout
	for _, runs := range baselines {
		floor = min(floor, medians(runs).wall)
	}
	rows.Add("the floor", seconds(floor), "", "", "", "", ratio(floor, ours))
	b.ReportMetric(float64(ours)/float64(floor), "times-the-floor")
	publish(b, rows, "empty")
}

// BenchmarkExit measures how soon a tool exits after a rollout finishes. The rollouts vary in
// length, to sample every phase of a polling interval.
func BenchmarkExit(b *testing.B) {
	const rollouts = 5
	type delay struct{ afterPod, afterWatch time.Duration }
	tools, meter, c := allTools(b), build(b, "bench/cmd/meter"), tc.Start(b, tc.Options{RealBackOff: true})
	delays := make([][]delay, len(tools))
	for b.Loop() {
		for i, tool := range tools {
			e := newEnv(b, c, meter, tool)
			for n := range rollouts {
				e.namespace = c.Namespace(b)
				pods, err := c.Client.CoreV1().Pods(e.namespace).Watch(b.Context(), metav1.ListOptions{ResourceVersion: "0"})
				tc.Must(b, err)
				ready, available := allUp(b, pods, 3), watchDeployments(b, c.Client, e.namespace, 1)
				image := fmt.Sprintf("slow:%dms", 1500+n*2000/rollouts)
				ended := e.start(newWorkload(b, longTimeout, tc.Deployment("web", image, "replicas: 3")))().mustPass(b).ended
				delays[i] = append(delays[i], delay{ended.Sub(ready()), ended.Sub(available())})
			}
		}
	}
	rows := table.Table{{"Tool", "After the last pod is ready", "After a bare watch sees the Deployment", "The same, at worst"}}
	ms := func(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
	for i, tool := range tools {
		worst := slices.MaxFunc(delays[i], func(a, b delay) int { return int(a.afterWatch - b.afterWatch) })
		rows.Add(tool.name, ms(median(delays[i], func(d delay) time.Duration { return d.afterPod })),
			ms(median(delays[i], func(d delay) time.Duration { return d.afterWatch })), ms(worst.afterWatch))
	}
	publish(b, rows, "exit")
}

// BenchmarkBroken runs the tools side by side, as they mostly wait.
func BenchmarkBroken(b *testing.B) {
	const timeout = 90 * time.Second
	tools, meter, c := allTools(b), build(b, "bench/cmd/meter"), tc.Start(b, tc.Options{RealBackOff: true})
	workloads := []workload{
		newWorkload(b, timeout, tc.Deployment("web", "crash")),
		newWorkload(b, timeout, tc.Job("migrate", "fail", "backoffLimit: 0")),
		newWorkload(b, timeout, tc.Deployment("web", "never-ready")),
	}
	var rows table.Table
	for b.Loop() {
		envs, ends := make([][]*env, len(tools)), make([][]func() result, len(tools))
		for i, tool := range tools {
			for range workloads {
				envs[i] = append(envs[i], newEnv(b, c, meter, tool))
			}
		}
		for i := range tools {
			for n, w := range workloads {
				ends[i] = append(ends[i], envs[i][n].start(w))
				pause(b, 500*time.Millisecond) // One starts at a time.
			}
		}
		pause(b, 10*time.Second)
		idle := make([][]tc.Request, len(tools))
		for i := range tools {
			idle[i] = envs[i][2].proxy.Requests(nil)
		}
		pause(b, time.Minute)
		for i := range tools {
			idle[i] = envs[i][2].proxy.Requests(nil)[len(idle[i]):]
		}

		rows = table.Table{{"Tool", "A crashing image", "A failed Job", "Requests in an idle minute"}}
		for i, tool := range tools {
			all, others := len(idle[i]), len(slices.DeleteFunc(idle[i], tc.Request.Watch))
			rows.Add(tool.name, ends[i][0]().exitSummary(), ends[i][1]().exitSummary(), fmt.Sprintf("%d watches, %d others", all-others, others))
			ends[i][2]()
		}
	}
	publish(b, rows, "broken")
}

func (r result) exitSummary() string {
	if r.code < 0 {
		return fmt.Sprintf("still running after %.0f s", r.wall.Seconds())
	}
	return fmt.Sprintf("exit %d after %.1f s", r.code, r.wall.Seconds())
}
