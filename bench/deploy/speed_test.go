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
	ample = 10 * time.Minute
	// settle lets the controllers finish their own writes.
	settle = 2 * time.Second
)

// application has five ConfigMaps for each Deployment.
func application(t testing.TB, deployments int) work {
	var documents []string
	for i := range 5 * deployments {
		documents = append(documents, tc.ConfigMap(fmt.Sprintf("config-%d", i), "settings: "+strings.Repeat("x", 200)))
	}
	for i := range deployments {
		documents = append(documents, tc.Deployment(fmt.Sprintf("web-%d", i), "ready"))
	}
	return newWork(t, ample, documents...)
}

// BenchmarkDeploy gives each tool an empty cluster, and then has it apply the same again.
func BenchmarkDeploy(b *testing.B) {
	const deployments = 100
	tools, meter, w := everyTool(b), build(b, "bench/cmd/meter"), application(b, deployments)
	first, again := make([][]result, len(tools)), make([][]result, len(tools))
	widths := []int{16, 64, len(w.documents)}
	firstFloors, againFloors := make([][]result, len(widths)), make([][]result, len(widths))
	for b.Loop() {
		for i, width := range widths {
			onEmptyCluster(b, func(c *tc.Cluster) {
				s := newScene(b, c, meter, tools[0])
				firstFloors[i] = append(firstFloors[i], result{wall: s.floor(w, deployments, width)})
				pause(b, settle)
				againFloors[i] = append(againFloors[i], result{wall: s.floor(w, deployments, width)})
			})
		}
		for i, tool := range tools {
			onEmptyCluster(b, func(c *tc.Cluster) {
				s := newScene(b, c, meter, tool)
				first[i] = append(first[i], s.start(w)().mustPass(b))
				watchDeployments(b, c.Client, s.namespace, deployments)()
				pause(b, settle)
				again[i] = append(again[i], s.start(w)().mustPass(b))
			})
		}
	}

	compare := func(name string, runs, floors [][]result) {
		rows, ours, best, floor := costHead("Tool", "Times upyet's wall time"), typical(runs[0]).wall, ample, ample
		for i, tool := range tools {
			r := typical(runs[i])
			if rows.Add(r.cost(tool.name, ratio(r.wall, ours))...); i > 0 {
				best = min(best, r.wall)
			}
		}
		for _, runs := range floors {
			floor = min(floor, typical(runs).wall)
		}
		sent := median(runs[1], func(r result) time.Duration { return r.firstCommand })
		rows.Add("`kubectl apply` alone, with no wait", seconds(sent), "", "", "", "", ratio(sent, ours))
		rows.Add("the floor", seconds(floor), "", "", "", "", ratio(floor, ours))
		b.ReportMetric(float64(best)/float64(ours), "times-faster-"+name)
		b.ReportMetric(float64(ours)/float64(floor), "times-the-floor-"+name)
		publish(b, rows, name)
	}
	compare("unchanged", again, againFloors)
	compare("empty", first, firstFloors)
}

// BenchmarkExit times the end of a rollout. Its length varies, so that a tool that polls is caught at every point of its interval.
func BenchmarkExit(b *testing.B) {
	const rollouts = 5
	type delay struct{ afterPod, afterWatch time.Duration }
	tools, meter, c := everyTool(b), build(b, "bench/cmd/meter"), tc.Start(b, tc.Options{RealBackOff: true})
	delays := make([][]delay, len(tools))
	for b.Loop() {
		for i, tool := range tools {
			s := newScene(b, c, meter, tool)
			for n := range rollouts {
				s.namespace = c.Namespace(b)
				pods, err := c.Client.CoreV1().Pods(s.namespace).Watch(b.Context(), metav1.ListOptions{ResourceVersion: "0"})
				tc.Must(b, err)
				ready, available := allUp(b, pods, 3), watchDeployments(b, c.Client, s.namespace, 1)
				image := fmt.Sprintf("slow:%dms", 1500+n*2000/rollouts)
				ended := s.start(newWork(b, ample, tc.Deployment("web", image, "replicas: 3")))().mustPass(b).ended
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
	tools, meter, c := everyTool(b), build(b, "bench/cmd/meter"), tc.Start(b, tc.Options{RealBackOff: true})
	works := []work{
		newWork(b, timeout, tc.Deployment("web", "crash")),
		newWork(b, timeout, tc.Job("migrate", "fail", "backoffLimit: 0")),
		newWork(b, timeout, tc.Deployment("web", "never-ready")),
	}
	var rows table.Table
	for b.Loop() {
		scenes, ends := make([][]*scene, len(tools)), make([][]func() result, len(tools))
		for i, tool := range tools {
			for range works {
				scenes[i] = append(scenes[i], newScene(b, c, meter, tool))
			}
		}
		for i := range tools {
			for n, w := range works {
				ends[i] = append(ends[i], scenes[i][n].start(w))
				pause(b, 500*time.Millisecond) // One starts at a time.
			}
		}
		pause(b, 10*time.Second)
		idle := make([][]tc.Request, len(tools))
		for i := range tools {
			idle[i] = scenes[i][2].proxy.Requests(nil)
		}
		pause(b, time.Minute)
		for i := range tools {
			idle[i] = scenes[i][2].proxy.Requests(nil)[len(idle[i]):]
		}

		rows = table.Table{{"Tool", "A crashing image", "A failed Job", "Requests in an idle minute"}}
		for i, tool := range tools {
			all, others := len(idle[i]), len(slices.DeleteFunc(idle[i], tc.Request.Watch))
			rows.Add(tool.name, ends[i][0]().ending(), ends[i][1]().ending(), fmt.Sprintf("%d watches, %d others", all-others, others))
			ends[i][2]()
		}
	}
	publish(b, rows, "broken")
}

func (r result) ending() string {
	if r.code < 0 {
		return fmt.Sprintf("still running after %.0f s", r.wall.Seconds())
	}
	return fmt.Sprintf("exit %d after %.1f s", r.code, r.wall.Seconds())
}
