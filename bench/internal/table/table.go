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

// page holds every measured figure. Its path starts at the top of the checkout.
const page = "docs/project/benchmarks.md"

// Table is a Markdown table whose first row is the header.
type Table [][]string

// Add appends a row.
func (t *Table) Add(cells ...string) { *t = append(*t, cells) }

// Publish logs the table. With -update, it also writes it between the comments
// <!-- name --> and <!-- /name --> on the benchmarks page.
func (t Table) Publish(tb testing.TB, name string) {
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
	path := filepath.Join(root, page)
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
