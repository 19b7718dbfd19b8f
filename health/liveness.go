package health

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A pod's status says nothing of a liveness or startup probe. One that fails leaves the container as
// it is until the restart, which may be a minute later. Only Events report it.

// killed reports whether SIGKILL or SIGTERM ended a run, other than for running out of memory.
func killed(run *corev1.ContainerStateTerminated) bool {
	return (run.ExitCode == 137 || run.ExitCode == 143) && run.Reason != oomKilled
}

const oomKilled = "OOMKilled"

var probeKill = regexp.MustCompile(`^Container (\S+) failed (liveness|startup) probe`)

// probeEvents is what the Events say of a container's probes. Its times are the node's.
type probeEvents struct {
	// killedBy is the probe that last had it killed.
	killedBy           string
	killed, lastFailed time.Time
}

func (c container) probeEvents(env Env) (found probeEvents) {
	c.podHistory.readEvents = true
	events, _ := eventsAbout(&c.pod.ObjectMeta, env)
	for _, e := range events {
		switch kill := probeKill.FindStringSubmatch(e.Message); {
		case kill != nil && kill[1] == c.Name && !e.LastTimestamp.Time.Before(found.killed):
			found.killedBy, found.killed = kill[2], e.LastTimestamp.Time
		case strings.HasPrefix(e.Message, "Liveness probe failed") && strings.HasSuffix(e.InvolvedObject.FieldPath, "{"+c.Name+"}"):
			found.lastFailed = latest(found.lastFailed, e.LastTimestamp.Time)
		}
	}
	return found
}

// killedBy describes the probe that ended a run, or returns "" if none did. The run may be nil.
func (c container) killedBy(run *corev1.ContainerStateTerminated, env Env) string {
	var probes []string
	if c.spec.StartupProbe != nil {
		probes = append(probes, "startup")
	}
	if c.spec.LivenessProbe != nil {
		probes = append(probes, "liveness")
	}
	if len(probes) == 0 || run != nil && run.Reason == oomKilled {
		return ""
	}
	switch events := c.probeEvents(env); {
	case events.killedBy != "" && (run == nil || !events.killed.Before(run.StartedAt.Time)):
		return "for failing its " + events.killedBy + " probe"
	case run != nil && killed(run):
		return fmt.Sprintf("with code %d, probably for failing its %s probe", run.ExitCode, strings.Join(probes, " or "))
	}
	return ""
}

// livenessHistory records what has been seen of the liveness probe in a container's current run.
type livenessHistory struct {
	// failed is the last failure by the node's clock, and passedBy is when the next would have been seen.
	failed, passedBy time.Time
	killed           bool
}

// livenessProblem returns the problem of a ready container whose liveness probe is failing. It reads
// Events only while the pod is settling, or if the container's last run was short.
func (c container) livenessProblem(settling bool, env Env) (problem, bool) {
	probe, h := c.spec.LivenessProbe, &c.history.liveness
	if probe == nil || c.State.Running == nil {
		return problem{}, false
	}
	lastRunDuration := runDuration(c.history.last)
	mayRepeat := c.history.last != nil && lastRunDuration < backOffReset && env.Now.Before(c.history.running.start.Add(lastRunDuration+DefaultSettle))
	if settling || mayRepeat || env.Now.Before(h.passedBy) {
		events, started := c.probeEvents(env), c.State.Running.StartedAt.Time
		h.killed = h.killed || events.killed.After(started)
		if events.lastFailed.After(h.failed) && !events.lastFailed.Before(started) {
			next := time.Duration(cmp.Or(probe.PeriodSeconds, 10)+cmp.Or(probe.TimeoutSeconds, 1))*time.Second + timestampPrecision
			h.failed, h.passedBy = events.lastFailed, env.Now.Add(min(next, env.Grace))
		}
	}
	switch {
	case h.killed:
		return problem{reason: CrashLoopBackOff, message: c.displayName() + " is being killed for failing its liveness probe", container: c.Name}, true
	case env.Settle.Duration > 0 && env.Now.Before(h.passedBy):
		return problem{reason: LivenessProbeFailed, message: c.displayName() + " has just failed its liveness probe, and must pass the next", container: c.Name, recheck: h.passedBy}, true
	}
	return problem{}, false
}
