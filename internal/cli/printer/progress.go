package printer

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// Progress returns a listener that prints one line when what there is to say about an item changes.
func (t Text) Progress(w io.Writer, began time.Time) func(wait.Event) {
	said := map[string]string{}
	return func(e wait.Event) {
		item := e.Item
		if item.Reason == apply.NotApplied {
			return // Every object of an apply starts out so.
		}
		line := t.progressLine(item)
		if key := item.APIVersion + " " + item.String(); said[key] != line {
			said[key] = line
			printProgress(w, e.Time.Sub(began), line)
		}
	}
}

func (t Text) progressLine(item wait.Item) string {
	return t.mark(item) + " " + title(item) + "  " + message(item) + causeInBrief(item)
}

// causeInBrief ends a line about an item with its leading cause, unless the message names that.
func causeInBrief(item wait.Item) string {
	cause, ok := leadingCause(item)
	if !ok || strings.Contains(item.Message, cause.Name+" "+cause.Message) {
		return ""
	}
	return fmt.Sprintf(" (%s: %s)", causeName(cause), cause.Message)
}

func printProgress(w io.Writer, elapsed time.Duration, line string) {
	_, _ = fmt.Fprintf(w, "%6s %s\n", brief(elapsed), sanitize.Line(line))
}
