package printer_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/cli/printer"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/wait"
)

type fleetReport struct{ rollout.FleetReport }

func (report *fleetReport) add(cluster string, items ...wait.Item) {
	r := wait.Options{}.Summarize(items)
	report.Clusters = append(report.Clusters, rollout.Cluster[health.State]{MemberResult: rollout.MemberResult{Name: cluster, ExitCode: r.ExitCode}, State: r.State})
	for _, item := range items {
		item.Cluster = cluster
		report.Items = append(report.Items, item)
	}
}

func (report *fleetReport) render(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	if err := (printer.Fleet{Text: text, Needed: len(report.Clusters)}).Write(&out, report.FleetReport); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestMatrixGroupsEqualColumnsAndNamesEveryClusterThatIsNotUp(t *testing.T) {
	var report fleetReport
	config := item("ConfigMap", "config", health.Available, "exists")
	for i := range 100 {
		switch name := fmt.Sprintf("prod-%02d", i); i {
		case 7, 70:
			report.add(name, config, item("Deployment", "web", health.Failed, "0 of 3 new replicas are available"))
		case 42:
			report.add(name, item("deploy", "web", health.Unknown, "the API server did not answer"))
		default:
			report.add(name, config, item("Deployment", "web", health.Available, fmt.Sprint(i, " replicas are available")))
		}
	}
	if diff := cmp.Diff(`prod-00 +96: prod-00, prod-01, prod-02, prod-03, prod-04, prod-05, prod-06, prod-08 and 89 more
prod-07 +1: prod-07, prod-70
                       prod-00 +96  prod-07 +1  prod-42
ConfigMap shop/config  ✓            ✓           ?
Deployment shop/web    ✓            ✗           ?
on prod-07 (and 1 more):
✗ Deployment shop/web  0 of 3 new replicas are available
on prod-42: the API server did not answer
97 of 100 clusters available, 2 failed, 1 unknown
`, report.render(t)); diff != "" {
		t.Error(diff)
	}
}

func TestMatrixOfClustersThatAllDifferFitsAScreen(t *testing.T) {
	var report fleetReport
	for i := range 100 {
		var items []wait.Item
		for bit := range 7 {
			items = append(items, item("Deployment", fmt.Sprint("web-", bit), []health.State{health.Available, health.NotYet}[i>>bit&1], "so it is"))
		}
		report.add(fmt.Sprintf("prod-%02d", i), items...)
	}
	got := report.render(t)
	for i := 1; i < 100; i++ {
		if !strings.Contains(got, fmt.Sprintf("prod-%02d", i)) {
			t.Errorf("prod-%02d is left out", i)
		}
	}
	if lines := strings.Split(got, "\n"); len(lines) > 55 {
		t.Errorf("it takes %d lines:\n%s", len(lines), got)
	}
}

func TestNamesOfClustersStayText(t *testing.T) {
	const hostile = "::error::\x1b[2J\n::add-mask::x"
	var report fleetReport
	report.add(hostile, item("Deployment", "web", health.Failed, hostile))
	report.add(hostile+"2", item("Deployment", "web", health.Unknown, hostile))
	report.add(hostile+"3", item("Deployment", "web", health.Unknown, hostile))
	var out strings.Builder
	out.WriteString(report.render(t))
	obj := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Name: hostile, Annotations: map[string]string{fleet.ClusterAnnotation: hostile}}}
	if err := (&printer.Objects{Out: &out}).Write([]fleet.Event{{Object: fleet.Object{PartialObjectMetadata: obj}}}, time.Now()); err != nil {
		t.Fatal(err)
	}
	progress := &printer.FleetProgress{Text: text, Out: &out}
	progress.Update(wait.Event{Item: report.Items[0]})
	progress.StartWave(1, 2, []fleet.Member{{Name: hostile}})
	for line := range strings.Lines(out.String()) {
		if strings.Contains(line, "\x1b") || strings.HasPrefix(strings.TrimSpace(line), "::") {
			t.Errorf("got %q", line)
		}
	}
}

func TestMatrixKeepsChangedObjectsAndClustersApartFromUnchangedOnes(t *testing.T) {
	var report fleetReport
	report.add("eu", manyApplied()...)
	items := manyApplied()
	items[20].Action = wait.Unchanged
	report.add("us", items...)
	if diff := cmp.Diff(`                                 eu  us
ConfigMap shop/c0 (and 26 more)  ✓   ✓
ConfigMap shop/c5 (and 1 more)   ✓+  ✓+
ConfigMap shop/c20               ✓*  ✓
(+ created, * changed)
2 of 2 clusters available (4 objects created, 1 changed)
`, report.render(t)); diff != "" {
		t.Error(diff)
	}
}
