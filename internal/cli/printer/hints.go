package printer

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

const maxHints = 3

// These patterns keep unsafe names out of commands that people will paste into a shell.
var (
	shellSafe   = regexp.MustCompile(`^[a-z0-9][-a-z0-9.]*$`)
	contextSafe = regexp.MustCompile(`^\w[-\w.:/@]*$`)
)

// hints returns kubectl commands that inspect the pods at fault. If any item has failed, only failed items count.
func (t Text) hints(items []wait.Item) []string {
	failed := slices.DeleteFunc(slices.Clone(items), func(item wait.Item) bool { return item.State != health.Failed })
	if len(failed) > 0 {
		items = failed
	}
	var commands []string
	for _, item := range items {
		if command := t.hint(item); command != "" && !slices.Contains(commands, command) && len(commands) < maxHints {
			commands = append(commands, command)
		}
	}
	return commands
}

func (t Text) hint(item wait.Item) string {
	pod := health.Cause{Kind: item.Kind, Name: item.Name, Reason: item.Reason}
	if i := slices.IndexFunc(item.Causes, isPod); i >= 0 {
		pod = item.Causes[i]
	} else if item.State != health.Failed && item.State != health.NotYet || item.Action == wait.Rejected || item.Action == wait.NotApplied ||
		item.Reason == wait.Superseded || item.Reason == wait.Outdated {
		return ""
	}
	namespace := cmp.Or(pod.Namespace, item.Namespace)
	if !isPod(pod) || !shellSafe.MatchString(pod.Name) || !shellSafe.MatchString(namespace) {
		return ""
	}
	kubectl := "kubectl -n " + namespace
	crashed := pod.Reason == health.CrashLoopBackOff || pod.Reason == health.PodFailed
	switch {
	case item.Kind == "Job" && item.State == health.Failed && pod.Reason == health.CrashLoopBackOff && shellSafe.MatchString(item.Name):
		// A Job that restarts in place deletes its pods when it fails.
		return kubectl + " describe job " + item.Name
	case crashed && shellSafe.MatchString(pod.Container) && (len(pod.Log) > 0 || t.NoLogs):
		// Without --previous, kubectl shows the run that crashed, whether it has just exited or is in
		// back-off. With it, kubectl often asks for the run before, which the kubelet has deleted.
		return kubectl + " logs " + pod.Name + " -c " + pod.Container
	}
	return kubectl + " describe pod " + pod.Name
}
