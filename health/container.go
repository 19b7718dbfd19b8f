package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A container is one of a pod's, with its status and what a run has seen of it.
type container struct {
	*corev1.ContainerStatus
	// spec is empty if a dump leaves it out.
	spec corev1.Container
	pod  *corev1.Pod
	init bool

	podHistory *podHistory
	history    *containerHistory
}

// containersOf returns those that have a status, init containers first.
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

// title is its name as messages give it.
func (c container) title() string {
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

// completed reports a container that has done its job.
func (c container) completed() bool {
	mayFinish := c.restartPolicy() != corev1.RestartPolicyAlways || c.init && !c.sidecar()
	return mayFinish && c.State.Terminated != nil && c.State.Terminated.ExitCode == 0
}

// dead reports a container that has failed, and is not started again.
func (c container) dead() bool {
	return c.State.Terminated != nil && c.State.Terminated.ExitCode != 0 &&
		c.restartPolicy() == corev1.RestartPolicyNever && len(c.spec.RestartPolicyRules) == 0
}

func (c container) running() bool { return c.State.Running != nil || c.Ready }

func (c container) ready() bool { return c.Ready || c.running() && podReady(c.pod) }

func (c container) waiting() corev1.ContainerStateWaiting {
	return ptr.Deref(c.State.Waiting, corev1.ContainerStateWaiting{})
}

// lastExit is nil if there was none, or if the runtime has cleaned that run up.
func (c container) lastExit() *corev1.ContainerStateTerminated {
	return cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
}

// trouble reports false for a container that works, has completed, or waits for an init container.
func (c container) trouble(env Env) (trouble, bool) {
	waiting := c.waiting()
	cannotStart := detail(c.title()+" cannot start", waiting.Message)
	switch waiting.Reason {
	case "InvalidImageName":
		return trouble{reason: InvalidImageName, message: cannotStart, fatal: true}, true
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return c.pullTrouble(env), true
	case "CreateContainerConfigError", "CreateContainerError":
		reason := Reason(waiting.Reason)
		return trouble{reason: reason, message: cannotStart}.fatalAt(c.graceEnd(reason, env), env), true
	case "PodInitializing":
		return trouble{}, false
	case "":
		c.history.waiting = waitingError{}
	}

	switch {
	case c.completed():
		return trouble{}, false
	case c.dead():
		return trouble{reason: PodFailed, message: c.exited(c.State.Terminated) + ", and is not restarted", container: c.Name, fatal: true}, true
	}
	if t, crashed := c.crashTrouble(env); crashed {
		return t, true
	}
	switch {
	case c.ready():
		return trouble{}, false
	case c.running():
		return trouble{reason: NotReady, message: c.title() + " is running, but not ready", container: c.Name}, true
	}
	return trouble{reason: Starting, message: c.title() + " has not started yet"}, true
}

// startError is the runtime's reason for a container whose process could not be started.
const startError = "StartError"

func (c container) exited(end *corev1.ContainerStateTerminated) string {
	message := fmt.Sprintf("%s exited with code %d", c.title(), end.ExitCode)
	if end.Reason != "" && end.Reason != "Error" && end.Reason != "Completed" {
		message += " (" + end.Reason + ")"
	}
	if end.Reason == startError {
		// It has no log to say why.
		message = detail(message, strings.TrimSpace(end.Message))
	}
	return message
}
