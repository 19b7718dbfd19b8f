// Command picture records a real run in a pseudo-terminal, and writes it to docs/run.svg.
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

	"github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/pty"
	"github.com/upyet/upyet/wait"
)

const (
	columns, rows = 110, 22
	frameTime     = 300 * time.Millisecond
	command       = "upyet apply -f shop/ --grace 5s"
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
	dir, err := os.MkdirTemp("", "picture")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := brokenShop(filepath.Join(root, "examples", "shop"), filepath.Join(dir, "shop")); err != nil {
		return err
	}
	cluster, err := cluster.Launch(ctx, cluster.Options{RealBackOff: true})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Close()) }()

	cmd := exec.CommandContext(ctx, upyet, strings.Fields(command)[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"TERM=xterm-256color", "KUBECONFIG=" + cluster.Kubeconfig}
	frames, err := record(cmd)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(root, "docs/run.svg"), animation(frames), 0o644)
}

// brokenShop copies the example, with an image for the web server that crashes.
func brokenShop(from, to string) error {
	if err := os.CopyFS(to, os.DirFS(from)); err != nil {
		return err
	}
	web := filepath.Join(to, "web.yaml")
	text, err := os.ReadFile(web)
	if err != nil {
		return err
	}
	return os.WriteFile(web, []byte(strings.ReplaceAll(string(text), "nginx", "crash")), 0o600)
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
			if code := cmd.ProcessState.ExitCode(); code != int(wait.ExitFailed) {
				return nil, fmt.Errorf("upyet exited with code %d:\n%s", code, terminal.Text())
			}
			terminal.Inspect(snap)
			return frames, nil
		}
	}
}
