package printer

import (
	"strings"
	"unicode/utf8"

	"charm.land/lipgloss/v2"
)

// Paint colours the mark that begins each line of a report or a tree, with the
// terminal's own palette. No meaning rests on a colour alone.
func Paint(text string) string {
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
