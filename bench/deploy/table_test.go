//go:build linux

package deploy

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tc "github.com/upyet/upyet/internal/testcluster"
)

var update = flag.Bool("update", false, "write the tables into docs/benchmarks.md")

// A table is Markdown, headed by its first row.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

// publish logs the table, and with -update puts it between the docs' two comments of that name.
func (t table) publish(b *testing.B, name string) {
	var text strings.Builder
	for i, row := range t {
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	b.ReportMetric(0, "ns/op")
	if b.Logf("\n%s", &text); !*update {
		return
	}
	root, err := tc.Root()
	tc.Must(b, err)
	path := filepath.Join(root, "docs", "benchmarks.md")
	page, err := os.ReadFile(path)
	tc.Must(b, err)
	opening, closing := "<!-- "+name+" -->\n", "<!-- /"+name+" -->\n"
	before, rest, _ := strings.Cut(string(page), opening)
	_, after, found := strings.Cut(rest, closing)
	if !found {
		b.Fatalf("%s lacks %q and %q", path, opening, closing)
	}
	tc.Must(b, os.WriteFile(path, []byte(before+opening+text.String()+closing+after), 0o600))
}

func median[T any, V cmp.Ordered](list []T, of func(T) V) V {
	values := make([]V, len(list))
	for i, item := range list {
		values[i] = of(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// typical has the median of each figure.
func typical(runs []result) result {
	return result{
		wall: median(runs, func(r result) time.Duration { return r.wall }), cpu: median(runs, func(r result) time.Duration { return r.cpu }),
		requests: median(runs, func(r result) int64 { return r.requests }), bytes: median(runs, func(r result) int64 { return r.bytes }),
		peakKiB: median(runs, func(r result) int64 { return r.peakKiB }),
	}
}

func costHead(first string, more ...string) table {
	return table{append([]string{first, "Wall time", "CPU time", "Requests", "Bytes", "Peak memory"}, more...)}
}

func (r result) cost(name string, more ...string) []string {
	return append([]string{name, seconds(r.wall), seconds(r.cpu), fmt.Sprint(r.requests), fmt.Sprintf("%d KiB", r.bytes>>10), fmt.Sprintf("%d MiB", r.peakKiB>>10)}, more...)
}

func (r result) against(base result) []string {
	return []string{"times as much", ratio(r.wall, base.wall), ratio(r.cpu, base.cpu), ratio(r.requests, base.requests), ratio(r.bytes, base.bytes), ratio(r.peakKiB, base.peakKiB)}
}

func seconds(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }
