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
	// manyRestarts is where a back-off shows a standing crash loop.
	manyRestarts = 3
)

// A crashLoop is a container's crashes since it last worked for long. It
// outlives the moments in between, in which one with no readiness probe is ready.
type crashLoop struct {
	active bool
	// since is when the run saw the first, and firstEnd when that ended by the node's clock.
	since, firstEnd time.Time
	// up is when the container was first seen ready after the last.
	up time.Time
	// fatal means that one has ended after the grace period had.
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

// crashTrouble reports a container that is between two runs, or has crashed too lately to be trusted.
func (c container) crashTrouble(env Env) (trouble, bool) {
	h := c.history
	if h.loop.over(h.last, env) {
		h.loop = crashLoop{}
	}
	crashedAgain := c.exits() > h.exits
	if crashedAgain {
		h.exits, h.last, h.running, h.liveness = c.exits(), nil, period{}, livenessHistory{}
	}
	h.last = cmp.Or(c.lastExit(), h.last)
	c.noteHookError(crashedAgain)

	// proven is when the present run will have outlasted the crash.
	var proven time.Time
	if c.running() {
		var stamp time.Time
		if c.State.Running != nil {
			stamp = c.State.Running.StartedAt.Time
		}
		proven = h.running.observe(stamp, c.pod, c.podHistory, env).Add(timeToProve(h.last, env))
	}
	// A caller that gives no time cannot be told that a crash was recent.
	outlasted := c.running() && (env.Now.IsZero() || !env.Now.Before(proven))
	switch {
	case !crashedAgain:
	case env.History == nil:
		h.loop = c.loopByTimestamps(outlasted, env)
	case !outlasted || !c.podHistory.firstSeen.Equal(env.Now):
		h.loop.add(h.last, env)
	}
	if !h.loop.active {
		return trouble{}, false
	}

	t := trouble{reason: CrashLoopBackOff, container: c.Name, fatal: h.loop.fatal}
	if c.ready() {
		h.loop.up = cmp.Or(h.loop.up, env.Now)
		if outlasted {
			h.loop.fatal = false
			return trouble{}, false
		}
		t.recheck = proven
	}
	t.message = c.crashMessage(t.fatal, env)
	return t, true
}

// add counts a crash. An older one proves nothing: the kubelet may be about to make the try that works.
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
		// The news may be late. A node's clock is good for a difference, even if it is wrong.
		elapsed = min(elapsed, finished.Sub(l.firstEnd))
	}
	l.up, l.fatal = time.Time{}, l.fatal || elapsed >= env.Grace
}

// over reports that the container has been ready for so long that a further crash is a new matter.
func (l crashLoop) over(last *corev1.ContainerStateTerminated, env Env) bool {
	return !l.up.IsZero() && env.Now.Sub(l.up) >= max(env.Grace, DefaultGrace)+min(life(last), backOffReset)
}

// loopByTimestamps is what a single look can tell from the pod's status.
func (c container) loopByTimestamps(outlasted bool, env Env) crashLoop {
	last, many := c.lastExit(), c.RestartCount >= manyRestarts
	since, ended := env.local(unreadySince(c.pod)), env.Now
	if last != nil && !last.FinishedAt.IsZero() {
		ended = env.local(last.FinishedAt.Time)
	}
	switch {
	case many && !c.running() && (c.waiting().Reason == string(CrashLoopBackOff) || life(last) < env.Grace):
		// With no readiness probe it was ready on every restart.
		since = env.local(startTime(c.pod))
	case !many && last != nil && !last.FinishedAt.IsZero():
		// The pod may have been unready for a slow pull before that.
		since = latest(since, ended.Add(-time.Duration(c.RestartCount)*(life(last)+firstBackOff)))
	}
	fatal := c.RestartCount > 0 && (!c.ready() && (many || !outlasted) && ended.Sub(since) >= env.Grace || env.Grace == 0 && !outlasted)
	if outlasted && (!fatal || last == nil || last.FinishedAt.IsZero()) {
		return crashLoop{}
	}
	return crashLoop{active: true, fatal: fatal}
}

// timeToProve is how long a container must run after a crash: its last life plus the settle time, at most the grace period.
func timeToProve(last *corev1.ContainerStateTerminated, env Env) time.Duration {
	most := cmp.Or(env.Grace, DefaultGrace) // Having no grace period must not let a crash loop pass.
	if last == nil {
		return most
	}
	return min(life(last)+env.Settle.afterCrash(), most)
}

// life is how long a run lasted, or zero if that is not known. One that could not start has 1970 as its start.
func life(run *corev1.ContainerStateTerminated) time.Duration {
	if run == nil || run.StartedAt.Unix() <= 0 {
		return 0
	}
	return max(run.FinishedAt.Sub(run.StartedAt.Time), 0)
}
