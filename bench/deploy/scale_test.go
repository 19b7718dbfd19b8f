//go:build linux

package deploy

import (
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// BenchmarkCrowd deploys one Deployment, alone and then among pods that have nothing to do with it.
func BenchmarkCrowd(b *testing.B) {
	tools, meter, w := allTools(b)[:3], build(b, "bench/cmd/meter"), newWorkload(b, longTimeout, tc.Deployment("web", "slow:3s", "replicas: 3"))
	alone, crowded := make([][]result, len(tools)), make([][]result, len(tools))
	for b.Loop() {
		onEmptyCluster(b, func(c *tc.Cluster) {
			envs, crowd := make([]*env, len(tools)), c.Namespace(b)
			for i, tool := range tools {
				envs[i] = newEnv(b, c, meter, tool)
				alone[i] = append(alone[i], envs[i].start(w)().mustPass(b))
			}
			createIdlePods(b, c, crowd, 10_000)
			pause(b, 5*time.Second) // The controllers catch up.
			for i, e := range envs {
				e.namespace = crowd
				crowded[i] = append(crowded[i], e.start(w)().mustPass(b))
				c.Delete(b, crowd, w.documents[0])
				tc.Await(b, "its pods to go", func() bool {
					pods, err := c.Client.CoreV1().Pods(crowd).List(b.Context(), metav1.ListOptions{LabelSelector: "app=web"})
					return err == nil && len(pods.Items) == 0
				})
			}
		})
	}
	rows := costHeader("Tool")
	for i, tool := range tools {
		base, r := medians(alone[i]), medians(crowded[i])
		if i == 0 {
			rows.Add(base.costRow("upyet, alone")...)
			rows.Add(r.costRow("upyet, in the crowd")...)
			rows.Add(r.ratioRow(base)...)
		} else {
			rows.Add(r.costRow(tool.name + ", in the crowd")...)
		}
	}
	publish(b, rows, "crowd")
}

// createIdlePods creates pods that are bound to a node that is not simulated, so they never change.
func createIdlePods(t testing.TB, c *tc.Cluster, namespace string, pods int) {
	c.Apply(t, "", "{apiVersion: v1, kind: Node, metadata: {name: elsewhere}}")
	writers, ctx := errgroup.WithContext(t.Context())
	writers.SetLimit(16)
	for n := range pods {
		writers.Go(func() error {
			_, err := c.Client.CoreV1().Pods(namespace).Create(ctx, &corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("other-", n), Labels: map[string]string{"app": "other"}},
				Spec:       corev1.PodSpec{NodeName: "elsewhere", Containers: []corev1.Container{{Name: "app", Image: "ready"}}},
			}, metav1.CreateOptions{})
			return err
		})
	}
	tc.Must(t, writers.Wait())
}

// BenchmarkTenTimes compares upyet with itself on ten times as many objects.
func BenchmarkTenTimes(b *testing.B) {
	tool, meter := withRelease(upyet(b)), build(b, "bench/cmd/meter")
	workloads := []workload{application(b, 100), application(b, 1000)}
	var first, again [2][]result
	for b.Loop() {
		for i, w := range workloads {
			onEmptyCluster(b, func(c *tc.Cluster) {
				e := newEnv(b, c, meter, tool)
				first[i] = append(first[i], e.start(w)().mustPass(b))
				pause(b, quiesce*time.Duration(1+9*i))
				again[i] = append(again[i], e.start(w)().mustPass(b))
			})
		}
	}
	rows := costHeader("Objects")
	for i, runs := range [][2][]result{first, again} {
		state := []string{", new", ", unchanged"}[i]
		few, many := medians(runs[0]), medians(runs[1])
		rows.Add(few.costRow(fmt.Sprint(len(workloads[0].documents), state))...)
		rows.Add(many.costRow(fmt.Sprint(len(workloads[1].documents), state))...)
		rows.Add(many.ratioRow(few)...)
	}
	publish(b, rows, "growth")
}
