package observer

import (
	"flag"
	"fmt"
	"reflect"
	goruntime "runtime"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

// podList provides its pods, and no other objects.
type podList []*unstructured.Unstructured

func (pods *podList) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	if q.Kind.Kind != "Pod" {
		return nil, nil
	}
	return *pods, nil
}

// source returns the pods to package route, each passed through decode.
func (pods *podList) source(decode func(*unstructured.Unstructured) runtime.Object) sourceFunc {
	return func(q route.Query) (found []runtime.Object, err error) {
		if q.Kind.Kind == "Pod" {
			for _, pod := range *pods {
				found = append(found, decode(pod))
			}
		}
		return found, nil
	}
}

// cachedPods is a related that reads from a podList in place of the watch cache.
type cachedPods struct {
	*related
	pods *podList
}

func (c cachedPods) Find(q health.Query) ([]*unstructured.Unstructured, error) { return c.pods.Find(q) }

// cachedJudge returns a function that judges a ReplicaSet and its Service with an Observer's caches.
func cachedJudge(pods *podList, set, service *unstructured.Unstructured) func(time.Time) [2]health.Verdict {
	o := &Observer{}
	env := health.Env{Related: cachedPods{&related{reader: reader{o: o}}, pods}, History: &health.History{}}
	source := newRouteSource(&o.typed).caching(pods.source(o.typed.decode))
	return func(now time.Time) [2]health.Verdict {
		env.Now = now
		return [2]health.Verdict{health.Judge(set, env), route.Judge(service, source).Verdict}
	}
}

func setAndService(t *testing.T) (set, service *unstructured.Unstructured) {
	return tc.Parse(t, tc.Workload("ReplicaSet", "web", tc.Template("web", "app"))),
		tc.Parse(t, tc.Service("web", "clusterIP: 10.96.0.1", "selector: {app: web}", "ports: [{port: 80}]"))
}

// podIn returns a pod of the ReplicaSet and the Service, with one container in the given status.
func podIn(t *testing.T, status string) *unstructured.Unstructured {
	return tc.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {labels: {app: web}}, status: {containerStatuses: [{name: app, "+status+"}]}}")
}

func copyNamed(pod *unstructured.Unstructured, i int) *unstructured.Unstructured {
	pod = pod.DeepCopy()
	pod.SetName(fmt.Sprint("web-", i))
	return pod
}

func TestCachedVerdictsEqualFreshOnes(t *testing.T) {
	set, service := setAndService(t)
	tc.Must(t, flag.Set("rapid.seed", "1"))
	states := rapid.SampledFrom([]*unstructured.Unstructured{
		podIn(t, "state: {running: {}}"), podIn(t, "state: {waiting: {reason: ContainerCreating}}"),
		podIn(t, "state: {waiting: {reason: ErrImagePull, message: not found}}"), podIn(t, "restartCount: malformed"),
		podIn(t, "restartCount: 1, state: {terminated: {exitCode: 1}}"), podIn(t, "restartCount: 2, state: {terminated: {exitCode: 2}}"),
	})
	rapid.Check(t, func(t *rapid.T) {
		pods := make(podList, 3)
		for i := range pods {
			pods[i] = copyNamed(states.Draw(t, "state"), i)
		}
		cached := cachedJudge(&pods, set, service)
		env := health.Env{Now: time.Unix(0, 0), Related: &pods, History: &health.History{}}
		uncached := pods.source(func(pod *unstructured.Unstructured) runtime.Object { return pod })
		for range 10 {
			i := rapid.IntRange(0, len(pods)-1).Draw(t, "pod")
			pods[i] = copyNamed(states.Draw(t, "state"), i)
			env.Now = env.Now.Add(10 * time.Second)
			got, want := cached(env.Now), [2]health.Verdict{health.Judge(set, env), route.Judge(service, uncached).Verdict}
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("got %+v\nwant %+v", got, want)
			}
		}
	})
}

// The compiler cannot check that the optional interfaces of health and route are implemented.
func TestUnchangedPodsAreNotJudgedAgain(t *testing.T) {
	set, service := setAndService(t)
	allocations := func(n int) float64 {
		pods, pod := make(podList, n), podIn(t, "state: {running: {}}")
		for i := range pods {
			pods[i] = copyNamed(pod, i)
		}
		judge := cachedJudge(&pods, set, service)
		return testing.AllocsPerRun(3, func() { judge(time.Unix(0, 0)) })
	}
	if few, many := allocations(10), allocations(200); many-few >= 190 {
		t.Errorf("judging takes %v allocations with 10 pods, and %v with 200", few, many)
	}
}

func TestWeakMapForgetsCollectedKeys(t *testing.T) {
	var m weakMap[unstructured.Unstructured, int]
	kept := &unstructured.Unstructured{}
	m.set(kept, -1)
	for i := range 2000 {
		if i%100 == 0 {
			goruntime.GC()
		}
		key := &unstructured.Unstructured{}
		if value, ok := m.get(key); ok {
			t.Fatalf("a new key has the value %d of an earlier one at its address", value)
		}
		m.set(key, i)
	}
	goruntime.GC()
	m.sweepAt = 0
	m.set(&unstructured.Unstructured{}, 0)
	if value, ok := m.get(kept); !ok || value != -1 || len(m.entries) != 2 {
		t.Errorf("got %d, %t for the live key, and %d entries", value, ok, len(m.entries))
	}
}
