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

// ansiTerminal returns w if it is a terminal that understands escape sequences, and nil otherwise.
func ansiTerminal(w io.Writer) *os.File {
	file, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	lipgloss.EnableLegacyWindowsANSI(file)
	return file
}
