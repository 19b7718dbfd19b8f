// Package tty detects what a terminal supports, and redraws a live region at the bottom of it.
// It never reads from the terminal, so stdin stays free and keys keep their usual meaning.
package tty

import (
	"io"
	"os"
	"slices"

	"charm.land/lipgloss/v2"
	"golang.org/x/term"
)

// Interactive returns w as a terminal on which a LiveRegion can be drawn. It returns nil if w
// cannot move its cursor, if it is the log of a CI job, or if this process is in the background.
func Interactive(w io.Writer) *os.File {
	file := ansiTerminal(w)
	if file == nil || !slices.Contains([]string{"", "0", "false"}, os.Getenv("CI")) || !inForeground(file) {
		return nil
	}
	return file
}

// SupportsColor reports whether w can show colors, and NO_COLOR allows them.
func SupportsColor(w io.Writer) bool { return os.Getenv("NO_COLOR") == "" && ansiTerminal(w) != nil }

// Width returns the number of columns of w, or 0 if it is not a terminal or has no size.
func Width(w io.Writer) int {
	file := terminalOf(w)
	if file == nil {
		return 0
	}
	width, _, _ := term.GetSize(int(file.Fd()))
	return width
}

// ansiTerminal returns w if it is a terminal that understands escape sequences, and nil otherwise.
func ansiTerminal(w io.Writer) *os.File {
	file := terminalOf(w)
	if file == nil || os.Getenv("TERM") == "dumb" {
		return nil
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	return file
}

// terminalOf returns the terminal that w is or wraps, or nil.
func terminalOf(w io.Writer) *os.File {
	if wrapper, ok := w.(interface{ Unwrap() io.Writer }); ok {
		w = wrapper.Unwrap()
	}
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return file
}
