package health_test

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"pgregory.net/rapid"

	. "github.com/upyet/upyet/health"
)

// recordingCluster is a Related that records its queries.
type recordingCluster struct {
	cluster
	queries map[string]bool
}

func (c *recordingCluster) Find(q Query) ([]*unstructured.Unstructured, error) {
	c.queries[q.Kind.Kind+" "+string(q.Owner)] = true
	return c.cluster.Find(q)
}

// cachingCluster is a Related that keeps its objects decoded, as that of a wait does.
type cachingCluster struct {
	Related
	typed map[*unstructured.Unstructured]runtime.Object
}

func newCachingCluster(related Related) cachingCluster {
	return cachingCluster{related, map[*unstructured.Unstructured]runtime.Object{}}
}

func (c cachingCluster) CachedTyped(obj *unstructured.Unstructured) runtime.Object {
	if c.typed[obj] == nil {
		c.typed[obj] = toTyped(obj)
	}
	return c.typed[obj]
}

func toTyped(obj *unstructured.Unstructured) runtime.Object {
	typed := map[string]runtime.Object{"Pod": &corev1.Pod{}, "Event": &corev1.Event{}, "ReplicaSet": &appsv1.ReplicaSet{}}[obj.GetKind()]
	if typed == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, typed) != nil {
		return nil
	}
	return typed
}

// anyPodState generates a pod whose status was written at about the given second.
func anyPodState(t *rapid.T, name, probes string, second int) *unstructured.Unstructured {
	since := second - rapid.SampledFrom([]int{0, 3, 60}).Draw(t, "age")
	running := fmt.Sprintf("state: {running: {startedAt: %s}}", stamp(since))
	state := rapid.SampledFrom([]string{
		"ready: true, " + running, "ready: true, " + running, running, running, "state: {terminated: {exitCode: 1}}",
		waiting("CrashLoopBackOff"), waiting("ContainerCreating"), waiting("CreateContainerConfigError"),
		waiting("ErrImagePull, message: not found"), waiting("ErrImagePull, message: timeout"), waiting("ImagePullBackOff"),
	}).Draw(t, "state")
	ready := "False"
	if state == "ready: true, "+running {
		ready = "True"
	}
	if restarts := rapid.IntRange(0, 2).Draw(t, "restarts"); restarts > 0 {
		state += fmt.Sprintf(", restartCount: %d, lastState: {terminated: {exitCode: 137, startedAt: %s, finishedAt: %s}}", restarts, stamp(since-5), stamp(since))
	}
	return object("v1 Pod", fmt.Sprintf(`metadata: {name: %s, uid: %s, ownerReferences: [{uid: app, controller: true}], %s}, spec: {containers: [{name: main, %s}]},
		status: {phase: Running, containerStatuses: [{name: main, %s}], conditions: [{type: Ready, status: %q, lastTransitionTime: %s}]}`,
		name, name, statusWritten(since), probes, state, ready, stamp(since)))
}

func TestCachesChangeNoVerdictAndNoQuery(t *testing.T) {
	set := object("apps/v1 ReplicaSet", `metadata: {ownerReferences: [{uid: web, controller: true}]},
		spec: {replicas: 2, template: {metadata: {labels: {pod-template-hash: x}}}}, status: {observedGeneration: 2}`)
	deployment := func(available int) *unstructured.Unstructured {
		return object("apps/v1 Deployment", fmt.Sprintf(
			"metadata: {uid: web}, spec: {replicas: 2, selector: {}}, status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: %d}", available))
	}
	// With nil, the first pod is judged by itself.
	subjects := []*unstructured.Unstructured{deployment(0), deployment(2), set, object("batch/v1 Job", ""), nil}
	names := []string{"a", "b"}

	rapid.Check(t, func(t *rapid.T) {
		subject := rapid.SampledFrom(subjects).Draw(t, "subject")
		probes := rapid.SampledFrom([]string{"", probed, "livenessProbe: {}"}).Draw(t, "probes")
		plain, cached := &recordingCluster{}, &recordingCluster{}
		cache := newCachingCluster(cached)
		var plainHistory, cachedHistory History
		pods := []*unstructured.Unstructured{anyPodState(t, "a", probes, 0), anyPodState(t, "b", probes, 0)}
		var events cluster
		env, second, skew := Env{Settle: Settle{Duration: DefaultSettle}}, 0, 0

		for range 16 {
			i := rapid.IntRange(0, 1).Draw(t, "pod")
			switch rapid.SampledFrom([]string{"time", "time", "time", "pod", "pod", "event", "settings", "clock"}).Draw(t, "change") {
			case "time":
				second += rapid.SampledFrom([]int{1, 4, 10, 30, -3}).Draw(t, "seconds")
			case "pod":
				pods[i] = anyPodState(t, names[i], probes, second)
			case "event":
				message := rapid.SampledFrom([]string{"Liveness probe failed", "Container main failed liveness probe"}).Draw(t, "message")
				events = append(events, object("v1 Event", fmt.Sprintf(
					"involvedObject: {uid: %s, fieldPath: 'spec.containers{main}'}, lastTimestamp: %s, message: %s", names[i], stamp(second), message)))
			case "settings":
				env.Settle.Duration = rapid.SampledFrom([]time.Duration{-1, DefaultSettle}).Draw(t, "settle")
				env.Grace = rapid.SampledFrom([]time.Duration{0, -1}).Draw(t, "grace")
			case "clock":
				skew++
			}

			obj := subject
			if obj == nil {
				obj = pods[0]
			}
			env.Now, env.ServerNow = at(second), at(second+skew)
			*plain = recordingCluster{slices.Concat(cluster{set}, pods, events), map[string]bool{}}
			*cached = recordingCluster{plain.cluster, map[string]bool{}}
			env.Related, env.History = plain, &plainHistory
			want := Judge(obj, env)
			env.Related, env.History = cache, &cachedHistory
			got := Judge(obj, env)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(cached.queries, plain.queries) {
				t.Fatalf("at %ds: got %+v from %v\nwant %+v from %v", second, got, cached.queries, want, plain.queries)
			}
		}
		for obj, typed := range cache.typed {
			if !reflect.DeepEqual(typed, toTyped(obj)) {
				t.Fatalf("Judge has changed a cached %s", obj.GetKind())
			}
		}
	})
}

// fixedPods is a Related that allocates nothing.
type fixedPods []*unstructured.Unstructured

func (p fixedPods) Find(Query) ([]*unstructured.Unstructured, error) { return p, nil }

func TestAnUnchangedPodIsNotDecodedOrCheckedAgain(t *testing.T) {
	var pods fixedPods
	for i := range 200 {
		pods = append(pods, pod(fmt.Sprint("p", i), waiting("ErrImagePull, message: not found")))
	}
	set, env := replicaSet(), Env{Now: start, History: &History{}, Related: newCachingCluster(pods)}
	if allocations := testing.AllocsPerRun(3, func() { Judge(set, env) }); allocations >= float64(len(pods)) {
		t.Errorf("judging %d unchanged pods takes %v allocations", len(pods), allocations)
	}
}

func TestACallerMayChangeAPodBetweenCalls(t *testing.T) {
	p := pod("a", waiting("ContainerCreating"))
	env := Env{Now: start, History: &History{}, Related: cluster{p}}
	want{NotYet, RollingOut, "has not started"}.check(t, Judge(replicaSet(), env))
	p.Object = pod("a", waiting("InvalidImageName")).Object
	want{Failed, InvalidImageName, ""}.check(t, Judge(replicaSet(), env))
}

func TestHistoryForgetsAPodThatHasGone(t *testing.T) {
	p := pod("a", waiting("ErrImagePull, message: not found"))
	for _, cached := range []bool{false, true} {
		var history History
		var got Verdict
		for i, pods := range []cluster{{p}, {p}, {}, {p}} {
			env := Env{Now: at(20 * i), History: &history, Related: pods}
			if cached {
				env.Related = newCachingCluster(pods)
			}
			got = Judge(replicaSet(), env)
		}
		if got.State != NotYet || !got.Recheck.Equal(at(60).Add(DefaultGrace)) {
			t.Errorf("cached: %t: the grace period has not started anew: %+v", cached, got)
		}
	}
}
