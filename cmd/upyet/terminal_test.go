//go:build linux || darwin

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/pty"
	"github.com/upyet/upyet/wait"
)

var color = regexp.MustCompile(`\x1b\[(\d+;)*3[0-7][;m]`)

// A window is a command running in a pseudo-terminal.
type window struct {
	*pty.Terminal
	t *testing.T
}

func upyetCommand(t *testing.T, kubeconfig string, documents []string, args ...string) *exec.Cmd {
	// The shell acquires the controlling terminal, and the redirection keeps upyet's stdin off it.
	cmd := exec.CommandContext(t.Context(), "sh", append([]string{"-c", `exec upyet "$@" -f - <"$0"`, t.TempDir() + "/in.yaml"}, args...)...)
	tc.Must(t, os.WriteFile(cmd.Args[3], []byte(strings.Join(documents, "\n---\n")), 0o600))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "KUBECONFIG=" + kubeconfig}
	return cmd
}

func openWindow(t *testing.T, cmd *exec.Cmd, width, height int) window {
	terminal, err := pty.Start(cmd, width, height)
	tc.Must(t, err)
	return window{terminal, t}
}

func (w window) awaitText(pattern string) {
	w.t.Helper()
	tc.Eventually(w.t, func() error {
		if text := w.Text(); !regexp.MustCompile(pattern).MatchString(text) {
			return fmt.Errorf("no %q in:\n%s", pattern, text)
		}
		return nil
	})
}

// ends waits for the command, and checks its exit code and that it has restored the terminal.
func (w window) ends(code wait.ExitCode) {
	w.t.Helper()
	replies, err := w.Wait()
	if got := exitCode(err); got != int(code) || replies != "" {
		w.t.Errorf("exit code %d, want %d; the terminal answered %q:\n%s", got, code, replies, w.Text())
	}
	w.Inspect(func(e *vt.Emulator) {
		if e.CursorHidden() || e.IsAltScreen() {
			w.t.Error("the terminal was not restored")
		}
	})
}

func (w window) expectText(pattern string) {
	w.t.Helper()
	if !regexp.MustCompile(pattern).MatchString(w.Text()) {
		w.t.Errorf("no %q in:\n%s", pattern, w.Text())
	}
}

func TestReportReplacesTheLiveTree(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns := c.Namespace(t)
	w := openWindow(t, upyetCommand(t, c.Kubeconfig, []string{tc.ConfigMap("config"), tc.Deployment("web", "never-ready")}, "apply", "-n", ns), 120, 24)
	w.awaitText(`^[⠋-⠿⠇] [1-9]\d*s  1 of 2 available, 1 not yet\n… Deployment \w+/web +created: .*\n  └ Pod web-\S+ .*not ready.*\n✓ ConfigMap \w+/config +created: exists$`)
	tc.Must(t, w.Type("\r\r")) // People press Enter while they wait.
	// The Deployment itself must stay as it was written.
	pods, err := c.Client.CoreV1().Pods(ns).List(t.Context(), metav1.ListOptions{})
	tc.Must(t, err)
	_, err = c.Client.CoreV1().Pods(ns).Patch(t.Context(), pods.Items[0].Name, types.StrategicMergePatchType,
		[]byte(`{"spec": {"containers": [{"name": "app", "image": "ready"}]}}`), metav1.PatchOptions{})
	tc.Must(t, err)
	w.ends(wait.ExitOK)
	w.expectText(`^✓ ConfigMap .*\n✓ Deployment .*\n2 of 2 available \(2 created\), after \S+$`)
	if w.HasScrollback() {
		t.Error("a frame of the tree, which began on the top row, is left in the scrollback")
	}
	if !color.MatchString(w.Raw()) {
		t.Error("there is no color")
	}
}

func TestReportIsWrappedAtWords(t *testing.T) {
	t.Parallel()
	pod := `{apiVersion: v1, kind: Pod, metadata: {name: web}, status: {phase: Failed, message: "` + strings.Repeat("node-pressure ", 8) + `"}}`
	w := openWindow(t, upyetCommand(t, "", []string{pod}, "status", "--local"), 100, 24)
	w.ends(wait.ExitFailed)
	w.expectText(`^✗ Pod web  the pod failed:( node-pressure){5}\n {10}( node-pressure){3}\n`)
	if !color.MatchString(w.Raw()) {
		t.Error("there is no color")
	}
}

func TestLiveTreeOf5000InANarrowWindowWithNoColor(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns, web := c.Namespace(t), tc.Deployment("web", "unpullable")
	c.Apply(t, ns, web)
	var documents []string
	for i := range 4999 {
		documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	cmd := upyetCommand(t, c.Kubeconfig, append(documents, web), "wait", "-n", ns, "--grace=1h")
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	w := openWindow(t, cmd, 40, 12)
	w.awaitText(`^. \S+  0 of 5000 available, 4999\s+missing, 1 not yet\n(.*\n)*… Deployment \w+/web\n.*\n  └ Pod web-\S+\n    (ErrImagePull|ImagePullBackOff)`)
	w.awaitText(`\(and 4998 more\)\n    does not exist`)
	if w.HasScrollback() {
		t.Error("lines have scrolled out")
	}
	tc.Must(t, w.Resize(130, 40))
	w.awaitText(`… Deployment \w+/web +0 of 1 `)

	tc.Must(t, w.Type("\x03"))
	w.ends(wait.ExitInterrupted)
	w.expectText(`\n0 of 5000 available, 4999 missing, 1 not yet, interrupted, after \S+$`)
	if color.MatchString(w.Raw()) {
		t.Error("there is color")
	}
}

func TestHostileTextDoesNotActOnATerminal(t *testing.T) {
	t.Parallel()
	c, d := shared(t), tc.NewCRD("Cache")
	ns := c.Namespace(t)
	c.Install(t, d)
	cache := strings.TrimSuffix(d.Object("a"), "}") + `, status: {conditions: [{type: Ready, status: "False", reason: Slow, message: "\e[2J\e[6n\e]0;title\a\r✓ fine"}]}}`
	w := openWindow(t, upyetCommand(t, c.Kubeconfig, []string{cache}, "apply", "-n", ns), 160, 24)
	w.awaitText(`… Cache .*\\u001b\[2J\\u001b\[6n`)
	tc.Must(t, w.Type("\x03"))
	w.ends(wait.ExitInterrupted)
	if strings.Contains(w.Raw(), "\x1b]0;") {
		t.Error("the title was set")
	}
}

func TestFleetsTreeKeepsWarningsAndLeavesStdoutToJSON(t *testing.T) {
	t.Parallel()
	c := shared(t)
	eu, us := c.Namespace(t), c.Namespace(t)
	c.Apply(t, eu, tc.ConfigMap("a"))
	kubeconfig := tc.Kubeconfig(t, tc.Context{Name: "eu", Config: c.Config(), Namespace: eu}, tc.Context{Name: "us", Config: c.Config(), Namespace: us})
	var stdout bytes.Buffer
	cmd := upyetCommand(t, kubeconfig, []string{tc.ConfigMap("a")}, "wait", "--contexts=eu,us", "-o", "json")
	cmd.Stdout = &stdout
	w := openWindow(t, cmd, 160, 24)
	w.awaitText(`^warning: .* same cluster .*\n. \S+  1 of 2 available, 1 missing\n… us: ConfigMap .*\n✓ eu: ConfigMap `)
	c.Apply(t, us, tc.ConfigMap("a"))
	w.ends(wait.ExitOK)
	w.expectText(`^warning: .* same cluster .*$`)
	var report wait.Report
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil || len(report.Items) != 2 {
		t.Errorf("%v in:\n%s", err, &stdout)
	}
}

func TestDumbTerminalAndCIGetPlainLinesAndAHeartbeat(t *testing.T) {
	t.Parallel()
	for _, variable := range []string{"TERM=dumb", "CI=true"} {
		t.Run(variable, func(t *testing.T) {
			t.Parallel()
			c := shared(t)
			ns := c.Namespace(t)
			cmd := upyetCommand(t, c.Kubeconfig, []string{tc.ConfigMap("late")}, "wait", "-n", ns)
			cmd.Env = append(cmd.Env, variable, "NO_COLOR=1")
			w := openWindow(t, cmd, 160, 24)
			w.awaitText(`^ +\S+ … ConfigMap \w+/late  does not exist\n +\S+ still waiting: 0 of 1 available, 1 missing; ConfigMap \w+/late: does not exist`)
			c.Apply(t, ns, tc.ConfigMap("late"))
			w.ends(wait.ExitOK)
			if strings.Contains(w.Raw(), "\x1b") {
				t.Errorf("there is an escape sequence in %q", w.Raw())
			}
		})
	}
}

func TestTreeIsHiddenWhenSuspendedOrInTheBackground(t *testing.T) {
	t.Parallel()
	c := shared(t)
	ns := c.Namespace(t)
	cmd := exec.CommandContext(t.Context(), "sh", "-i")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TERM=xterm-256color", "KUBECONFIG=" + c.Kubeconfig, "PS1=> "}
	w := openWindow(t, cmd, 120, 24)
	const tree = `\n. \S+  0 of 1 available, 1 missing\n… ConfigMap .*$`
	w.awaitText(`>$`)
	tc.Must(t, w.Type("upyet wait cm/late -n "+ns+"\r"))
	w.awaitText(tree)
	tc.Must(t, w.Type("\x1a"))
	w.awaitText(`Stopped.*\n>$`)
	w.Inspect(func(e *vt.Emulator) {
		if e.CursorHidden() || strings.Contains(e.String(), "missing") {
			t.Errorf("the tree is still there:\n%s", e)
		}
	})
	tc.Must(t, w.Type("fg\r"))
	w.awaitText(`> fg\n.*` + tree)
	c.Apply(t, ns, tc.ConfigMap("late"))
	w.awaitText(`1 of 1 available, after \S+\n>$`)

	tc.Must(t, w.Type("upyet wait cm/late -n "+ns+" & wait; exit\r"))
	w.ends(wait.ExitOK)
	w.expectText(`& wait; exit\n(.*\n)? +\S+ ✓ ConfigMap `)
}
