package node

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An event is what makes two Events of a pod the same.
type event struct{ kind, reason, fieldPath, message string }

// A series is how often an event has happened.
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

func (c *container) warn(s *podSync, reason, message string) {
	s.record(s.now, event{corev1.EventTypeWarning, reason, c.fieldPath(), message})
}

func (c *container) inform(s *podSync, reason, message string) {
	s.record(s.now, event{corev1.EventTypeNormal, reason, c.fieldPath(), message})
}

func (c *container) fieldPath() string {
	if c.kind == mainContainer {
		return "spec.containers{" + c.spec.Name + "}"
	}
	return "spec.initContainers{" + c.spec.Name + "}"
}

// object has the same name for a whole series, so a repeat raises the count
// of one Event, and a step that is taken again adds none.
func (s *podSync) object(e event) *corev1.Event {
	pod, seen := s.pod, s.series[e]
	id := sha256.Sum256(fmt.Append(nil, pod.UID, e))
	return &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: fmt.Sprintf("%s.%x", pod.Name, id[:8])},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID, FieldPath: e.fieldPath,
		},
		Type: e.kind, Reason: e.reason, Message: e.message,
		Count: seen.count, FirstTimestamp: stamp(seen.first), LastTimestamp: stamp(seen.last),
		Source:              corev1.EventSource{Component: "kubelet", Host: pod.Spec.NodeName},
		ReportingController: "kubelet", ReportingInstance: pod.Spec.NodeName,
	}
}

// sendEvents ignores errors, as the kubelet drops Events too.
func (s *simulator) sendEvents(ctx context.Context, pass *podSync) {
	for _, e := range pass.events {
		// An update creates a missing Event.
		_, _ = s.client.CoreV1().Events(pass.pod.Namespace).Update(ctx, pass.object(e), metav1.UpdateOptions{})
	}
}
