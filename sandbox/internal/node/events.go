package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An event is the key by which a pod's Events are aggregated.
type event struct{ eventType, reason, fieldPath, message string }

// A series counts the occurrences of an event.
type series struct {
	count       int32
	first, last time.Time
}

func (s *podSync) record(at time.Time, e event) {
	if s.series == nil {
		s.series = map[event]series{}
	}
	seen, ok := s.series[e]
	if !ok {
		seen.first = at
	}
	s.series[e] = series{seen.count + 1, seen.first, at}
	s.events = append(s.events, e)
}

func (c *container) recordWarning(s *podSync, reason, message string) {
	s.record(s.now, event{corev1.EventTypeWarning, reason, c.fieldPath(), message})
}

func (c *container) recordNormal(s *podSync, reason, message string) {
	s.record(s.now, event{corev1.EventTypeNormal, reason, c.fieldPath(), message})
}

func (c *container) fieldPath() string {
	if c.kind == mainContainer {
		return "spec.containers{" + c.spec.Name + "}"
	}
	return "spec.initContainers{" + c.spec.Name + "}"
}

// newEvent returns the API object for an event. Its name is the same for a
// whole series, so a repeat raises the count of one Event, and a retried step
// adds none.
func (s *podSync) newEvent(e event) *corev1.Event {
	pod, seen := s.pod, s.series[e]
	id := sha256.Sum256(fmt.Append(nil, pod.UID, e))
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: fmt.Sprintf("%s.%x", pod.Name, id[:8])},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, FieldPath: e.fieldPath,
		},
		Type: e.eventType, Reason: e.reason, Message: e.message,
		Count: seen.count, FirstTimestamp: apiTime(seen.first), LastTimestamp: apiTime(seen.last),
		Source:              corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		ReportingController: "kubelet", ReportingInstance: pod.Spec.NodeName,
	}
}

// sendEvents writes the Events of a sync. It ignores errors, as the kubelet drops Events too.
func (s *simulator) sendEvents(ctx context.Context, ps *podSync) {
	for _, e := range ps.events {
		// An update creates a missing Event.
		_, _ = s.client.CoreV1().Events(ps.pod.Namespace).Update(ctx, ps.newEvent(e), metav1.UpdateOptions{})
	}
}
