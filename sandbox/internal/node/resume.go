package node

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// resumePod rebuilds the state of a pod that an earlier process of the node
// started. Runs and restart counts continue, and pulls start over.
func resumePod(pod *corev1.Pod, timing timing) podState {
	p := newPodState(pod, pod.Status.PodIP, pod.Status.StartTime.Time)
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	for i := range p.containers {
		c := &p.containers[i]
		j := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == c.spec.Name })
		if j < 0 || statuses[j].ContainerID == "" {
			continue
		}
		c.status, c.pulled = statuses[j], true
		// A real kubelet reports the image under another name, which is no change to the spec.
		c.status.Image, c.status.Started = c.spec.Image, cmp.Or(c.status.Started, new(false))
		for range c.status.RestartCount {
			c.backOff = timing.nextBackOff(c.backOff)
		}
		state := c.status.State
		if ended := cmp.Or(state.Terminated, c.status.LastTerminationState.Terminated); ended != nil {
			c.finishedAt = ended.FinishedAt.Time
		}
		switch {
		case state.Running != nil:
			c.step, c.run = running, c.planRun(pod, p.startTime, state.Running.StartedAt.Time)
		case state.Terminated != nil && !c.restarts(state.Terminated.ExitCode):
			c.setStep(stopped, time.Time{})
		default:
			c.step = exited
		}
	}
	return p
}
