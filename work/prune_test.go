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
	onFleets(t, func(t *testing.T, f *fleet) {
		s, d := f.scene(t), tc.NewCRD("Cache")
		d.Versions = []string{"v1", "v2"}
		s.member.Install(t, d)
		inV2 := func(name string) string { return strings.Replace(d.Object(name), "/v1", "/v2", 1) }
		first := s.start(work.Options{})
		s.place("", d.Object("moves"), d.Object("goes"), tc.ConfigMap("replaced"), tc.ConfigMap("goes"))
		uid := s.live(inV2("moves")).GetUID()
		first.stop()

		d.Versions = []string{"v2", "-v1"}
		s.member.Install(t, d)
		s.member.Delete(t, s.ns, tc.ConfigMap("replaced"))
		s.member.Apply(t, s.ns, tc.ConfigMap("replaced"))
		s.start(work.Options{})
		s.place("", inV2("moves"))
		s.has("replaced")
		awaitGone(t, s.member, s.ns, inV2("goes"))
		if s.live(inV2("moves")).GetUID() != uid {
			t.Error("a new version made a new object")
		}
	})
}

func TestAManifestThatNoLongerDecodesPrunesNothing(t *testing.T) {
	withAgent(t, func(s *scene) {
		a := tc.ConfigMap("a")
		s.place("", a, tc.ConfigMap("b"))
		for _, broken := range []string{
			strings.Replace(a, "ConfigMap", "ConfigMop", 1), strings.Replace(a, "v1", "v9", 1), strings.Replace(a, "name: a", "", 1),
		} {
			s.order("", broken)
			s.reports(someNotApplied+" "+notPruned, undecodable)
		}
		s.never(s.toMember, deletes)
		s.place("", a)
		s.has("a")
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
			withAgent(t, func(s *scene) {
				s.place("", tc.ConfigMap("old"))
				s.toMember.Set(c.fault)
				s.order("", secret("new"))
				s.reports(c.sum+" "+notPruned, c.manifest)
				s.never(s.toMember, deletes)
				s.toMember.Heal()
				s.reports(allWell, well)
				s.has()
			})
		})
	}
}

func TestWhatCannotBeReadOrDeletedStaysRecorded(t *testing.T) {
	withAgent(t, func(s *scene) {
		s.place("", tc.ConfigMap("a"))
		s.withdrawUnder(
			tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/appliedworks") }),
			tc.Status(http.StatusNotFound).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/appliedworks") }),
			tc.Status(http.StatusNotFound).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/configmaps") }),
			tc.Status(http.StatusForbidden).When(deletes),
		)
	})
}

// withdrawUnder deletes the Work, and expects it and its ConfigMap to outlast each fault.
func (s *scene) withdrawUnder(faults ...tc.Fault) {
	for i, fault := range faults {
		s.toMember.Set(fault)
		if i == 0 {
			s.withdraw()
		}
		// Each pass begins by reading the Work, so after two more of those one has ended.
		s.toHub.More(s.t, 2, func(r tc.Request) bool { return r.Method == http.MethodGet && strings.HasSuffix(r.Path, s.work) })
		s.reports(notPruned)
		s.has("a")
	}
	s.toMember.Heal()
	s.cleanedUp()
	s.has()
}

func TestAHubThatWillNotSayChangesNothing(t *testing.T) {
	for name, fault := range map[string]tc.Fault{
		"down": nil, "403": tc.Status(http.StatusForbidden), "404 from a proxy": tc.Status(http.StatusNotFound),
		"403 on Works alone": tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return !lease(r) }),
	} {
		t.Run(name, func(t *testing.T) {
			onFleets(t, func(t *testing.T, f *fleet) {
				s := f.scene(t)
				a := s.start(work.Options{LeaseDuration: 5 * time.Second})
				s.place("", tc.ConfigMap("a", "k: v"), tc.ConfigMap("b"))
				s.toHub.Set(fault)
				if fault == nil {
					s.toHub.Refuse()
				}
				s.toHub.CutStreams()
				before, logged := len(s.toMember.Requests(changes)), len(a.String())
				s.order("", tc.ConfigMap("a", "k: v"))
				s.member.Patch(t, s.ns, tc.ConfigMap("a"), "{data: {k: edited}}")
				tc.Await(t, "the agent to notice", func() bool {
					log := a.String()[logged:]
					return strings.Contains(log, "No longer leading") || strings.Count(log, "A request to the hub failed") > 4
				})
				if writes := s.toMember.Requests(changes); len(writes) != before {
					t.Errorf("it wrote %+v", writes[before:])
				}
				s.toHub.Heal()
				s.reports(allWell, well)
				s.gets("a[k:v]")
			})
		})
	}
}

func TestAWorkThatLosesItsFinalizerLeavesItsObjects(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s := f.scene(t)
		first := s.start(work.Options{})
		s.place("", tc.ConfigMap("a"), tc.ConfigMap("b"))
		first.stop()
		s.hub.Patch(t, s.hubNS, tc.Work(s.work, ""), "{metadata: {finalizers: null}}")
		s.withdraw()

		s.start(work.Options{})
		heir := s.another()
		heir.place("", tc.ConfigMap("a"))
		heir.remove()
		s.has("b")
	})
}

func TestANamespaceOrCRDOutlastsAnotherWorksObjects(t *testing.T) {
	withAgent(t, func(s *scene) {
		d, tenant := tc.NewCRD("Cache"), s.another()
		tenant.ns = tc.Unique()
		namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: " + tenant.ns + "}}"
		s.place("", namespace, d.String())
		tenant.place("", d.Object("a"))
		s.withdraw()
		s.reports(notPruned)
		s.mentions("which the Work " + tenant.work + " has")
		s.never(s.toMember, deletes)
		tenant.remove()
		s.cleanedUp()
		awaitGone(s.t, s.member, "", namespace)
	})
}

func TestAnOperatorOutlastsItsObjectsFinalizers(t *testing.T) {
	withAgent(t, func(s *scene) {
		d, operator := tc.NewCRD("Cache"), tc.Deployment("operator", "ready")
		s.member.Install(s.t, d)
		s.place("", operator, d.Object("a"), tc.ConfigMap("settings"))
		s.member.Patch(s.t, s.ns, d.Object("a"), "{metadata: {finalizers: [example.com/hold]}}")
		s.withdraw()
		s.mentions("example.com/hold")
		s.live(operator)
		s.has("settings")
		s.member.Patch(s.t, s.ns, d.Object("a"), "{metadata: {finalizers: null}}")
		s.cleanedUp()
		s.has()
	})
}

func TestAnotherMembersAppliedWorkIsLeftAlone(t *testing.T) {
	onFleets(t, func(t *testing.T, f *fleet) {
		s, stranger := f.scene(t), f.scene(t)
		stranger.work = s.work
		s.start(work.Options{})
		stranger.start(work.Options{})
		s.place("", tc.ConfigMap("a"))
		stranger.order("", tc.ConfigMap("b"))
		stranger.mentions("belongs to a Work in " + s.hubNS)
		stranger.withdraw()
		awaitGone(t, s.hub, stranger.hubNS, tc.Work(s.work, ""))
		s.never(stranger.toMember, changes)
	})
}
