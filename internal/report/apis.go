package report

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/served"
	"github.com/upyet/upyet/wait"
)

func apiMark(item served.Item) string {
	return map[apis.State]string{apis.Present: "✓", apis.Absent: "…", apis.Unknown: "?"}[item.State]
}

func apiName(item served.Item) string { return Clean(apiMark(item) + " " + item.String()) }

// APIs prints a row for each API, and a summary. Elapsed is shown if it is not zero.
func APIs(w io.Writer, r served.Report, elapsed time.Duration) error {
	width, counts := widest(r.Items, apiName), map[apis.State]int{}
	for _, item := range r.Items {
		counts[item.State]++
	}
	var out strings.Builder
	for _, item := range r.Items {
		fmt.Fprintf(&out, "%-*s  %s\n", width, apiName(item), Clean(item.Message))
	}
	parts := []string{fmt.Sprintf("%d of %d served", counts[apis.Present], len(r.Items))}
	for _, state := range []apis.State{apis.Unknown, apis.Absent} {
		if counts[state] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[state], strings.ToLower(state.String())))
		}
	}
	_, err := io.WriteString(w, out.String()+sentence(parts, wait.ExitCode(r.ExitCode), elapsed)+"\n")
	return err
}

// APIProgress returns a listener that prints one line when what there is to say about an API changes.
func APIProgress(w io.Writer, began time.Time) func(served.Item) {
	said := map[string]string{}
	return func(item served.Item) {
		line := apiName(item) + "  " + Clean(item.Message)
		if key := item.String(); said[key] != line {
			said[key] = line
			printProgress(w, time.Since(began), line)
		}
	}
}
