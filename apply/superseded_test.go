package apply_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
)

// gated is a Pod that keeps a run open until ungate is called.
var gated = tc.Pod("gate", "ready", "schedulingGates: [{name: example.com/test}]")

func (s *scenario) ungate() { s.Patch(s.t, s.ns, gated, "{spec: {schedulingGates: null}}") }

// startGated applies the document together with gated, and returns once both have been written.
func (s *scenario) startGated(document string) *events.Run {
	r := s.run(document, gated)
	tc.Await(s.t, "the writes", func() bool {
		written := map[string]bool{}
		for _, item := range r.Events() {
			if item.Action != "" && item.Action != wait.NotApplied {
				written[item.Name] = true
			}
		}
		return len(written) == 2
	})
	return r
}

// update merges a patch as the given field manager.
func (s *scenario) update(manager, document, patch string) {
	s.t.Helper()
	obj := tc.Parse(s.t, document)
	data, err := yaml.YAMLToJSON([]byte(patch))
	tc.Must(s.t, err)
	_, err = s.Resource(obj.GroupVersionKind(), s.ns).Patch(s.t.Context(), obj.GetName(), types.MergePatchType, data, metav1.PatchOptions{FieldManager: manager})
	tc.Must(s.t, err)
}

func (s *scenario) kubectl(stdin, command string) {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), tc.Kubectl(s.t), append(strings.Fields(command), "--kubeconfig", s.Kubeconfig, "-n", s.ns, "--cache-dir", s.t.TempDir())...)
	cmd.Stdin = strings.NewReader("---\n" + stdin)
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("kubectl %s: %v: %s", command, err, out)
	}
}

func superseded(says string) want {
	return want{State: health.Failed, Reason: wait.Superseded, Says: says}
}

func withArgs(document string) string {
	return strings.Replace(document, "name: app,", "name: app, args: [--fast],", 1)
}

func TestWhatKubectlDoesDuringTheWait(t *testing.T) {
	v1, v2 := tc.Deployment("web", "ready:1"), tc.Deployment("web", "ready:2", "replicas: 2")
	for name, c := range map[string]struct {
		before, applied, command, stdin string
		// says is empty if the run's version stands.
		says string
	}{
		"undo":                    {v1, v2, "rollout undo deploy/web", "", `"kubectl" has changed spec.template.spec.containers[name="app"].image`},
		"an undo that adds":       {withArgs(v1), v1, "rollout undo deploy/web", "", `"kubectl" has changed spec.template.spec.containers[name="app"].args`},
		"an undo that removes":    {v1, withArgs(v1), "rollout undo deploy/web", "", "kubectl rollout undo"},
		"a StatefulSet's undo":    {tc.StatefulSet("db", "ready:1"), tc.StatefulSet("db", "ready:2"), "rollout undo sts/db", "", `"kubectl" has changed`},
		"set image":               {v1, v2, "set image deploy/web app=ready:3", "", `"kubectl-set"`},
		"apply":                   {v1, v2, "apply -f -", v1, `"kubectl-client-side-apply"`},
		"a pipeline's own name":   {v1, v2, "apply --server-side --force-conflicts --field-manager=ci -f -", v1, `"ci"`},
		"a name like a manager's": {v1, v2, "apply --server-side --force-conflicts --field-manager=release-manager -f -", v1, `"release-manager"`},
		"a replaced Job":          {"", tc.Job("migrate", "ready"), "replace --force -f -", tc.Job("migrate", "complete"), `"kubectl-replace" has made another`},
		"a ConfigMap":             {"", tc.ConfigMap("c", "a: ours"), "replace -f -", tc.ConfigMap("c", "a: theirs"), `"kubectl-replace" has changed data.a`},
		"a label":                 {"", v1, "label deploy/web app=other --overwrite", "", "metadata.labels.app"},
		"a scale to 0":            {"", v1, "scale deploy/web --replicas=0", "", "scaled it to 0 since this run wrote it, and it has no autoscaler"},
		"another count":           {"", v2, "scale deploy/web --replicas=3", "", ""},
		"restart":                 {v1, v2, "rollout restart deploy/web", "", ""},
		"a field that is unset":   {v1, v2, "set env deploy/web DEBUG=1", "", ""},
		"a key that is unset":     {"", tc.ConfigMap("c", "a: ours"), `patch cm/c -p {"data":{"b":"theirs"}}`, "", ""},
		"the same content again":  {v1, v2, "apply -f -", v2, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tc.Kubectl(t)
			s := newScenario(t)
			if c.before != "" {
				s.run(c.before).Ends(wait.ExitOK)
			}
			r := s.startGated(c.applied)
			if c.before != "" {
				tc.Await(t, "the new revision", func() bool {
					live := s.live(c.applied)
					return live.Object["status"].(map[string]any)["observedGeneration"] == live.GetGeneration()
				})
			}
			s.kubectl(c.stdin, c.command)
			if c.says != "" {
				r.Ends(wait.ExitFailed, superseded(c.says))
				return
			}
			s.ungate()
			if warnings := r.Ends(wait.ExitOK).Items[0].Warnings; len(warnings) > 0 {
				t.Errorf("it warns: %q", warnings)
			}
		})
	}
}

func TestASecondRunSupersedesTheFirstAndBlocksItsDependents(t *testing.T) {
	s := newScenario(t)
	dependent := dependsOn(tc.ConfigMap("after"), "apps/Deployment/web")
	first := s.run(tc.Deployment("web", "never-ready"), dependent)
	first.Await(want{Name: "web", State: health.NotYet, Action: wait.Created})
	s.run(tc.Deployment("web", "ready")).Ends(wait.ExitOK)
	first.Ends(wait.ExitFailed, superseded(`another run of "upyet"`))
	s.absent(s.ns, dependent)
}

func TestAnOverwrittenSecretIsNamedButNotShown(t *testing.T) {
	s := newScenario(t)
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}"
	r := s.startGated(secret)
	s.update("helm", secret, "{stringData: {password: hunter3}}")
	r.Ends(wait.ExitFailed, superseded(`"helm" has changed data.password`))
	if output := fmt.Sprintf("%#v", r.Events()); strings.Contains(output, "hunter") || strings.Contains(output, "aHVudGVy") {
		t.Error(output)
	}
}

func TestAControllersChangeIsAWarning(t *testing.T) {
	custom := tc.NewCRD("Note")
	for name, c := range map[string]struct{ document, manager, patch, says string }{
		"a known name":            {tc.ConfigMap("c", "policy: Ignore"), "pilot-discovery", "{data: {policy: Fail}}", `"pilot-discovery" has changed data.policy`},
		"an operator's template":  {tc.Deployment("web", "ready"), "some-operator", "{spec: {template: {spec: {containers: [{name: app, image: 'ready:2'}]}}}}", `"some-operator"`},
		"a placeholder is filled": {tc.ConfigMap("c", `bundle: ""`), "certgen", "{data: {bundle: pem}}", `"certgen" has changed data.bundle`},
		"a Go client drops false": {custom.Object("note", "enabled: false", "size: 1"), "app", "{spec: {enabled: null}}", ""},
		"an operator's removal":   {custom.Object("note", "restart: true", "size: 1"), "app", "{spec: {restart: null}}", "has changed spec.restart"},
		"a one-off annotation":    {tc.Annotate(tc.ConfigMap("c"), "refresh", "now"), "app", "{metadata: {annotations: {refresh: null}}}", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.Install(t, custom)
			r := s.startGated(c.document)
			s.update(c.manager, c.document, c.patch)
			s.ungate()
			r.Ends(wait.ExitOK, want{Name: tc.Parse(t, c.document).GetName(), State: health.Available, Says: c.says})
		})
	}
}

func TestAnAutoscalerMayScaleToZero(t *testing.T) {
	s := newScenario(t)
	web := tc.Deployment("web", "ready")
	s.Apply(t, s.ns, `{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: keda},
		spec: {maxReplicas: 3, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}`)
	r := s.startGated(web)
	s.Patch(t, s.ns, web, "{spec: {replicas: 0}}", "scale")
	s.ungate()
	r.Ends(wait.ExitOK, want{Name: "web", State: health.Available, Says: "it has an autoscaler"})
}

func TestWhatTheServerChangesOnTheWayInIsTheRunsOwn(t *testing.T) {
	s := newScenario(t)
	web := strings.Replace(tc.Deployment("web", "ready"), "name: app,", "name: app, resources: {requests: {cpu: 1000m}},", 1)
	r := s.startGated(web)
	s.update("kubectl-patch", web, "{spec: {revisionHistoryLimit: 3}}")
	s.ungate()
	r.Ends(wait.ExitOK)
}

func TestAServiceReportsThatItsWorkloadIsNotApplied(t *testing.T) {
	s := newScenario(t)
	r := s.apply(apply.Options{}, tc.Service("web", "selector: {app: web}", "ports: [{port: 80}]"), tc.Service("typo", "selector: {app: wbe}", "ports: [{port: 80}]"),
		dependsOn(tc.Deployment("web", "ready"), "batch/Job/migrate"), tc.Job("migrate", "fail:1s", "backoffLimit: 0"))
	r.Ends(wait.ExitFailed,
		want{Name: "web", State: health.NotYet, Reason: "NoReadyEndpoints", Says: "its Deployment " + s.ns + "/web has not been applied"},
		want{Name: "typo", State: health.NotYet, Reason: "SelectorMatchesNothing"})
	for _, item := range r.Events() {
		if item.Name == "web" && item.Reason == "SelectorMatchesNothing" {
			t.Errorf("it said: %s", item.Message)
		}
	}
}
