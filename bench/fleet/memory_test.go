package fleet

import (
	"bufio"
	"io"
	"os/exec"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// BenchmarkPeakMemory runs upyet get --watch until it has shown every object. Each run is a new
// process, so nothing carries over.
func BenchmarkPeakMemory(b *testing.B) {
	upyet, err := tc.Build(b.Context(), "cmd/upyet", io.Discard)
	tc.Must(b, err)
	c, namespace := withConfigMaps(b)
	peak := func(n int) float64 {
		kubeconfig := tc.Kubeconfig(b, contextsFor(n, c.Config(), namespace)...)
		cmd := exec.CommandContext(b.Context(), upyet, "get", "configmaps", "--watch", "-o", "json", "--kubeconfig", kubeconfig, "--contexts", "*", "--timeout", "1m")
		stdout, err := cmd.StdoutPipe()
		tc.Must(b, err)
		tc.Must(b, cmd.Start())
		defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
		lines := bufio.NewScanner(stdout)
		for i := range n * objects {
			if !lines.Scan() {
				b.Fatalf("%d members returned %d objects", n, i)
			}
		}
		return tc.PeakMiB(b, cmd.Process)
	}
	var one, few, many float64
	for b.Loop() {
		one, few, many = one+peak(1), few+peak(10), many+peak(100)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(few/float64(b.N), "MiB-at-10")
	b.ReportMetric(many/float64(b.N), "MiB-at-100")
	b.ReportMetric((few-one)/9/float64(b.N), "MiB-a-member-to-10")
	b.ReportMetric((many-few)/90/float64(b.N), "MiB-a-member-to-100")
}
