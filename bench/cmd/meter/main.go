//go:build linux

// Command meter runs a program, and writes its CPU time in nanoseconds and its
// peak memory in KiB to a file. A child's peak starts at its parent's, so the
// parent has to be this small.
package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

func main() {
	code, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "meter:", err)
		code = 125
	}
	os.Exit(code)
}

func run(args []string) (int, error) {
	if len(args) < 2 {
		return 0, fmt.Errorf("got %q; give FILE PROGRAM [ARG]", args)
	}
	runtime.LockOSThread() // The child is killed when the thread that started it ends.
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdout, os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	err := cmd.Run()
	if cmd.ProcessState == nil { // It did not start.
		return 0, err
	}
	state := cmd.ProcessState
	usage := fmt.Appendln(nil, int64(state.UserTime()+state.SystemTime()), state.SysUsage().(*syscall.Rusage).Maxrss)
	return state.ExitCode(), os.WriteFile(args[0], usage, 0o600)
}
