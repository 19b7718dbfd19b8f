package printer

import (
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
)

// Colorize colors the mark at the start of each line of a report or a tree, using the terminal's
// own palette. Color is never the only carrier of meaning.
func Colorize(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		mark, size := utf8.DecodeRuneInString(line)
		style := lipgloss.NewStyle()
		switch {
		case !strings.HasPrefix(line[size:], " "):
			size = 0
		case mark == '✓':
			style = style.Foreground(lipgloss.Green)
		case mark == '✗':
			style = style.Foreground(lipgloss.Red).Bold(true)
		case mark == '?':
			style = style.Foreground(lipgloss.Magenta).Bold(true)
		case mark == '…', mark == '~':
			style = style.Foreground(lipgloss.Yellow)
		case strings.ContainsRune(spinner, mark):
			style = style.Foreground(lipgloss.Cyan)
		default:
			size = 0
		}
		if size > 0 {
			out.WriteString(style.Render(line[:size]))
		}
		out.WriteString(line[size:])
	}
	return out.String()
}
