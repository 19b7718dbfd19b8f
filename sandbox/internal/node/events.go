package node

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type warning struct{ reason, message string }

// announce sends a warning Event for each trouble that is new in a pod's status, with the kubelet's reason for it.
func (s *simulator) announce(ctx context.Context, pod *corev1.Pod, status *corev1.PodStatus, sc scene) {
	known := warnings(&pod.Status, sc)
	for _, w := range warnings(status, sc) {
		if slices.Contains(known, w) {
			continue
		}
		// An Event is a courtesy: one that is lost is not sent again.
		_, _ = s.client.CoreV1().Events(pod.Namespace).Create(ctx, &corev1.Event{
			ObjectMeta:     metav1.ObjectMeta{GenerateName: pod.Name + "-"},
			InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: pod.Namespace, Name: pod.Name, UID: pod.UID},
			Type:           corev1.EventTypeWarning, Reason: w.reason, Message: w.message, Count: 1,
			Source:         corev1.EventSource{Component: "sandbox", Host: pod.Spec.NodeName},
			FirstTimestamp: stamp(sc.now), LastTimestamp: stamp(sc.now),
		}, metav1.CreateOptions{})
	}
}

func warnings(status *corev1.PodStatus, sc scene) (all []warning) {
	for _, c := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		var waiting corev1.ContainerStateWaiting
		if c.State.Waiting != nil {
			waiting = *c.State.Waiting
		}
		switch act, _ := parseImage(c.Image); {
		case act == actNeverReady && c.State.Running != nil:
			all = append(all, warning{"Unhealthy", "the readiness probe of " + c.Name + " failed, as its image is named never-ready"})
		case waiting.Reason == "CrashLoopBackOff", waiting.Reason == "ImagePullBackOff":
			all = append(all, warning{"BackOff", waiting.Message})
		case waiting.Reason == "ErrImagePull", waiting.Reason == "CreateContainerConfigError":
			all = append(all, warning{"Failed", waiting.Message})
		case waiting.Reason == "ContainerCreating":
			all = append(all, warning{"FailedMount", sc.missingVolume()})
		}
	}
	return all
}
