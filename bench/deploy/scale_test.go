//go:build linux

package deploy

import (
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// BenchmarkCrowd deploys one Deployment, alone and then among pods that have nothing to do with it.
func BenchmarkCrowd(b *testing.B) {
	tools, meter, w := everyTool(b)[:3], build(b, "bench/cmd/meter"), newWork(b, ample, tc.Deployment("web", "slow:3s", "replicas: 3"))
	alone, crowded := make([][]result, len(tools)), make([][]result, len(tools))
	for b.Loop() {
		onEmptyCluster(b, func(c *tc.Cluster) {
			scenes, crowd := make([]*scene, len(tools)), c.Namespace(b)
			for i, tool := range tools {
				scenes[i] = newScene(b, c, meter, tool)
				alone[i] = append(alone[i], scenes[i].start(w)().mustPass(b))
			}
			fill(b, c, crowd, 10_000)
			pause(b, 5*time.Second) // The controllers catch up.
			for i, s := range scenes {
				s.namespace = crowd
				crowded[i] = append(crowded[i], s.start(w)().mustPass(b))
				c.Delete(b, crowd, w.documents[0])
				tc.Await(b, "its pods to go", func() bool {
					pods, err := c.Client.CoreV1().Pods(crowd).List(b.Context(), metav1.ListOptions{LabelSelector: "app=web"})
					return err == nil && len(pods.Items) == 0
				})
			}
		})
	}
	rows := costHead("Tool")
	for i, tool := range tools {
		base, r := typical(alone[i]), typical(crowded[i])
		if i == 0 {
			rows.Add(base.cost("upyet, alone")...)
			rows.Add(r.cost("upyet, in the crowd")...)
			rows.Add(r.against(base)...)
		} else {
			rows.Add(r.cost(tool.name + ", in the crowd")...)
		}
	}
	publish(b, rows, "crowd")
}

// fill binds its pods to a node that is not simulated, so that they stay as they are.
func fill(t testing.TB, c *tc.Cluster, namespace string, pods int) {
	c.Apply(t, "", "{apiVersion: v1, kind: Node, metadata: {name: elsewhere}}")
	errs := make([]error, 16)
	var writers sync.WaitGroup
	for i := range errs {
		writers.Go(func() {
			for n := i; n < pods && errs[i] == nil; n += len(errs) {
				_, errs[i] = c.Client.CoreV1().Pods(namespace).Create(t.Context(), &corev1.Pod{
					ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("other-", n), Labels: map[string]string{"app": "other"}},
					Spec:       corev1.PodSpec{NodeName: "elsewhere", Containers: []corev1.Container{{Name: "app", Image: "ready"}}},
				}, metav1.CreateOptions{})
			}
		})
	}
	writers.Wait()
	tc.Must(t, errors.Join(errs...))
}

// BenchmarkTenTimes has upyet as its own peer.
func BenchmarkTenTimes(b *testing.B) {
	tool, meter := upyet(b), build(b, "bench/cmd/meter")
	works := []work{application(b, 100), application(b, 1000)}
	var first, again [2][]result
	for b.Loop() {
		for i, w := range works {
			onEmptyCluster(b, func(c *tc.Cluster) {
				s := newScene(b, c, meter, tool)
				first[i] = append(first[i], s.start(w)().mustPass(b))
				pause(b, settle*time.Duration(1+9*i))
				again[i] = append(again[i], s.start(w)().mustPass(b))
			})
		}
	}
	rows := costHead("Objects")
	for i, runs := range [][2][]result{first, again} {
		state := []string{", new", ", unchanged"}[i]
		few, many := typical(runs[0]), typical(runs[1])
		rows.Add(few.cost(fmt.Sprint(len(works[0].documents), state))...)
		rows.Add(many.cost(fmt.Sprint(len(works[1].documents), state))...)
		rows.Add(many.against(few)...)
	}
	publish(b, rows, "growth")
}
