package node

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// A scene is what a pod's status depends on, besides its spec.
type scene struct {
	ip            string
	start, now    time.Time
	missingConfig func(*corev1.Container) string
	missingVolume func() string
}

// perform gives the pod's status at the scene's time, and when it next changes.
func perform(pod *corev1.Pod, sc scene) (status *corev1.PodStatus, next time.Time) {
	status = pod.Status.DeepCopy()
	status.ObservedGeneration = pod.Generation
	status.StartTime = new(stamp(sc.start))
	status.HostIP, status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	status.PodIP, status.PodIPs = sc.ip, []corev1.PodIP{{IP: sc.ip}}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil

	start, initialized, ready := sc.start, true, true
	play := func(r role) corev1.ContainerStatus {
		if !initialized {
			return r.waiting("PodInitializing", "")
		}
		r.start = start
		s, change := r.play(sc)
		if next.IsZero() || !change.IsZero() && change.Before(next) {
			next = change
		}
		return s
	}
	for i := range pod.Spec.InitContainers {
		r := role{container: &pod.Spec.InitContainers[i], policy: pod.Spec.RestartPolicy, mustExit: true}
		if ptr.Deref(r.container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			r.policy, r.mustExit = corev1.RestartPolicyAlways, false
		}
		s := play(r)
		status.InitContainerStatuses = append(status.InitContainerStatuses, s)
		initialized, ready = initialized && (s.Ready || *s.Started && !r.mustExit), ready && s.Ready
		if r.mustExit {
			_, length := parseImage(r.container.Image)
			start = start.Add(length)
		}
	}
	for i := range pod.Spec.Containers {
		s := play(role{container: &pod.Spec.Containers[i], policy: pod.Spec.RestartPolicy})
		status.ContainerStatuses = append(status.ContainerStatuses, s)
		ready = ready && s.Ready
	}

	status.Phase = phase(status)
	for _, c := range []struct {
		kind  corev1.PodConditionType
		holds bool
	}{{corev1.PodScheduled, true}, {corev1.PodInitialized, initialized}, {corev1.ContainersReady, ready}, {corev1.PodReady, ready}} {
		condition := corev1.PodCondition{Type: c.kind, Status: corev1.ConditionFalse, ObservedGeneration: pod.Generation, LastTransitionTime: stamp(sc.now)}
		if c.holds {
			condition.Status = corev1.ConditionTrue
		}
		setCondition(status, condition)
	}
	return status, next
}

func phase(status *corev1.PodStatus) corev1.PodPhase {
	failed := func(s corev1.ContainerStatus) bool {
		return s.State.Terminated != nil && s.State.Terminated.ExitCode != 0
	}
	unstarted := func(s corev1.ContainerStatus) bool {
		return s.State.Waiting != nil && s.LastTerminationState.Terminated == nil
	}
	alive := func(s corev1.ContainerStatus) bool { return s.State.Terminated == nil }
	switch main := status.ContainerStatuses; {
	case slices.ContainsFunc(status.InitContainerStatuses, failed):
		return corev1.PodFailed
	case slices.ContainsFunc(main, unstarted):
		return corev1.PodPending
	case slices.ContainsFunc(main, alive):
		return corev1.PodRunning
	case slices.ContainsFunc(main, failed):
		return corev1.PodFailed
	}
	return corev1.PodSucceeded
}

func setCondition(status *corev1.PodStatus, c corev1.PodCondition) {
	i := slices.IndexFunc(status.Conditions, func(have corev1.PodCondition) bool { return have.Type == c.Type })
	if i < 0 {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if status.Conditions[i].Status == c.Status {
		c.LastTransitionTime = status.Conditions[i].LastTransitionTime
	}
	status.Conditions[i] = c
}
