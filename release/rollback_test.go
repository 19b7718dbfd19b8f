package release_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var rollsBack = release.Options{RollbackOnFailure: true}

func TestFailedDeployIsRolledBack(t *testing.T) {
	s := newScenario(t)
	config, added, foreign, theirs := tc.ConfigMap("config", "a: old"), tc.ConfigMap("added"), tc.ConfigMap("foreign", "a: theirs"), tc.ConfigMap("theirs", "a: theirs")
	s.deploy(config, leaves, tc.Deployment("web", "ready"))
	s.create("kubectl-create", foreign)
	s.apply(release.Options{Name: "other"}, theirs).Ends(wait.ExitOK)

	report := s.apply(release.Options{RollbackOnFailure: true, Adopt: true},
		tc.ConfigMap("config", "a: new"), added, tc.ConfigMap("foreign", "a: ours", "b: ours"), tc.ConfigMap("theirs", "a: ours"), tc.Deployment("web", crashing)).
		Ends(wait.ExitFailed, want{Name: "web", State: health.Failed, Says: "InvalidImageName"})
	if r := report.Release; r.Outcome != wait.OutcomeRolledBack || r.Revision != 3 || r.Rollback.From != 2 || r.Rollback.To != 1 || r.Rollback.ExitCode != wait.ExitOK {
		t.Fatalf("%+v %+v", r, r.Rollback)
	}
	s.hasHistory("1 available, 2 failed, 3 available")
	s.hasData(config, "a:old")
	s.exists(leaves)
	s.absent(added)
	s.hasData(foreign, "a:theirs")
	if live := s.live(foreign); s.isLabeled(foreign) || live.GetManagedFields()[0].Manager != "kubectl-create" {
		t.Errorf("it is not as it was: %v", live)
	}
	s.writesNothing(func() { s.apply(release.Options{Name: "other"}, theirs).Ends(wait.ExitOK) })
}

func TestTimeoutIsRolledBackWithATimeoutOfItsOwn(t *testing.T) {
	s := newScenario(t)
	s.deploy(tc.Deployment("web", "ready"))
	opts := release.Options{RollbackOnFailure: true, RollbackTimeout: tc.Limit, Apply: apply.Options{Wait: wait.Options{Timeout: 4 * time.Second}}}
	if r := s.apply(opts, tc.Deployment("web", "slow:1h")).Ends(wait.ExitNotYet).Release; r.Outcome != wait.OutcomeRolledBack {
		t.Errorf("%+v", r)
	}
	s.hasHistory("1 available, 2 timedOut, 3 available")
}

func TestWhatIsNotRolledBack(t *testing.T) {
	for says, fail := range map[string]func(*scenario) wait.Report{
		"left for inspection": func(s *scenario) wait.Report {
			return s.apply(rollsBack, tc.Deployment("web", crashing)).Ends(wait.ExitFailed)
		},
		"written nothing": func(s *scenario) wait.Report {
			s.deploy(stays)
			return s.apply(rollsBack, tc.Deployment("web", "ready", "replicas: -1")).Ends(wait.ExitFailed)
		},
		"not known to have failed": func(s *scenario) wait.Report {
			s.deploy(stays)
			s.hideAfterWrite("/deployments")
			return s.apply(rollsBack, tc.Deployment("web", "ready")).Ends(wait.ExitUnknown)
		},
		"somebody else has changed": func(s *scenario) wait.Report {
			s.deploy(stays)
			r := s.apply(rollsBack, tc.ConfigMap("config", "a: ours"), tc.Deployment("web", "slow:1h"))
			r.Await(want{Name: "config", State: health.Available})
			s.update("kubectl-edit", tc.ConfigMap("config"), "data: {a: edited}")
			return r.Ends(wait.ExitFailed)
		},
	} {
		t.Run(says, func(t *testing.T) {
			report := fail(newScenario(t))
			if report.Release.Rollback != nil || !strings.Contains(fmt.Sprint(report.Warnings), says) {
				t.Errorf("%+v, with the warnings %q", report.Release, report.Warnings)
			}
		})
	}
}

func TestRollbackByHand(t *testing.T) {
	s := newScenario(t)
	config := func(value string) string { return tc.ConfigMap("config", "a: "+value) }
	s.deploy(config("one"))
	if _, err := s.rollback(0).Result(); err == nil {
		t.Error("there is nothing to return to")
	}
	s.create("kubectl-create", tc.ConfigMap("foreign", "a: theirs"))
	s.deploy(config("two"), leaves, tc.ConfigMap("foreign", "a: ours"))
	s.apply(release.Options{}, config("three"), tc.Deployment("web", crashing)).Ends(wait.ExitFailed)

	// The default passes over what has failed.
	s.rollback(0).Ends(wait.ExitOK, pruned("web"))
	s.hasData(config(""), "a:two")
	s.rollback(0).Ends(wait.ExitOK, pruned("leaves"), kept("foreign", "put back"))
	s.hasData(config(""), "a:one")
	s.hasData(tc.ConfigMap("foreign"), "a:theirs")
	if revisions := s.hasHistory("1 available, 2 available, 3 failed, 4 available, 5 available"); revisions[4].RollbackTo != 1 {
		t.Errorf("%+v", revisions[4])
	}
}

func TestHistoryKeepsTheLastAvailableRevision(t *testing.T) {
	s := newScenario(t)
	short := release.Options{HistoryMax: 1}
	s.apply(short, tc.ConfigMap("config", "a: one")).Ends(wait.ExitOK)
	s.apply(short, tc.ConfigMap("config", "a: two")).Ends(wait.ExitOK)
	for _, name := range []string{"a", "b"} {
		s.apply(short, tc.Deployment(name, crashing)).Ends(wait.ExitFailed)
	}
	s.hasHistory("2 available, 4 failed")
	if records := s.records(); len(records) != 4 {
		t.Errorf("want the index, two revisions and the lock, got %v", records)
	}
	s.rollback(0).Ends(wait.ExitOK, pruned("a"), pruned("b"))
}

func TestStatusOfARevisionThatWasNotWrittenInFull(t *testing.T) {
	s := newScenario(t)
	look := func() wait.Report {
		report, err := release.Look(t.Context(), s.cfg, release.Query{Namespace: s.ns, Name: "shop"}, wait.Options{})
		tc.Must(t, err)
		return report
	}
	if report := look(); report.ExitCode != wait.ExitNotYet || report.Items[0].Reason != release.ReleaseNotFound {
		t.Errorf("%+v", report)
	}
	s.deploy(tc.ConfigMap("config", "a: old"), tc.Deployment("web", "ready", "replicas: 0"))
	if report := look(); report.ExitCode != wait.ExitOK || len(report.Items) != 2 || report.Release.Revision != 1 {
		t.Errorf("%+v", report)
	}
	s.apply(release.Options{Apply: apply.Options{NoPreflight: true}}, tc.ConfigMap("config", "a: new"), tc.Deployment("web", "ready", "replicas: -1")).Ends(wait.ExitFailed)
	if report := look(); report.ExitCode != wait.ExitNotYet || report.Items[0].Reason != wait.Outdated {
		t.Errorf("%+v", report)
	}
}

func TestRollbackThatCannotRestoreATakenInObjectHasFailed(t *testing.T) {
	s := newScenario(t)
	s.deploy(stays)
	s.create("kubectl-create", strings.ReplaceAll(tc.Deployment("web", "ready"), "app: web", "app: theirs"))
	all, err := wait.ParsePattern("deploy")
	tc.Must(t, err)
	opts := release.Options{RollbackOnFailure: true, Apply: apply.Options{Recreate: []wait.Pattern{all}}}
	if r := s.apply(opts, stays, tc.Deployment("web", crashing)).Ends(wait.ExitFailed).Release; r.Outcome != wait.OutcomeRollbackFailed {
		t.Errorf("%+v %+v", r, r.Rollback)
	}
	s.exists(tc.Deployment("web", "ready"))
}

func TestRollbackLeavesTheFieldsThatTheDeployHasLeft(t *testing.T) {
	s := newScenario(t)
	var opts release.Options
	for _, text := range []string{"cm/config:data.a", "data.typo"} {
		pattern, err := apply.ParseFieldPattern(text)
		tc.Must(t, err)
		opts.Apply.IgnoreFields, opts.Apply.FieldManager = append(opts.Apply.IgnoreFields, pattern), "ci"
	}
	s.apply(opts, tc.ConfigMap("config", "a: file", "b: one")).Ends(wait.ExitOK)
	s.update("operator", tc.ConfigMap("config"), "data: {a: theirs}")
	warnings := s.apply(opts, tc.ConfigMap("config", "a: file", "b: two")).Ends(wait.ExitOK).Warnings
	if len(warnings) != 1 || !strings.Contains(warnings[0], "data.typo matches no field") {
		t.Errorf("the warnings are %q", warnings)
	}
	s.rollback(0).Ends(wait.ExitOK)
	s.hasData(tc.ConfigMap("config"), "a:theirs b:one")
}
