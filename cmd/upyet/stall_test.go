//go:build linux || darwin

package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// mortalCommand returns a upyet that is killed if it hangs.
func mortalCommand(t *testing.T, args ...string) *exec.Cmd {
	kubeconfig := shared(t).Kubeconfig
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "upyet", args...)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig}
	return cmd
}

func openPipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	tc.Must(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// fullPipe returns a pipe in which every write blocks.
func fullPipe(t *testing.T) *os.File {
	_, writer := openPipe(t)
	fd := int(writer.Fd())
	tc.Must(t, syscall.SetNonblock(fd, true))
	for err := error(nil); err == nil; {
		_, err = syscall.Write(fd, make([]byte, 512))
	}
	tc.Must(t, syscall.SetNonblock(fd, false))
	return writer
}

func TestStalledStderrDoesNotHoldUpADeploy(t *testing.T) {
	t.Parallel()
	cmd := mortalCommand(t, "apply", "-f", "-", "-n", shared(t).Namespace(t))
	cmd.Stdin, cmd.Stderr = strings.NewReader(tc.ConfigMap("config")+"\n---\n"+tc.Deployment("web", "ready")), fullPipe(t)
	report, err := cmd.Output()
	if err != nil || !strings.Contains(string(report), "\n2 of 2 available (2 created), after ") {
		t.Errorf("%v:\n%s", err, report)
	}
}

func TestErrorOnAStalledStderrDoesNotOutlastTheTimeout(t *testing.T) {
	t.Parallel()
	cmd := mortalCommand(t, "apply", "--timeout=100ms")
	cmd.Stderr = fullPipe(t)
	if code := exitCode(cmd.Run()); code != int(wait.ExitUsage) {
		t.Errorf("exit code %d", code)
	}
}

func TestStalledStdoutLetsADeployGoOnAndASignalEndsIt(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns, web := c.Namespace(t), tc.Deployment("web", "never-ready")
	cmd, pipe := mortalCommand(t, "apply", "-f", "-", "-o", "jsonl", "-n", ns), fullPipe(t)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(tc.ConfigMap("config")+"\n---\n"+web), pipe, pipe
	tc.Must(t, cmd.Start())
	tc.Eventually(t, func() error {
		_, err := c.Get(t, ns, web)
		return err
	})
	tc.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if code := exitCode(cmd.Wait()); code != int(wait.ExitInterrupted) {
		t.Errorf("exit code %d", code)
	}
}

func TestSignalEndsARunWhoseTerminalIsStopped(t *testing.T) {
	t.Parallel()
	var stdout bytes.Buffer
	cmd := mortalCommand(t, "wait", "cm/late", "-n", shared(t).Namespace(t))
	cmd.Env, cmd.Stdout = append(cmd.Env, "TERM=xterm-256color"), &stdout
	w := openWindow(t, cmd, 100, 24)
	w.awaitText(`1 missing`)
	tc.Must(t, w.Type("\x13"))
	tc.Must(t, cmd.Process.Signal(syscall.SIGTERM))
	if _, err := w.Wait(); exitCode(err) != int(wait.ExitInterrupted) || !strings.Contains(stdout.String(), "1 missing, interrupted") {
		t.Errorf("%v:\n%s", err, &stdout)
	}
}

func TestStalledInputEndsAtTheTimeout(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"apply -f -", "status --local -f -", "wait cm/a --rules -"} {
		cmd := mortalCommand(t, append(strings.Fields(command), "--timeout=100ms")...)
		cmd.Stdin, _ = openPipe(t)
		out, err := cmd.CombinedOutput()
		if exitCode(err) != int(wait.ExitUsage) || !strings.Contains(string(out), "<stdin>: the input did not end within --timeout 100ms, so nothing was sent") {
			t.Errorf("%s: %v: %s", command, err, out)
		}
	}
}
