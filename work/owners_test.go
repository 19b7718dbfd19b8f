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
	withAgent(t, func(s *scene) {
		same, differs, fresh := tc.ConfigMap("same", "k: v"), tc.ConfigMap("differs", "k: v"), tc.ConfigMap("fresh")
		s.member.Apply(s.t, s.ns, tc.ConfigMap("same", "k: v", "extra: x"), tc.ConfigMap("differs", "k: theirs"))
		untouched := []string{"differs[k:theirs]", "fresh", "same[extra:x k:v]"}

		s.order("whenToTakeOver: Never", same, differs, fresh)
		s.reports(someNotApplied, "Applied=False/NotTakenOver", "Applied=False/NotTakenOver", well)
		s.has(untouched...)

		s.order("whenToTakeOver: IfNoDiff, comparisonOption: FullComparison", same, differs, fresh)
		s.reports(someNotApplied, notTaken, notTaken, well)

		s.order("whenToTakeOver: IfNoDiff", same, differs, fresh)
		status := s.reports(someNotApplied, well, notTaken, well)
		if got := status.Manifests[1].Diff.Differences; !slices.Equal(got, []api.Difference{{Path: "/data/k", Hub: "v", Member: "theirs"}}) {
			s.t.Errorf("got %+v", got)
		}
		s.has(untouched...)

		// What was taken over goes with the Work, and what was not stays.
		s.remove()
		s.has("differs[k:theirs]")
		s.place("", differs)
		s.has("differs[k:v]")
	})
}

func TestAnObjectThatAppearsBeforeTheWriteIsNotTakenOver(t *testing.T) {
	withAgent(t, func(s *scene) {
		var once sync.Once
		s.toMember.Set(tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			once.Do(func() { s.member.Apply(s.t, s.ns, tc.ConfigMap("a", "k: theirs")) })
			server.ServeHTTP(w, r)
		}).When(func(r tc.Request) bool { return changes(r) && strings.HasSuffix(r.Path, "/configmaps/a") }))
		s.order("whenToTakeOver: Never", tc.ConfigMap("a", "k: ours"))
		s.reports(someNotApplied, "Applied=False/NotTakenOver")
		s.remove()
		s.has("a[k:theirs]")
	})
}

const sharing = "allowCoOwnership: true"

func TestTwoWorksShareAnObjectOnlyIfBothAllowIt(t *testing.T) {
	withAgent(t, func(s *scene) {
		other, a := s.another(), tc.ConfigMap("a", "k: v")
		s.place("", a)
		other.order(sharing, a)
		other.reports(someNotApplied, notTaken)
		other.mentions("the Work " + s.work + " owns the object")
		s.place(sharing, a)
		other.reports(allWell, well)

		other.order(sharing, tc.ConfigMap("a", "k: new"))
		other.reports(someNotApplied, notApplied)
		s.has("a[k:v]")
		s.place(sharing, tc.ConfigMap("a", "k: new"))
		other.reports(allWell, well)

		uid := s.live(a).GetUID()
		s.remove()
		if left := s.live(a); left.GetUID() != uid || len(left.GetOwnerReferences()) != 1 {
			s.t.Errorf("got %v", left)
		}
		other.remove()
		s.has()
	})
}

func TestTwoWorksThatLetGoAtOnceLeaveNothing(t *testing.T) {
	withAgent(t, func(s *scene) {
		other, shared := s.another(), []string{tc.ConfigMap("a"), tc.ConfigMap("b"), tc.ConfigMap("c"), tc.ConfigMap("d")}
		s.order(sharing, shared...)
		other.place(sharing, shared...)
		s.place(sharing, shared...)
		s.order(sharing)
		other.place(sharing)
		s.place(sharing)
		s.has()
	})
}

func TestAnObjectWithAnotherOwnerIsSharedAndNeverDeleted(t *testing.T) {
	withAgent(t, func(s *scene) {
		a := tc.ConfigMap("a")
		s.member.Apply(s.t, s.ns, a, secret("owner"))
		s.member.Patch(s.t, s.ns, a, "{metadata: {ownerReferences: [{apiVersion: v1, kind: Secret, name: owner, uid: "+string(s.live(secret("owner")).GetUID())+"}]}}")
		s.order("", a)
		s.reports(someNotApplied, notTaken)
		s.place(sharing, a)
		s.remove()
		if owners := s.live(a).GetOwnerReferences(); len(owners) != 1 || owners[0].Name != "owner" {
			s.t.Errorf("got %+v", owners)
		}
	})
}

func TestAFieldThatLeavesTheManifestsLeavesTheObject(t *testing.T) {
	withAgent(t, func(s *scene) {
		other := s.another()
		created := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Data: map[string]string{"k": "v", "debug": "v", "theirs": "v"}}
		_, err := s.member.Client.CoreV1().ConfigMaps(s.ns).Create(s.t.Context(), created, metav1.CreateOptions{})
		tc.Must(s.t, err)
		s.place(sharing, tc.ConfigMap("a", "k: v", "debug: v", "first: v"))
		other.place(sharing, tc.ConfigMap("a", "k: v", "debug: v"))
		s.remove()
		s.has("a[debug:v k:v theirs:v]")
		other.place(sharing, tc.ConfigMap("a", "k: v"))
		s.has("a[k:v theirs:v]")
	})
}

func TestTwoWorksDoNotFightOverAMapThatIsNotMerged(t *testing.T) {
	withAgent(t, func(s *scene) {
		other, stable := s.another(), tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")
		s.order(sharing, stable)
		s.reports(someNotYet, notYet)
		other.order(sharing, tc.Service("web", "selector: {app: web, track: canary}, ports: [{port: 80}]"))
		other.reports(someNotApplied, notApplied)
		other.mentions("sets another value for .spec.selector")
		if spec := fmt.Sprint(s.live(stable).Object["spec"]); strings.Contains(spec, "canary") {
			s.t.Errorf("got %s", spec)
		}
	})
}

func TestANamespaceMovesToAnotherWork(t *testing.T) {
	withAgent(t, func(s *scene) {
		s.ns = tc.Unique()
		namespace, second, third := "{apiVersion: v1, kind: Namespace, metadata: {name: "+s.ns+"}}", s.another(), s.another()
		s.place("", namespace)
		second.order("", namespace, tc.ConfigMap("a"))
		second.reports(someNotApplied, notTaken, well)
		uid := s.live(tc.ConfigMap("a")).GetUID()
		s.remove()
		second.reports(allWell, well, well)

		third.order("", namespace)
		second.place("", tc.ConfigMap("a"))
		third.reports(allWell, well)
		if s.live(tc.ConfigMap("a")).GetUID() != uid {
			s.t.Error("the namespace was deleted on the way")
		}
	})
}
