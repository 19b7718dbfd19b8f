//go:build linux

package deploy

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	latency = 20 * time.Millisecond
	// overrun is how long a tool may run past its timeout before it is killed.
	overrun = 30 * time.Second
)

func build(t testing.TB, pkg string) string {
	binary, err := tc.Build(t.Context(), pkg, io.Discard)
	tc.Must(t, err)
	return binary
}

// asBlockYAML converts the documents to block style, as people write them.
func asBlockYAML(t testing.TB, documents []string) (text []byte) {
	for _, document := range documents {
		block, err := yaml.Marshal(tc.Parse(t, document).Object)
		tc.Must(t, err)
		text = append(append(text, "---\n"...), block...)
	}
	return text
}

// An env is a namespace that one tool reaches through a proxy with added latency.
type env struct {
	*tc.Cluster
	t           testing.TB
	tool        tool
	proxy       *tc.Proxy
	namespace   string
	home, meter string
}

// newEnv runs the tool once in another namespace, to warm its caches and the server's.
func newEnv(t testing.TB, c *tc.Cluster, meter string, tool tool) *env {
	e := &env{Cluster: c, t: t, tool: tool, proxy: c.Proxy(t), namespace: c.Namespace(t), home: t.TempDir(), meter: meter}
	e.start(newWorkload(t, tc.Limit, tc.Deployment("warm", "ready")))().mustPass(t)
	e.namespace = c.Namespace(t)
	e.proxy.Set(tc.Latency(latency))
	return e
}

// A result is one run of a tool.
type result struct {
	// code is -1 if the tool had to be killed.
	code            int
	output          string
	ended           time.Time
	wall, cpu       time.Duration
	requests, bytes int64
	peakKiB         int64
}

func (r result) mustPass(t testing.TB) result {
	t.Helper()
	if r.code != 0 {
		t.Fatalf("exit code %d:\n%s", r.code, r.output)
	}
	return r
}

// start runs the tool in the background. The returned function waits for it to exit.
func (e *env) start(w workload) func() result {
	kubeconfig := tc.Kubeconfig(e.t, tc.Context{Name: "bench", Config: e.proxy.Config(), Namespace: e.namespace})
	r := result{requests: -int64(len(e.proxy.Requests(nil))), bytes: -e.proxy.Bytes()}
	done := make(chan error, 1)
	go func() { done <- e.execute(w, kubeconfig, &r) }()
	return func() result {
		e.t.Helper()
		tc.Must(e.t, <-done)
		r.requests, r.bytes = r.requests+int64(len(e.proxy.Requests(nil))), r.bytes+e.proxy.Bytes()
		return r
	}
}

func (e *env) execute(w workload, kubeconfig string, r *result) error {
	ctx, cancel := context.WithTimeout(e.t.Context(), w.timeout+overrun)
	defer cancel()
	started, usage := time.Now(), filepath.Join(e.home, "usage")
	for _, command := range e.tool.commands(w) {
		cmd := exec.CommandContext(ctx, e.meter, append([]string{usage}, command...)...)
		cmd.Env = []string{"HOME=" + e.home, "KUBECONFIG=" + kubeconfig}
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			return err
		}
		r.ended, r.output, r.code = time.Now(), r.output+string(output), cmd.ProcessState.ExitCode()
		r.wall = r.ended.Sub(started)
		if r.code < 0 {
			return nil
		}
		text, err := os.ReadFile(usage)
		if err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		var cpu, peak int64
		if _, err := fmt.Sscan(string(text), &cpu, &peak); err != nil {
			return err
		}
		r.cpu, r.peakKiB = r.cpu+time.Duration(cpu), max(r.peakKiB, peak)
		if r.code != 0 {
			break
		}
	}
	return nil
}

// onEmptyCluster stops the cluster afterwards, so that it takes no CPU time from the next one.
func onEmptyCluster(t testing.TB, do func(*tc.Cluster)) {
	c, err := tc.Launch(t.Context(), tc.Options{RealBackOff: true})
	tc.Must(t, err)
	defer func() { tc.Must(t, c.Close()) }()
	do(c)
}

// pause sleeps. It is only for delays that are part of the experiment.
func pause(t testing.TB, d time.Duration) { kube.Sleep(t.Context(), d, nil) }
