package health_test

import (
	"errors"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

func replicaSet() *unstructured.Unstructured {
	return object("apps/v1 ReplicaSet", "status: {observedGeneration: 2}")
}

func TestGracePeriodWithHistory(t *testing.T) {
	type step struct {
		seconds   int
		container string
		state     State
	}
	const running = "restartCount: 9, state: {running: {}}, lastState: {terminated: {exitCode: 1}}"
	const notFound, throttled = "not found", "429 Too Many Requests"
	pull := func(reason, message string) string { return waiting(reason + ", message: " + message) }
	for name, steps := range map[string][]step{
		"it starts with the run":               {{600, pull("ErrImagePull", notFound), NotYet}, {629, waiting("ImagePullBackOff"), NotYet}, {630, waiting("ImagePullBackOff"), Failed}},
		"a throttled pull must fail again":     {{0, pull("ErrImagePull", throttled), NotYet}, {10, pull("ImagePullBackOff", throttled), NotYet}, {200, pull("ImagePullBackOff", throttled), NotYet}, {201, pull("ErrImagePull", throttled), Failed}, {202, pull("ImagePullBackOff", throttled), Failed}},
		"an early second failure is not it":    {{0, pull("ErrImagePull", throttled), NotYet}, {5, waiting("ImagePullBackOff"), NotYet}, {13, pull("ErrImagePull", throttled), NotYet}, {200, pull("ErrImagePull", throttled), NotYet}},
		"the last error decides":               {{0, pull("ErrImagePull", notFound), NotYet}, {13, pull("ErrImagePull", throttled), NotYet}, {30, waiting("ImagePullBackOff"), NotYet}},
		"a new kind of problem starts it anew": {{0, waiting("ErrImagePull"), NotYet}, {29, waiting("CreateContainerConfigError"), NotYet}, {58, waiting("CreateContainerConfigError"), NotYet}, {59, waiting("CreateContainerConfigError"), Failed}},
		"old restarts fail nothing":            {{0, crashed(8), NotYet}, {300, crashed(8), NotYet}, {301, running, NotYet}, {302, crashed(9), Failed}},
		"early restarts are tolerated":         {{0, crashed(0), NotYet}, {29, crashed(2), NotYet}, {30, crashed(2), NotYet}, {34, crashed(3), Failed}},
		"recovery starts it anew":              {{0, crashed(1), NotYet}, {10, "ready: true, state: {running: {}}", NotYet}, {40, crashed(2), NotYet}, {69, crashed(3), NotYet}},
		"being ready for a moment does not":    {{0, crashed(1), NotYet}, {20, "ready: true, state: {running: {}}", NotYet}, {30, crashed(2), Failed}},
		"an invalid name needs none":           {{0, waiting("InvalidImageName"), Failed}},
		"a slow start is no failure":           {{0, waiting("ContainerCreating"), NotYet}, {900, running, NotYet}},
	} {
		t.Run(name, func(t *testing.T) {
			var history History
			for _, s := range steps {
				env := Env{Now: start.Add(time.Duration(s.seconds) * time.Second), History: &history, Related: cluster{pod("a", s.container)}}
				if got := Judge(replicaSet(), env); got.State != s.state {
					t.Fatalf("at %ds: got %+v, want %s", s.seconds, got, s.state)
				}
			}
		})
	}
}

func TestRecheckIsWhenTheGracePeriodEnds(t *testing.T) {
	got := Judge(replicaSet(), Env{Now: start.Add(time.Second), Grace: time.Minute, Related: cluster{pod("a", waiting("ErrImagePull, message: not found"))}})
	if got.State != NotYet || !got.Recheck.Equal(start.Add(time.Minute)) {
		t.Errorf("got %+v", got)
	}
}

func TestWithoutHistoryALongCrashLoopIsDatedFromThePodsStart(t *testing.T) {
	for restarts, state := range map[int]State{1: NotYet, 50: Failed} {
		p := with(pod("a", crashed(restarts)), "2025-01-01T00:00:00Z", "status", "startTime")
		if got := Judge(p, Env{Now: start.Add(time.Second)}); got.State != state {
			t.Errorf("%d restarts: got %+v, want %s", restarts, got, state)
		}
	}
}

func TestEqualCausesAreMergedAndTheWorstComesFirst(t *testing.T) {
	got := Judge(replicaSet(), Env{Now: start.Add(time.Hour), Related: cluster{
		pod("a", "state: {running: {}}"), pod("d", crashed(4)), pod("b", crashed(5)), pod("c", crashed(4)),
	}})
	if diff := cmp.Diff([]Cause{
		{Kind: "Pod", Name: "b", Container: "main", Reason: CrashLoopBackOff, Message: "container main exited with code 1", More: 2},
		{Kind: "Pod", Name: "a", Container: "main", Reason: NotReady, Message: "container main is running, but not ready"},
	}, got.Causes); diff != "" {
		t.Error(diff)
	}
}

func TestWhichRelatedObjectsAreCauses(t *testing.T) {
	deployment := func(status string) *unstructured.Unstructured {
		return object("apps/v1 Deployment", `metadata: {uid: web, annotations: {deployment.kubernetes.io/revision: "1"}},
			spec: {template: {spec: {hostname: new}}}, status: {observedGeneration: 2, `+status+"}")
	}
	set := func(template string) *unstructured.Unstructured {
		return object("apps/v1 ReplicaSet", `metadata: {ownerReferences: [{uid: web, controller: true}], annotations: {deployment.kubernetes.io/revision: "1"}},
			spec: {template: {metadata: {labels: {pod-template-hash: x}}, spec: {hostname: `+template+"}}}")
	}
	timedOut := func(name string) string {
		return `replicas: 1, updatedReplicas: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded, message: 'ReplicaSet "` + name + `" has timed out progressing.'}]`
	}
	statefulSet := func(spec string) *unstructured.Unstructured {
		return object("apps/v1 StatefulSet", "spec: {replicas: 2, "+spec+"}, status: {observedGeneration: 2, updateRevision: new}")
	}
	revision := func(p *unstructured.Unstructured, hash string) *unstructured.Unstructured {
		return with(p, hash, "metadata", "labels", "controller-revision-hash")
	}
	daemonSet := object("apps/v1 DaemonSet", `metadata: {annotations: {deprecated.daemonset.template.generation: "2"}}, status: {observedGeneration: 2, desiredNumberScheduled: 1}`)
	rollback := object("apps/v1 StatefulSet", `spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 1}}},
		status: {observedGeneration: 2, replicas: 2, availableReplicas: 2, updatedReplicas: 1, currentRevision: new, updateRevision: new}`)
	up := func(name string) *unstructured.Unstructured {
		return with(pod(name, "ready: true"), []any{map[string]any{"type": "Ready", "status": "True"}}, "status", "conditions")
	}
	broken := func() *unstructured.Unstructured { return pod("app-0", crashed(5)) }
	halfFailed := with(pod("a", "state: {terminated: {exitCode: 1}}}, {name: proxy, ready: true, state: {running: {}}"), "Never", "spec", "restartPolicy")
	rejected := object("v1 Pod", `metadata: {ownerReferences: [{uid: app, controller: true}]}, spec: {nodeName: "n"},
		status: {phase: Failed, reason: OutOfcpu, message: "Pod was rejected: no room"}`)
	claim := func() *unstructured.Unstructured {
		return object("v1 PersistentVolumeClaim", "spec: {storageClassName: app}, status: {phase: Pending}")
	}
	late := object("storage.k8s.io/v1 StorageClass", "volumeBindingMode: WaitForFirstConsumer")
	forbidden := unreadable{errors.New("forbidden")}

	for name, c := range map[string]struct {
		obj     *unstructured.Unstructured
		related Related
		want    want
	}{
		"the current ReplicaSet's pod":       {deployment("replicas: 1, updatedReplicas: 1"), cluster{set("new"), broken()}, want{Failed, CrashLoopBackOff, "app-0"}},
		"not an old ReplicaSet's":            {deployment("replicas: 1"), cluster{set("old"), broken()}, want{NotYet, RollingOut, ""}},
		"this revision's deadline":           {deployment(timedOut("app")), cluster{set("new")}, want{Failed, ProgressDeadlineExceeded, ""}},
		"not an earlier revision's":          {deployment(timedOut("earlier")), cluster{set("new")}, want{NotYet, RollingOut, ""}},
		"no deadline while sets load":        {deployment(timedOut("app")), unreadable{ErrPending}, want{NotYet, RollingOut, ""}},
		"unreadable pods get a warning":      {replicaSet(), forbidden, want{NotYet, RollingOut, "pods cannot be read"}},
		"not an evicted pod":                 {replicaSet(), cluster{with(broken(), "Failed", "status", "phase")}, want{NotYet, RollingOut, ""}},
		"not a terminating pod":              {replicaSet(), cluster{with(broken(), "2026-01-01T00:00:00Z", "metadata", "deletionTimestamp")}, want{NotYet, RollingOut, ""}},
		"a Job's crash is only shown":        {object("batch/v1 Job", ""), cluster{broken()}, want{NotYet, Running, "exited with code 1"}},
		"a Job's failed container, too":      {object("batch/v1 Job", "spec: {backoffLimit: 1}"), cluster{halfFailed}, want{NotYet, Running, "is not restarted"}},
		"unless that was its last try":       {object("batch/v1 Job", "spec: {backoffLimit: 0}"), cluster{halfFailed}, want{Failed, PodFailed, "is not restarted"}},
		"a rejected pod":                     {replicaSet(), cluster{rejected}, want{NotYet, RollingOut, "OutOfcpu the kubelet of node n rejected the pod: no room"}},
		"a DaemonSet's current pod":          {daemonSet, cluster{with(broken(), "2", "metadata", "labels", "pod-template-generation")}, want{Failed, CrashLoopBackOff, ""}},
		"not a DaemonSet's old pod":          {daemonSet, cluster{with(broken(), "1", "metadata", "labels", "pod-template-generation")}, want{NotYet, RollingOut, ""}},
		"a StatefulSet's old pod":            {statefulSet(""), cluster{revision(broken(), "old")}, want{Failed, BlockedByOldPod, "delete pod app-0"}},
		"an old pod that is only stuck":      {statefulSet(""), cluster{revision(pod("app-0", "state: {running: {}}"), "old")}, want{NotYet, BlockedByOldPod, "delete pod app-0"}},
		"a pod below the partition":          {statefulSet("updateStrategy: {rollingUpdate: {partition: 1}}"), cluster{revision(broken(), "old")}, want{Failed, CrashLoopBackOff, ""}},
		"a Parallel set that is at work":     {statefulSet("podManagementPolicy: Parallel"), cluster{revision(broken(), "old"), revision(pod("app-1", ""), "new")}, want{NotYet, RollingOut, ""}},
		"a canary that is being rolled back": {rollback, cluster{revision(up("app-0"), "new"), revision(up("app-1"), "canary")}, want{NotYet, RollingOut, "above the partition"}},
		"the same with its pods unread":      {rollback, forbidden, want{NotYet, RollingOut, "above the partition"}},
		"a claim that nothing uses":          {claim(), cluster{late}, want{Untrackable, WaitForFirstConsumer, ""}},
		"a claim that a pod wants":           {with(claim(), "n", "metadata", "annotations", "volume.kubernetes.io/selected-node"), cluster{late}, want{NotYet, Unbound, ""}},
		"a claim with no such class":         {claim(), cluster{}, want{NotYet, Unbound, "does not exist"}},
		"an unread class is not absent":      {claim(), forbidden, want{NotYet, Unbound, "cannot be read"}},
	} {
		t.Run(name, func(t *testing.T) { c.want.check(t, Judge(c.obj, Env{Now: start.Add(time.Hour), Related: c.related})) })
	}
}
