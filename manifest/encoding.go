package manifest

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\uFEFF"

// toUTF8 undoes what editors and shells do to text when they save it.
func toUTF8(name string, data []byte) ([]byte, error) {
	if wide := wideEncoding(data); wide != nil {
		decoded, err := wide.NewDecoder().Bytes(data)
		// The decoder papers over damage, which shows on the way back.
		if again, _ := wide.NewEncoder().Bytes(decoded); err != nil || !bytes.Equal(again, data) {
			return nil, errorAt(Source{File: name}, "it is damaged UTF-16 or UTF-32, or no text at all; save it as UTF-8")
		}
		data = decoded
	}
	if !utf8.Valid(data) {
		valid := 0
		for r, size := utf8.DecodeRune(data); r != utf8.RuneError || size > 1; r, size = utf8.DecodeRune(data[valid:]) {
			valid += size
		}
		return nil, errorAt(Source{name, lineAt(data, valid)}, "this is not UTF-8, and its encoding cannot be told for sure; save the file as UTF-8")
	}
	// Joining files leaves their marks at the start of a line, and copy leaves a Ctrl-Z.
	data = bytes.ReplaceAll(data, []byte("\n"+byteOrderMark), []byte("\n"))
	return bytes.TrimSuffix(bytes.TrimLeft(data, byteOrderMark), []byte("\x1a")), nil
}

// wideEncoding goes by the byte order mark, or else by the zero bytes of a first character in ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	starts := func(prefix string) bool { return bytes.HasPrefix(data, []byte(prefix)) }
	switch {
	case len(data) < 2:
		return nil
	case starts("\x00\x00"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe\x00\x00"), bytes.HasPrefix(data[1:], []byte("\x00\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\xfe\xff"), data[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case starts("\xff\xfe"), data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return nil
}

func lineAt(data []byte, offset int) int {
	return 1 + bytes.Count(data[:min(offset, len(data))], []byte("\n"))
}
