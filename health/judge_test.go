package health_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	. "github.com/upyet/upyet/health"
)

func TestObjectsOnTheirOwn(t *testing.T) {
	for kind, cases := range map[string]map[string]struct {
		fields string
		want   want
	}{
		"apps/v1 Deployment": {
			"unset replicas mean one":    {"status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}", want{Available, RolledOut, "1 of 1"}},
			"scaled to zero":             {"spec: {replicas: 0}, status: {observedGeneration: 2}", want{Available, RolledOut, "0 of 0"}},
			"zero but unseen":            {"spec: {replicas: 0}", want{NotYet, StaleStatus, "generation 2"}},
			"a stale good status":        {"status: {observedGeneration: 1, replicas: 1, updatedReplicas: 1, availableReplicas: 1}", want{NotYet, StaleStatus, ""}},
			"a stale bad status":         {"status: {observedGeneration: 1, updatedReplicas: 1, conditions: [{type: Progressing, reason: ProgressDeadlineExceeded}]}", want{NotYet, StaleStatus, ""}},
			"an old pod hides a new one": {"status: {observedGeneration: 2, replicas: 2, updatedReplicas: 1, availableReplicas: 1}", want{NotYet, RollingOut, "old version"}},
			"scaling down":               {"status: {observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2}", want{NotYet, RollingOut, "scaling down"}},
			"its conditions are no proof": {
				`status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, conditions: [{type: Available, status: "True"}]}`, want{NotYet, RollingOut, "0 of 1"},
			},
			"paused mid-rollout":  {"spec: {paused: true}, status: {observedGeneration: 2, replicas: 1, availableReplicas: 1}", want{Suspended, Paused, ""}},
			"paused and complete": {"spec: {paused: true}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}", want{Available, RolledOut, ""}},
			"quota": {
				`status: {observedGeneration: 2, conditions: [{type: ReplicaFailure, status: "True", message: 'pods "app-x" is forbidden: exceeded quota: small'}]}`,
				want{NotYet, ReplicaFailure, "pods cannot be created: exceeded quota: small"},
			},
			"deleted":      {`metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {replicas: 0}, status: {observedGeneration: 2}`, want{Terminating, Deleting, ""}},
			"a wrong type": {"spec: {replicas: many}", want{Unknown, MalformedObject, ""}},
		},
		"apps/v1 StatefulSet": {
			"rolled out":           {"status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, availableReplicas: 1}", want{Available, RolledOut, ""}},
			"old but available":    {"status: {observedGeneration: 2, replicas: 1, availableReplicas: 1, currentRevision: a, updateRevision: b}", want{NotYet, RollingOut, "0 of 1 replicas are updated"}},
			"ready, not available": {"spec: {minReadySeconds: 9}, status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1}", want{NotYet, RollingOut, ""}},
			"partition reached": {
				"spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 1, availableReplicas: 3, updateRevision: b}",
				want{Available, RolledOut, "keeps 2"},
			},
			"partition not reached": {
				"spec: {replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}}, status: {observedGeneration: 2, replicas: 3, updatedReplicas: 1, availableReplicas: 3}",
				want{NotYet, RollingOut, "1 of 2"},
			},
			"OnDelete": {"spec: {updateStrategy: {type: OnDelete}}, status: {observedGeneration: 2, replicas: 1, availableReplicas: 1, updateRevision: b}", want{Available, RolledOut, "OnDelete"}},
		},
		"apps/v1 DaemonSet": {
			"rolled out":  {"status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 2}", want{Available, RolledOut, ""}},
			"updating":    {"status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 1, numberAvailable: 2}", want{NotYet, RollingOut, "updated"}},
			"unavailable": {"status: {observedGeneration: 2, desiredNumberScheduled: 2, updatedNumberScheduled: 2, numberAvailable: 1}", want{NotYet, RollingOut, "available"}},
			"on no node":  {"status: {observedGeneration: 2}", want{Available, RolledOut, "scheduled on no node"}},
			"unseen":      {"status: {desiredNumberScheduled: 0}", want{NotYet, StaleStatus, ""}},
		},
		"apps/v1 ReplicaSet": {
			"available": {"status: {observedGeneration: 2, availableReplicas: 1}", want{Available, RolledOut, ""}},
			"refused":   {`status: {observedGeneration: 2, conditions: [{type: ReplicaFailure, status: "True", message: quota}]}`, want{NotYet, ReplicaFailure, "quota"}},
		},
		"v1 ReplicationController": {
			"available": {"status: {observedGeneration: 2, availableReplicas: 1}", want{Available, RolledOut, ""}},
			"short":     {"spec: {replicas: 2}, status: {observedGeneration: 2, availableReplicas: 1}", want{NotYet, RollingOut, "1 of 2"}},
		},
		"batch/v1 Job": {
			"complete":       {`status: {conditions: [{type: Complete, status: "True"}]}`, want{Available, Completed, ""}},
			"running":        {"status: {active: 1}", want{NotYet, Running, "0 of 1"}},
			"failed":         {`status: {conditions: [{type: Failed, status: "True", reason: DeadlineExceeded}]}`, want{Failed, "DeadlineExceeded", ""}},
			"bound to fail":  {`status: {conditions: [{type: FailureTarget, status: "True", reason: not a word}]}`, want{Failed, JobFailed, ""}},
			"suspended":      {"spec: {suspend: true}", want{Suspended, Paused, ""}},
			"deleted by TTL": {`metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {ttlSecondsAfterFinished: 0}, status: {conditions: [{type: Complete, status: "True"}]}`, want{Available, Completed, ""}},
			"deleted early":  {`metadata: {deletionTimestamp: "2026-01-01T00:00:00Z"}, spec: {ttlSecondsAfterFinished: 0}`, want{Terminating, Deleting, ""}},
		},
		"batch/v1 CronJob": {
			"new":             {"", want{Available, Exists, ""}},
			"last run failed": {`status: {lastScheduleTime: "2026-01-02T00:00:00Z", lastSuccessfulTime: "2026-01-01T00:00:00Z"}`, want{Available, Exists, "did not succeed"}},
		},
		"v1 Pod": {
			"ready":            {`status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`, want{Available, Ready, ""}},
			"ready but stale":  {`status: {phase: Running, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}`, want{NotYet, StaleStatus, ""}},
			"meant to finish":  {`spec: {restartPolicy: OnFailure}, status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`, want{NotYet, Running, ""}},
			"finished":         {"spec: {restartPolicy: Never}, status: {phase: Succeeded}", want{Available, Completed, ""}},
			"stopped for good": {"status: {phase: Succeeded}", want{Failed, PodFailed, ""}},
			"out of memory":    {"status: {phase: Failed, containerStatuses: [{name: a, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]}", want{Failed, PodFailed, "code 137 (OOMKilled)"}},
			"evicted":          {"status: {phase: Failed, reason: Evicted, message: low on disk}", want{Failed, "Evicted", "low on disk"}},
			"unschedulable":    {`status: {conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: no room}]}`, want{NotYet, Unschedulable, "no room"}},
			"new":              {"status: {phase: Pending}", want{NotYet, Starting, ""}},
			"its init is crashing": {
				"status: {initContainerStatuses: [{name: i, " + crashed(3) + "}], containerStatuses: [{name: a, " + waiting("PodInitializing") + "}]}",
				want{Failed, CrashLoopBackOff, "init container i exited"},
			},
		},
		"v1 Service": {
			"cluster IP":           {"spec: {clusterIP: 10.0.0.1}", want{Available, HasAddress, "10.0.0.1"}},
			"headless":             {"spec: {clusterIP: None}", want{Available, HasAddress, "headless"}},
			"no cluster IP":        {"spec: {type: NodePort}", want{NotYet, NoAddress, ""}},
			"an empty entry":       {"spec: {type: LoadBalancer, clusterIP: 10.0.0.1}, status: {loadBalancer: {ingress: [{}]}}", want{NotYet, NoAddress, ""}},
			"any entry is enough":  {"spec: {type: LoadBalancer}, status: {loadBalancer: {ingress: [{}, {hostname: lb}]}}", want{Available, HasAddress, "lb"}},
			"a name outside of it": {"spec: {type: ExternalName, externalName: db.example.com}", want{Untrackable, ExternalName, ""}},
		},
		"networking.k8s.io/v1 Ingress": {
			"published": {"status: {loadBalancer: {ingress: [{ip: 10.0.0.1}]}}", want{Available, HasAddress, ""}},
			"admitted":  {"status: {loadBalancer: {ingress: [{}]}}", want{Available, Ready, "no address"}},
			"new":       {"status: {loadBalancer: {}}", want{NotYet, NoAddress, ""}},
		},
		"v1 PersistentVolumeClaim": {
			"bound":    {"status: {phase: Bound}", want{Available, Bound, ""}},
			"lost":     {"status: {phase: Lost}", want{Failed, VolumeLost, ""}},
			"no class": {"status: {phase: Pending}", want{NotYet, Unbound, "no storage class"}},
		},
		"resource.k8s.io/v1 ResourceClaim": {
			"allocated": {"status: {allocation: {}}", want{Available, Bound, ""}},
			"unused":    {"status: {}", want{Untrackable, WaitForFirstConsumer, ""}},
		},
		"v1 PersistentVolume": {
			"free":     {"status: {phase: Available}", want{Available, Ready, ""}},
			"failed":   {"status: {phase: Failed}", want{Failed, VolumeFailed, ""}},
			"retained": {"spec: {persistentVolumeReclaimPolicy: Retain, claimRef: {uid: x}}, status: {phase: Released}", want{Failed, VolumeReleased, "claimRef"}},
			"pending":  {"status: {phase: Pending}", want{NotYet, NotReady, ""}},
		},
		"apiextensions.k8s.io/v1 CustomResourceDefinition": {
			"established": {`status: {conditions: [{type: Established, status: "True"}, {type: NamesAccepted, status: "True"}]}`, want{Available, Established, ""}},
			"new":         {`status: {conditions: [{type: NamesAccepted, status: "True"}]}`, want{NotYet, NotEstablished, ""}},
			"not structural": {
				`status: {conditions: [{type: Established, status: "True"}, {type: NamesAccepted, status: "True"}, {type: NonStructuralSchema, status: "True"}]}`,
				want{Available, Established, "not structural"},
			},
			"a clash": {`status: {conditions: [{type: Established, status: "True"}, {type: NamesAccepted, status: "False", message: taken}]}`, want{Failed, NamesNotAccepted, "taken"}},
		},
		"policy/v1 PodDisruptionBudget": {
			"short":     {"status: {observedGeneration: 2, currentHealthy: 1, desiredHealthy: 2, expectedPods: 2}", want{NotYet, InsufficientPods, "1 of 2"}},
			"tight":     {"status: {observedGeneration: 2, currentHealthy: 2, desiredHealthy: 2, expectedPods: 2}", want{Available, BudgetMet, "allows no disruption"}},
			"unseen":    {"status: {currentHealthy: 0}", want{NotYet, StaleStatus, ""}},
			"uncounted": {"status: {observedGeneration: 2, conditions: [{type: DisruptionAllowed, reason: SyncFailed}]}", want{Untrackable, "SyncFailed", ""}},
		},
		"autoscaling/v2 HorizontalPodAutoscaler": {
			"active":     {`status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "True"}]}`, want{Available, ScalingActive, ""}},
			"disabled":   {`status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "False", reason: ScalingDisabled}]}`, want{Available, ScalingDisabled, ""}},
			"no metrics": {`status: {conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}`, want{NotYet, "FailedGetResourceMetric", ""}},
			"no target":  {`status: {conditions: [{type: AbleToScale, status: "False", reason: FailedGetScale}]}`, want{NotYet, "FailedGetScale", ""}},
			"new":        {"status: {}", want{NotYet, NoStatus, ""}},
		},
		"apiregistration.k8s.io/v1 APIService": {
			"up":   {`status: {conditions: [{type: Available, status: "True"}]}`, want{Available, Ready, ""}},
			"down": {`status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}`, want{NotYet, "MissingEndpoints", ""}},
		},
		"v1 Namespace": {
			"active":      {"status: {phase: Active}", want{Available, Ready, ""}},
			"terminating": {"status: {phase: Terminating}", want{Terminating, Deleting, ""}},
		},
		"v1 Node": {
			"cordoned": {`spec: {unschedulable: true}, status: {conditions: [{type: Ready, status: "True"}]}`, want{Available, Ready, "cordoned"}},
			"silent":   {`status: {conditions: [{type: Ready, status: Unknown, reason: NodeStatusUnknown}]}`, want{NotYet, "NodeStatusUnknown", ""}},
		},
		"v1 ResourceQuota":                          {"data with a status": {"status: {used: {pods: 1}}", want{Available, Exists, ""}}},
		"gateway.networking.k8s.io/v1 GatewayClass": {"k8s.io does not make it built in": {"", want{NotYet, NoStatus, ""}}},
		"example.com/v1 Deployment":                 {"nor does a built-in name": {"status: {replicas: 1}", want{Untrackable, NoSignal, ""}}},
	} {
		for name, c := range cases {
			t.Run(kind+"/"+name, func(t *testing.T) { c.want.check(t, Judge(object(kind, c.fields), Env{Now: start})) })
		}
	}
}

func TestBudgetThatWasNeverCountedIsNotMet(t *testing.T) {
	unsent := object("policy/v1 PodDisruptionBudget", "spec: {minAvailable: 1}")
	unsent.SetGeneration(0)
	want{NotYet, NoStatus, ""}.check(t, Judge(unsent, Env{}))
}

func TestObjectThatDoesNotNameItsKindIsUnknown(t *testing.T) {
	const failed = `status: {conditions: [{type: Failed, status: "True"}]}`
	for kind, want := range map[string]State{" ": Unknown, "batch/v1 ": Unknown, " Job": Unknown, "batch/v1 Job": Failed, " ConfigMap": Available} {
		if got := Judge(object(kind, failed), Env{}); got.State != want || (got.Reason == MalformedObject) != (want == Unknown) {
			t.Errorf("%q: got %+v, want %s", kind, got, want)
		}
	}
}

// withoutKinds finds a Deployment as a typed client would return it.
type withoutKinds struct{}

func (withoutKinds) Find(q Query) ([]*unstructured.Unstructured, error) {
	if q.Kind.Kind != "Deployment" {
		return nil, nil
	}
	return []*unstructured.Unstructured{object(" ", `metadata: {name: web, uid: web, ownerReferences: [{uid: app, controller: true}]},
		status: {observedGeneration: 2, replicas: 1, updatedReplicas: 1}`)}, nil
}

func TestOwnedWorkloadHasTheKindThatWasAskedFor(t *testing.T) {
	got := Judge(object("example.com/v1 Shop", `status: {conditions: [{type: Ready, status: "True"}]}`), Env{Related: withoutKinds{}})
	if got.State != NotYet || got.Reason != RollingOut || !strings.Contains(got.Message, "Deployment/web") {
		t.Errorf("got %+v", got)
	}
}
