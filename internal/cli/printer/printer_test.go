package printer_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

var text = printer.Text{Done: wait.Options{}.Done}

func item(kind, name string, state health.State, message string) wait.Item {
	return wait.Item{Kind: kind, Namespace: "shop", Name: name, Verdict: health.Verdict{State: state, Message: message}}
}

func render(t *testing.T, text printer.Text, items ...wait.Item) string {
	t.Helper()
	var out strings.Builder
	if err := text.Write(&out, wait.Report{Items: items}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestLongReportGroupsWhatWorksAndNamesWhatDoesNot(t *testing.T) {
	var items []wait.Item
	for i := range 500 {
		items = append(items, item("ConfigMap", fmt.Sprint("c", i), health.Available, "exists"))
	}
	web := item("Deployment", "web", health.Failed, "0 of 3 new replicas are available")
	web.Causes = []health.Cause{{Kind: "Pod", Name: "web-x", Reason: health.CrashLoopBackOff, Message: "container app exited with code 1", More: 2}}
	items = append(items, web, item("Job", "a", health.NotYet, "0 of 1 completions"), item("Job", "b", health.NotYet, "0 of 1 completions"))

	timed := text
	timed.Elapsed = 11 * time.Second
	if diff := cmp.Diff(`✓ ConfigMap shop/c0 (and 499 more)  exists
✗ Deployment shop/web               0 of 3 new replicas are available
  └ Pod web-x (and 2 more)          CrashLoopBackOff: container app exited with code 1
… Job shop/a                        0 of 1 completions
… Job shop/b                        0 of 1 completions
next: kubectl -n shop describe pod web-x
500 of 503 available, 1 failed, 2 not yet, after 11s
`, render(t, timed, items...)); diff != "" {
		t.Error(diff)
	}
}

func TestTheHintIsACommandThatPrintsSomething(t *testing.T) {
	crashed := health.Cause{Kind: "Pod", Name: "web-x", Container: "app", Reason: health.CrashLoopBackOff}
	for _, c := range []struct {
		kind   string
		log    []string
		noLogs bool
		want   string
	}{
		{"Deployment", []string{"no database"}, false, "logs web-x -c app"},
		{"Deployment", nil, true, "logs web-x -c app"},
		{"Deployment", nil, false, "describe pod web-x"},
		{"Job", []string{"no database"}, false, "describe job web"},
	} {
		failed, text := item(c.kind, "web", health.Failed, "failed"), text
		crashed.Log, text.NoLogs = c.log, c.noLogs
		failed.Causes = []health.Cause{crashed}
		if got := render(t, text, failed); !strings.Contains(got, "next: kubectl -n shop "+c.want+"\n") {
			t.Errorf("%+v: got\n%s", c, got)
		}
	}
}

func TestLogsAreShownOnceAndOnlyForFailures(t *testing.T) {
	withLog := func(i wait.Item, pod string, log ...string) wait.Item {
		i.Causes = []health.Cause{{Kind: "Pod", Name: pod, Container: "app", Reason: health.PodFailed, Message: "exited", Log: log}}
		return i
	}
	got := render(t, text, withLog(item("Job", "a", health.NotYet, "running"), "a-x", "starting"),
		withLog(item("Job", "b", health.Failed, "failed"), "b-x", "one", "two"), withLog(item("Pod", "b-x", health.Failed, "exited"), "b-x", "one", "two"))
	if diff := cmp.Diff(`… Job shop/a    running
  └ Pod a-x     PodFailed: exited
✗ Job shop/b    failed
  └ Pod b-x     PodFailed: exited
      │ one
      │ two
✗ Pod shop/b-x  exited
next: kubectl -n shop logs b-x -c app
0 of 3 available, 2 failed, 1 not yet
`, got); diff != "" {
		t.Error(diff)
	}
}

func TestProgressPrintsOnlyChanges(t *testing.T) {
	var out strings.Builder
	started := time.Now()
	listen := text.Progress(&out, started)
	for i, message := range []string{"0 of 2", "0 of 2", "1 of 2"} {
		listen(wait.Event{Time: started.Add(time.Duration(i) * time.Second), Item: item("Job", "a", health.NotYet, message)})
	}
	if diff := cmp.Diff("  0.0s … Job shop/a  0 of 2\n  2.0s … Job shop/a  1 of 2\n", out.String()); diff != "" {
		t.Error(diff)
	}
}

func TestHostileTextStaysText(t *testing.T) {
	const hostile = "a\x1b[2J\u009b\u202e\x7f\r\n::error::x ##[error]y ##vso[task.complete] $(reboot)"
	bad := item(hostile, hostile, health.Failed, hostile)
	bad.Warnings, bad.Causes = []string{hostile}, []health.Cause{{Kind: "Pod", Name: hostile, Message: hostile, Log: []string{hostile, "::error::x"}}}

	var progress, document strings.Builder
	text.Progress(&progress, time.Now())(wait.Event{Item: bad})
	if err := printer.JSON(&document, wait.Report{Items: []wait.Item{bad}}); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{render(t, text, bad), progress.String(), document.String()} {
		for line := range strings.Lines(out) {
			line = strings.TrimSpace(line)
			if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }) || strings.HasPrefix(line, "::") ||
				strings.Contains(line, "##[") || strings.Contains(line, "##vso[") || strings.HasPrefix(line, "next:") {
				t.Errorf("active line: %q", line)
			}
		}
	}
	var parsed wait.Report
	if err := json.Unmarshal([]byte(document.String()), &parsed); err != nil || parsed.Items[0].Message != hostile {
		t.Errorf("the JSON does not hold the original text: %v", err)
	}
}

func TestPrintedRulesReadBackTheSame(t *testing.T) {
	shipped := slices.DeleteFunc(new(health.Rules).Methods(), func(m health.Method) bool { return m.Rule == nil })
	var out strings.Builder
	if err := printer.Methods(&out, shipped); err != nil {
		t.Fatal(err)
	}
	parsed, err := manifest.LoadRules(t.Context(), manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(out.String())})
	if err != nil || len(shipped) == 0 {
		t.Fatalf("%d rules, and the error %v", len(shipped), err)
	}
	for _, m := range shipped {
		got := parsed.Method(schema.GroupKind{Group: m.Group, Kind: m.Kind})
		if diff := cmp.Diff(m.Rule, got.Rule, cmpopts.IgnoreFields(health.Rule{}, "Source")); diff != "" || got.DecidedBy != health.UserRule {
			t.Errorf("%s, by %s: %s", m, got.DecidedBy, diff)
		}
	}
}

func applied(name string, action wait.Action) wait.Item {
	i := item("ConfigMap", name, health.Available, "holds "+name)
	i.Action = action
	return i
}

// manyApplied returns 30 items, of which two were created and one was changed.
func manyApplied() (items []wait.Item) {
	for i := range 30 {
		items = append(items, applied(fmt.Sprint("c", i), wait.Unchanged))
	}
	items[5].Action, items[6].Action, items[20].Action = wait.Created, wait.Created, wait.Configured
	return items
}

func TestChangedObjectsAreCountedAndNeverFoldedWithUnchangedOnes(t *testing.T) {
	if diff := cmp.Diff(`✓ ConfigMap shop/c0 (and 26 more)  unchanged: available
✓ ConfigMap shop/c5 (and 1 more)   created: available
✓ ConfigMap shop/c20               configured: holds c20
30 of 30 available (2 created, 1 changed)
`, render(t, text, manyApplied()...)); diff != "" {
		t.Error(diff)
	}
	dry := text
	dry.DryRun = true
	if got := render(t, dry, manyApplied()...); !strings.HasSuffix(got, " in a dry run (2 would be created, 1 would be changed)\n") {
		t.Error(got)
	}
}
