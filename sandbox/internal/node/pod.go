package node

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// retryPeriod is how often a pod that lacks a node, a volume or its configuration is retried.
const retryPeriod = 250 * time.Millisecond

func (s *simulator) syncPod(ctx context.Context, key queueKey) error {
	pod, err := s.pods.Pods(key.Namespace).Get(key.Name)
	if err != nil {
		return err
	}
	if pod.Spec.NodeName == "" {
		if pod.DeletionTimestamp != nil || len(pod.Spec.SchedulingGates) > 0 {
			return nil
		}
		bound, err := s.schedule(ctx, pod)
		if !bound {
			s.queue.AddAfter(key, retryPeriod)
		}
		return err
	}
	if node, err := s.nodes.Get(pod.Spec.NodeName); err != nil || !simulated(node) {
		return err
	}
	switch deleted := pod.DeletionTimestamp != nil; {
	case deleted && (isTerminal(pod) || len(pod.Finalizers) == 0):
		return s.deletePod(ctx, pod)
	case isTerminal(pod):
		return nil
	}
	return s.runPod(ctx, key, pod)
}

// runPod takes the pod's next step, and commits it if its status could be written.
func (s *simulator) runPod(ctx context.Context, key queueKey, pod *corev1.Pod) error {
	now := time.Now()
	state := s.states.acquire(pod, now)
	if state.staleVersion == pod.ResourceVersion {
		return nil // The cache is stale, and the watch event will requeue the pod.
	}
	ps := newPodSync(pod, state, syncInputs{
		now: now, timing: s.timing,
		missingConfig: func(c *corev1.Container) string { return s.missingConfig(ctx, pod.Namespace, c) },
		missingVolume: func() string { return s.missingVolume(ctx, pod) },
	})
	var next time.Time
	if pod.DeletionTimestamp == nil {
		next = ps.advance()
	} else {
		ps.stop() // The Job controller keeps its finalizer on a pod until its phase is terminal.
	}

	// Events go first, so that whoever sees the status finds those that explain it.
	s.sendEvents(ctx, ps)
	written, err := s.writeStatus(ctx, pod, ps.status())
	if err != nil {
		return err
	}
	if written.ResourceVersion != pod.ResourceVersion {
		ps.staleVersion = pod.ResourceVersion
	}
	s.states.commit(pod.UID, ps.podState)
	if !next.IsZero() {
		s.queue.AddAfter(key, time.Until(next))
	}
	return nil
}

// deletePod ends a terminating pod's grace period.
func (s *simulator) deletePod(ctx context.Context, pod *corev1.Pod) error {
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

func isTerminal(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
