package printer

import (
	"slices"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// maxLogs is how many logs a text report shows. JSON includes all of them.
const maxLogs = 3

// A logBudget keeps a report on one screen: it shows each log once, and only those of failed items
// if there are any.
type logBudget struct {
	onlyFailed bool
	shown      [][]string
}

func (b *logBudget) take(item wait.Item, cause health.Cause) []string {
	if len(cause.Log) == 0 || len(b.shown) == maxLogs || b.onlyFailed && item.State != health.Failed ||
		slices.ContainsFunc(b.shown, func(log []string) bool { return slices.Equal(log, cause.Log) }) {
		return nil
	}
	b.shown = append(b.shown, cause.Log)
	return cause.Log
}

// isOwnCause reports whether the cause describes the item itself, as the one that carries a pod's own log does.
func isOwnCause(item wait.Item, cause health.Cause) bool {
	return cause.Kind == item.Kind && cause.Name == item.Name && cause.Message == item.Message
}

func causeName(cause health.Cause) string {
	if cause.Namespace == "" || cause.Kind == "Event" {
		return cause.Kind + " " + cause.Name
	}
	return cause.Kind + " " + cause.Namespace + "/" + cause.Name
}

// causeBranch returns the sanitized, indented name of a cause, as a branch of a tree.
func causeBranch(cause health.Cause) string {
	return sanitize.Line(strings.Repeat("  ", 1+cause.Depth) + "└ " + causeName(cause) + more(cause.More))
}

func causeText(cause health.Cause) string { return string(cause.Reason) + ": " + cause.Message }

// primaryCause returns the cause that a one-line message should name: the first that is not
// routine, preferring a pod to its owner.
func primaryCause(item wait.Item) (health.Cause, bool) {
	causes := slices.DeleteFunc(slices.Clone(item.Causes), func(c health.Cause) bool { return c.Reason == health.Starting || isOwnCause(item, c) })
	if len(causes) == 0 {
		return health.Cause{}, false
	}
	return causes[max(slices.IndexFunc(causes, isPod), 0)], true
}

func isPod(cause health.Cause) bool { return cause.Kind == "Pod" }
