// Command dev runs the checkout's everyday jobs with nothing but Go.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/upyet/upyet/internal/dev/tour"
	"github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

const usage = `usage: go run ./internal/dev COMMAND

  demo [ARGS]   start a sandbox, and run "upyet ARGS" on it; by default, deploy and break examples/chart
  build         build bin/upyet and bin/sandbox
  test [FLAGS]  test every module; the flags go to "go test"`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	var exit *exec.ExitError
	switch {
	case errors.As(err, &exit):
		os.Exit(max(exit.ExitCode(), 1))
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
}

func run(ctx context.Context, args []string) error {
	root, err := cluster.Root()
	if err != nil {
		return err
	}
	switch {
	case len(args) == 0:
	case args[0] == "demo":
		return demo(ctx, root, args[1:])
	case args[0] == "test":
		return test(ctx, root, args[1:])
	case args[0] == "build":
		_, err := build(ctx)
		return err
	}
	return errors.New(usage)
}

// build returns the path of upyet, and tells package cluster where the sandbox is.
func build(ctx context.Context) (string, error) {
	fmt.Fprintln(os.Stderr, "Building upyet and the sandbox. The first time, this can take 15 minutes on two cores.")
	sandbox, err := cluster.Sandbox(ctx)
	if err != nil {
		return "", err
	}
	if err := os.Setenv(cluster.BinaryVariable, sandbox); err != nil {
		return "", err
	}
	return cluster.Build(ctx, "cmd/upyet", os.Stderr)
}

func demo(ctx context.Context, root string, args []string) error {
	upyet, err := build(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Starting a real control plane. Its node is simulated, and runs no container.")
	cluster, err := cluster.Launch(ctx, cluster.Options{RealBackOff: true})
	if err != nil {
		return err
	}
	upyetIn := func(dir string, args []string) error {
		fmt.Fprintln(os.Stderr, "\n$ upyet", strings.Join(args, " "))
		cmd := command(ctx, dir, upyet, args...)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig)
		return cmd.Run()
	}
	if len(args) > 0 {
		return errors.Join(upyetIn("", args), cluster.Close())
	}
	for _, step := range tour.Steps() {
		err = upyetIn(root, strings.Fields(step.Args))
		if exit, exited := errors.AsType[*exec.ExitError](err); exited && exit.ExitCode() == int(step.ExitCode) {
			err = nil
		} else if err == nil && step.ExitCode != wait.ExitOK {
			err = fmt.Errorf("upyet should have exited with code %d", step.ExitCode)
		}
		if err != nil {
			break
		}
	}
	return errors.Join(err, cluster.Close())
}

func test(ctx context.Context, root string, flags []string) error {
	if _, err := build(ctx); err != nil {
		return err
	}
	nested, err := filepath.Glob(filepath.Join(root, "*", "go.mod"))
	if err != nil {
		return err
	}
	var failures []error
	for _, module := range append([]string{filepath.Join(root, "go.mod")}, nested...) {
		dir := filepath.Dir(module)
		// Results are not cached, as they depend on the sandbox's binary. The
		// tests mostly wait for a cluster, so more run at once than there are cores.
		args := append([]string{"test", "./...", "-count=1", "-parallel=8", "-p=3"}, flags...)
		if dir == filepath.Join(root, "sandbox") {
			args = append(args, cluster.SandboxFlags()...)
		}
		failures = append(failures, command(ctx, dir, "go", args...).Run())
	}
	return errors.Join(failures...)
}

func command(ctx context.Context, dir, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return nil } // The terminal has interrupted it too, and it has a last report to print.
	return cmd
}
