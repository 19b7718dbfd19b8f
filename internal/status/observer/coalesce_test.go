package observer

import (
	"math/rand/v2"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestThrottleBoundsTheShareAndTheDelay(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		// Half of the runs have rounds so costly that the longest delay overrides the share.
		affordable := maxJudgingDelay / judgingShare
		maxCost := affordable * time.Duration(1+seed%2*50)
		var throttle throttle
		var judging time.Duration
		now := at(0)
		for range 500 {
			began, cost := now, time.Duration(random.Int64N(int64(maxCost)))
			now, judging = now.Add(cost), judging+cost
			throttle.record(began, now)
			if delay := throttle.notBefore.Sub(now); delay > maxJudgingDelay {
				t.Fatalf("seed %d: an event would wait for %s", seed, delay)
			} else if delay > 0 {
				now = throttle.notBefore
			}
		}
		if total := now.Sub(at(0)); maxCost == affordable && judging > total/judgingShare+judgingBurst {
			t.Fatalf("seed %d: judging took %s of %s", seed, judging, total)
		}
	}
}

func TestThrottleDelaysLessAfterAnUrgentEvent(t *testing.T) {
	for since, want := range map[time.Duration]time.Duration{0: maxFinalDelay, finalPeriod / 2: maxFinalDelay, finalPeriod: maxJudgingDelay} {
		throttle := throttle{urgentAt: at(0).Add(-since)}
		throttle.record(at(0), at(1))
		if got := throttle.notBefore.Sub(at(1)); got != want {
			t.Errorf("%s after it, an event would wait for %s, want %s", since, got, want)
		}
	}
}

func TestThrottleDelaysNoShortBurst(t *testing.T) {
	var throttle throttle
	throttle.record(at(0), at(1))
	now := at(2)
	for i := range 10 {
		if throttle.notBefore.After(now) {
			t.Fatalf("event %d would wait for %s", i, throttle.notBefore.Sub(now))
		}
		began := now
		now = now.Add(judgingBurst / 10)
		throttle.record(began, now)
	}
}

func TestWhichEventsCanBeDeferred(t *testing.T) {
	rolling, pod := tc.Deployment("web", "ready"), tc.Pod("web", "ready")
	const rolledOut = `{apiVersion: apps/v1, kind: Deployment, metadata: {generation: 1}, spec: {replicas: 1},
		status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}}`
	rules := &health.Rules{}
	tc.Must(t, rules.Add(health.Rule{APIVersion: "v1", Kind: "Pod", Current: "true"}))
	tc.Must(t, rules.Add(health.Rule{APIVersion: "apps/v1", Kind: "Deployment", Current: "true"}))
	for name, c := range map[string]struct {
		event    watch.EventType
		document string
		rules    *health.Rules
		want     bool
	}{
		"a pod":                       {watch.Added, pod, nil, true},
		"an EndpointSlice":            {watch.Modified, tc.Slice("web", "{port: 80}"), nil, true},
		"a rollout's progress":        {watch.Modified, rolling, nil, true},
		"not its end":                 {watch.Modified, rolledOut, nil, false},
		"nor its deletion":            {watch.Deleted, rolling, nil, false},
		"nor a Job":                   {watch.Modified, tc.Job("task", "complete"), nil, false},
		"nor a custom kind named Pod": {watch.Modified, "{apiVersion: example.com/v1, kind: Pod}", nil, false},
		"nor a pod with a rule":       {watch.Modified, pod, rules, false},
		"nor a workload with a rule":  {watch.Modified, rolling, rules, false},
	} {
		if got := canDefer(c.event, tc.Parse(t, c.document), c.rules); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if canDefer("", nil, nil) {
		t.Error("a list can be deferred")
	}
}

func TestWhichPodStatusesMayNotBeOverwritten(t *testing.T) {
	const ready, running = `conditions: [{type: Ready, status: "True"}], `, "containerStatuses: [{ready: true, state: {running: {}}}]"
	for status, want := range map[string]bool{
		"phase: Pending": false,
		"containerStatuses: [{state: {waiting: {reason: ContainerCreating}}}]": false,
		ready + running: false,

		running: true,
		"containerStatuses: [{state: {waiting: {reason: ErrImagePull}}}]":                       true,
		"containerStatuses: [{state: {terminated: {exitCode: 1}}}]":                             true,
		"initContainerStatuses: [{state: {terminated: {exitCode: 1}}}]":                         true,
		ready + "containerStatuses: [{state: {terminated: {exitCode: 1}}}]":                     true,
		ready + "containerStatuses: [{ready: true, restartCount: 1, state: {running: {}}}]":     true,
		"containerStatuses: [{restartCount: 1, state: {waiting: {reason: ContainerCreating}}}]": true,
	} {
		pod := tc.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {uid: a}, status: {"+status+"}}")
		pods := unjudgedPods{}
		pods.add(pod)
		next := tc.Parse(t, "{apiVersion: v1, kind: Pod, metadata: {uid: a}, status: {phase: Running}}")
		if pods.overwrittenBy(watch.Modified, next) != want || pods.overwrittenBy(watch.Deleted, pod) != want || pods.overwrittenBy("", nil) != want {
			t.Errorf("%s: want %t for another status, a deletion and a list", status, want)
		}
		next.SetUID("b")
		if pods.overwrittenBy(watch.Modified, pod) || pods.overwrittenBy(watch.Modified, next) {
			t.Errorf("%s: the same status, or another pod, overwrites it", status)
		}
	}
}
