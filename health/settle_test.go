package health_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

const (
	probed = "readinessProbe: {}"
	week   = 7 * 24 * 60 * 60
)

func at(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }

func stamp(seconds int) string { return at(seconds).Format(`"` + time.RFC3339 + `"`) }

func statusWritten(seconds int) string {
	return "managedFields: [{subresource: status, time: " + stamp(seconds) + "}]"
}

// A readyPod's times are seconds from start.
type readyPod struct {
	// since is by the node's clock, and written by the server's.
	since, written int
	// lastRun, if positive, is that of a run that crashed just before.
	lastRun int
	spec    string
}

func (p readyPod) object() *unstructured.Unstructured {
	status := fmt.Sprintf("name: main, ready: true, state: {running: {startedAt: %s}}", stamp(p.since))
	if p.lastRun > 0 {
		status += fmt.Sprintf(", restartCount: 1, lastState: {terminated: {exitCode: 1, startedAt: %s, finishedAt: %s}}", stamp(p.since-p.lastRun), stamp(p.since))
	}
	return object("v1 Pod", fmt.Sprintf(`metadata: {name: a, uid: a, ownerReferences: [{uid: app, controller: true}], %s}, spec: {containers: [{name: main, %s}]},
		status: {phase: Running, containerStatuses: [{%s}], conditions: [{type: Ready, status: "True", lastTransitionTime: %s}]}`,
		statusWritten(p.written), p.spec, status, stamp(p.since)))
}

// availableWorkloads each have one pod, by their own counts.
func availableWorkloads(written int, container string) (all []*unstructured.Unstructured) {
	for kind, status := range map[string]string{
		"apps/v1 ReplicaSet":       "availableReplicas: 1",
		"v1 ReplicationController": "availableReplicas: 1",
		"apps/v1 StatefulSet":      "replicas: 1, updatedReplicas: 1, availableReplicas: 1",
		"apps/v1 DaemonSet":        "desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1",
	} {
		all = append(all, object(kind, fmt.Sprintf("metadata: {%s}, spec: {template: {spec: {containers: [{name: main, %s}]}}}, status: {observedGeneration: 2, %s}",
			statusWritten(written), container, status)))
	}
	return all
}

// timeToAvailable follows the Rechecks of a run that begins at start, by a client's clock that is off by skew.
func timeToAvailable(t *testing.T, obj *unstructured.Unstructured, env Env, skew time.Duration) time.Duration {
	t.Helper()
	env.Now, env.History = start.Add(skew), &History{}
	for {
		env.ServerNow = env.Now.Add(-skew)
		v := Judge(obj, env)
		if v.State == Available {
			return env.ServerNow.Sub(start)
		}
		if !v.Recheck.After(env.Now) {
			t.Fatalf("%s stays %+v", obj.GetKind(), v)
		}
		env.Now = v.Recheck
	}
}

func TestHowLongAReadyPodIsWaitedFor(t *testing.T) {
	standard, given, off := Settle{Duration: DefaultSettle}, Settle{Duration: 20 * time.Second, AllPods: true}, Settle{Duration: -1}
	for name, c := range map[string]struct {
		pod     readyPod
		settle  Settle
		seconds int
	}{
		"with no readiness probe":            {readyPod{}, standard, 10},
		"with one":                           {readyPod{spec: probed}, standard, 0},
		"a given time covers all pods":       {readyPod{spec: probed}, given, 20},
		"the zero value":                     {readyPod{}, Settle{}, 0},
		"long ready":                         {readyPod{since: -week, written: -week}, given, 0},
		"the time before the run counts":     {readyPod{since: -7, written: -7}, standard, 4},
		"a node's clock that is behind":      {readyPod{since: -3600}, standard, 10},
		"a node's clock that is ahead":       {readyPod{since: 3600}, standard, 10},
		"the same, long ready":               {readyPod{since: 3600, written: -60}, standard, 0},
		"a crash adds the last run":          {readyPod{lastRun: 5}, standard, 15},
		"also with a probe":                  {readyPod{lastRun: 5, spec: probed}, standard, 15},
		"also with the zero value":           {readyPod{lastRun: 5}, Settle{}, 15},
		"alone, if settling is off":          {readyPod{lastRun: 5}, off, 5},
		"up to the grace period":             {readyPod{lastRun: week}, standard, 30},
		"a crash by a clock that is behind":  {readyPod{lastRun: 5, since: -3600}, standard, 15},
		"a crash last week no longer counts": {readyPod{lastRun: 5, since: -week, written: -week}, standard, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.pod.object()
			for _, obj := range append(availableWorkloads(0, c.pod.spec), p) {
				for _, skew := range []time.Duration{0, time.Hour, -time.Hour} {
					if got := timeToAvailable(t, obj, Env{Settle: c.settle, Related: cluster{p}}, skew); got != time.Duration(c.seconds)*time.Second {
						t.Errorf("%s, with the client's clock off by %s: got %s, want %ds", obj.GetKind(), skew, got, c.seconds)
					}
				}
			}
		})
	}
}

func TestWithoutHistoryARecentCrashIsNotAvailable(t *testing.T) {
	for since, state := range map[int]State{-2: NotYet, -15: NotYet, -16: Available, -week: Available} {
		p := readyPod{since: since, lastRun: 5}.object()
		for _, obj := range availableWorkloads(-week, "") {
			if got := Judge(obj, Env{Now: start.Add(time.Hour), ServerNow: start, Related: cluster{p}}); got.State != state {
				t.Errorf("%s, restarted at %ds: got %+v, want %s", obj.GetKind(), since, got, state)
			}
		}
	}
}

func TestWithoutHistoryOrGracePeriodARecentCrashFails(t *testing.T) {
	for since, state := range map[int]State{-2: Failed, -week: Available} {
		if got := Judge(readyPod{since: since, lastRun: 5}.object(), Env{Now: start, Grace: -1}); got.State != state {
			t.Errorf("restarted at %ds: got %+v, want %s", since, got, state)
		}
	}
}

func TestACallerWithNoClockGetsWhatTheStatusSays(t *testing.T) {
	want{Available, Ready, ""}.check(t, Judge(readyPod{lastRun: 5}.object(), Env{}))
	want{NotYet, CrashLoopBackOff, "exited with code 1"}.check(t, Judge(pod("a", crashed(1)), Env{}))
}

func TestWhenAnAvailableWorkloadsPodsAreRead(t *testing.T) {
	forbidden := unreadable{errors.New("forbidden")}
	for name, c := range map[string]struct {
		written   int
		container string
		related   Related
		want      want
	}{
		"its status has just changed":         {-5, probed, unreadable{ErrPending}, want{NotYet, PodsNotRead, ""}},
		"not once that is long ago":           {-31, probed, unreadable{ErrPending}, want{Available, RolledOut, ""}},
		"unless a restart may leave it ready": {-week, "livenessProbe: {}", unreadable{ErrPending}, want{NotYet, PodsNotRead, ""}},
		"unreadable pods get a warning":       {-5, probed, forbidden, want{Available, RolledOut, "pods cannot be read"}},
		"and its own status has to settle":    {-5, "", forbidden, want{NotYet, Settling, "container main has no readiness probe"}},
		"a control plane with no pods":        {-5, "", cluster{}, want{Available, RolledOut, ""}},
		"its counts lag behind a crash":       {-5, probed, cluster{pod("a", crashed(1))}, want{NotYet, CrashLoopBackOff, "exited with code 1"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, obj := range availableWorkloads(c.written, c.container) {
				c.want.check(t, Judge(obj, Env{Now: start, Settle: Settle{Duration: DefaultSettle}, History: &History{}, Related: c.related}))
			}
		})
	}
}

func TestAnotherWorkloadsPodDoesNotHoldADeploymentBack(t *testing.T) {
	d := object("apps/v1 Deployment", `metadata: {uid: web}, spec: {selector: {}}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}`)
	set := func(uid string) *unstructured.Unstructured {
		return object("apps/v1 ReplicaSet", "metadata: {uid: "+uid+", ownerReferences: [{uid: web, controller: true}]}")
	}
	want{Available, RolledOut, ""}.check(t, Judge(d, Env{Now: start, Related: cluster{set("other"), pod("a", crashed(1))}}))
	want{NotYet, CrashLoopBackOff, ""}.check(t, Judge(d, Env{Now: start, Related: cluster{set("app"), pod("a", crashed(1))}}))
}

func TestAFailingLivenessProbeProlongsTheSettleTime(t *testing.T) {
	p := readyPod{spec: "livenessProbe: {periodSeconds: 10}"}.object()
	event := func(seconds int, message string) *unstructured.Unstructured {
		return object("v1 Event", fmt.Sprintf("involvedObject: {uid: a, fieldPath: 'spec.containers{main}'}, lastTimestamp: %s, message: %q", stamp(seconds), message))
	}
	failed, killed := event(8, "Liveness probe failed: 404"), event(18, "Container main failed liveness probe, will be restarted")
	type step struct {
		seconds int
		events  cluster
		reason  Reason
	}
	for name, steps := range map[string][]step{
		"it passes the next time": {{0, nil, Settling}, {8, cluster{failed}, LivenessProbeFailed}, {19, cluster{failed}, LivenessProbeFailed}, {20, cluster{failed}, Ready}},
		"it is killed":            {{8, cluster{failed}, LivenessProbeFailed}, {18, cluster{failed, killed}, CrashLoopBackOff}, {50, cluster{failed, killed}, CrashLoopBackOff}},
		"an earlier run's Events": {{0, cluster{event(-1, "Liveness probe failed"), event(0, "Container main failed liveness probe")}, Settling}, {10, nil, Ready}},
	} {
		var history History
		for _, s := range steps {
			if got := Judge(p, Env{Now: at(s.seconds), Settle: Settle{Duration: DefaultSettle}, History: &history, Related: s.events}); got.Reason != s.reason {
				t.Errorf("%s, at %ds: got %+v, want %s", name, s.seconds, got, s.reason)
			}
		}
	}
}

func TestACrashLoopStaysFailedUntilARunOutlastsIt(t *testing.T) {
	var history History
	recovered := with(readyPod{since: 50, written: 50, lastRun: 2}.object(), "a", "metadata", "uid")
	statuses, _, _ := unstructured.NestedSlice(recovered.Object, "status", "containerStatuses")
	statuses[0].(map[string]any)["restartCount"] = int64(3)
	with(recovered, statuses, "status", "containerStatuses")
	for _, s := range []struct {
		seconds int
		pod     *unstructured.Unstructured
		state   State
	}{{0, pod("a", crashed(1)), NotYet}, {35, pod("a", crashed(2)), Failed}, {50, recovered, Failed}, {61, recovered, Failed}, {62, recovered, Available}} {
		if got := Judge(s.pod, Env{Now: at(s.seconds), History: &history}); got.State != s.state {
			t.Errorf("at %ds: got %+v, want %s", s.seconds, got, s.state)
		}
	}
}
