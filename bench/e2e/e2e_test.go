package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/upyet/upyet/bench/internal/table"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

const (
	kubeconfigVariable = "UPYET_E2E_KUBECONFIG"
	imageVariable      = "UPYET_E2E_IMAGE"

	// timeout is ample for a slow node. A deploy that never comes up gets stuckTimeout.
	timeout      = 150 * time.Second
	stuckTimeout = 45 * time.Second
)

// A namespace runs commands in one case's own namespace.
type namespace struct {
	t                       *testing.T
	name                    string
	upyet, kubectl, cluster string
}

// A result is how one command ended.
type result struct {
	code           int
	stdout, stderr string
	took           time.Duration
}

func (r result) String() string { return fmt.Sprintf("exit %d after %.0f s", r.code, r.took.Seconds()) }

// cell returns a table cell that marks whether the exit code is correct.
func (r result) cell(works bool) string {
	if works == (r.code == 0) {
		return "✓ " + r.String()
	}
	return "✗ " + r.String()
}

// run may be called from any goroutine, and from a Cleanup.
func (n namespace) run(stdin, program string, args ...string) result {
	ctx, cancel := context.WithTimeout(context.Background(), 2*timeout)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, append([]string{"--namespace", n.name}, args...)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+n.cluster, "GITHUB_ACTIONS=")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	started := time.Now()
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		n.t.Error(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), time.Since(started)}
}

func (n namespace) must(r result) {
	n.t.Helper()
	if r.code != 0 {
		n.t.Fatalf("%s:\n%s%s", r, r.stderr, r.stdout)
	}
}

func (n namespace) await(args ...string) {
	n.t.Helper()
	n.must(n.run("", n.kubectl, append([]string{"wait", "--timeout=" + timeout.String()}, args...)...))
}

// A comparison holds each tool's result for one case. byDefault is set only if upyet needed --settle.
type comparison struct{ upyet, byDefault, kubectl result }

// deploy applies the case with upyet, and has kubectl wait for the same rollout.
func (n namespace) deploy(c testCase) (got comparison) {
	limit, generation := timeout, 1
	if c.code == wait.ExitNotYet {
		limit = stuckTimeout
	}
	switch {
	case c.previous != "":
		n.must(n.run(c.previous, n.upyet, "apply", "-f", "-"))
		generation++
	case c.inBackOff:
		n.must(n.run("---\n"+c.manifest, n.kubectl, "apply", "--server-side", "--field-manager=upyet", "-f", "-"))
		n.await("--for=jsonpath={.status.replicas}=1", "deployment/web")
		n.await("--for=jsonpath={.status.containerStatuses[0].state.waiting.reason}=CrashLoopBackOff", "pods", "--all")
	}

	var tools sync.WaitGroup
	defer tools.Wait() // Also if the test ends early.
	apply := []string{"apply", "-f", "-", "--timeout=" + limit.String()}
	if c.settle > 0 {
		tools.Go(func() { got.byDefault = n.run(c.manifest, n.upyet, "wait", "-f", "-") })
		apply = append(apply, "--settle="+c.settle.String())
	}
	tools.Go(func() {
		got.upyet = n.run(c.manifest, n.upyet, apply...)
		n.check(c, got.upyet)
	})

	workload, waitArgs := "deployment/web", []string{"rollout", "status"}
	if strings.Contains(c.manifest, "kind: Job") {
		workload, waitArgs = "job/web", []string{"wait", "--for=condition=Complete"}
	}
	n.await("--for=create", workload)
	n.await(fmt.Sprint("--for=jsonpath={.metadata.generation}=", generation), workload)
	if c.afterApply != "" {
		n.await(fmt.Sprint("--for=jsonpath={.status.observedGeneration}=", generation), workload)
		n.must(n.run("", n.kubectl, strings.Fields(c.afterApply)...))
	}
	got.kubectl = n.run("", n.kubectl, append(waitArgs, workload, "--timeout="+limit.String())...)
	tools.Wait()
	return got
}

var hint = regexp.MustCompile(`(?m)^next: kubectl (.*)`)

// check verifies upyet's exit code and report, and runs the report's hint.
func (n namespace) check(c testCase, r result) {
	n.t.Logf("%s:\n%s%s", r, r.stderr, r.stdout)
	if r.code != int(c.code) {
		n.t.Errorf("exit code %d, want %d", r.code, c.code)
	}
	for _, text := range c.contains {
		if !strings.Contains(r.stdout, text) {
			n.t.Errorf("the report does not say %q", text)
		}
	}
	var printed result
	if next := hint.FindStringSubmatch(r.stdout); next != nil {
		printed = n.run("", n.kubectl, strings.Fields(next[1])...)
		if printed.code != 0 || printed.stdout == "" {
			n.t.Errorf("the hint does not work: %s: %s", printed, printed.stderr)
		}
	}
	if !strings.Contains(printed.stdout, c.logs) {
		n.t.Errorf("the hint prints %q, want %q", printed.stdout, c.logs)
	}
}

func TestOnARealNode(t *testing.T) {
	cluster, image := os.Getenv(kubeconfigVariable), os.Getenv(imageVariable)
	if cluster == "" || image == "" {
		t.Skipf("this needs a cluster with a real node; set %s to its kubeconfig, and %s to a busybox image that it can run", kubeconfigVariable, imageVariable)
	}
	kubectl := tc.Kubectl(t)
	upyet, err := tc.Build(t.Context(), "cmd/upyet", io.Discard)
	tc.Must(t, err)

	all := cases(image)
	rows := make(table.Table, len(all))
	t.Cleanup(func() {
		results := table.Table{{"Case", "It works", "upyet", "kubectl"}}
		for _, row := range rows {
			if row == nil {
				return // Only complete runs are published.
			}
			results.Add(row...)
		}
		results.Publish(t, "real-node")
	})
	for i, c := range all {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			n := namespace{t: t, name: "upyet-e2e-" + tc.Unique(), upyet: upyet, kubectl: kubectl, cluster: cluster}
			n.must(n.run("", kubectl, "create", "namespace", n.name))
			t.Cleanup(func() { n.must(n.run("", kubectl, "delete", "namespace", n.name)) })
			n.await("--for=create", "serviceaccount/default")

			got, works := n.deploy(c), c.code == wait.ExitOK
			ours := got.upyet.cell(works)
			if c.settle > 0 {
				ours = fmt.Sprintf("%s; with `--settle %s`, %s", got.byDefault.cell(works), c.settle, ours)
			}
			rows[i] = []string{c.name, map[bool]string{true: "yes", false: "no"}[works], ours, got.kubectl.cell(works)}
		})
	}
}
