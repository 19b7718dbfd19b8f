// Package component is the child side of the sandbox: it turns this process
// into etcd, the API server or the controller manager. Each needs a process of
// its own, because they keep signal handlers, feature gates and registries in
// globals, and exit on failure.
package component

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/upyet/upyet/sandbox/internal/plane"
)

// Run takes the sandbox's directory, a program and the program's flags, and
// returns an exit code. The program is a linked component's name, or an
// absolute path.
func Run(args []string) int {
	if len(args) < 2 {
		return fail(fmt.Errorf("%s is for the sandbox's own use", plane.ChildCommand))
	}
	dir, program, flags := args[0], args[1], args[2:]
	if filepath.IsAbs(program) {
		return supervise(dir, program, flags)
	}

	go obeyParent(dir, func() {})
	return runLinked(plane.Component(program), flags)
}

// supervise ties the life of a program that is not linked to this process.
func supervise(dir, program string, flags []string) int {
	cmd := exec.Command(program, flags...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Start(); err != nil {
		return fail(err)
	}
	killed, exited := make(chan struct{}), make(chan struct{})
	go obeyParent(dir, func() {
		close(killed)
		_ = cmd.Process.Kill()
		<-exited
	})
	err := cmd.Wait()
	close(exited)
	select {
	case <-killed:
		select {} // obeyParent ends the process once it has cleaned up.
	default:
		return fail(fmt.Errorf("%s ended: %w", program, err))
	}
}

// obeyParent ends the process, as abruptly as a crash, when the parent writes
// to stdin. If stdin closes instead, the parent was killed and cannot remove
// the directory any more.
func obeyParent(dir string, kill func()) {
	_, err := os.Stdin.Read(make([]byte, 1))
	kill()
	if err != nil {
		plane.RemoveDir(dir)
	}
	os.Exit(0)
}

func fail(err error) int {
	fmt.Fprintln(os.Stderr, "sandbox:", err)
	return 1
}
