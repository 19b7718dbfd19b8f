package work_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work"
)

func TestPruningGoesByUIDWhateverTheVersion(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s, d := f.newFixture(t), tc.NewCRD("Cache")
		d.Versions = []string{"v1", "v2"}
		s.member.Install(t, d)
		inV2 := func(name string) string { return strings.Replace(d.Object(name), "/v1", "/v2", 1) }
		first := s.start(work.Options{})
		s.deploy("", d.Object("moves"), d.Object("goes"), tc.ConfigMap("replaced"), tc.ConfigMap("goes"))
		uid := s.live(inV2("moves")).GetUID()
		first.stop()

		d.Versions = []string{"v2", "-v1"}
		s.member.Install(t, d)
		s.member.Delete(t, s.ns, tc.ConfigMap("replaced"))
		s.member.Apply(t, s.ns, tc.ConfigMap("replaced"))
		s.start(work.Options{})
		s.deploy("", inV2("moves"))
		s.expectConfigMaps("replaced")
		s.member.AwaitGone(t, s.ns, inV2("goes"))
		if s.live(inV2("moves")).GetUID() != uid {
			t.Error("a new version made a new object")
		}
	})
}

func TestAManifestThatNoLongerDecodesPrunesNothing(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		a := tc.ConfigMap("a")
		s.deploy("", a, tc.ConfigMap("b"))
		for _, broken := range []string{
			strings.Replace(a, "ConfigMap", "ConfigMop", 1), strings.Replace(a, "v1", "v9", 1), strings.Replace(a, "name: a", "", 1),
		} {
			s.putWork("", broken)
			s.awaitConditions(someNotApplied+" "+notPruned, undecodable)
		}
		s.expectNoRequest(s.toMember, deletes)
		s.deploy("", a)
		s.expectConfigMaps("a")
	})
}

func TestAMemberThatWillNotSayPrunesNothing(t *testing.T) {
	secrets := func(r tc.Request) bool { return strings.Contains(r.Path, "/secrets") }
	for name, c := range map[string]struct {
		fault         tc.Fault
		sum, manifest string
	}{
		"403": {tc.Status(http.StatusForbidden).When(secrets), someNotApplied, notApplied},
		"500": {
			tc.Status(http.StatusInternalServerError).When(secrets),
			"Applied=Unknown/SomeManifestsAreNotApplied Available=Unknown/SomeManifestsAreNotAvailable", "Applied=Unknown/ManifestApplyFailed Available=Unknown/ServerError",
		},
	} {
		t.Run(name, func(t *testing.T) {
			withAgentOnBoth(t, func(s *fixture) {
				s.deploy("", tc.ConfigMap("old"))
				s.toMember.Set(c.fault)
				s.putWork("", secret("new"))
				s.awaitConditions(c.sum+" "+notPruned, c.manifest)
				s.expectNoRequest(s.toMember, deletes)
				s.toMember.Heal()
				s.awaitConditions(allWell, well)
				s.expectConfigMaps()
			})
		})
	}
}

func TestWhatCannotBeReadOrDeletedStaysRecorded(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		s.deploy("", tc.ConfigMap("a"))
		s.withdrawUnder(
			tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/appliedworks") }),
			tc.Status(http.StatusNotFound).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/appliedworks") }),
			tc.Status(http.StatusNotFound).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/configmaps") }),
			tc.Status(http.StatusForbidden).When(deletes),
		)
	})
}

// withdrawUnder deletes the Work, and expects it and its ConfigMap to outlast each fault.
func (s *fixture) withdrawUnder(faults ...tc.Fault) {
	for i, fault := range faults {
		s.toMember.Set(fault)
		if i == 0 {
			s.deleteWork()
		}
		// Each pass begins by reading the Work, so after two more of those one has ended.
		s.toHub.More(s.t, 2, func(r tc.Request) bool { return r.Method == http.MethodGet && strings.HasSuffix(r.Path, s.work) })
		s.awaitConditions(notPruned)
		s.expectConfigMaps("a")
	}
	s.toMember.Heal()
	s.awaitCleanUp()
	s.expectConfigMaps()
}

func TestAHubThatWillNotSayChangesNothing(t *testing.T) {
	for name, fault := range map[string]tc.Fault{
		"down": nil, "403": tc.Status(http.StatusForbidden), "404 from a proxy": tc.Status(http.StatusNotFound),
		"403 on Works alone": tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return !lease(r) }),
	} {
		t.Run(name, func(t *testing.T) {
			onBothFleets(t, func(t *testing.T, f *fleet) {
				s := f.newFixture(t)
				a := s.start(work.Options{LeaseDuration: 5 * time.Second})
				s.deploy("", tc.ConfigMap("a", "k: v"), tc.ConfigMap("b"))
				s.toHub.Set(fault)
				if fault == nil {
					s.toHub.Refuse()
				}
				s.toHub.CutStreams()
				before, logged := len(s.toMember.Requests(isWrite)), len(a.String())
				s.putWork("", tc.ConfigMap("a", "k: v"))
				s.member.Patch(t, s.ns, tc.ConfigMap("a"), "{data: {k: edited}}")
				tc.Await(t, "the agent to notice", func() bool {
					log := a.String()[logged:]
					return strings.Contains(log, "No longer leading") || strings.Count(log, "A request to the hub failed") > 4
				})
				if writes := s.toMember.Requests(isWrite); len(writes) != before {
					t.Errorf("it wrote %+v", writes[before:])
				}
				s.toHub.Heal()
				s.awaitConditions(allWell, well)
				s.awaitConfigMaps("a[k:v]")
			})
		})
	}
}

func TestAWorkThatLosesItsFinalizerLeavesItsObjects(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		first := s.start(work.Options{})
		s.deploy("", tc.ConfigMap("a"), tc.ConfigMap("b"))
		first.stop()
		s.hub.Patch(t, s.hubNS, tc.Work(s.work, ""), "{metadata: {finalizers: null}}")
		s.deleteWork()

		s.start(work.Options{})
		heir := s.secondWork()
		heir.deploy("", tc.ConfigMap("a"))
		heir.deleteAndAwait()
		s.expectConfigMaps("b")
	})
}

func TestANamespaceOrCRDOutlastsAnotherWorksObjects(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		d, tenant := tc.NewCRD("Cache"), s.secondWork()
		tenant.ns = tc.Unique()
		namespace := tc.Namespace(tenant.ns)
		s.deploy("", namespace, d.String())
		tenant.deploy("", d.Object("a"))
		s.deleteWork()
		s.awaitConditions(notPruned)
		s.awaitMessage("which the Work " + tenant.work + " has")
		s.expectNoRequest(s.toMember, deletes)
		tenant.deleteAndAwait()
		s.awaitCleanUp()
		s.member.AwaitGone(s.t, "", namespace)
	})
}

func TestAnOperatorOutlastsItsObjectsFinalizers(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		d, operator := tc.NewCRD("Cache"), tc.Deployment("operator", "ready")
		s.member.Install(s.t, d)
		s.deploy("", operator, d.Object("a"), tc.ConfigMap("settings"))
		s.member.Patch(s.t, s.ns, d.Object("a"), "{metadata: {finalizers: [example.com/hold]}}")
		s.deleteWork()
		s.awaitMessage("example.com/hold")
		s.live(operator)
		s.expectConfigMaps("settings")
		s.member.Patch(s.t, s.ns, d.Object("a"), "{metadata: {finalizers: null}}")
		s.awaitCleanUp()
		s.expectConfigMaps()
	})
}

func TestAnotherMembersAppliedWorkIsLeftAlone(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s, stranger := f.newFixture(t), f.newFixture(t)
		stranger.work = s.work
		s.start(work.Options{})
		stranger.start(work.Options{})
		s.deploy("", tc.ConfigMap("a"))
		stranger.putWork("", tc.ConfigMap("b"))
		stranger.awaitMessage("belongs to a Work in " + s.hubNS)
		stranger.deleteWork()
		s.hub.AwaitGone(t, stranger.hubNS, tc.Work(s.work, ""))
		s.expectNoRequest(stranger.toMember, isWrite)
	})
}
