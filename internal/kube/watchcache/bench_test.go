package watchcache

import (
	"context"
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
)

// BenchmarkEvent applies one pod's event, and reads the selection that the pod is in.
func BenchmarkEvent(b *testing.B) {
	for _, size := range []int{50, 500, 5000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			ctx, cancel := context.WithCancel(b.Context())
			cancel()
			c := New[string](ctx, nil, discovery.Start(ctx, nil), true)
			q := Query{Collection: kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Kind: "Pod", Namespace: "shop"}, Selector: "app=web"}
			src := &source{key: narrowestKey(q)}
			c.stores[src.key] = &store[string]{source: src, queries: map[object.IndexKey]map[*query[string]]struct{}{}}
			pods := make([]*unstructured.Unstructured, size)
			for i := range pods {
				pods[i] = &unstructured.Unstructured{}
				pods[i].SetNamespace("shop")
				pods[i].SetName(fmt.Sprint("web-", i))
				pods[i].SetLabels(map[string]string{"app": "web", "pod-template-hash": "7d9c"})
			}
			c.Apply(Update{source: src, objects: pods, requestedAt: time.Now()})
			c.Enqueue("reader")
			for i := 0; b.Loop(); i++ {
				c.Apply(Update{source: src, event: watch.Modified, objects: pods[i%size:][:1]})
				c.ProcessQueue(func(reader string) {
					if got := len(c.Read(reader, q, 0).Objects); got != size {
						b.Fatalf("got %d pods", got)
					}
				})
			}
		})
	}
}
