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

// A work is objects to deploy, as one file that is also the only template of a chart.
type work struct {
	documents   []string
	chart, file string
	// job means that it is a Job to wait for, not Deployments.
	job     bool
	timeout time.Duration
}

func newWork(t testing.TB, timeout time.Duration, documents ...string) work {
	w := work{documents: documents, chart: t.TempDir(), timeout: timeout, job: strings.Contains(documents[0], "kind: Job")}
	w.file = filepath.Join(w.chart, "templates", "all.yaml")
	tc.Must(t, os.Mkdir(filepath.Dir(w.file), 0o750))
	tc.Must(t, os.WriteFile(filepath.Join(w.chart, "Chart.yaml"), []byte("apiVersion: v2\nname: work\nversion: 1.0.0\n"), 0o600))
	tc.Must(t, os.WriteFile(w.file, asBlocks(t, documents), 0o600))
	return w
}

// A tool gives the commands that deploy a work and wait for it. The first that fails is the last.
type tool struct {
	name     string
	commands func(work) [][]string
}

func upyet(t testing.TB) tool {
	binary := build(t, "cmd/upyet")
	return tool{"upyet", func(w work) [][]string {
		return [][]string{{binary, "apply", "-f", w.file, "--timeout=" + w.timeout.String()}}
	}}
}

// peers are both ways to wait with each. Validation and rate limits are off wherever a flag can do that.
func peers(t testing.TB) []tool {
	kubectl, helm := tc.Kubectl(t), tc.Helm(t)
	withKubectl := func(wait ...string) func(work) [][]string {
		return func(w work) [][]string {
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
	withHelm := func(strategy string) func(work) [][]string {
		return func(w work) [][]string {
			return [][]string{{
				helm, "upgrade", "--install", "work", w.chart, "--wait=" + strategy, "--wait-for-jobs", "--timeout=" + w.timeout.String(),
				"--server-side=true", "--qps=10000", "--burst-limit=10000", "--disable-openapi-validation", "--skip-schema-validation",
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

// everyTool has upyet first.
func everyTool(t testing.TB) []tool { return append([]tool{upyet(t)}, peers(t)...) }
