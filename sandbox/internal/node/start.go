package node

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const reasonStartError = "StartError"

// create tries to start a run, in the kubelet's order: image, environment, process, hook.
func (c *container) create(s *podSync) {
	if !c.pull(s) {
		return
	}
	if !c.resolveEnv(s) {
		return
	}
	if c.hasRun() {
		c.status.RestartCount++
	}
	c.status.ContainerID = fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, s.pod.UID, c.spec.Name, c.status.RestartCount)))
	c.setState(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: apiTime(s.now)}})
	c.run, c.probedUntil = c.planRun(s.pod, s.startTime, s.now), -1

	switch parseImage(c.spec.Image).behaviour {
	case imageBadCommand:
		c.failCommand(s)
	case imageBadHook:
		c.failHook(s)
	default:
		c.observe(s)
		// Only a run that succeeds at once, and is not restarted, is never reported as running.
		if c.run.length == 0 && c.run.exitCode == 0 && !c.restarts(0) {
			c.endRun(s)
		}
	}
}

// resolveEnv reports whether all that the container's environment refers to
// exists. If not, it has set the next step.
func (c *container) resolveEnv(s *podSync) bool {
	if parseImage(c.spec.Image).behaviour != imageNeedsConfig {
		return true
	}
	missing := s.missingConfig(c.spec)
	if missing == "" {
		return true
	}
	if waiting := c.status.State.Waiting; waiting == nil || waiting.Message != missing {
		c.recordWarning(s, "Failed", "Error: "+missing)
	}
	c.setWaiting("CreateContainerConfigError", missing)
	c.setStep(creating, s.now.Add(retryPeriod))
	return false
}

func (c *container) failCommand(s *podSync) {
	program := "/bin/nope"
	if len(c.spec.Command) > 0 {
		program = c.spec.Command[0]
	}
	message := fmt.Sprintf("failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: "+
		"unable to start container process: exec: %q: stat %[1]s: no such file or directory: unknown", program)
	c.recordWarning(s, "Failed", "Error: "+message)
	ended := c.termination(s, codeStartError)
	// containerd reports the epoch for a process that never started.
	ended.Reason, ended.Message, ended.StartedAt = reasonStartError, message, metav1.NewTime(time.Unix(0, 0))
	c.exit(s, ended)
	if c.step == exited {
		c.setWaiting("RunContainerError", message)
	}
}

func (c *container) failHook(s *podSync) {
	command := "sh -c echo hook broke; exit 1"
	if l := c.spec.Lifecycle; l != nil && l.PostStart != nil && l.PostStart.Exec != nil {
		command = strings.Join(l.PostStart.Exec.Command, " ")
	}
	c.recordWarning(s, "FailedPostStartHook", "PostStartHook failed")
	c.recordNormal(s, "Killing", "FailedPostStartHook")
	// A server exits with 0 when it is stopped. A Job's container must not, or it
	// would count as completed.
	var code int32
	if !c.restarts(0) {
		code = codeSIGKILL
	}
	c.exit(s, c.termination(s, code))
	if c.step == exited {
		c.setWaiting("PostStartHookError", fmt.Sprintf("Exec lifecycle hook ([%s]) for Container %q in Pod %q failed - "+
			"error: command '%[1]s' exited with 1: , message: %[4]q", command, c.spec.Name, s.podName(), "hook broke\n"))
	}
}
