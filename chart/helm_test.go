package chart_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/chart"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

// objects returns what the chart has made, without what differs between two namespaces or marks the tool.
func (s *site) objects() map[string]map[string]any {
	objects := map[string]map[string]any{}
	for _, kind := range []string{"ConfigMap.v1.", "Secret.v1.", "ServiceAccount.v1.", "Pod.v1.", "Deployment.v1.apps", "Job.v1.batch", "Widget.v1.all.example.com"} {
		gvk, _ := schema.ParseKindArg(kind)
		list, err := s.Resource(*gvk, s.ns).List(s.t.Context(), metav1.ListOptions{})
		tc.Must(s.t, err)
		for _, obj := range list.Items {
			name := obj.GetName()
			if strings.Contains(name, ".") || len(obj.GetOwnerReferences()) > 0 || obj.GetDeletionTimestamp() != nil {
				continue
			}
			delete(obj.Object, "metadata")
			delete(obj.Object, "status")
			if gvk.Kind == "Job" || gvk.Kind == "Pod" { // Their specs have UIDs and random names.
				delete(obj.Object, "spec")
			}
			objects[gvk.Kind+" "+name] = obj.Object
		}
	}
	return objects
}

// hookWrites returns the hooks that have been sent, in order. The one that shares its name counts when it is first sent.
func (s *site) hookWrites() (names []string) {
	for _, r := range s.proxy.Requests(func(r tc.Request) bool {
		return r.Method == http.MethodPatch && !r.Query.Has("dryRun") && strings.Contains(r.Path, "/hook-")
	}) {
		name := path.Base(path.Dir(r.Path)) + "/" + path.Base(r.Path)
		if path.Base(name) != "hook-shared" || !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func TestSameObjectsAndHooksAsHelm(t *testing.T) {
	t.Parallel()
	tc.Helm(t)
	ours, helms := newSite(t, shared(t)), newSite(t, shared(t))
	same := func(step string) {
		t.Helper()
		if diff := cmp.Diff(helms.objects(), ours.objects()); diff != "" {
			t.Fatalf("the objects after the %s (-Helm +upyet):\n%s", step, diff)
		}
		if diff := cmp.Diff(helms.hookWrites(), ours.hookWrites()); diff != "" || len(ours.hookWrites()) == 0 {
			t.Fatalf("the hooks up to the %s (-Helm +upyet):\n%s", step, diff)
		}
	}
	dir := writeChart(t, "a.yaml", "{a: {x: 1, y: 1.50}, list: [1, 2], store: {size: 2}}", "b.yaml", "a: {x: 2}\n---\ndropped: null", "text", "two\nlines")
	first := chart.Input{
		Chart: all, Values: []string{dir + "/a.yaml", dir + "/b.yaml"}, Set: []string{`n=007,big=12345678,list[1]=true,comma=a\,b`, "password=hunter2"},
		SetString: []string{"s=1"}, SetJSON: []string{`j={"k":[1,null]}`, `{"n":"overridden"}`}, SetFile: []string{"text=" + dir + "/text"},
	}
	report := ours.apply(release.Options{Test: true}, first).Ends(wait.ExitOK)
	if notes := report.Release.Notes; notes != "Revision 1 has the password ***." {
		t.Errorf("the notes are %q", notes)
	}
	helms.helm("install", all, "--wait", "-f", first.Values[0], "-f", first.Values[1], "--set", first.Set[0], "--set", first.Set[1],
		"--set-string", first.SetString[0], "--set-json", first.SetJSON[0], "--set-json", first.SetJSON[1], "--set-file", first.SetFile[0])
	helms.helm("test")
	same("install")

	ours.apply(release.Options{}, withSet("debug=false")).Ends(wait.ExitOK)
	helms.helm("upgrade", all, "--wait", "--set", "debug=false")
	same("upgrade")

	ours.apply(release.Options{}, withSet("migration=fail", "image=ready:2")).Ends(wait.ExitFailed, want{Name: "hook-migrate", State: health.Failed})
	if _, err := helms.tryHelm("upgrade", all, "--wait", "--set", "migration=fail,image=ready:2"); err == nil {
		t.Fatal("Helm has passed a failed hook")
	}
	same("failed hook")

	report, err := release.Rollback(t.Context(), ours.proxy.Config(), release.Target{To: 1}, ours.options(release.Options{}))
	if err != nil || report.ExitCode != wait.ExitOK {
		t.Fatal(err, report)
	}
	helms.helm("rollback", "1", "--wait")
	same("rollback")

	report, err = release.Delete(t.Context(), ours.proxy.Config(), ours.options(release.Options{}))
	if err != nil || report.ExitCode != wait.ExitOK {
		t.Fatal(err, report)
	}
	helms.helm("uninstall", "--wait")
	same("delete")
}

// plain is a chart that renders the same for every revision.
func plain(t *testing.T) string {
	web := strings.Replace(tc.Deployment("web", "{{ .Values.image }}"), "name: app,", "name: app, env: {{ toJson .Values.env }},", 1)
	return writeChart(t, "values.yaml", "{image: ready, env: [], extra: [], data: {a: one}}", "templates/all.yaml", strings.Join([]string{
		web, tc.Service("web", "selector: {app: web}, ports: [{port: 80}]"),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {{ toJson .Values.data }} }",
		"{apiVersion: v1, kind: Secret, metadata: {name: config}, stringData: {{ toJson .Values.data }} }",
		tc.Annotate(tc.ConfigMap("hook-install"), "helm.sh/hook", "pre-install"), tc.Annotate(tc.ConfigMap("hook-always"), "helm.sh/hook", "post-install,post-upgrade"),
		"{{ range .Values.extra }}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: {{ . }} } }\n{{ end }}",
	}, "\n---\n"))
}

func (s *site) live(document string) *unstructured.Unstructured {
	s.t.Helper()
	obj, err := s.Get(s.t, s.ns, document)
	tc.Must(s.t, err)
	return obj
}

func TestTakeOverFromHelm(t *testing.T) {
	for _, serverSide := range []string{"--server-side=true", "--server-side=false"} {
		t.Run(serverSide, func(t *testing.T) {
			t.Parallel()
			s, dir, web, config := newSite(t, shared(t)), plain(t), tc.Deployment("web", ""), tc.ConfigMap("config")
			s.helm("install", dir, serverSide, "--set", "data.old=x,extra={old}")
			// An upgrade has made an object, and was killed.
			s.helm("upgrade", dir, "--set", "data.old=x,extra={old,pending}")
			s.Patch(t, s.ns, "{apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.shop.v1}}", "metadata: {labels: {status: deployed}}")
			s.Patch(t, s.ns, "{apiVersion: v1, kind: Secret, metadata: {name: sh.helm.release.v1.shop.v2}}", "metadata: {labels: {status: pending-upgrade}}")
			before, hooks, in, adopt := s.live(web), len(s.hookWrites()), chart.Input{Chart: dir}, release.Options{Adopt: true}
			s.apply(release.Options{}, in).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.OtherRelease, Says: "--adopt"})

			diff, err := release.DiffChart(t.Context(), s.Config(), s.load(in), s.options(adopt))
			tc.Must(t, err)
			var shown []string
			for _, c := range diff.Items {
				shown = append(shown, fmt.Sprint(c.Kind, " ", c.Name, " ", c.Action, " ", c.RestartsPods, " ", strings.Contains(c.Diff, "-  old: ")))
			}
			for _, line := range []string{"Deployment web configured false false", "ConfigMap config configured false true", "Secret config configured false true", "ConfigMap pending pruned false false"} {
				if !slices.Contains(shown, line) {
					t.Errorf("the diff lacks %q: %q", line, shown)
				}
			}

			report := s.apply(adopt, in).Ends(wait.ExitOK, want{Name: "old", State: health.Missing, Action: wait.Pruned}, want{Name: "pending", State: health.Missing, Action: wait.Pruned})
			after := s.live(web)
			if after.GetUID() != before.GetUID() || !cmp.Equal(after.Object["spec"], before.Object["spec"]) || after.GetAnnotations()["meta.helm.sh/release-name"] != "shop" {
				t.Errorf("the Deployment was %v, and is %v", before, after)
			}
			if data := fmt.Sprint(s.live(config).Object["data"], s.live("{apiVersion: v1, kind: Secret, metadata: {name: config}}").Object["data"]); strings.Contains(data, "old") {
				t.Errorf("what has left the chart is still there: %s", data)
			}
			if ran := s.hookWrites()[hooks:]; report.Release.Revision != 3 || !strings.Contains(fmt.Sprint(report.Warnings), "helm uninstall") || fmt.Sprint(ran) != "[configmaps/hook-always]" {
				t.Errorf("%+v, with the warnings %q and the hooks %v", report.Release, report.Warnings, ran)
			}
			if !s.apply(release.Options{}, in).Ends(wait.ExitOK).Release.HooksSkipped {
				t.Error("a run that changes nothing has run hooks")
			}
		})
	}
}

func TestFailedTakeOverReturnsToHelmsRevisionAndBackToHelm(t *testing.T) {
	t.Parallel()
	s, dir, web := newSite(t, shared(t)), plain(t), tc.Deployment("web", "")
	hasEnv := func() bool { return strings.Contains(fmt.Sprint(s.live(web).Object["spec"]), "DISABLE_AUTH") }
	const env = "env[0].name=DISABLE_AUTH,env[0].value=yes"
	s.helm("install", dir, "--server-side=false", "--set", env+",extra={old}")
	r := s.apply(release.Options{Adopt: true, RollbackOnFailure: true}, chart.Input{Chart: dir, Set: []string{"image=INVALID"}}).Ends(wait.ExitFailed).Release
	if r.Outcome != wait.OutcomeRolledBack || r.Rollback.To != 1 || !hasEnv() || s.live(tc.ConfigMap("old")) == nil {
		t.Fatalf("%+v", r)
	}
	s.apply(release.Options{}, chart.Input{Chart: dir}).Ends(wait.ExitOK)
	if hasEnv() {
		t.Error("a field that has left the chart is still there")
	}

	// These are the guide's steps.
	const last = env + ",extra={new}"
	s.apply(release.Options{}, chart.Input{Chart: dir, Set: []string{last}}).Ends(wait.ExitOK)
	s.apply(release.Options{Apply: apply.Options{FieldManager: "helm"}}, chart.Input{Chart: dir, Set: []string{last}}).Ends(wait.ExitOK)
	before := s.live(web)
	s.helm("upgrade", dir, "--install", "--take-ownership", "--server-side=true", "--set", last)
	if after := s.live(web); after.GetUID() != before.GetUID() || !cmp.Equal(after.Object["spec"], before.Object["spec"]) {
		t.Error("going back has changed the Deployment")
	}
	if report, _ := release.Delete(t.Context(), s.Config(), s.options(release.Options{})); report.ExitCode != wait.ExitFailed {
		t.Errorf("upyet has not left Helm's release alone: %+v", report)
	}
	tc.Must(t, s.Client.CoreV1().Secrets(s.ns).DeleteCollection(t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "upyet.dev/release=shop"}))
	s.helm("upgrade", dir, "--reset-values")
	if _, err := s.Get(t, s.ns, tc.ConfigMap("new")); err == nil || hasEnv() {
		t.Error("Helm cannot remove what upyet has written")
	}
}
