//go:build linux

package deploy

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/upyet/upyet/bench/internal/table"
)

func publish(b *testing.B, rows table.Table, name string) {
	b.ReportMetric(0, "ns/op")
	rows.Publish(b, name)
}

func median[T any, V cmp.Ordered](list []T, of func(T) V) V {
	values := make([]V, len(list))
	for i, item := range list {
		values[i] = of(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// medians returns the median of each measurement.
func medians(runs []result) result {
	return result{
		wall: median(runs, func(r result) time.Duration { return r.wall }), cpu: median(runs, func(r result) time.Duration { return r.cpu }),
		requests: median(runs, func(r result) int64 { return r.requests }), bytes: median(runs, func(r result) int64 { return r.bytes }),
		peakKiB: median(runs, func(r result) int64 { return r.peakKiB }),
	}
}

func costHeader(first string, more ...string) table.Table {
	return table.Table{append([]string{first, "Wall time", "CPU time", "Requests", "Bytes", "Peak memory"}, more...)}
}

func (r result) costRow(name string, more ...string) []string {
	return append([]string{name, seconds(r.wall), seconds(r.cpu), fmt.Sprint(r.requests), fmt.Sprintf("%d KiB", r.bytes>>10), fmt.Sprintf("%d MiB", r.peakKiB>>10)}, more...)
}

func (r result) ratioRow(base result) []string {
	return []string{"times as much", ratio(r.wall, base.wall), ratio(r.cpu, base.cpu), ratio(r.requests, base.requests), ratio(r.bytes, base.bytes), ratio(r.peakKiB, base.peakKiB)}
}

func seconds(d time.Duration) string {
	if d < 10*time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func ratio[T ~int64](a, b T) string { return fmt.Sprintf("%.2f", float64(a)/float64(b)) }
