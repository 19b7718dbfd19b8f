package diagnose

import (
	"strings"
	"testing"
)

func TestLogLinesAreRedactedAndTruncated(t *testing.T) {
	for line, want := range map[string]string{
		"dial postgres://shop:p@ss@db:5432/shop failed": "dial postgres://shop:***@db:5432/shop failed",
		"GET http://db:5432/a@b":                        "GET http://db:5432/a@b",
		"Authorization: Bearer abcdef0123456789":        "Authorization: Bearer ***",
		"DB_PASSWORD=hunter2 user=shop":                 "DB_PASSWORD=*** user=shop",
		`{"token": "abc", "level": "error"}`:            `{"token": "***", "level": "error"}`,
		`level=error password="hunter2" DB_TOKEN: x`:    `level=error password="***" DB_TOKEN: ***`,
		`"client_secret" : "x", {\"password\":\"x\"}`:   `"client_secret" : "***", {\"password\":\"***\"}`,
		"cannot get the secret: forbidden":              "cannot get the secret: forbidden",
		"got eyJhbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln":  "got ***",
		`secret "db" not found; password is not set`:    `secret "db" not found; password is not set`,
		"a\xffb":                       "a\uFFFDb",
		strings.Repeat("a", 2*maxLine): strings.Repeat("a", maxLine) + "…",
	} {
		if got := lastLines("\n" + line + "\r\n\n"); len(got) != 1 || got[0] != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
