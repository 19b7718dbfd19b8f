// Package pty runs a program in a real pseudo-terminal, and shows what a person would see there.
package pty

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"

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
	// answers are what the emulator has replied to queries.
	answers bytes.Buffer
}

// Start gives the command the terminal as its controlling one, and for each of its streams that is not set.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	t := &Terminal{cmd: cmd, drawn: make(chan struct{}), emulator: vt.NewEmulator(width, height)}
	var err error
	if t.pty, err = pty.StartWithSize(cmd, size(width, height)); err != nil {
		return nil, err
	}
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = io.Copy(&t.answers, t.emulator)
	}()
	go func() {
		defer close(t.drawn)
		_, _ = io.Copy(display{t}, t.pty) // It ends with an error once the program has gone.
		_ = t.emulator.InputPipe().(io.Closer).Close()
		<-answered
	}()
	return t, nil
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

// Look lends out the emulator, while nothing is drawn.
func (t *Terminal) Look(at func(*vt.Emulator)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at(t.emulator)
}

// Text is the window's lines, without the blanks at their ends.
func (t *Terminal) Text() (text string) {
	t.Look(func(e *vt.Emulator) {
		for line := range strings.Lines(e.String()) {
			text += strings.TrimRight(line, " \n") + "\n"
		}
	})
	return strings.TrimRight(text, "\n")
}

// Raw is all that the program has written.
func (t *Terminal) Raw() (raw string) {
	t.Look(func(*vt.Emulator) { raw = t.raw.String() })
	return raw
}

// Type presses keys.
func (t *Terminal) Type(keys string) error {
	_, err := t.pty.WriteString(keys)
	return err
}

// Resize changes the window.
func (t *Terminal) Resize(width, height int) error {
	t.Look(func(e *vt.Emulator) { e.Resize(width, height) })
	return pty.Setsize(t.pty, size(width, height))
}

// Wait returns when the program has ended and all is drawn. It gives the terminal's
// answers to the program's queries, which would come out at the shell's prompt.
func (t *Terminal) Wait() (answers string, err error) {
	err = t.cmd.Wait()
	<-t.drawn
	_ = t.pty.Close()
	return t.answers.String(), err
}
