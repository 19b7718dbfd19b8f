// Package sanitize keeps text from a cluster or a user from acting on a terminal or a CI runner.
package sanitize

import (
	"fmt"
	"strings"
	"unicode"
)

var ciMarkers = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")

// Line makes text safe for one line of a terminal or a CI log. Control
// characters, which start escape sequences and new lines, are spelled out, and
// so are those that reorder text. The two markers that CI runners obey in the
// middle of a line are broken up.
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

// LineStart is for a line that begins with clean text from outside. A CI runner obeys one that begins with two colons.
func LineStart(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", ": :", 1)
	}
	return line
}
