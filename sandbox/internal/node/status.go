package node

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// status gives the pod's status, as the kubelet derives it from the containers'.
func (s *podSync) status() *corev1.PodStatus {
	status := s.pod.Status.DeepCopy()
	status.ObservedGeneration = s.pod.Generation
	status.StartTime = new(stamp(s.startTime))
	status.HostIP, status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	status.PodIP, status.PodIPs = s.ip, []corev1.PodIP{{IP: s.ip}}
	status.InitContainerStatuses, status.ContainerStatuses = nil, nil
	for _, c := range s.containers {
		if c.kind == mainContainer {
			status.ContainerStatuses = append(status.ContainerStatuses, c.status)
		} else {
			status.InitContainerStatuses = append(status.InitContainerStatuses, c.status)
		}
	}

	status.Phase = s.phase()
	set := func(kind corev1.PodConditionType, c corev1.PodCondition) {
		c.Type, c.ObservedGeneration, c.LastTransitionTime = kind, s.pod.Generation, stamp(s.now)
		setCondition(status, c)
	}
	containersReady := s.containersReady(status.Phase)
	set(corev1.PodScheduled, holds(""))
	set(corev1.PodInitialized, s.initialized(status.Phase))
	set(corev1.ContainersReady, containersReady)
	if containersReady.Status == corev1.ConditionTrue {
		set(corev1.PodReady, readinessGates(s.pod))
	} else {
		set(corev1.PodReady, containersReady)
	}
	return status
}

func (p *podState) phase() corev1.PodPhase {
	unstarted := func(c container) bool { return c.kind == mainContainer && !c.hasRun() }
	unsuccessful := func(c container) bool { return c.kind == mainContainer && !c.succeeded() }
	switch {
	case p.ended && slices.ContainsFunc(p.containers, unsuccessful):
		return corev1.PodFailed
	case p.ended:
		return corev1.PodSucceeded
	case slices.ContainsFunc(p.containers, unstarted):
		return corev1.PodPending
	}
	return corev1.PodRunning
}

func (p *podState) initialized(phase corev1.PodPhase) corev1.PodCondition {
	var incomplete []string
	for i, c := range p.containers {
		if p.holdsBack(i) {
			incomplete = append(incomplete, c.spec.Name)
		}
	}
	switch {
	case phase == corev1.PodSucceeded:
		return holds("PodCompleted")
	case len(incomplete) > 0:
		return fails("ContainersNotInitialized", fmt.Sprint("containers with incomplete status: ", incomplete))
	}
	return holds("")
}

func (p *podState) containersReady(phase corev1.PodPhase) corev1.PodCondition {
	var unready []string
	for _, c := range p.containers {
		if c.kind != initContainer && !c.status.Ready {
			unready = append(unready, c.spec.Name)
		}
	}
	switch {
	case phase == corev1.PodSucceeded:
		return fails("PodCompleted", "")
	case phase == corev1.PodFailed:
		return fails("PodFailed", "")
	case len(unready) > 0:
		return fails("ContainersNotReady", fmt.Sprint("containers with unready status: ", unready))
	}
	return holds("")
}

func readinessGates(pod *corev1.Pod) corev1.PodCondition {
	var closed []string
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := findCondition(&pod.Status, gate.ConditionType); {
		case c == nil:
			closed = append(closed, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		case c.Status != corev1.ConditionTrue:
			closed = append(closed, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %s`, gate.ConditionType, c.Status))
		}
	}
	if len(closed) > 0 {
		return fails("ReadinessGatesNotReady", strings.Join(closed, ", "))
	}
	return holds("")
}

func holds(reason string) corev1.PodCondition {
	return corev1.PodCondition{Status: corev1.ConditionTrue, Reason: reason}
}

func fails(reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

func findCondition(status *corev1.PodStatus, kind corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}

// setCondition keeps the time of the last transition, unless the status changes.
func setCondition(status *corev1.PodStatus, c corev1.PodCondition) {
	have := findCondition(status, c.Type)
	if have == nil {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if have.Status == c.Status {
		c.LastTransitionTime = have.LastTransitionTime
	}
	*have = c
}

// stamp rounds as the API server does, so that an unchanged status compares equal.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
