package node

import (
	"context"
	"sync"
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
	if pod.DeletionTimestamp != nil {
		return s.tearDown(ctx, pod)
	}
	if finished(pod) {
		return nil
	}

	lease := s.leases.acquire(pod)
	sc := scene{
		ip: lease.ip.String(), start: lease.start, now: time.Now(),
		missingConfig: func(c *corev1.Container) string { return s.missingConfig(ctx, pod.Namespace, c) },
		missingVolume: sync.OnceValue(func() string { return s.missingVolume(ctx, pod) }),
	}
	status, next := perform(pod, sc)
	s.announce(ctx, pod, status, sc)
	if !next.IsZero() {
		s.queue.AddAfter(t, time.Until(next))
	}
	return s.writeStatus(ctx, pod, status)
}

func (s *simulator) tearDown(ctx context.Context, pod *corev1.Pod) error {
	// The Job controller keeps its finalizer on a pod until it has a final phase.
	if len(pod.Finalizers) > 0 && !finished(pod) {
		status := pod.Status.DeepCopy()
		status.Phase = corev1.PodFailed
		setCondition(status, corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.Now()})
		return s.writeStatus(ctx, pod, status)
	}
	if ptr.Deref(pod.DeletionGracePeriodSeconds, 0) == 0 {
		return nil
	}
	return s.client.CoreV1().Pods(pod.Namespace).Delete(ctx, pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      &metav1.Preconditions{UID: &pod.UID},
	})
}

func (s *simulator) writeStatus(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus) error {
	if equality.Semantic.DeepEqual(&pod.Status, status) {
		return nil
	}
	pod = pod.DeepCopy()
	pod.Status = *status
	_, err := s.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func finished(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}
