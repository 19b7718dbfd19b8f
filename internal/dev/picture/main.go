// Command picture records the demo in a pseudo-terminal, and writes it to docs/run.svg.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/vt"

	"github.com/upyet/upyet/internal/dev/tour"
	"github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/pty"
)

const (
	columns, rows = 132, 46
	frameTime     = 500 * time.Millisecond
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (err error) {
	root, err := cluster.Root()
	if err != nil {
		return err
	}
	upyet, err := cluster.Build(ctx, "cmd/upyet", os.Stderr)
	if err != nil {
		return err
	}
	cluster, err := cluster.Launch(ctx, cluster.Options{RealBackOff: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	var script []string
	for _, step := range tour.Steps() {
		script = append(script, fmt.Sprintf("echo '$ upyet %[1]s'; upyet %[1]s; [ $? = %[2]d ] || exit 1", step.Args, step.ExitCode))
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", strings.Join(script, "; echo; "))
	cmd.Dir, cmd.Env = root, []string{"TERM=xterm-256color", "PATH=" + filepath.Dir(upyet), "KUBECONFIG=" + cluster.Kubeconfig}
	frames, err := record(cmd)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, "docs/run.svg"), animation(frames), 0o644)
}

func record(cmd *exec.Cmd) (frames []string, err error) {
	terminal, err := pty.Start(cmd, columns, rows)
	if err != nil {
		return nil, err
	}
	ended := make(chan error)
	go func() {
		_, err := terminal.Wait()
		ended <- err
	}()
	snap := func(e *vt.Emulator) { frames = append(frames, frame(e)) }
	for ticks := time.Tick(frameTime); ; {
		select {
		case <-ticks:
			terminal.Inspect(snap)
		case <-ended:
			if code := cmd.ProcessState.ExitCode(); code != 0 {
				return nil, fmt.Errorf("upyet exited with another code than it should:\n%s", terminal.Text())
			}
			terminal.Inspect(snap)
			return frames, nil
		}
	}
}
