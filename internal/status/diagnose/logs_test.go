package diagnose

import (
	"strings"
	"testing"
)

func TestLogLinesAreRedactedAndTruncated(t *testing.T) {
	for line, want := range map[string]string{
		"DB_PASSWORD=hunter2 user=shop": "DB_PASSWORD=*** user=shop",
		// The cut falls between the password and its @.
		"token=" + strings.Repeat("a", 8*maxLine-22) + " db://u:hunter2abc@db": "token=*** …",
		"a\xffb":                       "a\uFFFDb",
		strings.Repeat("a", 2*maxLine): strings.Repeat("a", maxLine) + "…",
	} {
		if got := lastLines("\n" + line + "\r\n\n"); len(got) != 1 || got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
