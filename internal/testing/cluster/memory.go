package cluster

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// PeakMiB is the most that a running process has had in memory. The exit
// status has a peak too, but that starts at the parent's. It skips unless on Linux.
func PeakMiB(t testing.TB, process *os.Process) float64 {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read from Linux's /proc")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	Must(t, err)
	_, field, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(field, &kibibytes)
	Must(t, err)
	return kibibytes / 1024
}
