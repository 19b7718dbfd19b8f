package node

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// retryEvery is how often a pod that lacks a node, a volume or its configuration is tried again.
const retryEvery = 250 * time.Millisecond

func (s *simulator) syncPod(ctx context.Context, t task) error {
	pod, err := s.pods.Pods(t.Namespace).Get(t.Name)
	if err != nil {
		return err
	}
	if pod.Spec.NodeName == "" {
		if pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0 {
			return nil
		}
		bound, err := s.schedule(ctx, pod)
		if !bound {
			s.queue.AddAfter(t, retryEvery)
		}
		return err
	}
	if node, err := s.nodes.Get(pod.Spec.NodeName); err != nil || !simulated(node) {
		return err
	}
	switch deleted := pod.DeletionTimestamp != nil; {
	case deleted && (finished(pod) || len(pod.Finalizers) == 0):
		return s.remove(ctx, pod)
	case finished(pod):
		return nil
	}
	return s.runPod(ctx, t, pod)
}

// runPod takes the pod's next step, and keeps it if its status could be written.
func (s *simulator) runPod(ctx context.Context, t task, pod *corev1.Pod) error {
	now := time.Now()
	state := s.states.acquire(pod, now)
	if state.replaced == pod.ResourceVersion {
		return nil // The cache is behind, and the watch will bring the pod back.
	}
	pass := newPodSync(pod, state, surroundings{
		now: now, pace: s.pace,
		missingConfig: func(c *corev1.Container) string { return s.missingConfig(ctx, pod.Namespace, c) },
		missingVolume: func() string { return s.missingVolume(ctx, pod) },
	})
	var next time.Time
	if pod.DeletionTimestamp == nil {
		next = pass.advance()
	} else {
		pass.stop() // The Job controller keeps its finalizer on a pod until it has a final phase.
	}

	// Whoever sees the status finds the Events that explain it.
	s.sendEvents(ctx, pass)
	written, err := s.writeStatus(ctx, pod, pass.status())
	if err != nil {
		return err
	}
	if written.ResourceVersion != pod.ResourceVersion {
		pass.replaced = pod.ResourceVersion
	}
	s.states.keep(pod.UID, pass.podState)
	if !next.IsZero() {
		s.queue.AddAfter(t, time.Until(next))
	}
	return nil
}

// remove ends a deleted pod's grace period.
func (s *simulator) remove(ctx context.Context, pod *corev1.Pod) error {
	if ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0 {
		return nil
	}
	return s.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}

func (s *simulator) writeStatus(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) (*corev1.Pod, error) {
	if equality.Semantic.DeepEqual(&pod.Status, status) {
		return pod, nil
	}
	pod = pod.DeepCopy()
	pod.Status = *status
	return s.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
