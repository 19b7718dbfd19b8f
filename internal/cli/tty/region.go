package tty

import (
	"context"
	"os"
	"sync"
	"time"
)

// A LiveRegion is the last lines of a terminal, redrawn in place. It is safe for concurrent use.
type LiveRegion struct {
	Terminal *os.File
	// Draw returns the region's content for a window of the given size.
	Draw func(width, height int) string

	once   sync.Once
	cancel context.CancelFunc
	wg     sync.WaitGroup

	mu sync.Mutex
	// renderer is nil while the region is hidden.
	renderer *renderer
}

// Start starts drawing, unless Start or Stop has already been called. Drawing stops when ctx is
// done, so that the terminal is restored before a second interrupt kills the process.
func (r *LiveRegion) Start(ctx context.Context) {
	r.once.Do(func() {
		ctx, r.cancel = context.WithCancel(ctx)
		r.wg.Go(func() { r.run(ctx) })
	})
}

// Stop begins to erase the region permanently. It does not wait for the terminal.
func (r *LiveRegion) Stop() {
	r.once.Do(func() { r.cancel = func() {} })
	r.cancel()
}

// Wait blocks until a stopped region is erased, which takes as long as Ctrl-S holds the terminal's output.
func (r *LiveRegion) Wait() { r.wg.Wait() }

// run draws the region until ctx is done, and hides it while the process is suspended or in the background.
func (r *LiveRegion) run(ctx context.Context) {
	suspended, release := notifySuspend()
	defer release()
	defer r.setVisible(ctx, false)
	for ticks := time.Tick(redrawInterval); ctx.Err() == nil; {
		r.setVisible(ctx, inForeground(r.Terminal))
		select {
		case <-suspended:
			r.setVisible(ctx, false)
			suspend()
			<-time.After(redrawInterval) // The stop signal is delivered during this pause.
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func (r *LiveRegion) setVisible(ctx context.Context, visible bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case visible && r.renderer == nil:
		r.renderer = startRenderer(ctx, r.Terminal, r.Draw)
	case !visible && r.renderer != nil:
		r.renderer.stop()
		r.renderer = nil
	}
}

// Write prints whole lines above the region.
func (r *LiveRegion) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.renderer != nil && r.renderer.printAbove(string(p)) {
		return len(p), nil
	}
	return r.Terminal.Write(p)
}
