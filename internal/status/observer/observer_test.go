package observer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// start returns an Observer that is stopped with the test.
func (f *fixture) start(onStatus func(observer.Status)) *observer.Observer {
	conn, err := kube.Connect(f.cfg)
	tc.Must(f.t, err)
	f.t.Cleanup(conn.Close)
	client, err := apis.NewClient(f.cfg, apis.Options{})
	tc.Must(f.t, err)
	o := observer.Start(f.t.Context(), conn, client, observer.Options{OnStatus: onStatus, OnGone: func(observer.ID) {}})
	f.t.Cleanup(o.Stop)
	return o
}

// drive runs the Observer until everything has been read and done is true. It returns the time that judging took.
func (f *fixture) drive(o *observer.Observer, done func() bool) (took time.Duration) {
	f.t.Helper()
	limit := time.Now().Add(tc.Limit)
	for {
		began := time.Now()
		o.Sync()
		took += time.Since(began)
		if done() && !o.Unread(observer.Cutoff{}).Any {
			return took
		}
		if began.After(limit) {
			f.t.Fatal("the observer never reported what the test waits for")
		}
		o.Wait(f.t.Context(), limit)
	}
}

func (f *fixture) target(document string) observer.Object {
	obj := tc.Parse(f.t, document)
	return observer.Object{Kind: observer.KindOf(obj.GroupVersionKind()), Namespace: f.ns, Name: obj.GetName()}
}

func TestEventsOfARolloutAreJudgedTogether(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "ready", "replicas: 9")
	f.Apply(t, f.ns, web)
	var statuses []observer.Status
	o := f.start(func(s observer.Status) { statuses = append(statuses, s) })
	o.Set(0, f.target(web))
	f.drive(o, func() bool { return statuses[len(statuses)-1].State == health.NotYet })

	// The patches are sent while it waits, so that only deferring can bring them together.
	statuses = nil
	patched := make(chan struct{})
	go func() {
		defer close(patched)
		for i := range 5 {
			f.Patch(t, f.ns, web, fmt.Sprintf("{status: {observedGeneration: 1, replicas: 9, updatedReplicas: %d}}", i), "status")
		}
		f.Delete(t, f.ns, web)
	}()
	limit := time.Now().Add(tc.Limit)
	o.DeferUntil(limit)
	o.Wait(t.Context(), time.Time{})
	o.Sync()
	<-patched
	if len(statuses) != 1 || statuses[0].State != health.Missing || time.Now().After(limit) {
		t.Errorf("got %+v, want only the deletion, and that without delay", statuses)
	}
}

func TestDeferringLosesNoBriefError(t *testing.T) {
	f := newFixture(t)
	pod := tc.Pod("web", "ready")
	f.Apply(t, f.ns, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}", pod)
	var last observer.Status
	o := f.start(func(s observer.Status) { last = s })
	o.Set(0, f.target(pod))
	f.drive(o, func() bool { return last.State == health.NotYet })

	// An older kubelet's back-off does not repeat the error.
	for _, waiting := range []string{"reason: ErrImagePull, message: manifest unknown", "reason: ImagePullBackOff, message: Back-off pulling image"} {
		f.Patch(t, f.ns, pod, "{status: {containerStatuses: [{name: app, image: ready, state: {waiting: {"+waiting+"}}}]}}", "status")
	}
	limit := time.Now().Add(tc.Limit)
	o.DeferUntil(limit)
	o.Wait(t.Context(), limit)
	o.Sync()
	if verdict := fmt.Sprint(last.Verdict); !strings.Contains(verdict, "manifest unknown") || !strings.Contains(fmt.Sprint(last.Object), "Back-off") {
		t.Errorf("got %s for %v", verdict, last.Object)
	}
}

func TestEachTargetHasItsOwnGoal(t *testing.T) {
	f := newFixture(t)
	config := tc.ConfigMap("a")
	f.Apply(t, f.ns, config)
	states := map[observer.Goal]health.State{}
	o := f.start(func(s observer.Status) { states[observer.Goal(s.ID.Key)] = s.State })
	for _, goal := range []observer.Goal{observer.Healthy, observer.Deleted, observer.Exists} {
		target := f.target(config)
		target.Goal = goal
		o.Set(int(goal), target)
	}
	f.drive(o, func() bool {
		return states[observer.Healthy] == health.Available && states[observer.Deleted] == health.NotYet && states[observer.Exists] == health.Untrackable
	})

	o.Remove(int(observer.Healthy))
	f.Delete(t, f.ns, config)
	f.drive(o, func() bool {
		return states[observer.Deleted] == health.Missing && states[observer.Exists] == health.Missing
	})
	if got := states[observer.Healthy]; got != health.Available {
		t.Errorf("a target that was removed is reported as %s", got)
	}
}
