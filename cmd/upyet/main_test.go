package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

var shared = tc.Shared(tc.Options{})

// TestMain puts this binary on the PATH under each of upyet's names.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"upyet": main, "kubectl-upyet": main, "kubectl_complete-upyet": main})
}

// TestScripts runs testdata/*.txtar. Each has a namespace $NS of its own.
// Scripts share one cluster and run in any order, so no script may define a kind that another expects to be absent.
func TestScripts(t *testing.T) {
	root, err := tc.Root()
	tc.Must(t, err)
	runScriptsWith(t, "testdata", "EXAMPLES", filepath.Join(root, "examples"))
}

func TestWithKubectl(t *testing.T) {
	runScriptsWith(t, filepath.Join("testdata", "kubectl"), "KUBECTL", tc.Kubectl(t))
}

func TestWithHelm(t *testing.T) {
	runScriptsWith(t, filepath.Join("testdata", "helm"), "HELM", tc.Helm(t))
}

func runScriptsWith(t *testing.T, dir, variable, value string) {
	t.Parallel()
	c := shared(t)
	runScripts(t, dir, func(env *testscript.Env) {
		env.Setenv("KUBECONFIG", c.Kubeconfig)
		env.Setenv("NS", c.Namespace(t))
		env.Setenv(variable, value)
	})
}

// runScripts adds "exits CODE ARGS...", which runs upyet and checks its exit code.
func runScripts(t *testing.T, dir string, setup func(*testscript.Env)) {
	testscript.Run(t, testscript.Params{
		Dir:   dir,
		Setup: func(env *testscript.Env) error { setup(env); return nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			if got := strconv.Itoa(exitCode(ts.Exec("upyet", args[1:]...))); got != args[0] {
				ts.Fatalf("exit code %s, want %s", got, args[0])
			}
		}},
	})
}

func exitCode(err error) int {
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		return exit.ExitCode()
	case err != nil:
		return -1
	}
	return 0
}

// A process is upyet apply -o json in the background.
type process struct {
	t        *testing.T
	cmd      *exec.Cmd
	stdout   bytes.Buffer
	progress *bufio.Reader
	output   strings.Builder
}

func startApply(t *testing.T, kubeconfig, manifests string, flags ...string) *process {
	p := &process{t: t}
	p.cmd = exec.CommandContext(t.Context(), "upyet", append([]string{"apply", "-f", "-", "-o", "json", "--timeout=2m", "--kubeconfig", kubeconfig}, flags...)...)
	p.cmd.Env = append(os.Environ(), "GITHUB_ACTIONS=")
	p.cmd.Stdin, p.cmd.Stdout = strings.NewReader(manifests), &p.stdout
	stderr, err := p.cmd.StderrPipe()
	tc.Must(t, err)
	p.progress = bufio.NewReader(io.TeeReader(stderr, &p.output))
	tc.Must(t, p.cmd.Start())
	return p
}

func (p *process) await(text string) {
	p.t.Helper()
	for {
		line, err := p.progress.ReadString('\n')
		if strings.Contains(line, text) {
			return
		} else if err != nil {
			p.t.Fatalf("it ended without %q:\n%s", text, &p.output)
		}
	}
}

func (p *process) ends(code wait.ExitCode) (report wait.Report) {
	p.t.Helper()
	_, _ = io.Copy(io.Discard, p.progress)
	if got := exitCode(p.cmd.Wait()); got != int(code) || json.Unmarshal(p.stdout.Bytes(), &report) != nil || report.ExitCode != code {
		p.t.Fatalf("exit code %d, want %d:\n%s\n%s", got, code, &p.output, &p.stdout)
	}
	return report
}

func TestAPIServerKilledInMidWait(t *testing.T) {
	t.Parallel()
	c := tc.Start(t, tc.Options{})
	// The pod cannot start until its Secret exists, which lets the test decide when the wait can end.
	web := func(secret string) string {
		return strings.Replace(tc.Deployment("web", "needs-config"), "name: app,", "name: app, envFrom: [{secretRef: {name: "+secret+"}}],", 1)
	}

	p := startApply(t, c.Kubeconfig, web("first"), "--grace=10m")
	p.await("cannot start")
	c.StopAPIServer(t)
	p.await("? Deployment default/web")
	c.StartAPIServer(t)
	c.Apply(t, "default", "{apiVersion: v1, kind: Secret, metadata: {name: first}}")
	p.ends(wait.ExitOK)

	p = startApply(t, c.Kubeconfig, web("never")+"\n---\n"+tc.ConfigMap("config"), "--timeout=8s")
	p.await("Deployment default/web  configured")
	c.StopAPIServer(t)
	for _, item := range p.ends(wait.ExitUnknown).Items {
		if item.State != health.Unknown {
			t.Errorf("%s is %s", item, item.State)
		}
	}
}

func TestInterruptExits130AfterALastReport(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	t.Parallel()
	c := shared(t)
	p := startApply(t, c.Proxy(t).Kubeconfig(t), tc.Deployment("web", "never-ready"), "-n", c.Namespace(t))
	p.await("running, but not ready")
	tc.Must(t, p.cmd.Process.Signal(os.Interrupt))
	if report := p.ends(wait.ExitInterrupted); len(report.Items) != 1 || report.State != health.NotYet {
		t.Errorf("got %+v", report)
	}
}

func TestControlPlaneIsNotLinked(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if info == nil || len(info.Deps) == 0 {
		t.Fatal("the binary records no dependencies")
	}
	for _, dep := range info.Deps {
		if dep.Path == "k8s.io/kubernetes" || dep.Path == "k8s.io/apiserver" || strings.HasPrefix(dep.Path, "go.etcd.io/") {
			t.Errorf("it links %s", dep.Path)
		}
	}
}
