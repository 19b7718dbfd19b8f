package observer

import (
	"maps"
	"reflect"
	"weak"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/upyet/upyet/route"
)

// A typedCache keeps the Go types of the watch cache's objects, which never change, so that an
// event costs the decoding of one object and not of all that a verdict depends on.
//
// Its exported methods are optional interfaces of health.Related and route.Source. The zero value is ready to use.
type typedCache struct {
	objects weakMap[unstructured.Unstructured, runtime.Object]
	// pods and slices hold package route's summaries.
	pods   weakMap[corev1.Pod, any]
	slices weakMap[discoveryv1.EndpointSlice, any]
	// readyPods holds the names of each slice's ready pods.
	readyPods weakMap[discoveryv1.EndpointSlice, sets.Set[string]]
}

// decode returns the object as route.Decode does, or obj itself if that is malformed, for route to report.
func (c *typedCache) decode(obj *unstructured.Unstructured) runtime.Object {
	return c.get(obj, route.Decode)
}

func (c *typedCache) get(obj *unstructured.Unstructured, decode func(runtime.Object) (runtime.Object, error)) runtime.Object {
	if typed, ok := c.objects.get(obj); ok {
		return typed
	}
	typed, err := decode(obj)
	if err != nil {
		return obj
	}
	c.objects.set(obj, typed)
	return typed
}

// CachedTyped returns the Go type of a pod or an Event, and nil for other kinds, of which a verdict reads few.
func (c *typedCache) CachedTyped(obj *unstructured.Unstructured) runtime.Object {
	switch obj.GetKind() {
	case "Pod":
		return c.decode(obj)
	case "Event":
		return c.get(obj, func(runtime.Object) (runtime.Object, error) {
			event := &corev1.Event{}
			return event, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, event)
		})
	}
	return nil
}

// CachedSummary returns the result of summarize, which it calls once for each pod or slice that decode has returned.
func (c *typedCache) CachedSummary(obj runtime.Object, summarize func(runtime.Object) any) any {
	switch obj := obj.(type) {
	case *corev1.Pod:
		return c.pods.getOrSet(obj, func() any { return summarize(obj) })
	case *discoveryv1.EndpointSlice:
		return c.slices.getOrSet(obj, func() any { return summarize(obj) })
	}
	return summarize(obj)
}

// A weakMap is keyed by pointers, and does not keep them alive. A name would not do as the
// key: two watches with different selectors each have a copy of a pod that both select.
type weakMap[K, V any] struct {
	// entries is keyed by address, as making a weak.Pointer for each lookup is slow.
	entries map[uintptr]weakEntry[K, V]
	// sweepAt is the size at which the entries of collected keys are dropped.
	sweepAt int
}

type weakEntry[K, V any] struct {
	key   weak.Pointer[K]
	value V
}

func (m *weakMap[K, V]) get(key *K) (V, bool) {
	// The address may have been reused since the entry was made.
	entry := m.entries[reflect.ValueOf(key).Pointer()]
	return entry.value, entry.key.Value() == key
}

func (m *weakMap[K, V]) set(key *K, value V) {
	if m.entries == nil {
		m.entries = map[uintptr]weakEntry[K, V]{}
	}
	if len(m.entries) >= m.sweepAt {
		maps.DeleteFunc(m.entries, func(_ uintptr, e weakEntry[K, V]) bool { return e.key.Value() == nil })
		m.sweepAt = 2*len(m.entries) + 64
	}
	m.entries[reflect.ValueOf(key).Pointer()] = weakEntry[K, V]{weak.Make(key), value}
}

func (m *weakMap[K, V]) getOrSet(key *K, compute func() V) V {
	value, ok := m.get(key)
	if !ok {
		value = compute()
		m.set(key, value)
	}
	return value
}
