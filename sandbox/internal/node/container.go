package node

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

type containerKind int

const (
	mainContainer containerKind = iota
	initContainer
	// A sidecar is an init container that keeps running.
	sidecar
)

// A step is a state of the container's state machine. It decides what happens
// when the container is next due.
type step int

const (
	creating   step = iota // tries to start a run
	pullFailed             // enters ImagePullBackOff
	pulling                // finishes the pull
	running                // is probed, becomes ready or exits
	exited                 // restarts, or enters CrashLoopBackOff
	stopped                // does nothing more
)

// A container is a state machine that takes one step at a time, and schedules
// the next from when it took it. So a slow node delays a status, and never
// skips one. Copies share what the pointers refer to, which is replaced and
// never modified.
type container struct {
	spec   *corev1.Container
	kind   containerKind
	policy corev1.RestartPolicy
	status corev1.ContainerStatus

	step step
	// due is zero if nothing more will happen by itself.
	due time.Time

	// run is the current one, or else the last. Its probes have been reported up to
	// the age probedUntil.
	run         run
	probedUntil time.Duration
	// finishedAt is the time of the last exit, more precise than the whole second in a status.
	finishedAt time.Time
	// backOff is the delay before the next restart, and pullBackOff that before the next pull.
	backOff, pullBackOff time.Duration
	pulled               bool
}

func newContainer(pod *corev1.Pod, spec *corev1.Container, kind containerKind, now time.Time) container {
	own := corev1.RestartPolicy(ptr.Deref(spec.RestartPolicy, ""))
	c := container{spec: spec, kind: kind, policy: pod.Spec.RestartPolicy, due: now}
	if own != "" {
		c.policy = own
	}
	if kind == initContainer && own == corev1.RestartPolicyAlways {
		c.kind = sidecar
	}
	c.status.Name, c.status.Image = spec.Name, spec.Image
	if len(pod.Spec.InitContainers) > 0 {
		c.setWaiting("PodInitializing", "")
	} else {
		c.setWaiting("ContainerCreating", "")
	}
	return c
}

// advance takes the next step, if it is due.
func (c *container) advance(s *podSync) {
	if c.step != stopped && c.status.Image != c.spec.Image {
		c.changeImage(s)
	}
	if c.due.IsZero() || s.now.Before(c.due) {
		return
	}
	switch c.step {
	case creating:
		c.create(s)
	case pullFailed:
		c.enterPullBackOff(s)
	case pulling:
		c.finishPull(s)
	case running:
		wasReady := c.status.Ready
		c.observe(s)
		if s.now.Sub(c.run.startedAt) >= c.run.length && c.status.Ready == wasReady {
			c.endRun(s)
		}
	case exited:
		c.restart(s)
	}
}

// observe brings a running container's status and Events up to date.
func (c *container) observe(s *podSync) {
	age := min(s.now.Sub(c.run.startedAt), c.run.length)
	c.status.Started, c.status.Ready = new(age >= c.run.startedAfter), age >= c.run.readyAfter
	c.reportProbes(s, age)
	if next := c.run.nextChange(age); next == never {
		c.setStep(running, time.Time{})
	} else {
		c.setStep(running, c.run.startedAt.Add(next))
	}
}

func (c *container) setStep(next step, due time.Time) { c.step, c.due = next, due }

// setState sets the state, and moves a terminated one to LastTerminationState.
func (c *container) setState(state corev1.ContainerState) {
	if c.status.State.Terminated != nil {
		c.status.LastTerminationState = c.status.State
	}
	c.status.State, c.status.Ready, c.status.Started = state, false, new(false)
}

func (c *container) setWaiting(reason, message string) {
	c.setState(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

func (c *container) hasRun() bool {
	return c.status.State.Waiting == nil || c.status.LastTerminationState.Terminated != nil
}

func (c *container) succeeded() bool {
	return c.status.State.Terminated != nil && c.status.State.Terminated.ExitCode == 0
}
