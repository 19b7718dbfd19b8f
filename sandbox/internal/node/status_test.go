package node

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// summary reads like a row of kubectl get pods.
func summary(status *corev1.PodStatus) string {
	c := status.ContainerStatuses[0]
	state := "Running"
	if c.State.Waiting != nil {
		state = c.State.Waiting.Reason
	} else if c.State.Terminated != nil {
		state = fmt.Sprint("exit ", c.State.Terminated.ExitCode)
	}
	return fmt.Sprintf("%s, %s, ready %t, restarts %d", status.Phase, state, c.Ready, c.RestartCount)
}

func TestPodsActOutTheirImages(t *testing.T) {
	const always, never, onFailure = corev1.RestartPolicyAlways, corev1.RestartPolicyNever, corev1.RestartPolicyOnFailure
	for _, c := range []struct {
		init, image string
		policy      corev1.RestartPolicy
		at          time.Duration
		want        string
		settled     bool
	}{
		{"", "registry.example.com:5000/nginx:1.29", always, 0, "Running, Running, ready true, restarts 0", true},
		{"", "postgres", never, 0, "Running, Running, ready true, restarts 0", false},
		{"", "postgres:10h", never, time.Second, "Succeeded, exit 0, ready false, restarts 0", true},
		{"", "ready", never, time.Hour, "Running, Running, ready true, restarts 0", true},
		{"", "slow", always, 2 * time.Second, "Running, Running, ready false, restarts 0", false},
		{"", "example.com/slow:1s", always, 2 * time.Second, "Running, Running, ready true, restarts 0", true},
		{"", "never-ready", always, time.Hour, "Running, Running, ready false, restarts 0", true},
		{"", "unpullable", always, 0, "Pending, ErrImagePull, ready false, restarts 0", false},
		{"", "unpullable", always, time.Hour, "Pending, ImagePullBackOff, ready false, restarts 0", true},
		{"", "Upper", always, 0, "Pending, InvalidImageName, ready false, restarts 0", true},
		{"", "needs-config", always, 0, "Pending, CreateContainerConfigError, ready false, restarts 0", false},
		{"", "crash", always, 3 * time.Second, "Running, CrashLoopBackOff, ready false, restarts 3", false},
		{"", "fail", onFailure, time.Second, "Running, CrashLoopBackOff, ready false, restarts 1", false},
		{"", "fail", never, 0, "Failed, exit 2, ready false, restarts 0", true},
		{"", "complete", onFailure, 0, "Succeeded, exit 0, ready false, restarts 0", true},
		{"", "complete", always, 0, "Running, CrashLoopBackOff, ready false, restarts 0", false},
		{"busybox", "nginx", always, 0, "Running, Running, ready true, restarts 0", true},
		{"slow", "nginx", always, 0, "Pending, PodInitializing, ready false, restarts 0", false},
		{"fail", "nginx", never, 0, "Failed, PodInitializing, ready false, restarts 0", true},
	} {
		pod := &corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: c.policy, Containers: []corev1.Container{{Name: "app", Image: c.image}}}}
		if c.init != "" {
			pod.Spec.InitContainers = []corev1.Container{{Name: "init", Image: c.init}}
		}
		start := time.Now()
		status, next := perform(pod, scene{
			start: start, now: start.Add(c.at),
			missingConfig: func(*corev1.Container) string { return "not found" }, missingVolume: func() string { return "" },
		})
		if got := summary(status); got != c.want || next.IsZero() != c.settled {
			t.Errorf("%+v: got %q, and a next change at %v", c, got, next)
		}
	}
}
