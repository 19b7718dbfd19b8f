package manifest

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const byteOrderMark = "\uFEFF"

// toUTF8 returns the text of a file in UTF-8, or in UTF-16 with a byte order
// mark. Anything else is an error: it never guesses, and never replaces a character.
func toUTF8(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &Error{Source: Source{File: name}, Err: err}
	}
	if err := checkText(name, text); err != nil {
		return nil, err
	}
	if !utf8.Valid(data) && hasReplacements(data, text) {
		return nil, errorAt(Source{File: name}, "it is damaged UTF-16, or no text at all; save it as UTF-8")
	}
	// Joining files leaves their marks at the start of a line, and Windows' copy leaves a Ctrl-Z.
	text = bytes.ReplaceAll(text, []byte("\n"+byteOrderMark), []byte("\n"))
	return bytes.TrimSuffix(bytes.TrimLeft(text, byteOrderMark), []byte("\x1a")), nil
}

// checkText returns an error for the first byte that is zero or is not valid UTF-8.
func checkText(name string, text []byte) error {
	for offset := 0; offset < len(text); {
		r, size := utf8.DecodeRune(text[offset:])
		switch {
		case r == 0:
			return errorAt(Source{name, lineAt(text, offset)}, "this has a zero byte, as UTF-32 and UTF-16 with no byte order mark do; save the file as UTF-8")
		case r == utf8.RuneError && size == 1:
			return errorAt(Source{name, lineAt(text, offset)}, "this is not UTF-8, and its encoding cannot be told for sure; save the file as UTF-8")
		}
		offset += size
	}
	return nil
}

// hasReplacements reports whether text has more U+FFFD than the UTF-16 that it
// was decoded from. The decoder writes one for each invalid sequence, and returns no error.
func hasReplacements(utf16, text []byte) bool {
	added := bytes.Count(text, []byte("\uFFFD"))
	for unit := range slices.Chunk(utf16, 2) {
		if string(unit) == "\xff\xfd" || string(unit) == "\xfd\xff" {
			added--
		}
	}
	return added > 0
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}
