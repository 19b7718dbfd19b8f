//go:build linux

package deploy

import (
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// allUp reads the watch in the background. The returned function blocks until n objects have been
// seen to be up, and returns when that was.
func allUp(t testing.TB, w watch.Interface, n int) func() time.Time {
	at := make(chan time.Time, 1)
	go func() {
		defer close(at)
		defer w.Stop()
		up := map[string]bool{}
		for event := range w.ResultChan() {
			if name, ok := isUp(event.Object); ok {
				up[name] = true
			}
			if len(up) == n {
				at <- time.Now()
				return
			}
		}
	}()
	return func() time.Time {
		t.Helper()
		when, ok := <-at
		if !ok {
			t.Fatal("the bare watch ended early")
		}
		return when
	}
}

func isUp(obj runtime.Object) (string, bool) {
	switch obj := obj.(type) {
	case *appsv1.Deployment:
		return obj.Name, obj.Status.AvailableReplicas == *obj.Spec.Replicas
	case *corev1.Pod:
		for _, c := range obj.Status.Conditions {
			if c.Type == corev1.PodReady {
				return obj.Name, c.Status == corev1.ConditionTrue
			}
		}
	}
	return "", false
}

func watchDeployments(t testing.TB, client kubernetes.Interface, namespace string, n int) func() time.Time {
	w, err := client.AppsV1().Deployments(namespace).Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	tc.Must(t, err)
	return allUp(t, w, n)
}

// baseline returns the time that an already connected, minimal client needs. That client applies in
// no particular order, reads nothing first, and watches only the Deployments.
func (e *env) baseline(w workload, deployments, inFlight int) time.Duration {
	cfg := e.proxy.Config()
	client := dynamic.NewForConfigOrDie(cfg)
	objects := make([]*unstructured.Unstructured, len(w.documents))
	for i, document := range w.documents {
		objects[i] = tc.Parse(e.t, document)
	}
	up := watchDeployments(e.t, kubernetes.NewForConfigOrDie(cfg), e.namespace, deployments)

	started := time.Now()
	var writers errgroup.Group
	writers.SetLimit(inFlight)
	for _, obj := range objects {
		writers.Go(func() error {
			_, err := client.Resource(kube.GuessResource(obj.GroupVersionKind())).Namespace(e.namespace).
				Apply(e.t.Context(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "plain"})
			return err
		})
	}
	tc.Must(e.t, writers.Wait())
	written := time.Since(started)
	return max(written, up().Sub(started))
}
