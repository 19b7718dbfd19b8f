package printer

import (
	"io"
	"sync"
	"time"
)

// heartbeatAfter is the longest that plain progress stays silent. Some CI systems end a job that prints nothing.
const heartbeatAfter = 10 * time.Second

// Pulse passes lines on, and adds a heartbeat whenever they pause.
type Pulse struct {
	mu      sync.Mutex
	out     io.Writer
	timer   *time.Timer
	stopped bool
}

// StartPulse returns a Pulse that has to be stopped.
func StartPulse(out io.Writer, began time.Time, heartbeat func() string) *Pulse {
	p := &Pulse{out: out}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeatAfter, func() { printProgress(p, time.Since(began), heartbeat()) })
	return p
}

func (p *Pulse) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stopped {
		return len(line), nil
	}
	p.timer.Reset(heartbeatAfter)
	return p.out.Write(line)
}

// Stop returns once nothing more will be written.
func (p *Pulse) Stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.timer.Stop()
}
