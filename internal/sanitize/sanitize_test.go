package sanitize_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/upyet/upyet/internal/sanitize"
)

func TestLine(t *testing.T) {
	for name, c := range map[string]struct{ in, want string }{
		"ordinary text is unchanged":   {`✓ 漢字 a\b ## [x] ::`, `✓ 漢字 a\b ## [x] ::`},
		"whitespace becomes spaces":    {"a\tb\r\nc", "a b  c"},
		"an escape sequence":           {"\x1b[2J", `\u001b[2J`},
		"NUL, DEL and an 8-bit CSI":    {"\x00\x7f\u009b", `\u0000\u007f\u009b`},
		"a bidirectional override":     {"a\u202eb", `a\u202eb`},
		"Unicode's line separators":    {"a\u2028b\u2029c", `a\u2028b\u2029c`},
		"a raw CSI byte is not UTF-8":  {"a\x9bb", "a\ufffdb"},
		"GitHub's old command marker":  {"a ##[error]b", "a ## [error]b"},
		"Azure Pipelines' own command": {"a ##vso[task.complete]", "a ## vso[task.complete]"},
	} {
		if got := sanitize.Line(c.in); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestLineStart(t *testing.T) {
	for in, want := range map[string]string{
		"::error::x":   ": :error::x",
		"  ::error::x": "  : :error::x",
		"a ::error::x": "a ::error::x",
		":a":           ":a",
	} {
		if got := sanitize.LineStart(in); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestSanitizedTextIsInertAndStable(t *testing.T) {
	pieces := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"#", "[", "vso[", ":", "::", " ", "\n", "\x1b", "\x9b", "\u202e", "\u2028"}))
	rapid.Check(t, func(t *rapid.T) {
		got := sanitize.LineStart(sanitize.Line(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")))
		if !utf8.ValidString(got) || strings.ContainsFunc(got, unicode.IsControl) || strings.ContainsAny(got, "\u202e\u2028") {
			t.Fatalf("%q can control a terminal", got)
		}
		if strings.Contains(got, "##[") || strings.Contains(got, "##vso[") || strings.HasPrefix(strings.TrimSpace(got), "::") {
			t.Fatalf("%q holds a command for a CI runner", got)
		}
		if again := sanitize.LineStart(sanitize.Line(got)); again != got {
			t.Fatalf("a second pass changed %q to %q", got, again)
		}
	})
}
