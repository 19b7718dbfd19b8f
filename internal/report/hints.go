package report

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

const maxHints = 3

// These keep a name that is not one out of a command that people will paste.
var (
	shellSafe   = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*$`)
	contextSafe = regexp.MustCompile(`^\w[-\w.:/@]*$`)
)

// hints suggest a command for the pods that are to blame, those of failed items first.
func hints(items []wait.Item) []string {
	failed := slices.DeleteFunc(slices.Clone(items), func(item wait.Item) bool { return item.State != health.Failed })
	if len(failed) > 0 {
		items = failed
	}
	var commands []string
	for _, item := range items {
		if command := hint(item); command != "" && !slices.Contains(commands, command) && len(commands) < maxHints {
			commands = append(commands, command)
		}
	}
	return commands
}

func hint(item wait.Item) string {
	pod := health.Cause{Kind: item.Kind, Name: item.Name, Reason: item.Reason}
	if i := slices.IndexFunc(item.Causes, isPod); i >= 0 {
		pod = item.Causes[i]
	} else if item.State != health.Failed && item.State != health.NotYet || item.Action == wait.Rejected || item.Action == wait.NotApplied {
		return ""
	}
	namespace := cmp.Or(pod.Namespace, item.Namespace)
	if !isPod(pod) || !shellSafe.MatchString(pod.Name) || !shellSafe.MatchString(namespace) {
		return ""
	}
	kubectl := "kubectl -n " + namespace
	switch pod.Reason {
	case health.CrashLoopBackOff:
		return kubectl + " logs " + pod.Name + " --all-containers --previous --ignore-errors"
	case health.PodFailed:
		return kubectl + " logs " + pod.Name + " --all-containers"
	default:
		return kubectl + " describe pod " + pod.Name
	}
}
