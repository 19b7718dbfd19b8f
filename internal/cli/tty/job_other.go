//go:build !linux && !darwin

package tty

import "os"

// Windows has no job control, and echoes only while a program reads. Other systems do without.

func inForeground(*os.File) bool { return true }

func catchSuspend() (caught <-chan os.Signal, release func()) { return nil, func() {} }

func suspend() {}

func muteEcho(*os.File) (restore func()) { return func() {} }
