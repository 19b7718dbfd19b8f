//go:build linux

package deploy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// A workload is the objects to deploy, in one file that is also the only template of a chart.
type workload struct {
	documents   []string
	chart, file string
	// set is the chart's values, as for --set.
	set string
	// job is true if the tool must wait for a Job, and not for Deployments.
	job     bool
	timeout time.Duration
}

func newWorkload(t testing.TB, timeout time.Duration, documents ...string) workload {
	w := workload{documents: documents, chart: t.TempDir(), timeout: timeout, job: strings.Contains(documents[0], "kind: Job")}
	w.file = filepath.Join(w.chart, "templates", "all.yaml")
	tc.Must(t, os.Mkdir(filepath.Dir(w.file), 0o750))
	tc.Must(t, os.WriteFile(filepath.Join(w.chart, "Chart.yaml"), []byte("apiVersion: v2\nname: work\nversion: 1.0.0\n"), 0o600))
	tc.Must(t, os.WriteFile(w.file, asBlockYAML(t, documents), 0o600))
	return w
}

// A tool has commands that deploy a workload and wait for it. They run in order, until one fails.
type tool struct {
	name     string
	commands func(workload) [][]string
}

func upyet(t testing.TB) tool {
	binary := build(t, "cmd/upyet")
	return tool{"upyet", func(w workload) [][]string {
		return [][]string{{binary, "apply", "-f", w.file, "--timeout=" + w.timeout.String()}}
	}}
}

// kappVariable holds the path of kapp.
const kappVariable = "UPYET_KAPP"

// withRelease makes upyet deploy a release.
func withRelease(upyet tool) tool {
	return tool{"upyet --release", func(w workload) [][]string { return [][]string{append(upyet.commands(w)[0], "--release=work")} }}
}

// releaseTools returns upyet with a release and without one, and kapp if there is one.
func releaseTools(t testing.TB) []tool {
	plain, kapp := upyet(t), os.Getenv(kappVariable)
	tools := []tool{withRelease(plain), plain}
	if kapp == "" {
		t.Log("kapp is left out, as " + kappVariable + " is not set")
		return tools
	}
	return append(tools, tool{"kapp", func(w workload) [][]string {
		return [][]string{{
			kapp, "deploy", "--yes", "--app=work", "--file=" + w.file, "--wait-timeout=" + w.timeout.String(),
			"--apply-concurrency=64", "--wait-concurrency=64", "--apply-check-interval=50ms", "--wait-check-interval=250ms",
		}}
	}})
}

// otherTools returns kubectl and Helm, each with both of its ways to wait. Validation and rate
// limits are turned off wherever a flag allows it.
func otherTools(t testing.TB) []tool {
	kubectl, helm := tc.Kubectl(t), tc.Helm(t)
	withKubectl := func(wait ...string) func(workload) [][]string {
		return func(w workload) [][]string {
			args := wait
			if w.job { // rollout status takes no Job.
				args = []string{"wait", "--for=condition=Complete", "job", "--all"}
			}
			return [][]string{
				{kubectl, "apply", "--server-side", "--validate=false", "-f", w.file},
				slices.Concat([]string{kubectl}, args, []string{"--timeout=" + w.timeout.String()}),
			}
		}
	}
	withHelm := func(strategy string) func(workload) [][]string {
		return func(w workload) [][]string {
			return [][]string{{
				helm, "upgrade", "--install", "work", w.chart, "--wait=" + strategy, "--wait-for-jobs", "--timeout=" + w.timeout.String(),
				"--server-side=true", "--qps=10000", "--burst-limit=10000", "--disable-openapi-validation", "--skip-schema-validation", "--set=" + w.set,
			}}
		}
	}
	return []tool{
		{"kubectl rollout status", withKubectl("rollout", "status", "deployment")},
		{"Helm, watcher", withHelm("watcher")},
		{"kubectl wait", withKubectl("wait", "--for=condition=Available", "deployment", "--all")},
		{"Helm, legacy", withHelm("legacy")},
	}
}

// allTools returns upyet, followed by the other tools.
func allTools(t testing.TB) []tool { return append([]tool{upyet(t)}, otherTools(t)...) }
