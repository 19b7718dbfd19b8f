//go:build linux

package deploy

import (
	"errors"
	"sync"
	"testing"
	"time"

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

// allUp watches, and gives a function that says when n objects had been seen to be up.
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

// floor is the time that a plain client needs, already running and connected,
// which applies in no order, reads nothing first, and watches only the Deployments.
func (s *scene) floor(w work, deployments, inFlight int) time.Duration {
	cfg := s.proxy.Config()
	client := dynamic.NewForConfigOrDie(cfg)
	queue := make(chan *unstructured.Unstructured, len(w.documents))
	for _, document := range w.documents {
		queue <- tc.Parse(s.t, document)
	}
	close(queue)
	up := watchDeployments(s.t, kubernetes.NewForConfigOrDie(cfg), s.namespace, deployments)

	began, errs := time.Now(), make([]error, inFlight)
	var writers sync.WaitGroup
	for i := range inFlight {
		writers.Go(func() {
			for obj := range queue {
				_, err := client.Resource(kube.GuessResource(obj.GroupVersionKind())).Namespace(s.namespace).
					Apply(s.t.Context(), obj.GetName(), obj, metav1.ApplyOptions{FieldManager: "plain"})
				errs[i] = errors.Join(errs[i], err)
			}
		})
	}
	writers.Wait()
	written := time.Since(began)
	tc.Must(s.t, errors.Join(errs...))
	return max(written, up().Sub(began))
}
