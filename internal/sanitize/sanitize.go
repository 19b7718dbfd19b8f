// Package sanitize makes untrusted text safe to print, so that it cannot control a terminal or a CI runner,
// and does not give a credential away.
package sanitize

import (
	"fmt"
	"strings"
	"unicode"
)

var ciMarkers = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")

// Line makes text safe for one line of a terminal or a CI log. Tabs and line breaks become spaces.
// Other control characters, and those that reorder text, are escaped as \uXXXX. The two markers
// that CI runners obey in the middle of a line are broken up with a space.
func Line(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r == '\t' || r == '\n' || r == '\r':
			out.WriteByte(' ')
		case IsControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return ciMarkers.Replace(out.String())
}

// IsControl reports whether r starts an escape sequence or a new line, or reorders text.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// LineStart breaks up a leading "::", which GitHub Actions would read as a command. Use it on a
// line that starts with untrusted text, after Line.
func LineStart(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", ": :", 1)
	}
	return line
}
