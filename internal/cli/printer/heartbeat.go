package printer

import (
	"io"
	"sync"
	"time"
)

// heartbeatInterval is the longest silence in plain progress output. Some CI systems kill a job
// that prints nothing.
const heartbeatInterval = 10 * time.Second

// HeartbeatWriter forwards writes, and prints a heartbeat line whenever there has been none for a while.
type HeartbeatWriter struct {
	mu      sync.Mutex
	out     io.Writer
	timer   *time.Timer
	stopped bool
}

// NewHeartbeatWriter returns a running HeartbeatWriter. The caller must call Stop.
func NewHeartbeatWriter(out io.Writer, started time.Time, heartbeat func() string) *HeartbeatWriter {
	w := &HeartbeatWriter{out: out}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.timer = time.AfterFunc(heartbeatInterval, func() { printProgress(w, time.Since(started), heartbeat()) })
	return w
}

func (w *HeartbeatWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.stopped {
		return len(line), nil
	}
	w.timer.Reset(heartbeatInterval)
	return w.out.Write(line)
}

// Stop returns once nothing more will be written.
func (w *HeartbeatWriter) Stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.timer.Stop()
}
