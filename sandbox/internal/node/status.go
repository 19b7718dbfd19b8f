package node

import (
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// status returns the pod's status, as the kubelet derives it from the containers'.
func (s *podSync) status() *corev1.PodStatus {
	status := s.pod.Status.DeepCopy()
	status.ObservedGeneration = s.pod.Generation
	status.StartTime = new(apiTime(s.startTime))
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
	set := func(conditionType corev1.PodConditionType, c corev1.PodCondition) {
		c.Type, c.ObservedGeneration, c.LastTransitionTime = conditionType, s.pod.Generation, apiTime(s.now)
		setCondition(status, c)
	}
	containersReady := s.containersReady(status.Phase)
	set(corev1.PodScheduled, trueCondition(""))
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
		if p.blocksLater(i) {
			incomplete = append(incomplete, c.spec.Name)
		}
	}
	switch {
	case phase == corev1.PodSucceeded:
		return trueCondition("PodCompleted")
	case len(incomplete) > 0:
		return falseCondition("ContainersNotInitialized", fmt.Sprint("containers with incomplete status: ", incomplete))
	}
	return trueCondition("")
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
		return falseCondition("PodCompleted", "")
	case phase == corev1.PodFailed:
		return falseCondition("PodFailed", "")
	case len(unready) > 0:
		return falseCondition("ContainersNotReady", fmt.Sprint("containers with unready status: ", unready))
	}
	return trueCondition("")
}

func readinessGates(pod *corev1.Pod) corev1.PodCondition {
	var messages []string
	for _, gate := range pod.Spec.ReadinessGates {
		switch c := findCondition(&pod.Status, gate.ConditionType); {
		case c == nil:
			messages = append(messages, fmt.Sprintf("corresponding condition of pod readiness gate %q does not exist.", gate.ConditionType))
		case c.Status != corev1.ConditionTrue:
			messages = append(messages, fmt.Sprintf(`the status of pod readiness gate %q is not "True", but %s`, gate.ConditionType, c.Status))
		}
	}
	if len(messages) > 0 {
		return falseCondition("ReadinessGatesNotReady", strings.Join(messages, ", "))
	}
	return trueCondition("")
}

func trueCondition(reason string) corev1.PodCondition {
	return corev1.PodCondition{Status: corev1.ConditionTrue, Reason: reason}
}

func falseCondition(reason, message string) corev1.PodCondition {
	return corev1.PodCondition{Status: corev1.ConditionFalse, Reason: reason, Message: message}
}

func findCondition(status *corev1.PodStatus, conditionType corev1.PodConditionType) *corev1.PodCondition {
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == conditionType })
	if i < 0 {
		return nil
	}
	return &status.Conditions[i]
}

// setCondition sets a condition. It keeps LastTransitionTime unless the status changes.
func setCondition(status *corev1.PodStatus, c corev1.PodCondition) {
	existing := findCondition(status, c.Type)
	if existing == nil {
		status.Conditions = append(status.Conditions, c)
		return
	}
	if existing.Status == c.Status {
		c.LastTransitionTime = existing.LastTransitionTime
	}
	*existing = c
}

// apiTime truncates to seconds as the API server does, so that an unchanged status compares equal.
func apiTime(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
