package work_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/work/internal/api"
)

func TestWhenToTakeOver(t *testing.T) {
	withAgent(t, func(s *fixture) {
		same, differs, fresh := tc.ConfigMap("same", "k: v"), tc.ConfigMap("differs", "k: v"), tc.ConfigMap("fresh")
		s.member.Apply(s.t, s.ns, tc.ConfigMap("same", "k: v", "extra: x"), tc.ConfigMap("differs", "k: theirs"))
		untouched := []string{"differs[k:theirs]", "fresh", "same[extra:x k:v]"}

		s.putWork("whenToTakeOver: Never", same, differs, fresh)
		s.awaitConditions(someNotApplied, "Applied=False/NotTakenOver", "Applied=False/NotTakenOver", well)
		s.expectConfigMaps(untouched...)

		s.putWork("whenToTakeOver: IfNoDiff, comparisonOption: FullComparison", same, differs, fresh)
		s.awaitConditions(someNotApplied, notTaken, notTaken, well)

		s.putWork("whenToTakeOver: IfNoDiff", same, differs, fresh)
		status := s.awaitConditions(someNotApplied, well, notTaken, well)
		if got := status.Manifests[1].Diff.Differences; !slices.Equal(got, []api.Difference{{Path: "/data/k", Hub: "v", Member: "theirs"}}) {
			s.t.Errorf("got %+v", got)
		}
		s.expectConfigMaps(untouched...)

		// What was taken over goes with the Work, and what was not stays.
		s.deleteAndAwait()
		s.expectConfigMaps("differs[k:theirs]")
		s.deploy("", differs)
		s.expectConfigMaps("differs[k:v]")
	})
}

func TestAnObjectThatAppearsBeforeTheWriteIsNotTakenOver(t *testing.T) {
	withAgent(t, func(s *fixture) {
		var once sync.Once
		s.toMember.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			once.Do(func() { s.member.Apply(s.t, s.ns, tc.ConfigMap("a", "k: theirs")) })
			server.ServeHTTP(w, r)
		}).When(func(r tc.Request) bool { return isWrite(r) && strings.HasSuffix(r.Path, "/configmaps/a") }))
		s.putWork("whenToTakeOver: Never", tc.ConfigMap("a", "k: ours"))
		s.awaitConditions(someNotApplied, "Applied=False/NotTakenOver")
		s.deleteAndAwait()
		s.expectConfigMaps("a[k:theirs]")
	})
}

const sharing = "allowCoOwnership: true"

func TestTwoWorksShareAnObjectOnlyIfBothAllowIt(t *testing.T) {
	withAgent(t, func(s *fixture) {
		other, a := s.secondWork(), tc.ConfigMap("a", "k: v")
		s.deploy("", a)
		other.putWork(sharing, a)
		other.awaitConditions(someNotApplied, notTaken)
		other.awaitMessage("the Work " + s.work + " owns the object")
		s.deploy(sharing, a)
		other.awaitConditions(allWell, well)

		other.putWork(sharing, tc.ConfigMap("a", "k: new"))
		other.awaitConditions(someNotApplied, notApplied)
		s.expectConfigMaps("a[k:v]")
		s.deploy(sharing, tc.ConfigMap("a", "k: new"))
		other.awaitConditions(allWell, well)

		uid := s.live(a).GetUID()
		s.deleteAndAwait()
		if left := s.live(a); left.GetUID() != uid || len(left.GetOwnerReferences()) != 1 {
			s.t.Errorf("got %v", left)
		}
		other.deleteAndAwait()
		s.expectConfigMaps()
	})
}

func TestTwoWorksThatLetGoAtOnceLeaveNothing(t *testing.T) {
	withAgent(t, func(s *fixture) {
		other, shared := s.secondWork(), []string{tc.ConfigMap("a"), tc.ConfigMap("b"), tc.ConfigMap("c"), tc.ConfigMap("d")}
		s.putWork(sharing, shared...)
		other.deploy(sharing, shared...)
		s.deploy(sharing, shared...)
		s.putWork(sharing)
		other.deploy(sharing)
		s.deploy(sharing)
		s.expectConfigMaps()
	})
}

func TestAnObjectWithAnotherOwnerIsSharedAndNeverDeleted(t *testing.T) {
	withAgent(t, func(s *fixture) {
		a := tc.ConfigMap("a")
		s.member.Apply(s.t, s.ns, a, secret("owner"))
		s.member.Patch(s.t, s.ns, a, "{metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: owner, uid: "+string(s.live(secret("owner")).GetUID())+"}]}}")
		s.putWork("", a)
		s.awaitConditions(someNotApplied, notTaken)
		s.deploy(sharing, a)
		s.deleteAndAwait()
		if owners := s.live(a).GetOwnerReferences(); len(owners) != 1 || owners[0].Name != "owner" {
			s.t.Errorf("got %+v", owners)
		}
	})
}

func TestAFieldThatLeavesTheManifestsLeavesTheObject(t *testing.T) {
	withAgent(t, func(s *fixture) {
		other := s.secondWork()
		created := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Data: map[string]string{"k": "v", "debug": "v", "theirs": "v"}}
		_, err := s.member.Client.CoreV1().ConfigMaps(s.ns).Create(s.t.Context(), created, metav1.CreateOptions{})
		tc.Must(s.t, err)
		s.deploy(sharing, tc.ConfigMap("a", "k: v", "debug: v", "first: v"))
		other.deploy(sharing, tc.ConfigMap("a", "k: v", "debug: v"))
		s.deleteAndAwait()
		s.expectConfigMaps("a[debug:v k:v theirs:v]")
		other.deploy(sharing, tc.ConfigMap("a", "k: v"))
		s.expectConfigMaps("a[k:v theirs:v]")
	})
}

func TestTwoWorksDoNotFightOverAMapThatIsNotMerged(t *testing.T) {
	withAgent(t, func(s *fixture) {
		other, stable := s.secondWork(), tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")
		s.putWork(sharing, stable)
		s.awaitConditions(someNotYet, notYet)
		other.putWork(sharing, tc.Service("web", "selector: {app: web, track: canary}, ports: [{port: 80}]"))
		other.awaitConditions(someNotApplied, notApplied)
		other.awaitMessage("sets another value for .spec.selector")
		if spec := fmt.Sprint(s.live(stable).Object["spec"]); strings.Contains(spec, "canary") {
			s.t.Errorf("got %s", spec)
		}
	})
}

func TestANamespaceMovesToAnotherWork(t *testing.T) {
	withAgent(t, func(s *fixture) {
		s.ns = tc.Unique()
		namespace, second, third := tc.Namespace(s.ns), s.secondWork(), s.secondWork()
		s.deploy("", namespace)
		second.putWork("", namespace, tc.ConfigMap("a"))
		second.awaitConditions(someNotApplied, notTaken, well)
		uid := s.live(tc.ConfigMap("a")).GetUID()
		s.deleteAndAwait()
		second.awaitConditions(allWell, well, well)

		third.putWork("", namespace)
		second.deploy("", tc.ConfigMap("a"))
		third.awaitConditions(allWell, well)
		if s.live(tc.ConfigMap("a")).GetUID() != uid {
			s.t.Error("the namespace was deleted on the way")
		}
	})
}
