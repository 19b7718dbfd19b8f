package release_test

import (
	"net/http"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// gated is a pod that starts when ungate is called, and behind is written only then.
var (
	gated  = tc.Pod("gated", "ready", "schedulingGates: [{name: test}]")
	behind = tc.Annotate(tc.ConfigMap("behind"), "config.kubernetes.io/depends-on", "/Pod/gated")
)

// startGated returns a run that holds the lock, and that has a write to make after ungate.
func (s *scenario) startGated() *events.Run {
	r := s.apply(release.Options{}, gated, behind)
	r.Await(want{Name: "gated", State: health.NotYet, Action: wait.Created})
	return r
}

func (s *scenario) ungate() { s.update("controller", gated, "spec: {schedulingGates: null}") }

var locked = want{State: health.NotYet, Reason: release.Locked}

func TestSecondRunWaitsItsTurn(t *testing.T) {
	s := newScenario(t)
	s.cfg.Impersonate.UserName, s.cfg.Impersonate.Groups = "first", []string{"system:masters"}
	first := s.startGated()
	s.cfg = s.Config()
	second := s.apply(release.Options{}, stays)
	second.Await(want{State: health.NotYet, Reason: release.Locked, Says: "first on "})
	s.apply(release.Options{Apply: apply.Options{Wait: wait.Options{Once: true}}}, stays).Ends(wait.ExitNotYet, locked)
	s.absent(stays)
	s.ungate()
	first.Ends(wait.ExitOK)
	second.Ends(wait.ExitOK, pruned("gated"))
}

func TestWritesPauseWhileTheLockCannotBeRenewed(t *testing.T) {
	s := newScenario(t)
	r := s.startGated()
	s.proxy.Set(tc.Status(http.StatusServiceUnavailable).When(isLease))
	s.proxy.More(t, 2, isLease)
	s.ungate()
	r.Await(want{Name: "gated", State: health.Available})
	s.proxy.More(t, 3, isLease)
	s.absent(behind)
	s.proxy.Heal()
	r.Ends(wait.ExitOK, want{Name: "behind", State: health.Available})
}

func TestLockLapsesAndItsOldHolderEnds(t *testing.T) {
	s := newScenario(t)
	cutOff := s.startGated()
	s.proxy.Set(tc.Status(http.StatusServiceUnavailable).When(isLease))
	s.cfg = s.Config()
	next := s.apply(release.Options{}, stays)
	next.Await(locked)
	next.Ends(wait.ExitOK, pruned("gated"))

	s.writesNothing(func() {
		s.proxy.Heal()
		cutOff.Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: release.LockLost})
	})
	s.hasHistory("1 interrupted, 2 available")
}

func TestTheEditRoleIsEnough(t *testing.T) {
	s := newScenario(t)
	s.cfg.Impersonate.UserName = "editor"
	_, err := s.Client.RbacV1().RoleBindings(s.ns).Create(t.Context(), &rbacv1.RoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "edit"}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: "edit"}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: "editor"}},
	}, metav1.CreateOptions{})
	tc.Must(t, err)
	s.deploy(tc.StatefulSet("db", "ready"), leaves)
	s.apply(rollsBack, tc.Deployment("web", crashing)).Ends(wait.ExitFailed)
	s.apply(release.Options{}, stays).Ends(wait.ExitOK, pruned("db"), pruned("leaves"))
	if revisions := s.hasHistory("1 available, 2 failed, 3 available, 4 available"); revisions[0].User != "editor" {
		t.Errorf("%+v", revisions[0])
	}
	s.delete(release.Options{}).Ends(wait.ExitOK, pruned("stays"))
	if records := s.records(); len(records) > 0 {
		t.Errorf("it has left %s", strings.Join(records, ", "))
	}
}
