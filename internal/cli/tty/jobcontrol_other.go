//go:build !linux && !darwin

package tty

import "os"

// Windows has no job control, and echoes input only while a program reads it. On other systems neither is handled.

func inForeground(*os.File) bool { return true }

func notifySuspend() (suspended <-chan os.Signal, release func()) { return nil, func() {} }

func suspend() {}

func disableEcho(*os.File) (restore func()) { return func() {} }
