//go:build linux || darwin

package tty

import (
	"os"
	"os/signal"

	"github.com/charmbracelet/x/termios"
	"golang.org/x/sys/unix"
)

// inForeground reports whether this process is the terminal's foreground job. That is also true for
// a terminal other than its controlling one, where job control does not apply.
func inForeground(terminal *os.File) bool {
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err != nil || group == 0 || group == unix.Getpgrp()
}

func notifySuspend() (suspended <-chan os.Signal, release func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGTSTP)
	return signals, func() { signal.Stop(signals) }
}

// suspend stops the process with SIGTTIN. Go never restores the default action of SIGTSTP, and
// SIGSTOP would also stop a job that has no shell to continue it, as under ssh -t.
func suspend() { _ = unix.Kill(os.Getpid(), unix.SIGTTIN) }

// disableEcho turns the terminal's echo off. Typed input stays queued for the shell to read later.
func disableEcho(terminal *os.File) (restore func()) {
	fd := int(terminal.Fd())
	state, err := termios.GetTermios(fd)
	if err != nil || state.Lflag&unix.ECHO == 0 {
		return func() {}
	}
	set := func(on bool) {
		//nolint:unconvert // The speeds are wider on macOS.
		_ = termios.SetTermios(fd, uint32(state.Ispeed), uint32(state.Ospeed), nil, nil, nil, nil, map[termios.L]bool{termios.ECHO: on})
	}
	set(false)
	return func() {
		if inForeground(terminal) { // Otherwise the shell has set its own modes, and this would stop the job.
			set(true)
		}
	}
}
