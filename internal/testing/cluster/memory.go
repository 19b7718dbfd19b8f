package cluster

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// PeakMiB returns the peak resident memory of a running process. The peak in an exit status is not
// used, because it starts at the parent's. It skips the test except on Linux.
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
