package apply_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func TestCreateNamespace(t *testing.T) {
	s := newScenario(t)
	create, namespace := apply.Options{CreateNamespace: true}, tc.Unique()
	documents := []string{tc.ConfigMap("here"), tc.In(namespace, tc.ConfigMap("there"))}
	s.apply(apply.Options{CreateNamespace: true, DryRun: true}, documents...).Ends(wait.ExitOK, want{Name: "there", State: health.Untrackable, Reason: apply.NotValidated})
	s.absent("", tc.Namespace(namespace))

	first := s.apply(create, documents...).Ends(wait.ExitOK, want{Name: namespace, State: health.Available, Action: wait.Created})
	second := s.apply(create, documents...).Ends(wait.ExitOK)
	if len(first.Items) != 3 || len(second.Items) != 2 {
		t.Errorf("got %v and then %v, want only a Namespace that was created", first.Items, second.Items)
	}

	// A user who is confined to a namespace that exists needs no more rights.
	s.cfg = s.User(t, s.ns, tc.Rule("get list watch create patch", "configmaps"))
	s.apply(create, tc.ConfigMap("here")).Ends(wait.ExitOK)
}

func TestNoWaitStillWaitsForADependency(t *testing.T) {
	s := newScenario(t)
	s.apply(noWait, tc.Deployment("web", "never-ready")).Ends(wait.ExitOK, want{State: health.Untrackable, Reason: apply.NotAwaited, Action: wait.Created})

	after := dependsOn(tc.ConfigMap("after"), "batch/Job/migrate")
	s.apply(noWait, tc.Job("migrate", "fail", "backoffLimit: 0"), after).Ends(wait.ExitFailed)
	s.absent(s.ns, after)
}

func TestChangedDataWhosePodsDoNotRestartIsNoted(t *testing.T) {
	s := newScenario(t)
	user := func(name, image string) string {
		return strings.Replace(tc.Deployment(name, image, "replicas: 0"), "name: app,", "name: app, envFrom: [{configMapRef: {name: config}}],", 1)
	}
	mounts := tc.Workload("StatefulSet", "elsewhere", "replicas: 0", tc.Template("elsewhere", "ready", "volumes: [{name: a, projected: {sources: [{configMap: {name: config}}]}}]"))
	s.Apply(t, s.ns, mounts, tc.Annotate(user("reloaded", "ready"), "reloader.stakater.com/auto", "true"), tc.Deployment("unrelated", "ready", "replicas: 0"))
	warnings := func(value, image string) string {
		items := s.apply(noWait, tc.ConfigMap("config", "key: "+value), tc.ConfigMap("unused", "key: "+value), user("same", "ready"), user("rolled", image)).Ends(wait.ExitOK).Items
		return fmt.Sprint(items[0].Warnings, items[1].Warnings)
	}
	if got := warnings("a", "ready:1"); got != "[] []" {
		t.Errorf("a first install got %s", got)
	}
	if got := warnings("b", "ready:2"); !strings.HasPrefix(got, "[the pods of Deployment same, StatefulSet elsewhere do not restart") || !strings.HasSuffix(got, " []") {
		t.Errorf("a change got %s", got)
	}
}
