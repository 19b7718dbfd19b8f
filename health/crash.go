package health

import (
	"cmp"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// The kubelet restarts a container at once, then after 10s, 20s and so on. A long run resets that.
const (
	firstBackOff = 10 * time.Second
	maxBackOff   = 5 * time.Minute
	backOffReset = 10 * time.Minute
	// manyRestarts is the count from which a back-off shows a lasting crash loop.
	manyRestarts = 3
)

// A crashLoop is a container's crashes since it last worked for long. It continues between two
// crashes, when a container with no readiness probe is ready.
type crashLoop struct {
	active bool
	// since is when the first crash was observed, and firstEnd is when it happened by the node's clock.
	since, firstEnd time.Time
	// readySince is when the container was first seen ready after the last crash.
	readySince time.Time
	// fatal means that a crash happened after the grace period had ended.
	fatal bool
}

// exits counts the container's runs that have ended. A restart by a probe shows in nothing else.
func (c container) exits() int32 {
	reason := c.waiting().Reason
	if !c.running() && (c.lastExit() != nil || reason == string(CrashLoopBackOff) || reason == "RunContainerError") {
		return c.RestartCount + 1
	}
	return c.RestartCount
}

// crashProblem returns the problem of a container that is between two runs, or has crashed too
// recently to be trusted.
func (c container) crashProblem(env Env) (problem, bool) {
	h := c.history
	if h.loop.expired(h.last, env) {
		h.loop = crashLoop{}
	}
	crashedAgain := c.exits() > h.exits
	if crashedAgain {
		h.exits, h.last, h.running, h.liveness = c.exits(), nil, period{}, livenessHistory{}
	}
	h.last = cmp.Or(c.lastExit(), h.last)
	c.recordHookError(crashedAgain)

	// stableAt is when the current run will have lasted long enough.
	var stableAt time.Time
	if c.running() {
		var nodeStart time.Time
		if c.State.Running != nil {
			nodeStart = c.State.Running.StartedAt.Time
		}
		stableAt = h.running.observe(nodeStart, c.pod, c.podHistory, env).Add(requiredUptime(h.last, env))
	}
	// A caller that gives no time cannot be told that a crash was recent.
	stable := c.running() && (env.Now.IsZero() || !env.Now.Before(stableAt))
	switch {
	case !crashedAgain:
	case env.History == nil:
		h.loop = c.loopFromStatus(stable, env)
	case !stable || !c.podHistory.firstSeen.Equal(env.Now):
		h.loop.add(h.last, env)
	}
	if !h.loop.active {
		return problem{}, false
	}

	prob := problem{reason: CrashLoopBackOff, container: c.Name, fatal: h.loop.fatal}
	if c.ready() {
		h.loop.readySince = cmp.Or(h.loop.readySince, env.Now)
		if stable {
			h.loop.fatal = false
			return problem{}, false
		}
		prob.recheck = stableAt
	}
	prob.message = c.crashMessage(prob.fatal, env)
	return prob, true
}

// add records a crash. Only a crash after the grace period is fatal: after an earlier one, the next try may work.
func (l *crashLoop) add(end *corev1.ContainerStateTerminated, env Env) {
	var finished time.Time
	if end != nil {
		finished = end.FinishedAt.Time
	}
	if !l.active {
		*l = crashLoop{active: true, since: env.Now, firstEnd: finished}
		return
	}
	elapsed := env.Now.Sub(l.since)
	if !l.firstEnd.IsZero() && finished.After(l.firstEnd) {
		// The event may have arrived late. A node's clock is good for a difference, even if it is wrong.
		elapsed = min(elapsed, finished.Sub(l.firstEnd))
	}
	l.readySince, l.fatal = time.Time{}, l.fatal || elapsed >= env.Grace
}

// expired reports whether the container has been ready for so long that a further crash starts a new loop.
func (l crashLoop) expired(last *corev1.ContainerStateTerminated, env Env) bool {
	return !l.readySince.IsZero() && env.Now.Sub(l.readySince) >= max(env.Grace, DefaultGrace)+min(runDuration(last), backOffReset)
}

// loopFromStatus infers the crash loop from the pod's status alone, for a caller with no History.
func (c container) loopFromStatus(stable bool, env Env) crashLoop {
	last, many := c.lastExit(), c.RestartCount >= manyRestarts
	since, ended := env.toLocal(unreadySince(c.pod)), env.Now
	if last != nil && !last.FinishedAt.IsZero() {
		ended = env.toLocal(last.FinishedAt.Time)
	}
	switch {
	case many && !c.running() && (c.waiting().Reason == string(CrashLoopBackOff) || runDuration(last) < env.Grace):
		// With no readiness probe it was ready on every restart.
		since = env.toLocal(startTime(c.pod))
	case !many && last != nil && !last.FinishedAt.IsZero():
		// The pod may have been unready for a slow pull before that.
		since = latest(since, ended.Add(-time.Duration(c.RestartCount)*(runDuration(last)+firstBackOff)))
	}
	fatal := c.RestartCount > 0 && (!c.ready() && (many || !stable) && ended.Sub(since) >= env.Grace || env.Grace == 0 && !stable)
	if stable && (!fatal || last == nil || last.FinishedAt.IsZero()) {
		return crashLoop{}
	}
	return crashLoop{active: true, fatal: fatal}
}

// requiredUptime returns how long a container must run after a crash: the duration of its last run
// plus the settle time, and at most the grace period.
func requiredUptime(last *corev1.ContainerStateTerminated, env Env) time.Duration {
	most := cmp.Or(env.Grace, DefaultGrace) // Having no grace period must not let a crash loop pass.
	if last == nil {
		return most
	}
	return min(runDuration(last)+env.Settle.afterCrash(), most)
}

// runDuration returns how long a run lasted, or zero if that is not known. One that could not start
// has 1970 as its start.
func runDuration(run *corev1.ContainerStateTerminated) time.Duration {
	if run == nil || run.StartedAt.Unix() <= 0 {
		return 0
	}
	return max(run.FinishedAt.Sub(run.StartedAt.Time), 0)
}
