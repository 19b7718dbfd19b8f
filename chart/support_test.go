package chart_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/upyet/upyet/chart"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var shared = tc.Shared(tc.Options{})

// all uses every feature.
const all = "testdata/all"

type want = events.Want

// A site is a namespace for the release "shop", which Helm and upyet reach through a proxy.
type site struct {
	*tc.Cluster
	t     *testing.T
	ns    string
	proxy *tc.Proxy
}

func newSite(t *testing.T, c *tc.Cluster) *site {
	s := &site{Cluster: c, t: t, ns: c.Namespace(t), proxy: c.Proxy(t)}
	s.Apply(t, s.ns, tc.ConfigMap("given", "a: by somebody else"))
	return s
}

func (s *site) options(opts release.Options) release.Options {
	opts.Name, opts.Apply.Namespace, opts.Apply.Wait.Grace = "shop", s.ns, -1
	return opts
}

func (s *site) load(in chart.Input) *chart.Chart {
	s.t.Helper()
	c, err := chart.Load(s.t.Context(), in)
	tc.Must(s.t, err)
	return c
}

func (s *site) apply(opts release.Options, in chart.Input) *events.Run {
	s.t.Helper()
	c, opts := s.load(in), s.options(opts)
	return events.Start(s.t, opts.Apply.Wait, func(ctx context.Context, w wait.Options) (wait.Report, error) {
		opts.Apply.Wait = w
		return release.ApplyChart(ctx, s.proxy.Config(), c, opts)
	})
}

// tryHelm runs a command on the release.
func (s *site) tryHelm(command string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(s.t.Context(), tc.Helm(s.t), append([]string{command, "shop", "-n", s.ns}, args...)...)
	cmd.Env = []string{"HOME=" + s.t.TempDir(), "KUBECONFIG=" + s.proxy.Kubeconfig(s.t)}
	return cmd.CombinedOutput()
}

func (s *site) helm(command string, args ...string) {
	s.t.Helper()
	if out, err := s.tryHelm(command, args...); err != nil {
		s.t.Fatalf("helm %s: %v: %s", command, err, out)
	}
}

// writeChart returns a chart with these files, given as pairs of a path and a text.
func writeChart(t *testing.T, files ...string) string {
	dir := t.TempDir()
	files = append([]string{"Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}"}, files...)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		tc.Must(t, os.MkdirAll(filepath.Dir(path), 0o750))
		tc.Must(t, os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
	return dir
}

func withSet(set ...string) chart.Input { return chart.Input{Chart: all, Set: set} }
