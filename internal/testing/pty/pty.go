// Package pty runs a program in a real pseudo-terminal, and emulates the screen that a user would see.
package pty

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// Terminal is a pseudo-terminal with an emulator behind it.
type Terminal struct {
	cmd   *exec.Cmd
	pty   *os.File
	drawn chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      bytes.Buffer
	// replies holds the emulator's replies to the program's queries.
	replies bytes.Buffer
	clears  int
}

// Start runs cmd with a new pseudo-terminal as its controlling terminal, and as each of its streams
// that is not set.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	t := &Terminal{cmd: cmd, drawn: make(chan struct{}), emulator: vt.NewEmulator(width, height)}
	t.emulator.RegisterCsiHandler('J', t.countClear)
	var err error
	t.pty, err = pty.StartWithSize(cmd, size(width, height))
	if err != nil {
		return nil, err
	}
	replied := make(chan struct{})
	go func() {
		defer close(replied)
		_, _ = io.Copy(&t.replies, t.emulator)
	}()
	go func() {
		defer close(t.drawn)
		_, _ = io.Copy(display{t}, t.pty) // It ends with an error once the program has gone.
		_ = t.emulator.InputPipe().(io.Closer).Close()
		<-replied
	}()
	return t, nil
}

// countClear counts an erase from the top left corner of a screen that has text, and leaves it to the emulator.
func (t *Terminal) countClear(params ansi.Params) (handled bool) {
	mode, _, _ := params.Param(0, 0)
	if cursor := t.emulator.CursorPosition(); mode == 0 && cursor.X == 0 && cursor.Y == 0 && strings.TrimSpace(t.emulator.String()) != "" {
		t.clears++
	}
	return false
}

func size(width, height int) *pty.Winsize {
	return &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}
}

type display struct{ *Terminal }

func (d display) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.raw.Write(p)
	return d.emulator.Write(p)
}

// Inspect calls f with the emulator, which does not change during the call.
func (t *Terminal) Inspect(f func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f(t.emulator)
}

// Text returns the window's lines, without trailing blanks.
func (t *Terminal) Text() (text string) {
	t.Inspect(func(e *vt.Emulator) {
		for line := range strings.Lines(e.String()) {
			text += strings.TrimRight(line, " \n") + "\n"
		}
	})
	return strings.TrimRight(text, "\n")
}

// Raw returns everything that the program has written.
func (t *Terminal) Raw() (raw string) {
	t.Inspect(func(*vt.Emulator) { raw = t.raw.String() })
	return raw
}

// HasScrollback reports whether any text has gone to the scrollback, or would have in tmux, which
// copies the screen there before an erase from its top left corner.
func (t *Terminal) HasScrollback() (has bool) {
	t.Inspect(func(e *vt.Emulator) { has = e.ScrollbackLen() > 0 || t.clears > 0 })
	return has
}

// Type sends keystrokes.
func (t *Terminal) Type(keys string) error {
	_, err := t.pty.WriteString(keys)
	return err
}

// Resize changes the window's size.
func (t *Terminal) Resize(width, height int) error {
	t.Inspect(func(e *vt.Emulator) { e.Resize(width, height) })
	return pty.Setsize(t.pty, size(width, height))
}

// Wait blocks until the program has exited and its output is drawn. It returns the terminal's
// replies to the program's queries, which a real shell would show at its prompt.
func (t *Terminal) Wait() (replies string, err error) {
	err = t.cmd.Wait()
	<-t.drawn
	_ = t.pty.Close()
	return t.replies.String(), err
}
