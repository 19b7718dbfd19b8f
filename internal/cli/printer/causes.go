package printer

import (
	"slices"
	"strings"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/sanitize"
	"github.com/upyet/upyet/wait"
)

// maxLogs is how many logs a text report shows. JSON has them all.
const maxLogs = 3

// A logBudget keeps a report on one screen: each log once, and only failures' if there are any.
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

// isItself reports the cause that carries a pod's own log.
func isItself(item wait.Item, cause health.Cause) bool {
	return cause.Kind == item.Kind && cause.Name == item.Name && cause.Message == item.Message
}

func causeName(cause health.Cause) string {
	if cause.Namespace == "" || cause.Kind == "Event" {
		return cause.Kind + " " + cause.Name
	}
	return cause.Kind + " " + cause.Namespace + "/" + cause.Name
}

// causeBranch is clean.
func causeBranch(cause health.Cause) string {
	return sanitize.Line(strings.Repeat("  ", 1+cause.Depth) + "└ " + causeName(cause) + more(cause.More))
}

func explain(cause health.Cause) string { return string(cause.Reason) + ": " + cause.Message }

// leadingCause is the one that a single line should name: the first that is not routine, and a pod before its owner.
func leadingCause(item wait.Item) (health.Cause, bool) {
	causes := slices.DeleteFunc(slices.Clone(item.Causes), func(c health.Cause) bool { return c.Reason == health.Starting || isItself(item, c) })
	if len(causes) == 0 {
		return health.Cause{}, false
	}
	return causes[max(slices.IndexFunc(causes, isPod), 0)], true
}

func isPod(cause health.Cause) bool { return cause.Kind == "Pod" }
