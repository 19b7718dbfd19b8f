package compat

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/golden"
)

// volatile matches the JSON values that differ between runs or machines.
var volatile = regexp.MustCompile(`("(?:uid|resourceVersion|version|goVersion|platform)": ?)"[^"]+"`)

// TestGoldenCommands holds each command's stdout and exit code. The commands of one file run in order.
func TestGoldenCommands(t *testing.T) {
	t.Parallel()
	e := newEnv(t)
	const both = " --contexts east,west"
	for _, file := range []struct {
		name     string
		commands []string
	}{
		{"version", []string{"version -o json"}},
		{"rules", []string{
			"rules -o json Deployment.apps Unheard.example.com",
			"rules -o json --rules rules Cache.example.com Queue.example.com Topic.example.com Anything.example.org",
			"rules --rules rules Cache.example.com",
			"status -o json --local -f caches.yaml --rules rules --grace 0",
			"rules -o json --rules settings.yaml",
		}},
		{"diff", []string{"diff -o json -f settings.yaml", "diff -o json -f settings.yaml" + both}},
		{"apply", []string{
			"apply -o json -f settings.yaml --dry-run",
			"apply -o json -f settings.yaml",
			"apply -o json -f settings.yaml" + both + " --waves 1",
			"apply -o json -f settings.yaml -f alias.yaml --skip cm/settings",
			"apply -o json -f absent.yaml",
		}},
		{"wait", []string{
			"wait -o json cm/settings",
			"wait -o jsonl cm/settings",
			"wait -o json --for deleted cm/absent",
			"wait -o json --strict svc/alias",
		}},
		{"status", []string{
			"status -o json cm/absent",
			"status -o json cm -l app=absent",
			"status -o json cm/settings" + both,
			"status -o jsonl cm/settings",
			"status -o json --local -f crashing.yaml --grace 0",
		}},
		{"apis", []string{
			"apis -o json deployments.apps",
			"apis -o jsonl deployments.apps Unheard.example.com",
			"apis -o json deployments.apps" + both,
		}},
		{"get", []string{"get -o json cm/settings", "get -o jsonl cm/settings" + both, "get -o json cm/absent"}},
	} {
		var got strings.Builder
		for _, args := range file.commands {
			stdout, code := e.run(args)
			got.WriteString(transcript(args, stdout, code))
		}
		golden.Check(t, "testdata/commands/"+file.name+".golden", got.String())
	}
	golden.Check(t, "testdata/commands/get-watch.golden", e.firstEvent("get -o jsonl cm/settings --watch"))
}

// firstEvent returns the transcript of a command that is interrupted after its first line.
func (e *env) firstEvent(args string) string {
	cmd := e.command(args)
	stdout, err := cmd.StdoutPipe()
	tc.Must(e.t, err)
	tc.Must(e.t, cmd.Start())
	line, err := bufio.NewReader(stdout).ReadString('\n')
	tc.Must(e.t, err)
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		e.t.Skipf("a process cannot be interrupted here: %v", err)
	}
	_ = cmd.Wait() // The transcript has the exit code.
	return transcript(args, line, cmd.ProcessState.ExitCode())
}

func transcript(args, stdout string, code int) string {
	return fmt.Sprintf("$ upyet %s\n%sexit %d\n\n", args, fixTimes(volatile.ReplaceAllString(stdout, `$1"…"`)), code)
}
