package sanitize

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mask replaces the values in a message, the longest first.
func Mask(message string, values []string) string {
	for _, value := range slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) }) {
		message = maskValue(message, value)
	}
	return message
}

// maskValue replaces the value in the message. It leaves a very short value where
// that is part of a word, or the message would be unreadable.
func maskValue(message, value string) string {
	const short = 4
	if value == "" {
		return message
	}
	inWord := func(r rune, _ int) bool { return len(value) < short && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	parts := strings.Split(message, value)
	var out strings.Builder
	for i, part := range parts {
		switch {
		case i == 0:
		case inWord(utf8.DecodeLastRuneInString(parts[i-1])) || inWord(utf8.DecodeRuneInString(part)):
			out.WriteString(value)
		default:
			out.WriteString(mask)
		}
		out.WriteString(part)
	}
	return out.String()
}
