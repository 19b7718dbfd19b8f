package printer

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/multicluster/rollout"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

const apiGoal = "served"

func apiMark(item rollout.APIItem) string {
	return map[apis.State]string{apis.Present: "✓", apis.Absent: "…", apis.Unknown: "?"}[item.State]
}

// apiLabel returns the word under which an API is counted, or "" if it is served.
func apiLabel(item rollout.APIItem) string {
	return map[apis.State]string{apis.Absent: "absent", apis.Unknown: "unknown"}[item.State]
}

func apiName(item rollout.APIItem) string { return sanitize.Line(apiMark(item) + " " + item.String()) }

// APIs prints a row for each API, and a summary. Elapsed is shown if it is not zero.
func APIs(w io.Writer, r rollout.APIReport, elapsed time.Duration) error {
	width, counts := maxWidth(r.Items, apiName), map[string]int{}
	for _, item := range r.Items {
		counts[apiLabel(item)]++
	}
	var out strings.Builder
	for _, item := range r.Items {
		fmt.Fprintf(&out, "%-*s  %s\n", width, apiName(item), sanitize.Line(item.Message))
	}
	_, err := io.WriteString(w, out.String()+joinSummary(formatCounts(counts, apiGoal), wait.ExitCode(r.ExitCode), elapsed)+"\n")
	return err
}

// APIProgress returns a listener that prints a line whenever an API's status changes.
func APIProgress(w io.Writer, started time.Time) func(rollout.APIItem) {
	printed := map[string]string{}
	return func(item rollout.APIItem) {
		line := apiName(item) + "  " + sanitize.Line(item.Message)
		if key := item.String(); printed[key] != line {
			printed[key] = line
			printProgress(w, time.Since(started), line)
		}
	}
}
