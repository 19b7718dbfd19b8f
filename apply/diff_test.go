package apply_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/apply"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// diff returns the changes, and checks that they cost no write.
func (s *scenario) diff(opts apply.Options, code wait.ExitCode, documents ...string) (changes []apply.Change) {
	s.t.Helper()
	opts.Namespace = s.ns
	s.writesNothing(func() {
		report, err := apply.Diff(s.t.Context(), s.cfg, s.objects(documents), opts)
		if err != nil || report.ExitCode != code {
			s.t.Fatalf("exit code %d and error %v, want %d; the changes are %+v", report.ExitCode, err, code, report.Items)
		}
		changes = report.Items
	})
	return changes
}

// changedLines returns the added and removed lines of a change, without their indentation.
func changedLines(c apply.Change) (lines []string) {
	for line := range strings.Lines(c.Diff) {
		if line[0] == '+' || line[0] == '-' {
			lines = append(lines, line[:1]+strings.TrimSpace(line[1:]))
		}
	}
	return lines
}

func TestDiffShowsWhatTheServerWouldStoreWithoutDefaults(t *testing.T) {
	s := newScenario(t)
	web := func(cpu, more string) string {
		document := strings.Replace(tc.Deployment("web", "ready", "replicas: 0"), "name: app,", "name: app, resources: {requests: {cpu: "+cpu+"}},", 1)
		return strings.Replace(document, "containers: [", "containers: ["+more, 1)
	}
	front := tc.Service("front", "ports: [{port: 80}]")
	created := s.diff(apply.Options{}, wait.ExitNotYet, front, web("0.5", ""))
	wantLines := []string{"+apiVersion: v1", "+kind: Service", "+metadata:", "+labels:", "+app: front", "+name: front", "+namespace: " + s.ns, "+spec:", "+ports:", "+- port: 80"}
	if diff := cmp.Diff(wantLines, changedLines(created[0])); diff != "" || created[0].Action != wait.Created {
		t.Errorf("%s (-want +got):\n%s", created[0].Action, diff)
	}
	if got := created[1].Diff; !strings.Contains(got, "cpu: 500m") || strings.Contains(got, "termination") || strings.Contains(got, "strategy") {
		t.Error(got)
	}

	s.run(web("0.5", "")).Ends(wait.ExitOK)
	s.diff(apply.Options{}, wait.ExitOK, web("500m", ""))

	changed := s.diff(apply.Options{}, wait.ExitNotYet, web("1", ""))[0]
	wantFields := []apply.FieldChange{{Path: "/spec/template/spec/containers/0/resources/requests/cpu", Before: "500m", After: "1"}}
	if diff := cmp.Diff(wantFields, changed.Fields); diff != "" || !changed.RestartsPods || !strings.Contains(changed.Diff, "@@ spec.template.spec.containers") {
		t.Errorf("%+v (-want +got):\n%s", changed, diff)
	}
	added := s.diff(apply.Options{}, wait.ExitNotYet, web("0.5", "{name: sidecar, image: proxy, ports: [{containerPort: 90}]}, "))[0]
	if diff := cmp.Diff([]string{"+- image: proxy", "+name: sidecar", "+ports:", "+- containerPort: 90"}, changedLines(added)); diff != "" {
		t.Error(diff)
	}
}

func TestDiffShowsWhatATakeOverWouldRemove(t *testing.T) {
	s := newScenario(t)
	web := tc.Deployment("web", "ready", "replicas: 0")
	s.kubectl(strings.Replace(web, "name: app,", "name: app, env: [{name: DEBUG, value: 'on'}],", 1), "apply -f -")
	change := s.diff(apply.Options{}, wait.ExitNotYet, web)[0]
	wantFields := []apply.FieldChange{{Path: "/spec/template/spec/containers/0/env", Before: `[{"name":"DEBUG","value":"on"}]`}}
	if diff := cmp.Diff(wantFields, change.Fields); diff != "" || change.Action != wait.Configured {
		t.Errorf("%s (-want +got):\n%s", change.Action, diff)
	}
	if item := s.apply(dryRun, web).Ends(wait.ExitOK).Items[0]; item.Action != wait.Configured {
		t.Errorf("a dry run says %s", item.Action)
	}
}

func TestDiffSaysWhatWouldBeRefusedAndStillShowsIt(t *testing.T) {
	s := newScenario(t)
	s.apply(noWait, tc.Job("migrate", "complete:1ms"), tc.Deployment("web", "ready", "replicas: 0")).Ends(wait.ExitOK)
	s.Apply(t, s.ns, tc.ConfigMap("theirs", "key: theirs"))
	namespace := tc.Unique()
	documents := []string{
		tc.Job("migrate", "complete:2ms"), tc.ConfigMap("theirs", "key: ours"), tc.Deployment("web", "ready", "replicas: -1"),
		tc.Namespace(namespace), tc.In(namespace, tc.ConfigMap("inside")),
	}
	summary := func(changes []apply.Change) (all []string) {
		for _, c := range changes {
			all = append(all, fmt.Sprint(c.Action, " ", c.Reason, " ", c.Recreated, " ", c.Fields))
		}
		return all
	}
	const image, key = "[{/spec/template/spec/containers/0/image complete:1ms complete:2ms}]", "[{/data/key theirs ours}]"
	want := []string{
		"rejected ImmutableField false " + image, "rejected Conflict false " + key, "rejected Invalid false [{/spec/replicas 0 -1}]",
		"created DryRun false []", "created NotValidated false []",
	}
	if diff := cmp.Diff(want, summary(s.diff(apply.Options{}, wait.ExitFailed, documents...))); diff != "" {
		t.Error(diff)
	}
	forced := s.diff(apply.Options{ForceConflicts: true, Recreate: patterns(t, "job")}, wait.ExitNotYet, documents[:2]...)
	if diff := cmp.Diff([]string{"created DryRun true " + image, "configured DryRun false " + key}, summary(forced)); diff != "" {
		t.Error(diff)
	}
}

func TestDiffOfASecretHasItsKeysAndNoValue(t *testing.T) {
	s := newScenario(t)
	secret := func(data string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db, annotations: {copy: hunter0}}, stringData: {same: hunter1, " + data + "}}"
	}
	created := s.diff(apply.Options{}, wait.ExitNotYet, secret("changed: hunter2, removed: hunter3"))
	s.kubectl(secret("changed: hunter2, removed: hunter3"), "apply -f -")
	changed := s.diff(apply.Options{}, wait.ExitNotYet, secret("changed: hunter4, added: hunter5"))
	want := []string{"-changed: (redacted)", "-removed: (redacted)", "+added: (redacted)", "+changed: (redacted, changed)"}
	if diff := cmp.Diff(want, changedLines(changed[0])); diff != "" {
		t.Error(diff)
	}
	refused := s.diff(apply.Options{}, wait.ExitFailed, strings.Replace(secret("changed: hunter4"), "stringData", "immutable: maybe, stringData", 1))
	if output := fmt.Sprintf("%#v", [][]apply.Change{created, changed, refused}); strings.Contains(output, "hunter") || strings.Contains(output, "aHVudGVy") {
		t.Error(output)
	}
}

func TestDiffThatCouldNotAskIsUnknown(t *testing.T) {
	s := newScenario(t)
	s.run(tc.ConfigMap("a")).Ends(wait.ExitOK)
	s.proxy.Set(tc.Status(500).When(isDryRun))
	s.diff(apply.Options{Wait: wait.Options{Timeout: time.Second}}, wait.ExitUnknown, tc.ConfigMap("a"))
}
