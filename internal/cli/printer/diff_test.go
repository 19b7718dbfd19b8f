package printer_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/wait"
)

func TestClustersWithTheSameDiffAreShownOnce(t *testing.T) {
	change := func(cluster string, action wait.Action, diff string) apply.Change {
		item := wait.Item{Cluster: cluster, Kind: "Deployment", Namespace: "shop", Name: "web", Action: action, Verdict: health.Verdict{Reason: apply.DryRun}}
		return apply.Change{Item: item, Diff: diff, RestartsPods: diff != ""}
	}
	const diff = "@@ -1,2 +1,2 @@ spec\n ::error::a\n-b: \x1b[2J\n+b: c\n"
	groups := printer.GroupDiffs([]apply.Change{change("eu", wait.Configured, diff), change("ap", wait.Unchanged, ""), change("us", wait.Configured, diff)})
	want := `=== on eu, us
# Deployment shop/web: to change, restarts pods
--- live/shop/Deployment/web
+++ applied/shop/Deployment/web
@@ -1,2 +1,2 @@ spec
 : :error::a
-b: \u001b[2J
+b: c

on eu, us: 1 to change; the pods of 1 would restart
on ap: no changes: 1 unchanged
`
	if diff := cmp.Diff(want, printer.Diff(groups, true, false)); diff != "" {
		t.Error(diff)
	}
	if colored := printer.Diff(groups, true, true); !strings.Contains(colored, "\x1b[32m+b: c") {
		t.Errorf("%q", colored)
	}
}
