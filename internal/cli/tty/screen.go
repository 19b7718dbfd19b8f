// Package tty keeps a picture that changes at the bottom of a terminal. It
// never reads the terminal, so stdin stays free and keys keep their meaning.
package tty

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

func terminalOf(w io.Writer) *os.File {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	return file
}

// Of gives the terminal that w is, or nil if a picture has no place there: it
// cannot move its cursor, it is a CI job's log, or another job has it.
func Of(w io.Writer) *os.File {
	file := terminalOf(w)
	if file == nil || !slices.Contains([]string{"", "0", "false"}, os.Getenv("CI")) || !inForeground(file) {
		return nil
	}
	return file
}

// Colours reports whether w shows them, and NO_COLOR allows them.
func Colours(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && terminalOf(w) != nil }

// Screen is safe for concurrent use.
type Screen struct {
	Terminal *os.File
	// Draw gives the picture for a window of that size.
	Draw func(width, height int) string

	begin   sync.Once
	cancel  context.CancelFunc
	tending sync.WaitGroup

	mu sync.Mutex
	// shown is nil while there is no picture.
	shown *picture
}

// Show begins to draw, unless it has done so before, or Erase came first. It stops
// when the context ends, so that a second interrupt finds the terminal restored.
func (s *Screen) Show(ctx context.Context) {
	s.begin.Do(func() {
		ctx, s.cancel = context.WithCancel(ctx)
		s.tending.Go(func() { s.tend(ctx) })
	})
}

// Erase removes the picture for good.
func (s *Screen) Erase() {
	s.begin.Do(func() { s.cancel = func() {} })
	s.cancel()
	s.tending.Wait()
}

// tend takes the picture away while the job is stopped or in the background.
func (s *Screen) tend(ctx context.Context) {
	suspended, release := catchSuspend()
	defer release()
	defer s.set(false)
	for ticks := time.Tick(redrawEvery); ctx.Err() == nil; {
		s.set(inForeground(s.Terminal))
		select {
		case <-suspended:
			s.set(false)
			suspend()
			<-time.After(redrawEvery) // The signal arrives meanwhile.
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

func (s *Screen) set(shown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case shown && s.shown == nil:
		s.shown = show(s.Terminal, s.Draw)
	case !shown && s.shown != nil:
		s.shown.erase()
		s.shown = nil
	}
}

// Write puts whole lines above the picture.
func (s *Screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.shown != nil && s.shown.printAbove(string(p)) {
		return len(p), nil
	}
	return s.Terminal.Write(p)
}
