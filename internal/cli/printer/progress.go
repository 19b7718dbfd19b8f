package printer

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// Progress returns a listener that prints a line whenever an item's status changes.
func (t Text) Progress(w io.Writer, started time.Time) func(wait.Event) {
	printed := map[string]string{}
	return func(e wait.Event) {
		item := e.Item
		if item.Reason == apply.NotApplied {
			return // This is the initial state of every object in an apply.
		}
		line := t.progressLine(item)
		if key := item.APIVersion + " " + item.String(); printed[key] != line {
			printed[key] = line
			printProgress(w, e.Time.Sub(started), line)
		}
	}
}

func (t Text) progressLine(item wait.Item) string {
	return t.mark(item) + " " + title(item) + "  " + message(item) + causeSuffix(item)
}

// causeSuffix returns an item's primary cause in parentheses, or "" if its message already names that cause.
func causeSuffix(item wait.Item) string {
	cause, ok := primaryCause(item)
	if !ok || strings.Contains(item.Message, cause.Name+" "+cause.Message) || item.DecidedBy == health.OwnedObjects && strings.HasSuffix(item.Message, cause.Message) {
		return ""
	}
	return fmt.Sprintf(" (%s: %s)", causeName(cause), cause.Message)
}

func printProgress(w io.Writer, elapsed time.Duration, line string) {
	_, _ = fmt.Fprintf(w, "%6s %s\n", formatDuration(elapsed), sanitize.Line(line))
}
