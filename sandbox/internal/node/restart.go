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

// termination returns the state of the current run, terminated now.
func (c *container) termination(s *podSync, code int32) *corev1.ContainerStateTerminated {
	ended := &corev1.ContainerStateTerminated{
		ExitCode: code, Reason: "Error", ContainerID: c.status.ContainerID,
		StartedAt: apiTime(c.run.startedAt), FinishedAt: apiTime(s.now),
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
	// The kubelet kills and restarts in one sync, so no status shows this exit as
	// the state, and the back-off is counted from the previous exit.
	switch {
	case previousExit.IsZero():
		c.create(s)
	case s.now.Sub(previousExit) >= c.backOff:
		c.backOff = s.timing.nextBackOff(c.backOff)
		c.create(s)
	default:
		c.restart(s)
	}
}

func (c *container) exit(s *podSync, ended *corev1.ContainerStateTerminated) {
	c.setState(corev1.ContainerState{Terminated: ended})
	c.status.Ready = c.kind == initContainer && ended.ExitCode == 0
	c.finishedAt = s.now
	if s.now.Sub(c.run.startedAt) > s.timing.backOffResetAfter() {
		c.backOff = 0
	}
	if c.restarts(ended.ExitCode) {
		c.setStep(exited, s.now.Add(s.timing.syncDelay()))
	} else {
		c.setStep(stopped, time.Time{})
	}
}

// restart starts the next run, or the back-off before it.
func (c *container) restart(s *podSync) {
	backOff := c.backOff
	c.backOff = s.timing.nextBackOff(backOff)
	if backOff == 0 {
		c.create(s)
		return
	}
	c.recordWarning(s, "BackOff", fmt.Sprintf("Back-off restarting failed container %s in pod %s", c.spec.Name, s.podName()))
	c.setWaiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", backOff, c.spec.Name, s.podName()))
	c.setStep(creating, c.finishedAt.Add(backOff+s.timing.syncDelay()))
}

// changeImage restarts the container at once, whatever the restart policy, and
// resets the back-offs.
func (c *container) changeImage(s *podSync) {
	if c.step == running {
		c.recordNormal(s, "Killing", fmt.Sprintf("Container %s definition changed, will be restarted", c.spec.Name))
		c.exit(s, c.termination(s, codeSIGTERM))
	}
	c.status.Image, c.pulled, c.backOff, c.pullBackOff = c.spec.Image, false, 0, 0
	c.setStep(creating, s.now)
}

// stop terminates the container with no restart. One that was waiting for a
// restart shows its last termination as its state again.
func (c *container) stop(s *podSync) {
	switch last := c.status.LastTerminationState; {
	case c.step == running:
		c.exit(s, c.termination(s, codeSIGTERM))
	case c.status.State.Waiting != nil && last.Terminated != nil:
		c.status.State, c.status.LastTerminationState = last, corev1.ContainerState{}
	}
	c.setStep(stopped, time.Time{})
}
