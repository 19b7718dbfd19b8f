package compat

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var upyetFlag = flag.String("upyet", "", "the absolute `path` of an upyet to run in place of this checkout's")

// An env is an upyet binary and an API server with two contexts, east and west.
// No controller runs, so only upyet and the test change objects.
type env struct {
	*tc.Cluster
	t                  *testing.T
	binary, kubeconfig string
}

func newEnv(t *testing.T) *env {
	e := &env{t: t, binary: *upyetFlag}
	if e.binary == "" {
		var err error
		e.binary, err = tc.Build(t.Context(), "cmd/upyet", t.Output())
		tc.Must(t, err)
	}
	e.Cluster = tc.Start(t, tc.Options{NoControllers: true, NoNode: true})
	e.kubeconfig = tc.Kubeconfig(t, tc.Context{Name: "east", Config: e.Config()}, tc.Context{Name: "west", Config: e.Config()})
	return e
}

// command prepares upyet to run in testdata/input. The arguments are separated by spaces.
func (e *env) command(args string) *exec.Cmd {
	cmd := exec.CommandContext(e.t.Context(), e.binary, strings.Fields(args)...)
	cmd.Dir = "testdata/input"
	cmd.Env = append(os.Environ(), "KUBECONFIG="+e.kubeconfig, "GITHUB_ACTIONS=")
	return cmd
}

// run returns upyet's stdout and exit code, and logs its stderr.
func (e *env) run(args string) (stdout string, code int) {
	e.t.Helper()
	var stderr bytes.Buffer
	cmd := e.command(args)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if exit := new(exec.ExitError); !errors.As(err, &exit) {
		tc.Must(e.t, err)
	}
	e.t.Logf("upyet %s\n%s", args, &stderr)
	return string(out), cmd.ProcessState.ExitCode()
}

// mustRun returns upyet's stdout, and ends the test unless it exits 0.
func (e *env) mustRun(args string) string {
	e.t.Helper()
	stdout, code := e.run(args)
	if code != 0 {
		e.t.Fatalf("upyet %s exited %d:\n%s", args, code, stdout)
	}
	return stdout
}

var (
	timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	fraction  = regexp.MustCompile(`(T00:00:00)\.\d+`)
)

// fixTimes replaces every time with one in the past, and keeps its format.
func fixTimes(text string) string {
	text = timestamp.ReplaceAllString(text, "2026-01-01T00:00:00")
	return fraction.ReplaceAllString(text, "$1.000000")
}
