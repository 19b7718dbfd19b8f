package wait_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

var (
	briefly    = wait.Options{Timeout: 2 * time.Second}
	shortGrace = wait.Options{Grace: time.Second}
)

// helm#8660
func TestOneReplicaWithMaxUnavailableOneNeedsItsPod(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "never-ready", "strategy: {rollingUpdate: {maxUnavailable: 1}}")
	f.apply(web)
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "running, but not ready"})
	f.wait(briefly, web).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "0 of 1 new replicas are available"})
	r.Never(health.Available)
}

// helm#7424, argo-cd#1881
func TestOnDeleteWorkloadsFollowReadyPods(t *testing.T) {
	for kind, workload := range map[string]func(string, string, ...string) string{"StatefulSet": tc.StatefulSet, "DaemonSet": tc.DaemonSet} {
		t.Run(kind, func(t *testing.T) {
			f := newFixture(t)
			const onDelete = "updateStrategy: {type: OnDelete}"
			stuck := workload("stuck", "never-ready", onDelete)
			f.apply(stuck)
			f.wait(wait.Options{}, stuck).Await(want{State: health.NotYet, Says: "running, but not ready"})

			f.applyAndWait(workload("app", "ready:1", onDelete))
			updated := workload("app", "ready:2", onDelete)
			f.apply(updated)
			f.wait(wait.Options{}, updated).Ends(wait.ExitOK, want{State: health.Available, Says: "keep the old revision until they are deleted"})
		})
	}
}

// helm#31897
func TestUnschedulablePodWaitsForANode(t *testing.T) {
	f := newFixture(t)
	pool := tc.Unique()
	web := tc.Workload("Deployment", "web", tc.Template("web", "ready", "nodeSelector: {pool: "+pool+"}", "tolerations: [{operator: Exists}]"))
	f.apply(web)
	r := f.wait(wait.Options{Grace: -1}, web)
	r.Await(want{State: health.NotYet, Says: "Unschedulable"})

	// The taint keeps other tests' DaemonSets off it.
	f.Apply(t, "", fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {pool: %s, sandbox.upyet.dev/simulated: "true"}},
		spec: {taints: [{key: reserved, effect: NoSchedule}]}}`, pool, pool))
	r.Ends(wait.ExitOK)
	r.Never(health.Failed)
}

// kubectl#1629
func TestFailedJobEndsTheWaitAtOnce(t *testing.T) {
	f := newFixture(t)
	job, web := tc.Job("migrate", "fail", "backoffLimit: 0"), tc.Deployment("web", "never-ready")
	f.apply(job, web)
	f.wait(wait.Options{Grace: time.Hour}, job, web).Ends(wait.ExitFailed,
		want{Name: "migrate", State: health.Failed, Reason: "BackoffLimitExceeded", Says: "container app exited with code 2"},
		want{Name: "web", State: health.NotYet})
}

func TestBackoffLimitDecidesAboutAJobsCrashes(t *testing.T) {
	f := newFixture(t)
	job := tc.Job("migrate", "fail", "backoffLimit: 5")
	f.apply(job)
	r := f.wait(wait.Options{Grace: -1}, job)
	r.Await(want{State: health.NotYet, Says: "1 failed"})
	r.Never(health.Failed)
}

// kapp#333
func TestJobWithTTLZeroKeepsItsResult(t *testing.T) {
	for image, state := range map[string]health.State{"complete": health.Available, "fail": health.Failed} {
		t.Run(image, func(t *testing.T) {
			f := newFixture(t)
			job, later := tc.Job("once", image, "ttlSecondsAfterFinished: 0", "backoffLimit: 0", "suspend: true"), tc.ConfigMap("later")
			f.apply(job)
			r := f.wait(wait.Options{}, job, later)
			r.Await(want{State: health.Suspended})
			f.Patch(t, f.ns, job, "spec: {suspend: false}")
			f.wait(wait.Options{Deleted: true}, job).Ends(wait.ExitOK)
			f.apply(later)
			code := map[health.State]wait.ExitCode{health.Available: wait.ExitOK, health.Failed: wait.ExitFailed}[state]
			r.Ends(code, want{Name: "once", State: state})
		})
	}
}

func TestJobThatGoesUnseenIsReadFromHistoryOrIsUnknown(t *testing.T) {
	for name, history := range map[string]bool{"history": true, "no history": false} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			job := tc.Job("once", "complete", "ttlSecondsAfterFinished: 0", "suspend: true")
			f.apply(job)
			direct := *f
			p := f.proxied()
			r := f.wait(wait.Options{}, job)
			r.Await(want{State: health.Suspended})
			p.Refuse()
			r.Await(want{State: health.Unknown})
			f.Patch(t, f.ns, job, "spec: {suspend: false}")
			direct.wait(wait.Options{Deleted: true}, job).Ends(wait.ExitOK)
			if history {
				p.Heal()
				r.Ends(wait.ExitOK, want{State: health.Available, Reason: health.Completed})
				return
			}
			p.Set(tc.Status(410).When(isWatch))
			p.Accept()
			r.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: wait.ResultLost})
		})
	}
}

// kubectl#1451
func TestPodThatFinishedBeforeTheWaitIsAvailable(t *testing.T) {
	f := newFixture(t)
	pod := tc.Pod("task", "complete", "restartPolicy: Never")
	f.applyAndWait(pod)
	f.wait(wait.Options{}, pod).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Completed})
}

// kubectl#1675
func TestSelectorThatMatchesNothingWaits(t *testing.T) {
	f := newFixture(t)
	f.apply(tc.Deployment("other", "never-ready"))
	r := f.until(wait.Options{}, wait.Selection(f.types("sts", "deploy"), f.ns, labels.SelectorFromSet(labels.Set{"app": "web"})))
	r.Await(want{State: health.Missing, Reason: wait.NoMatch, Says: "app=web"})
	f.apply(tc.Deployment("web", "ready"))
	if report := r.Ends(wait.ExitOK, want{Name: "web", State: health.Available}); len(report.Items) != 1 {
		t.Errorf("got %v, want only web", report.Items)
	}
}

// argo-cd#12840
func TestUnusedClaimDoesNotHoldTheRun(t *testing.T) {
	f := newFixture(t)
	claim := tc.Claim("data")
	f.apply(claim)
	unused := want{State: health.Untrackable, Reason: health.WaitForFirstConsumer}
	f.wait(wait.Options{}, claim).Ends(wait.ExitOK, unused)
	f.wait(wait.Options{Strict: true}, claim).Ends(wait.ExitUnknown, unused)

	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "persistentvolumeclaims"), tc.Rule("list watch", "events"))
	f.wait(wait.Options{}, claim).Ends(wait.ExitOK, unused)
}

// argo-cd#16720
func TestQuotaThatBlocksPodsIsNamed(t *testing.T) {
	f := newFixture(t)
	web := tc.Deployment("web", "ready", "replicas: 2")
	f.apply(`{apiVersion: v1, kind: ResourceQuota, metadata: {name: tight}, spec: {hard: {pods: "1"}}}`)
	tc.Eventually(t, func() error {
		quota, err := f.Client.CoreV1().ResourceQuotas(f.ns).Get(t.Context(), "tight", metav1.GetOptions{})
		if err == nil && len(quota.Status.Used) == 0 {
			err = fmt.Errorf("%s is not enforced yet", quota.Name)
		}
		return err
	})
	f.apply(web)
	f.wait(wait.Options{}, web).Await(want{State: health.NotYet, Reason: health.ReplicaFailure, Says: "exceeded quota: tight"})
}

func TestOldReadyPodDoesNotHideABrokenNewOne(t *testing.T) {
	f := newFixture(t)
	f.applyAndWait(tc.Deployment("web", "ready"))
	broken := tc.Deployment("web", "crash")
	f.apply(broken)
	r := f.wait(shortGrace, broken)
	r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.CrashLoopBackOff, Says: "container app exited with code 1"})
	r.Never(health.Available)
}

func TestBrokenPodsFailEveryWorkload(t *testing.T) {
	for name, c := range map[string]struct {
		document string
		reason   health.Reason
	}{
		"StatefulSet": {tc.StatefulSet("app", "crash"), health.CrashLoopBackOff},
		"DaemonSet":   {tc.DaemonSet("app", "unpullable"), health.ImagePullBackOff},
		"ReplicaSet":  {tc.Workload("ReplicaSet", "app", tc.Template("app", "Upper")), health.InvalidImageName},
		"Job":         {tc.Job("app", "unpullable"), health.ImagePullBackOff},
		"ReplicationController": {
			`{apiVersion: v1, kind: ReplicationController, metadata: {name: app}, spec: {template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: crash, readinessProbe: {tcpSocket: {port: 80}}}]}}}}`,
			health.CrashLoopBackOff,
		},
		"Pod": {
			`{apiVersion: v1, kind: Pod, metadata: {name: app}, spec: {containers: [{name: app, image: needs-config, envFrom: [{secretRef: {name: absent}}]}]}}`,
			"CreateContainerConfigError",
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.apply(c.document)
			f.wait(shortGrace, c.document).Ends(wait.ExitFailed, want{State: health.Failed, Reason: c.reason, Says: "container app"})
		})
	}
}

func TestRunAfterAFixIsNotFailedByTheOldRevision(t *testing.T) {
	for _, strategy := range []string{"RollingUpdate", "Recreate"} {
		t.Run(strategy, func(t *testing.T) {
			f := newFixture(t)
			broken := tc.Deployment("web", "crash", "progressDeadlineSeconds: 1", "strategy: {type: "+strategy+"}")
			f.apply(broken)
			f.wait(wait.Options{Grace: time.Hour}, broken).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.ProgressDeadlineExceeded})

			fixed := tc.Deployment("web", "slow:2s", "strategy: {type: "+strategy+"}")
			f.apply(fixed)
			r := f.wait(wait.Options{Grace: -1}, fixed)
			r.Ends(wait.ExitOK)
			r.Never(health.Failed)
		})
	}
}

// kubernetes#67250
func TestStatefulSetBlockedByAnOldPodNamesIt(t *testing.T) {
	f := newFixture(t)
	f.apply(tc.StatefulSet("db", "unpullable"))
	f.wait(wait.Options{}, tc.StatefulSet("db", "")).Await(want{State: health.NotYet, Says: "cannot pull"})
	fixed := tc.StatefulSet("db", "ready")
	f.apply(fixed)
	f.wait(shortGrace, fixed).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.BlockedByOldPod, Says: "delete pod db-0"})

	f.Delete(t, f.ns, tc.Pod("db-0", ""))
	f.wait(wait.Options{}, fixed).Ends(wait.ExitOK)
}

func TestStatefulSetHonoursItsPartition(t *testing.T) {
	f := newFixture(t)
	f.applyAndWait(tc.StatefulSet("db", "ready:1", "replicas: 3"))
	canary := tc.StatefulSet("db", "ready:2", "replicas: 3", "updateStrategy: {rollingUpdate: {partition: 2}}")
	f.apply(canary)
	f.wait(wait.Options{}, canary).Ends(wait.ExitOK, want{State: health.Available, Says: "keeps 2 on the old revision"})
}

func TestSuspendedWaitsUnlessAllowed(t *testing.T) {
	f := newFixture(t)
	web, job := tc.Deployment("web", "ready", "paused: true"), tc.Job("later", "complete", "suspend: true")
	f.apply(web, job)
	paused := []want{{Name: "web", State: health.Suspended}, {Name: "later", State: health.Suspended}}
	f.wait(wait.Options{AllowSuspended: true}, web, job).Ends(wait.ExitOK, paused...)
	f.wait(briefly, web, job).Ends(wait.ExitNotYet, paused...)
}

func TestDefinitionIsNotAvailableBeforeDiscoveryListsIt(t *testing.T) {
	f := newFixture(t)
	d := tc.NewCRD("Cache")
	p := f.proxied()
	p.Set(tc.Status(404).When(func(r tc.Request) bool { return strings.HasPrefix(r.Path, "/apis/"+d.Group) }))
	f.Install(t, d)
	r := f.wait(wait.Options{}, d.String())
	r.Await(want{State: health.NotYet, Reason: wait.NotDiscovered})
	r.Never(health.Available)
	p.Heal()
	r.Ends(wait.ExitOK)

	d.Versions = []string{"v1", "v2"}
	f.Apply(t, "", d.String())
	f.wait(wait.Options{}, d.String()).Ends(wait.ExitOK, want{State: health.Available, Says: "v1, v2"})

	clash := strings.NewReplacer("caches", "stores").Replace(d.String())
	f.Apply(t, "", clash)
	f.wait(wait.Options{}, clash).Ends(wait.ExitFailed, want{State: health.Failed, Reason: health.NamesNotAccepted})
}

func TestAutoscalerWithNoMetricsIsNotYet(t *testing.T) {
	f := newFixture(t)
	hpa := `{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web},
		spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`
	f.applyAndWait(tc.Deployment("web", "ready"))
	f.apply(hpa)
	r := f.wait(wait.Options{Grace: -1}, hpa)
	r.Await(want{State: health.NotYet, Reason: "FailedGetResourceMetric"})
	r.Never(health.Failed, health.Available)
}
