package health

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// crashMessage says how the container's last run ended.
func (c container) crashMessage(fatal bool, env Env) string {
	last := c.history.last
	if c.history.hookError != "" {
		return fmt.Sprintf("%s is stopped each time, as its postStart hook fails: %s", c.title(), c.history.hookError)
	}
	if probe := c.killedBy(last, env); probe != "" {
		return fmt.Sprintf("%s was killed %s %s", c.title(), times(c.history.exits), probe)
	}

	var message string
	switch {
	case last == nil && c.running():
		message = fmt.Sprintf("%s has restarted %s", c.title(), times(c.RestartCount))
	case last == nil:
		message = detail(c.title()+" keeps crashing", c.waiting().Message)
	case fatal && c.running():
		message = fmt.Sprintf("%s, and has restarted %s", c.exited(last), times(c.RestartCount))
	default:
		message = c.exited(last)
	}
	if c.ready() && !fatal {
		message += fmt.Sprintf("; it runs again, and counts once that has lasted %s", timeToProve(last, env))
	}
	return message
}

func times(n int32) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// hookFailure drops the pod's name and the hook's command, which may hold a credential, from the kubelet's message.
var hookFailure = regexp.MustCompile(`(?s)^.* failed - error: (?:command '.*' (exited with -?\d+): )?`)

func (c container) noteHookError(crashedAgain bool) {
	switch waiting := c.waiting(); {
	case waiting.Reason == "PostStartHookError":
		c.history.hookError = strings.TrimSpace(hookFailure.ReplaceAllString(waiting.Message, "$1"))
	case c.running(), crashedAgain && c.State.Terminated != nil:
		c.history.hookError = ""
	}
}

// The exit codes of a process that SIGKILL or SIGTERM has ended.
const (
	killedCode     = 137
	terminatedCode = 143
)

var probeKill = regexp.MustCompile(`^Container (\S+) failed (liveness|startup) probe`)

// killedBy names the probe that ended a run, which may be nil, if one did. Only an Event says so for certain.
func (c container) killedBy(run *corev1.ContainerStateTerminated, env Env) string {
	var probes []string
	if c.spec.StartupProbe != nil {
		probes = append(probes, "startup")
	}
	if c.spec.LivenessProbe != nil {
		probes = append(probes, "liveness")
	}
	if len(probes) == 0 || run != nil && run.Reason == "OOMKilled" {
		return ""
	}

	events, _ := eventsAbout(&c.pod.ObjectMeta, env)
	slices.SortStableFunc(events, func(a, b *corev1.Event) int { return b.LastTimestamp.Compare(a.LastTimestamp.Time) })
	for _, e := range events {
		match := probeKill.FindStringSubmatch(e.Message)
		// Both timestamps are the node's.
		if match != nil && match[1] == c.Name && (run == nil || !e.LastTimestamp.Before(&run.StartedAt)) {
			return "for failing its " + match[2] + " probe"
		}
	}
	if run != nil && (run.ExitCode == killedCode || run.ExitCode == terminatedCode) {
		return fmt.Sprintf("with code %d, probably for failing its %s probe", run.ExitCode, strings.Join(probes, " or "))
	}
	return ""
}
