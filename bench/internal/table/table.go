// Package table puts measured results into the docs.
package table

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var update = flag.Bool("update", false, "write the tables into the docs")

// Table is Markdown, headed by its first row.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// Publish logs the table, and with -update puts it between the two comments of that name on a page of the docs.
func (t Table) Publish(tb testing.TB, page, name string) {
	var text strings.Builder
	for i, row := range t {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	tb.Logf("\n%s", &text)
	if !*update {
		return
	}
	root, err := tc.Root()
	tc.Must(tb, err)
	path := filepath.Join(root, "docs", page)
	old, err := os.ReadFile(path)
	tc.Must(tb, err)
	opening, closing := "<!-- "+name+" -->\n", "<!-- /"+name+" -->\n"
	before, rest, _ := strings.Cut(string(old), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		tb.Fatalf("%s lacks %q and %q", path, opening, closing)
	}
	tc.Must(tb, os.WriteFile(path, []byte(before+opening+text.String()+closing+after), 0o600))
}
