package tty

import (
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// eraseBelow does what ansi.EraseScreenBelow does, but never from the first column.
const eraseBelow = ansi.EraseLineRight + ansi.SaveCursor + ansi.CUF1 + ansi.EraseScreenBelow + ansi.RestoreCursor

// A screen is a terminal that is never erased from its top left corner. tmux takes that for a clear,
// and first copies the screen to its scrollback. Bubble Tea erases from the region's corner whenever
// the height changes, so a region on the top row would leave a copy each time.
type screen struct{ *os.File }

func (s screen) Write(p []byte) (int, error) { return s.WriteString(string(p)) }

func (s screen) WriteString(text string) (int, error) {
	if _, err := s.File.WriteString(strings.ReplaceAll(text, ansi.EraseScreenBelow, eraseBelow)); err != nil {
		return 0, err
	}
	return len(text), nil
}
