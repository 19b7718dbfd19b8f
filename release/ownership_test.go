package release_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

func ofHelm(document string) string {
	return strings.Replace(document, "metadata: {",
		"metadata: {labels: {app.kubernetes.io/managed-by: Helm}, annotations: {meta.helm.sh/release-name: old, meta.helm.sh/release-namespace: a}, ", 1)
}

func TestAnotherReleasesObjectNeedsAdopting(t *testing.T) {
	s := newScenario(t)
	other, theirs, helms := release.Options{Name: "other"}, tc.ConfigMap("theirs"), tc.ConfigMap("helms", "a: new")
	s.apply(other, theirs, stays).Ends(wait.ExitOK)
	s.create("helm", ofHelm(tc.ConfigMap("helms", "a: old", "gone: old")))
	s.create("kubectl-create", tc.ConfigMap("nobodys"))
	documents := []string{leaves, theirs, helms, tc.ConfigMap("nobodys")}
	refused := func(name, says string) want {
		return want{Name: name, State: health.Failed, Reason: apply.OtherRelease, Says: says}
	}
	s.writesNothing(func() {
		for _, noPreflight := range []bool{false, true} {
			s.apply(release.Options{Apply: apply.Options{NoPreflight: noPreflight}}, documents...).
				Ends(wait.ExitFailed, refused("theirs", "the release "+s.ns+"/other"), refused("helms", "the Helm release a/old"))
		}
	})

	s.apply(release.Options{Adopt: true}, documents...).Ends(wait.ExitOK,
		want{Name: "theirs", State: health.Available, Says: "adopted from"}, want{Name: "nobodys", State: health.Available, Says: "taken in"})
	s.hasData(helms, "a:new")
	s.writesNothing(func() { s.deploy(documents...) })

	s.apply(other, stays).Ends(wait.ExitOK, kept("theirs", "another release"))
	// Helm leaves the label when it takes an object over.
	s.update("helm", leaves, "metadata: {annotations: {meta.helm.sh/release-name: new}}")
	s.apply(release.Options{}, theirs).Ends(wait.ExitOK, pruned("helms"), pruned("nobodys"), kept("leaves", "another release"))
}

func TestChangesByHandArePutBack(t *testing.T) {
	s := newScenario(t)
	config, web := tc.ConfigMap("config", "a: file", "b: file"), tc.Deployment("web", "ready", "replicas: 1")
	s.deploy(config, web, leaves)
	s.update("kubectl-edit", config, "data: {a: edited, b: null, added: stays}")
	s.update("kubectl-set", web, "spec: {template: {spec: {containers: [{name: app, env: [{name: DEBUG, value: 'on'}]}]}}}")
	s.update("kubectl-rollout", web, "spec: {template: {metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}}}")
	s.update("kubectl", web, "spec: {replicas: 0}", "scale")
	s.Delete(t, s.ns, leaves)
	s.proxy.Set(tc.Status(http.StatusInternalServerError).Times(2).When(tc.Under("/apis/autoscaling")))
	putBack := func(name, says string) want { return want{Name: name, State: health.Available, Says: says} }
	s.apply(release.Options{}, config, web, leaves).Ends(wait.ExitOK,
		putBack("config", "data.a, data.b had been changed"), putBack("web", "spec.replicas"), putBack("web", "DEBUG"), putBack("leaves", "had been deleted"))
	s.hasData(config, "a:file added:stays b:file")
	if spec := fmt.Sprint(s.live(web).Object["spec"]); strings.Contains(spec, "DEBUG") || !strings.Contains(spec, "restartedAt") || !strings.Contains(spec, "replicas:1") {
		t.Error(spec)
	}
	s.hasHistory("1 available, 2 available")

	s.update("kube-controller-manager", web, "spec: {replicas: 2}", "scale")
	s.apply(release.Options{}, config, web, leaves).Ends(wait.ExitOK, putBack("web", "2 of 2"))
	s.hasHistory("1 available, 2 available")
}

func TestControllersFieldIsAConflictUnlessItIsLeftToIt(t *testing.T) {
	s := newScenario(t)
	config := tc.ConfigMap("config", "a: file", "b: file")
	hook := `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: ` + s.ns + `}, webhooks: [{name: a.example.com,
		failurePolicy: Ignore, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: b2xk, service: {namespace: a, name: a}}}]}`
	s.deploy(config, hook)
	s.update("shop-operator", config, "data: {a: theirs}")
	s.update("pilot-discovery", hook, "webhooks: [{name: a.example.com, failurePolicy: Fail, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {caBundle: bmV3, service: {namespace: a, name: a}}}]")
	s.apply(release.Options{}, config, hook).Ends(wait.ExitFailed, want{Name: "config", State: health.Failed, Reason: apply.Conflict, Says: "--ignore-field"})

	pattern, err := apply.ParseFieldPattern("cm/config:data.a")
	tc.Must(t, err)
	s.apply(release.Options{Apply: apply.Options{IgnoreFields: []apply.FieldPattern{pattern}}}, config, hook).Ends(wait.ExitOK, want{Name: s.ns, State: health.Available, Action: wait.Unchanged})
	s.deploy(tc.Annotate(tc.ConfigMap("config", "a: file", "b: new"), "upyet.dev/ignore-fields", "spec.other, data.a"), hook)
	s.hasData(config, "a:theirs b:new")
}

func TestKubectlSeesAnApplySetAndLeavesItAlone(t *testing.T) {
	s := newScenario(t)
	kubectl := func(set, document string) (string, error) {
		cmd := exec.CommandContext(t.Context(), tc.Kubectl(t), "apply", "--prune", "--applyset", set, "-f", "-", "--kubeconfig", s.Kubeconfig, "-n", s.ns, "--cache-dir", t.TempDir())
		cmd.Env, cmd.Stdin = []string{"KUBECTL_APPLYSET=true"}, strings.NewReader("---\n"+document)
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	s.deploy(stays)
	if out, err := kubectl("upyet.release.shop", leaves); err == nil || !strings.Contains(out, `managed by tooling "upyet"`) {
		t.Errorf("kubectl says %v: %s", err, out)
	}
	if out, err := kubectl("kubectls", leaves); err != nil {
		t.Fatal(out)
	}
	s.apply(release.Options{}, stays, leaves).Ends(wait.ExitFailed, want{State: health.Failed, Says: "the ApplySet of Secret " + s.ns + "/kubectls, which kubectl"})

	// An apply with no release takes the fields over, and leaves both labels.
	report, err := apply.Run(t.Context(), s.cfg, s.objects([]string{stays, leaves}), apply.Options{Namespace: s.ns})
	if err != nil || report.ExitCode != wait.ExitOK || !s.isLabeled(stays) || !s.isLabeled(leaves) {
		t.Errorf("a label has gone, or %v: %v", err, report)
	}
}
