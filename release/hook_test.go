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

func asHook(document, events string, policies ...string) string {
	annotations := fmt.Sprintf("helm.sh/hook: %q", events)
	if len(policies) > 0 {
		annotations += fmt.Sprintf(", helm.sh/hook-delete-policy: %q", strings.Join(policies, ","))
	}
	return strings.Replace(document, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func job(name, image string) string { return tc.Job(name, image, "backoffLimit: 0") }

func hasHooks(t *testing.T, items []wait.Item, want string) {
	t.Helper()
	var got []string
	for _, item := range items {
		if item.Hook != "" {
			got = append(got, fmt.Sprint(item.Hook, " ", item.Name))
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("the hooks are %q, want %q", got, want)
	}
}

func TestFailedHookEndsTheRunWithItsLog(t *testing.T) {
	s := newScenario(t)
	// With this policy alone, Helm would stumble over the failed Job.
	migrate := func(image string) string {
		return asHook(job("migrate", image), "pre-install,pre-upgrade", "hook-succeeded")
	}
	config, later := tc.ConfigMap("config", "a: one"), asHook(tc.ConfigMap("z"), "pre-install")
	report := s.apply(release.Options{}, config, migrate("fail"), later).Ends(wait.ExitFailed, want{Name: "migrate", State: health.Failed})
	if causes := report.Items[1].Causes; len(causes) == 0 || len(causes[0].Log) == 0 {
		t.Errorf("there is no log: %+v", report.Items[1])
	}
	s.absent(config, later)

	hasHooks(t, s.deploy(config, migrate("complete"), later).Items, "pre-install migrate, pre-install z")
	s.absent(migrate(""))
	report = s.apply(rollsBack, tc.ConfigMap("config", "a: two"), migrate("fail"), later).Ends(wait.ExitFailed)
	s.hasData(config, "a:one")
	if revisions := s.hasHistory("1 failed, 2 available, 3 failed"); report.Release.Rollback != nil || !strings.HasPrefix(revisions[2].Cause, "pre-upgrade hook Job") {
		t.Errorf("%+v and %+v", report.Release, revisions[2])
	}
	s.apply(release.Options{NoHooks: true}, tc.ConfigMap("config", "a: two"), migrate("fail"), later).Ends(wait.ExitOK)
}

func TestHooksRunOnlyIfSomethingChanges(t *testing.T) {
	s := newScenario(t)
	config, generated := tc.ConfigMap("config", "a: one"), asHook("{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-}}", "test", "hook-succeeded")
	documents := []string{config, asHook(tc.ConfigMap("hook"), "pre-upgrade"), generated}
	hasHooks(t, s.deploy(documents...).Items, "")
	s.writesNothing(func() {
		if !s.deploy(documents...).Release.HooksSkipped {
			t.Error("it does not say that it has run no hooks")
		}
	})
	if items := s.apply(release.Options{Test: true}, documents...).Ends(wait.ExitOK).Items; len(items) != 2 || items[1].Hook != wait.Test {
		t.Errorf("%+v", items)
	}
	s.hasHistory("1 available")
	hasHooks(t, s.apply(release.Options{ForceHooks: true}, documents...).Ends(wait.ExitOK).Items, "pre-upgrade hook")
	s.update("kubectl-edit", config, "data: {a: edited}")
	hasHooks(t, s.apply(release.Options{Apply: apply.Options{DryRun: true}}, documents...).Ends(wait.ExitOK).Items, "pre-upgrade hook")
	hasHooks(t, s.deploy(documents...).Items, "pre-upgrade hook")
}

func TestFailedPostHookOrTestPrunesNothingAndRollsBack(t *testing.T) {
	for _, event := range []string{"post-upgrade", "test"} {
		t.Run(event, func(t *testing.T) {
			s := newScenario(t)
			s.deploy(tc.ConfigMap("config", "a: one"), leaves, asHook(tc.ConfigMap("undo"), "pre-rollback,post-rollback"))
			uid := s.live(leaves).GetUID()
			r := s.apply(release.Options{RollbackOnFailure: true, Test: true}, tc.ConfigMap("config", "a: two"), asHook(job("check", "fail"), event)).Ends(wait.ExitFailed).Release
			if r.Outcome != wait.OutcomeRolledBack || s.live(leaves).GetUID() != uid {
				t.Fatalf("%+v", r)
			}
			hasHooks(t, r.Rollback.Items, "pre-rollback undo, post-rollback undo")
			s.hasData(tc.ConfigMap("config"), "a:one")
		})
	}
}

func TestHooksPassThePreflightFirst(t *testing.T) {
	s := newScenario(t)
	first := asHook(tc.ConfigMap("first"), "pre-install")
	s.create("operator", tc.ConfigMap("foreign"))
	s.writesNothing(func() {
		s.apply(release.Options{}, stays, first, asHook(tc.Job("late", "complete", "backoffLimit: -1"), "post-install"), asHook(tc.ConfigMap("foreign"), "post-install")).
			Ends(wait.ExitFailed, want{Name: "late", State: health.Failed, Reason: apply.Invalid}, want{Name: "foreign", State: health.Failed, Says: "--adopt"})
	})
	// What only a hook brings is no refusal.
	s.deploy(stays, leaves)
	s.deploy(stays, asHook("{apiVersion: v1, kind: ServiceAccount, metadata: {name: brought}}", "pre-upgrade"), tc.Pod("web", "ready", "serviceAccountName: brought"))
}

func TestHookThatSharesItsNameOrHoldsDataIsNotDeleted(t *testing.T) {
	s := newScenario(t)
	documents := func(value string) []string {
		return []string{
			tc.ConfigMap("config", "a: "+value), asHook(tc.ConfigMap("config", "a: hook", "b: hook"), "pre-install,pre-upgrade,post-upgrade", "hook-succeeded"),
			asHook(tc.Claim("claim"), "pre-install,pre-upgrade"),
		}
	}
	if report := s.deploy(documents("one")...); len(report.Items[0].Warnings) > 0 {
		t.Error(report.Items[0].Warnings)
	}
	config, claim := s.live(tc.ConfigMap("config")), s.live(tc.Claim("claim"))
	if report := s.deploy(documents("two")...); len(report.Items[0].Warnings) > 0 {
		t.Error(report.Items[0].Warnings)
	}
	s.hasData(tc.ConfigMap("config"), "a:two")
	if s.live(tc.ConfigMap("config")).GetUID() != config.GetUID() || s.live(tc.Claim("claim")).GetUID() != claim.GetUID() {
		t.Error("an object was made again")
	}
	s.writesNothing(func() { s.deploy(documents("two")...) })
}

func TestObjectThatBecomesAHookIsNotDeleted(t *testing.T) {
	s := newScenario(t)
	config, hook := tc.ConfigMap("config", "a: one"), asHook(tc.ConfigMap("config", "a: two"), "pre-upgrade", "before-hook-creation", "hook-succeeded")
	s.deploy(stays, config)
	uid := s.live(config).GetUID()
	s.apply(rollsBack, stays, hook, asHook(job("migrate", "fail"), "pre-upgrade")).Ends(wait.ExitFailed)
	s.hasData(config, "a:one")
	s.deploy(stays, hook)
	s.hasData(config, "a:two")
	s.writesNothing(func() { s.deploy(stays, hook) })
	if s.live(config).GetUID() != uid {
		t.Error("it was made again")
	}
	s.deploy(stays)
	s.absent(config)
}

func TestHooksRunIfTheyWereLeftOutOrTheirObjectHasGone(t *testing.T) {
	s := newScenario(t)
	hook := asHook(tc.ConfigMap("hook"), "pre-install,pre-upgrade")
	s.apply(release.Options{NoHooks: true}, stays, asHook(job("migrate", "complete"), "pre-upgrade")).Ends(wait.ExitOK)
	hasHooks(t, s.deploy(stays, asHook(job("migrate", "complete"), "pre-upgrade")).Items, "pre-upgrade migrate")
	s.deploy(stays, hook)
	hasHooks(t, s.deploy(stays, hook).Items, "")
	s.Delete(t, s.ns, hook)
	hasHooks(t, s.deploy(stays, hook).Items, "pre-upgrade hook")
}

func TestReleaseWhoseHookHasFailedDoesNotPassAWait(t *testing.T) {
	s := newScenario(t)
	s.apply(release.Options{}, stays, asHook(job("seed", "fail"), "post-install")).Ends(wait.ExitFailed)
	report, err := release.Wait(t.Context(), s.Config(), release.Query{Namespace: s.ns, Name: "shop"}, wait.Options{Timeout: time.Minute})
	if last := report.Items[len(report.Items)-1]; err != nil || report.ExitCode != wait.ExitFailed || !strings.Contains(last.Message, "post-install hook Job") {
		t.Errorf("%+v and %v", report, err)
	}
}

func TestFailedPreDeleteHookDeletesNothing(t *testing.T) {
	s := newScenario(t)
	s.deploy(stays, asHook(job("drain", "fail"), "pre-delete"))
	s.delete(release.Options{}).Ends(wait.ExitFailed, want{Name: "drain", State: health.Failed})
	s.exists(stays)
	s.delete(release.Options{NoHooks: true}).Ends(wait.ExitOK, pruned("stays"))
}
