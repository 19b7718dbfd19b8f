package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

func TestClosedPipeDoesNotAbortADeploy(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns, web := c.Namespace(t), tc.Deployment("web", "ready")
	reader, writer, err := os.Pipe()
	tc.Must(t, err)
	tc.Must(t, reader.Close())
	cmd := exec.CommandContext(t.Context(), "upyet", "apply", "-f", "-", "-o", "jsonl", "-n", ns, "--kubeconfig", c.Kubeconfig)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(tc.ConfigMap("first")+"\n---\n"+web), writer, writer
	if code := exitCode(cmd.Run()); code != int(wait.ExitUnknown) {
		t.Errorf("exit code %d, though the report was lost", code)
	}
	tc.Must(t, writer.Close())
	_, err = c.Get(t, ns, web)
	tc.Must(t, err)
}

func TestKilledRunLeavesNoPassingReport(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns, path := c.Namespace(t), filepath.Join(t.TempDir(), "report.xml")
	startApply(t, c.Kubeconfig, tc.ConfigMap("fine"), "-n", ns, "--junit", path).ends(wait.ExitOK)
	p := startApply(t, c.Kubeconfig, tc.Deployment("web", "never-ready"), "-n", ns, "--junit", path)
	p.await("Deployment")
	tc.Must(t, p.cmd.Process.Kill())
	_ = p.cmd.Wait()
	if report, err := os.ReadFile(path); !strings.Contains(string(report), `errors="1"`) {
		t.Errorf("%v:\n%s", err, report)
	}
}
