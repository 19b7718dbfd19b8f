package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A container is one container of a pod, with its status and its history.
type container struct {
	*corev1.ContainerStatus
	// spec is empty if a dump leaves it out.
	spec corev1.Container
	pod  *corev1.Pod
	init bool

	podHistory *podHistory
	history    *containerHistory
}

// containersOf returns the containers that have a status, init containers first.
func containersOf(p *corev1.Pod, h *podHistory) []container {
	var all []container
	add := func(statuses []corev1.ContainerStatus, specs []corev1.Container, init bool) {
		for i, s := range statuses {
			c := container{ContainerStatus: &statuses[i], pod: p, init: init, podHistory: h, history: h.container(s.Name)}
			if j := slices.IndexFunc(specs, func(spec corev1.Container) bool { return spec.Name == s.Name }); j >= 0 {
				c.spec = specs[j]
			}
			all = append(all, c)
		}
	}
	add(p.Status.InitContainerStatuses, p.Spec.InitContainers, true)
	add(p.Status.ContainerStatuses, p.Spec.Containers, false)
	return all
}

// displayName returns the container's name as it appears in messages.
func (c container) displayName() string {
	switch {
	case c.sidecar():
		return "sidecar container " + c.Name
	case c.init:
		return "init container " + c.Name
	}
	return "container " + c.Name
}

func alwaysRestarts(spec corev1.Container) bool {
	return ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
}

func (c container) sidecar() bool { return c.init && alwaysRestarts(c.spec) }

// longRunning returns the containers that run for as long as the pod does.
func longRunning(spec *corev1.PodSpec) []corev1.Container {
	sidecars := slices.DeleteFunc(slices.Clone(spec.InitContainers), func(c corev1.Container) bool { return !alwaysRestarts(c) })
	return slices.Concat(spec.Containers, sidecars)
}

func (c container) restartPolicy() corev1.RestartPolicy {
	return cmp.Or(corev1.RestartPolicy(ptr.Deref(c.spec.RestartPolicy, "")), c.pod.Spec.RestartPolicy, corev1.RestartPolicyAlways)
}

// completed reports whether the container has succeeded, and is not meant to run again.
func (c container) completed() bool {
	mayFinish := c.restartPolicy() != corev1.RestartPolicyAlways || c.init && !c.sidecar()
	return mayFinish && c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
}

// failedPermanently reports whether the container has failed, and will not be restarted.
func (c container) failedPermanently() bool {
	return c.State.Terminated != nil && c.State.Terminated.ExitCode != 0 &&
		c.restartPolicy() == corev1.RestartPolicyNever && len(c.spec.RestartPolicyRules) == 0
}

func (c container) running() bool { return c.State.Running != nil || c.Ready }

func (c container) ready() bool { return c.Ready || c.running() && podReady(c.pod) }

func (c container) waiting() corev1.ContainerStateWaiting {
	return ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{})
}

// lastExit returns the last termination. It is nil if there was none, or if the runtime has cleaned that run up.
func (c container) lastExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
}

// problem returns the container's problem. It returns false for one that works, has completed, or
// waits for an init container.
func (c container) problem(env Env) (problem, bool) {
	waiting := c.waiting()
	cannotStart := detail(c.displayName()+" cannot start", waiting.Message)
	switch waiting.Reason {
	case "InvalidImageName":
		return problem{reason: InvalidImageName, message: cannotStart, fatal: true}, true
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return c.pullProblem(env), true
	case "CreateContainerConfigError", "CreateContainerError":
		reason := Reason(waiting.Reason)
		return problem{reason: reason, message: cannotStart}.fatalAt(c.graceEnd(reason, env), env), true
	case "PodInitializing":
		return problem{}, false
	case "":
		c.history.waiting = waitingError{}
	}

	switch {
	case c.completed():
		return problem{}, false
	case c.failedPermanently():
		return problem{reason: PodFailed, message: c.exited(c.State.Terminated) + ", and is not restarted", container: c.Name, fatal: true}, true
	}
	if prob, crashed := c.crashProblem(env); crashed {
		return prob, true
	}
	switch {
	case c.ready():
		return problem{}, false
	case c.running():
		return problem{reason: NotReady, message: c.displayName() + " is running, but not ready", container: c.Name}, true
	}
	return problem{reason: Starting, message: c.displayName() + " has not started yet"}, true
}

// startError is the runtime's reason for a container whose process could not be started.
const startError = "StartError"

func (c container) exited(end *corev1.ContainerStateTerminated) string {
	message := fmt.Sprintf("%s exited with code %d", c.displayName(), end.ExitCode)
	if end.Reason != "" && end.Reason != "Error" && end.Reason != "Completed" {
		message += " (" + end.Reason + ")"
	}
	if end.Reason == startError {
		// It has no log to say why.
		message = detail(message, strings.TrimSpace(end.Message))
	}
	return message
}
