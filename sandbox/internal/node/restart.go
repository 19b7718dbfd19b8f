package node

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func (c *container) restarts(code int32) bool {
	if code == 0 {
		return c.policy == corev1.RestartPolicyAlways && c.kind != initContainer
	}
	return c.policy != corev1.RestartPolicyNever
}

// termination describes the present run as ending now.
func (c *container) termination(s *podSync, code int32) *corev1.ContainerStateTerminated {
	ended := &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: "Error", ContainerID: c.status.ContainerID,
		StartedAt: stamp(c.run.startedAt), FinishedAt: stamp(s.now),
	}
	if code == 0 {
		ended.Reason = "Completed"
	}
	return ended
}

// endRun ends the run as it was planned.
func (c *container) endRun(s *podSync) {
	previousExit := c.finishedAt
	ended := c.termination(s, c.run.exitCode)
	if c.run.oomKilled {
		ended.Reason = "OOMKilled"
	}
	c.exit(s, ended)
	if !c.run.killed() || c.step != exited {
		return
	}
	// The kubelet kills and restarts in one go, so no status shows this exit
	// as the state, and the back-off is weighed against the exit before it.
	switch {
	case previousExit.IsZero():
		c.create(s)
	case s.now.Sub(previousExit) >= c.backOff:
		c.backOff = s.pace.grow(c.backOff)
		c.create(s)
	default:
		c.restart(s)
	}
}

func (c *container) exit(s *podSync, ended *corev1.ContainerStateTerminated) {
	c.setState(corev1.ContainerState{Terminated: ended})
	c.status.Ready = c.kind == initContainer && ended.ExitCode == 0
	c.finishedAt = s.now
	if s.now.Sub(c.run.startedAt) > s.pace.resetAfter() {
		c.backOff = 0
	}
	if c.restarts(ended.ExitCode) {
		c.then(exited, s.now.Add(s.pace.lag()))
	} else {
		c.then(stopped, time.Time{})
	}
}

// restart starts the next run, or the back-off before it.
func (c *container) restart(s *podSync) {
	backOff := c.backOff
	c.backOff = s.pace.grow(backOff)
	if backOff == 0 {
		c.create(s)
		return
	}
	c.warn(s, "BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.spec.Name, s.podName()))
	c.wait("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", backOff, c.spec.Name, s.podName()))
	c.then(creating, c.finishedAt.Add(backOff+s.pace.lag()))
}

// changeImage replaces the run at once, whatever the restart policy, and forgets the back-offs.
func (c *container) changeImage(s *podSync) {
	if c.step == running {
		c.inform(s, "Killing", fmt.Sprintf("Container %s definition changed, will be restarted", c.spec.Name))
		c.exit(s, c.termination(s, codeSIGTERM))
	}
	c.status.Image, c.pulled, c.backOff, c.pullBackOff = c.spec.Image, false, 0, 0
	c.then(creating, s.now)
}

// stop ends the container for good. One that waits for a restart shows its last run again.
func (c *container) stop(s *podSync) {
	switch last := c.status.LastTerminationState; {
	case c.step == running:
		c.exit(s, c.termination(s, codeSIGTERM))
	case c.status.State.Waiting != nil && last.Terminated != nil:
		c.status.State, c.status.LastTerminationState = last, corev1.ContainerState{}
	}
	c.then(stopped, time.Time{})
}
