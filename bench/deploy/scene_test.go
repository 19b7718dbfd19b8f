//go:build linux

package deploy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const (
	latency = 20 * time.Millisecond
	// overrun is how long past its timeout a tool may take before it is ended.
	overrun = 30 * time.Second
)

func build(t testing.TB, pkg string) string {
	binary, err := tc.Build(t.Context(), pkg, io.Discard)
	tc.Must(t, err)
	return binary
}

// asBlocks writes the documents as people do.
func asBlocks(t testing.TB, documents []string) (text []byte) {
	for _, document := range documents {
		block, err := yaml.Marshal(tc.Parse(t, document).Object)
		tc.Must(t, err)
		text = append(append(text, "---\n"...), block...)
	}
	return text
}

// A scene is a namespace that one tool reaches through a proxy with added latency.
type scene struct {
	*tc.Cluster
	t           testing.TB
	tool        tool
	proxy       *tc.Proxy
	namespace   string
	home, meter string
}

// newScene has run the tool once, in another namespace, so that its caches and the server's are warm.
func newScene(t testing.TB, c *tc.Cluster, meter string, tool tool) *scene {
	s := &scene{Cluster: c, t: t, tool: tool, proxy: c.Proxy(t), namespace: c.Namespace(t), home: t.TempDir(), meter: meter}
	s.start(newWork(t, tc.Limit, tc.Deployment("warm", "ready")))().mustPass(t)
	s.namespace = c.Namespace(t)
	s.proxy.Set(tc.Latency(latency))
	return s
}

// A result is one run of a tool.
type result struct {
	// code is -1 if the tool had to be ended.
	code            int
	output          string
	ended           time.Time
	wall, cpu       time.Duration
	firstCommand    time.Duration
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

// start runs the tool in the background. The function that it gives waits for the end.
func (s *scene) start(w work) func() result {
	kubeconfig := tc.Kubeconfig(s.t, tc.Context{Name: "bench", Config: s.proxy.Config(), Namespace: s.namespace})
	r := result{requests: -int64(len(s.proxy.Requests(nil))), bytes: -s.proxy.Bytes()}
	done := make(chan error, 1)
	go func() { done <- s.execute(w, kubeconfig, &r) }()
	return func() result {
		s.t.Helper()
		tc.Must(s.t, <-done)
		r.requests, r.bytes = r.requests+int64(len(s.proxy.Requests(nil))), r.bytes+s.proxy.Bytes()
		return r
	}
}

func (s *scene) execute(w work, kubeconfig string, r *result) error {
	ctx, cancel := context.WithTimeout(s.t.Context(), w.timeout+overrun)
	defer cancel()
	began, usage := time.Now(), filepath.Join(s.home, "usage")
	for _, command := range s.tool.commands(w) {
		cmd := exec.CommandContext(ctx, s.meter, append([]string{usage}, command...)...)
		cmd.Env = []string{"HOME=" + s.home, "KUBECONFIG=" + kubeconfig}
		output, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			return err
		}
		r.ended, r.output, r.code = time.Now(), r.output+string(output), cmd.ProcessState.ExitCode()
		if r.wall = r.ended.Sub(began); r.code < 0 {
			return nil
		}
		r.firstCommand = cmp.Or(r.firstCommand, r.wall)
		text, err := os.ReadFile(usage)
		if err != nil {
			return fmt.Errorf("%w: %s", err, output)
		}
		var cpu, peak int64
		if _, err := fmt.Sscan(string(text), &cpu, &peak); err != nil {
			return err
		}
		if r.cpu, r.peakKiB = r.cpu+time.Duration(cpu), max(r.peakKiB, peak); r.code != 0 {
			break
		}
	}
	return nil
}

// onEmptyCluster ends the cluster afterwards, so that it takes no time from the next one.
func onEmptyCluster(t testing.TB, do func(*tc.Cluster)) {
	c, err := tc.Launch(t.Context(), tc.Options{RealBackOff: true})
	tc.Must(t, err)
	defer func() { tc.Must(t, c.Close()) }()
	do(c)
}

// pause is for spans that are a part of the experiment.
func pause(t testing.TB, d time.Duration) {
	select {
	case <-time.After(d):
	case <-t.Context().Done():
	}
}
