package work_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
	"github.com/upyet/upyet/work/internal/api"
)

const (
	ifNotDrifted = "whenToApply: IfNotDrifted"
	foundDrifts  = "Applied=False/FoundDrifts"
)

// awaitDrifts returns once the manifest's driftDetails are these.
func (s *fixture) awaitDrifts(ordinal int, want ...api.Difference) {
	s.t.Helper()
	s.awaitStatus(func(status api.Status) error {
		var got []api.Difference
		if ordinal < len(status.Manifests) && status.Manifests[ordinal].Drift != nil {
			got = status.Manifests[ordinal].Drift.Differences
		}
		if len(status.Manifests) <= ordinal || !slices.Equal(got, want) {
			return fmt.Errorf("the drifts are %+v, want %+v", got, want)
		}
		return nil
	})
}

func TestIfNotDriftedLeavesADriftUntilTheManifestChanges(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		first := s.start(work.Options{})
		manifests := []string{tc.ConfigMap("a", "k: hub"), secret("s", "k: hunter2"), tc.Deployment("web", "ready")}
		s.deploy(ifNotDrifted, manifests...)
		s.member.Patch(t, s.ns, manifests[0], "{data: {k: member, extra: theirs}}")
		s.member.Patch(t, s.ns, manifests[1], "{stringData: {k: hunter3}}")
		s.member.Patch(t, s.ns, manifests[2], "{spec: {replicas: 2}}")
		s.awaitConditions(someNotApplied, foundDrifts, foundDrifts, well)
		s.awaitDrifts(0, api.Difference{Path: "/data/k", Hub: "hub", Member: "member"})
		s.awaitDrifts(1, api.Difference{Path: "/data/k", Hub: "(redacted)", Member: "(redacted)"})
		s.waitOnHub(wait.Until).Ends(wait.ExitFailed, events.Want{State: health.Failed, Reason: "Drifted", Says: "/data/k has drifted on the member"})

		// A new agent knows which manifests were applied.
		first.stop()
		s.member.Patch(t, "", s.appliedWork(), "{status: {appliedResources: null}}", "status") // KubeFleet's agent records no object that has drifted.
		s.start(work.Options{})
		s.putWork(ifNotDrifted, append(manifests, tc.ConfigMap("b"))...)
		s.awaitConditions(someNotApplied, foundDrifts, foundDrifts, well, well)
		s.expectConfigMaps("a[extra:theirs k:member]", "b")

		if record, err := s.member.Get(t, "", s.appliedWork()); err != nil || !strings.Contains(fmt.Sprint(record), string(s.live(manifests[0]).GetUID())) {
			t.Errorf("a drifted object could not be pruned: %v, %v", record, err)
		}

		s.member.Patch(t, s.ns, manifests[1], "{stringData: {k: hunter2}}")
		s.member.Delete(t, s.ns, tc.ConfigMap("b"))
		s.awaitConfigMaps("a[extra:theirs k:member]", "b")
		s.awaitConditions(someNotApplied, foundDrifts, well, well, well)

		s.deploy(ifNotDrifted, tc.ConfigMap("a", "k: new"))
		s.awaitDrifts(0)
		s.expectConfigMaps("a[extra:theirs k:new]")

		// The hash leaves this annotation out, and so must the comparison.
		s.deploy(ifNotDrifted, tc.Annotate(tc.ConfigMap("a", "k: new"), "app.kubernetes.io/version", "two"))
		if got := s.live(tc.ConfigMap("a")).GetAnnotations()["app.kubernetes.io/version"]; got != "two" {
			t.Errorf("got %q", got)
		}
	})
}

func TestFullComparisonReportsWhatOthersAddAndNoDefault(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		const full = "comparisonOption: FullComparison"
		web, service := tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")
		s.deploy(full, web, service)
		s.awaitDrifts(0)
		s.awaitDrifts(1)

		s.member.Patch(s.t, s.ns, web, "{metadata: {labels: {app: changed, team: theirs}, annotations: {example.kubernetes.io/note: theirs}}}")
		added := api.Difference{Path: "/metadata/labels/team", Member: "theirs"}
		s.awaitDrifts(0, added)
		s.awaitConditions(allWell, well, well)

		s.deploy(full+", "+ifNotDrifted, web, service)
		s.member.Patch(s.t, s.ns, web, "{spec: {minReadySeconds: 1}}")
		s.awaitDrifts(0, added, api.Difference{Path: "/spec/minReadySeconds", Member: "1"})
		s.awaitConditions(someNotApplied, foundDrifts, well)

		s.member.Patch(s.t, s.ns, web, "{metadata: {labels: {team: null}}, spec: {minReadySeconds: null}}")
		s.awaitConditions(allWell, well, well)
		s.awaitDrifts(0)
	})
}

// KubeFleet's hub empties the selector that its own API server has given a Job.
func TestAJobFromAHubIsNoDriftAfterARestart(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s, job := f.newFixture(t), tc.Job("migrate", "complete", "manualSelector: false", "selector: {matchLabels: {}}")
		const strategy = "type: ServerSideApply, " + ifNotDrifted
		first := s.start(work.Options{})
		s.deploy(strategy, job)
		first.stop()
		s.start(work.Options{})
		s.deploy(strategy, job, tc.ConfigMap("a"))
	})
}

func TestWorksThatShareAnObjectDoNotFightOverItsHash(t *testing.T) {
	withAgent(t, func(s *fixture) {
		const shared = ifNotDrifted + ", allowCoOwnership: true"
		second := s.secondWork()
		s.deploy(shared, tc.ConfigMap("a", "first: v"))
		second.deploy(shared, tc.ConfigMap("a", "second: v"))
		s.toMember.Quiet(s.t, time.Second, isWrite)
		if hashes := s.live(tc.ConfigMap("a")).GetAnnotations(); len(hashes) != 2 {
			s.t.Errorf("got %v", hashes)
		}
		s.member.Patch(s.t, s.ns, tc.ConfigMap("a"), "{data: {second: changed}}")
		second.awaitConditions(someNotApplied, foundDrifts)
		s.awaitConditions(allWell, well)
	})
}

// placeAsKubeFleet creates objects as KubeFleet's agent does, and returns their UIDs.
func (s *fixture) placeAsKubeFleet(manifests ...string) (uids []types.UID) {
	s.member.Apply(s.t, "", strings.TrimSuffix(s.appliedWork(), "}")+fmt.Sprintf(", spec: {workName: %s, workNamespace: %s}}", s.work, s.hubNS))
	owner, err := s.member.Get(s.t, "", s.appliedWork())
	tc.Must(s.t, err)
	for _, m := range manifests {
		obj := tc.Parse(s.t, m)
		obj.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: s.work, UID: owner.GetUID(), BlockOwnerDeletion: new(true)}})
		obj.SetAnnotations(map[string]string{"kubernetes-fleet.io/spec-hash": "0123", "kubernetes-fleet.io/last-applied-configuration": "{}"})
		created, err := s.member.Resource(obj.GroupVersionKind(), s.ns).Create(s.t.Context(), obj, metav1.CreateOptions{FieldManager: "work-api-agent"})
		tc.Must(s.t, err)
		uids = append(uids, created.GetUID())
	}
	return uids
}

func TestWhatKubeFleetsAgentPlacedIsTheWorksOwn(t *testing.T) {
	withAgent(t, func(s *fixture) {
		web := tc.Deployment("web", "ready")
		uids := s.placeAsKubeFleet(tc.ConfigMap("a", "changes: v", "goes: v"), web)
		s.putWork("type: ReportDiff, comparisonOption: FullComparison", tc.ConfigMap("a", "changes: v", "goes: v"))
		s.awaitConditions("DiffReported=True/AllManifestsDiffReported", "DiffReported=True/NoDiffFound")

		s.deploy("type: ServerSideApply, whenToTakeOver: Never, comparisonOption: FullComparison", tc.ConfigMap("a", "changes: w"), web)
		s.awaitDrifts(0)
		s.awaitDrifts(1)
		s.expectConfigMaps("a[changes:w]")
		if live := s.live(web); live.GetUID() != uids[1] || live.GetAnnotations()["deployment.kubernetes.io/revision"] != "1" {
			s.t.Errorf("the Deployment was made or rolled out again: %v", live)
		}
	})
}
