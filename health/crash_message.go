package health

import (
	"fmt"
	"regexp"
	"strings"
)

// crashMessage says how the container's last run ended.
func (c container) crashMessage(fatal bool, env Env) string {
	last := c.history.last
	if c.history.hookError != "" {
		return fmt.Sprintf("%s is stopped each time, as its postStart hook fails: %s", c.displayName(), c.history.hookError)
	}
	if probe := c.killedBy(last, env); probe != "" {
		return fmt.Sprintf("%s was killed %s %s", c.displayName(), times(c.history.exits), probe)
	}

	var message string
	switch {
	case last == nil && c.running():
		message = fmt.Sprintf("%s has restarted %s", c.displayName(), times(c.RestartCount))
	case last == nil:
		message = detail(c.displayName()+" keeps crashing", c.waiting().Message)
	case c.running() && killed(last):
		message = fmt.Sprintf("%s, and has restarted %s", c.exited(last), times(c.RestartCount))
	default:
		message = c.exited(last)
	}
	if c.ready() && !fatal {
		message += fmt.Sprintf("; it runs again, and counts once that has lasted %s", requiredUptime(last, env))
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

func (c container) recordHookError(crashedAgain bool) {
	switch waiting := c.waiting(); {
	case waiting.Reason == "PostStartHookError":
		c.history.hookError = strings.TrimSpace(hookFailure.ReplaceAllString(waiting.Message, "$1"))
	case c.running(), crashedAgain && c.State.Terminated != nil:
		c.history.hookError = ""
	}
}
