package work_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
	"github.com/upyet/upyet/work/internal/api"
)

func TestDriftIsRepaired(t *testing.T) {
	withAgent(t, func(s *fixture) {
		a, web := tc.ConfigMap("a", "k: v"), tc.Deployment("web", "ready", "replicas: 1")
		s.deploy("", a, web)
		s.member.Patch(s.t, s.ns, a, "{data: {k: edited, extra: stays}}")
		s.awaitConfigMaps("a[extra:stays k:v]")
		s.member.Patch(s.t, s.ns, a, "{data: {k: null}}")
		s.awaitConfigMaps("a[extra:stays k:v]")
		s.member.Delete(s.t, s.ns, a)
		s.awaitConfigMaps("a[k:v]")

		s.member.Patch(s.t, s.ns, web, "{spec: {replicas: 0}}", "scale")
		s.member.Patch(s.t, s.ns, a, "{metadata: {ownerReferences: null}}")
		tc.Await(s.t, "both repairs", func() bool {
			replicas, _, _ := unstructured.NestedInt64(s.live(web).Object, "spec", "replicas")
			return replicas == 1 && len(s.live(a).GetOwnerReferences()) == 1
		})
		s.awaitConditions(allWell, well, well)
		s.deleteAndAwait()
		s.expectConfigMaps()
	})
}

func TestADeletedAppliedWorkIsMadeAgain(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.deploy("", tc.ConfigMap("a"), tc.ConfigMap("b"))
		old := s.live(tc.ConfigMap("a")).GetOwnerReferences()[0].UID
		s.member.Delete(s.t, "", s.appliedWork())
		tc.Await(s.t, "a new owner", func() bool {
			a, err := s.member.Get(s.t, s.ns, tc.ConfigMap("a"))
			return err == nil && len(a.GetOwnerReferences()) == 1 && a.GetOwnerReferences()[0].UID != old
		})
		s.deploy("", tc.ConfigMap("a"))
		s.awaitConfigMaps("a")
	})
}

func TestServerSideApplyForcesOnlyIfTold(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.member.Apply(s.t, s.ns, tc.ConfigMap("a", "k: theirs"))
		s.putWork("type: ServerSideApply", tc.ConfigMap("a", "k: ours"))
		s.awaitConditions(someNotApplied, notApplied)
		s.awaitMessage("serverSideApplyConfig.force")
		s.expectConfigMaps("a[k:theirs]")
		s.deploy("type: ServerSideApply, serverSideApplyConfig: {force: true}", tc.ConfigMap("a", "k: ours"))
		s.expectConfigMaps("a[k:ours]")
	})
}

func TestReportDiffWritesNothingAndFollowsTheMember(t *testing.T) {
	withAgent(t, func(s *fixture) {
		const (
			compared = "DiffReported=True/AllManifestsDiffReported"
			same     = "DiffReported=True/NoDiffFound"
			differs  = "DiffReported=True/FoundDiff"
		)
		web, a := tc.Deployment("web", "ready"), tc.ConfigMap("a", "k: v")
		s.member.Apply(s.t, s.ns, web, tc.ConfigMap("a", "k: theirs"), secret("s", "k: hunter2"))
		manifests := []string{web, a, secret("s", "k: hunter3"), tc.ConfigMap("absent")}
		s.putWork("type: ReportDiff", manifests...)
		status := s.awaitConditions(compared, same, differs, differs, differs)
		for i, want := range []api.Difference{
			{Path: "/data/k", Hub: "v", Member: "theirs"}, {Path: "/data/k", Hub: "(redacted)", Member: "(redacted)"}, {Path: "/", Hub: "(the whole object)"},
		} {
			if got := status.Manifests[i+1].Diff.Differences; !slices.Equal(got, []api.Difference{want}) {
				s.t.Errorf("got %+v, want %+v", got, want)
			}
		}
		s.member.Apply(s.t, s.ns, a, tc.ConfigMap("absent"), tc.Deployment("web", "ready:2"))
		s.awaitConditions(compared, differs, same, differs, same)

		s.putWork("type: ReportDiff", a, tc.NewCRD("Absent").Object("a"))
		s.awaitConditions("DiffReported=False/SomeManifestsHaveNotReportedDiff", same, "DiffReported=False/FailedToReportDiff")
		s.deleteAndAwait()
		s.expectNoRequest(s.toMember, isWrite)
	})
}

func TestUnsupportedOptionWritesNothing(t *testing.T) {
	withAgent(t, func(s *fixture) {
		mirrored := func(manifest string) {
			s.hub.Apply(s.t, s.hubNS, strings.Replace(tc.Work(s.work, "", tc.In(s.ns, manifest)), "workload:", "reportBackStrategy: {type: Mirror, destination: WorkAPI}, workload:", 1))
		}
		mirrored(tc.ConfigMap("a"))
		s.awaitConditions(someNotApplied, notApplied)
		s.awaitMessage("does not support reportBackStrategy.type: Mirror")
		s.expectNoRequest(s.toMember, isWrite)

		// Nor does it prune, and a deletion still cleans up.
		s.deploy("", tc.ConfigMap("a"))
		mirrored(tc.ConfigMap("b"))
		s.awaitConditions(someNotApplied, notApplied)
		s.expectConfigMaps("a")
		s.deleteAndAwait()
		s.expectConfigMaps()
	})
}

func TestAManifestWaitsForItsKindItsNamespaceAndItsDependency(t *testing.T) {
	withAgent(t, func(s *fixture) {
		d, namespace := tc.NewCRD("Late"), tc.Unique()
		s.putWork("", d.Object("a"), tc.In(namespace, tc.ConfigMap("a")), needsSecret("db"),
			tc.Annotate(tc.ConfigMap("after"), "config.kubernetes.io/depends-on", "apps/namespaces/"+s.ns+"/Deployment/db"))
		s.awaitConditions(someNotApplied, undecodable, notApplied, notYet, notApplied)
		s.expectConfigMaps()
		s.secondWork().deploy("", d.String(), tc.Namespace(namespace))
		s.awaitConditions(someNotApplied, well, well, notYet, notApplied)
		s.member.Apply(s.t, s.ns, secret("db"))
		s.awaitConditions(allWell, well, well, well, well)
	})
}

func TestAJobThatDeletesItselfRunsOnce(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s, job := f.newFixture(t), tc.Job("once", "complete:1s", "ttlSecondsAfterFinished: 0")
		first := s.start(work.Options{})
		s.deploy("", job, tc.ConfigMap("a"))
		s.member.AwaitGone(t, s.ns, job)
		first.stop()

		s.member.Delete(t, s.ns, tc.ConfigMap("a"))
		s.start(work.Options{})
		s.awaitConfigMaps("a")
		s.deploy("", job, tc.ConfigMap("a"), tc.ConfigMap("b"))
		s.toMember.Quiet(t, time.Second, isWrite)
		if writes := s.toMember.Requests(func(r tc.Request) bool { return isWrite(r) && strings.Contains(r.Path, "/jobs") }); len(writes) != 1 {
			t.Errorf("got %+v", writes)
		}
	})
}

func TestAJobThatIsDeletedBeforeItsTimeRunsAgain(t *testing.T) {
	withAgent(t, func(s *fixture) {
		job := tc.Job("retry", "fail", "ttlSecondsAfterFinished: 86400", "backoffLimit: 0")
		s.putWork("", job)
		s.awaitMessage("Failed (BackoffLimitExceeded)")
		uid := s.live(job).GetUID()
		s.member.Delete(s.t, s.ns, job)
		tc.Await(s.t, "another Job", func() bool {
			again, err := s.member.Get(s.t, s.ns, job)
			return err == nil && again.GetUID() != uid
		})
	})
}

func TestAnExportedDeploymentIsWrittenOnce(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.deploy("", tc.Annotate(tc.Deployment("web", "ready"), "deployment.kubernetes.io/revision", "7"))
		s.toMember.Quiet(s.t, time.Second, isWrite)
		if writes := s.toMember.Requests(func(r tc.Request) bool { return isWrite(r) && strings.Contains(r.Path, "/deployments") }); len(writes) != 1 {
			s.t.Errorf("got %+v", writes)
		}
	})
}

func TestADependsOnCycleIsReportedAndPrunesNothing(t *testing.T) {
	withAgent(t, func(s *fixture) {
		dependent := func(name, dependency string) string {
			return tc.Annotate(tc.ConfigMap(name), "config.kubernetes.io/depends-on", "/ConfigMap/"+dependency)
		}
		s.deploy("", tc.ConfigMap("old"))
		s.putWork("", dependent("a", "b"), dependent("b", "a"), dependent("behind", "a"), tc.ConfigMap("free"))
		status := s.awaitConditions(someNotApplied+" "+notPruned, notApplied, notApplied, notApplied, well)
		cycle := fmt.Sprintf("Failed (Invalid): objects depend on each other in a cycle: ConfigMap %[1]s/a → ConfigMap %[1]s/b → ConfigMap %[1]s/a; remove", s.ns)
		for i, want := range []string{cycle, cycle, "NotYet (WaitingForDependency)"} {
			if got := status.Manifests[i].Conditions[0].Message; !strings.HasPrefix(got, want) {
				s.t.Fatalf("manifest %d says %q, want %q", i, got, want)
			}
		}
		s.waitOnHub(wait.Until).Ends(wait.ExitFailed)
		s.expectConfigMaps("free", "old")
		s.expectNoRequest(s.toMember, deletes)

		s.deploy("", dependent("a", "b"), tc.ConfigMap("b"), dependent("behind", "a"), tc.ConfigMap("free"))
		s.expectConfigMaps("a", "b", "behind", "free")
	})
}

func TestAnObjectWaitsForTheNamespaceInItsWork(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.ns = tc.Unique()
		namespace := tc.Namespace(s.ns)
		s.putWork("", tc.Annotate(namespace, "config.kubernetes.io/depends-on", "/namespaces/"+s.ns+"/ConfigMap/a"), tc.ConfigMap("a"))
		s.awaitMessage("waits for Namespace " + s.ns + " to be applied")
	})
}

// The server refuses a binding whose role does not exist, unless the user may bind any role.
func TestARoleIsWrittenBeforeItsBinding(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		// With that many, the bindings would use up all of the Work's requests in flight before the role's.
		var manifests []string
		for i := range 16 {
			manifests = append(manifests, fmt.Sprintf(
				"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: b%d}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}}", i))
		}
		role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader}}"
		var early atomic.Int32
		s.toMember.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if _, err := s.member.Client.RbacV1().Roles(s.ns).Get(r.Context(), "reader", metav1.GetOptions{}); err != nil {
				early.Add(1)
			}
			server.ServeHTTP(w, r)
		}).When(func(r tc.Request) bool { return isWrite(r) && strings.Contains(r.Path, "/rolebindings/") }))
		s.start(work.Options{})
		s.deploy("", append(manifests, role)...)
		if n := early.Load(); n > 0 {
			t.Errorf("%d bindings were sent before their role existed", n)
		}
	})
}
