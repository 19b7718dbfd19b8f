package node

import (
	"fmt"
	"path"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// An act is the last part of an image's name. Any other name plays a container
// that works: it becomes ready, and if it is meant to finish, it completes.
type act string

const (
	actReady       act = "ready"        // ready, and never finishes
	actSlow        act = "slow"         // ready after the tag's duration, 3s by default
	actNeverReady  act = "never-ready"  // runs, and fails its readiness probe
	actUnpullable  act = "unpullable"   // cannot be pulled
	actCrash       act = "crash"        // exits with code 1 after the tag's duration
	actFail        act = "fail"         // exits with code 2 after the tag's duration
	actOOM         act = "oom"          // is killed for want of memory after the tag's duration
	actComplete    act = "complete"     // exits with code 0 after the tag's duration
	actNeedsConfig act = "needs-config" // starts once the ConfigMaps and Secrets in its environment and its volumes exist
)

const (
	// restartEvery replaces the kubelet's growing back-off, to keep tests short.
	restartEvery = time.Second
	// workTime is how long a working container takes to do a Job.
	workTime = 500 * time.Millisecond
	// oomCode is that of a process that SIGKILL has ended.
	oomCode = 137
)

// A role is one container's part in a scene.
type role struct {
	container *corev1.Container
	policy    corev1.RestartPolicy
	// mustExit marks an init container, for which being ready means completing.
	mustExit bool
	start    time.Time
}

func parseImage(image string) (act, time.Duration) {
	name, tag, _ := strings.Cut(path.Base(image), ":")
	length, err := time.ParseDuration(tag)
	switch a := act(name); {
	case a != actSlow && a != actCrash && a != actFail && a != actOOM && a != actComplete:
		length = 0
	case err != nil && a == actSlow:
		length = 3 * time.Second
	}
	return act(name), length
}

// play gives the container's status at the scene's time, and when it next changes.
func (r role) play(sc scene) (corev1.ContainerStatus, time.Time) {
	image := r.container.Image
	if repository, _, _ := strings.Cut(path.Base(image), ":"); repository != strings.ToLower(repository) {
		return r.waiting("InvalidImageName", fmt.Sprintf("couldn't parse image name %q: repository name must be lowercase", image)), time.Time{}
	}
	act, length := parseImage(image)
	switch act {
	case actNeverReady:
		return r.running(false), time.Time{}
	case actUnpullable:
		if backOff := r.start.Add(restartEvery); sc.now.Before(backOff) {
			return r.waiting("ErrImagePull", fmt.Sprintf("failed to pull image %q: not found", image)), backOff
		}
		return r.waiting("ImagePullBackOff", fmt.Sprintf("Back-off pulling image %q", image)), time.Time{}
	case actCrash:
		return r.exit(sc.now, length, 1)
	case actFail:
		return r.exit(sc.now, length, 2)
	case actOOM:
		return r.exit(sc.now, length, oomCode)
	case actComplete:
		return r.exit(sc.now, length, 0)
	case actNeedsConfig:
		if sc.missingVolume() != "" {
			return r.waiting("ContainerCreating", ""), sc.now.Add(retryEvery)
		}
		if missing := sc.missingConfig(r.container); missing != "" {
			return r.waiting("CreateContainerConfigError", missing), sc.now.Add(retryEvery)
		}
	case actSlow:
		if end := r.start.Add(length); sc.now.Before(end) {
			return r.running(false), end
		}
	case actReady:
	}
	switch {
	case r.mustExit:
		return r.exit(sc.now, 0, 0)
	case r.policy != corev1.RestartPolicyAlways && act != actReady:
		return r.exit(sc.now, length+workTime, 0)
	}
	return r.running(true), time.Time{}
}

// exit plays a container that runs for length, exits, and is restarted if the policy says so.
func (r role) exit(now time.Time, length time.Duration, code int32) (corev1.ContainerStatus, time.Time) {
	end := r.start.Add(length)
	if now.Before(end) {
		return r.running(!r.mustExit), end
	}
	ended := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Error", StartedAt: stamp(r.start), FinishedAt: stamp(end)}
	switch code {
	case 0:
		ended.Reason = "Completed"
	case oomCode:
		ended.Reason = "OOMKilled"
	}
	if r.policy == corev1.RestartPolicyNever || code == 0 && (r.mustExit || r.policy == corev1.RestartPolicyOnFailure) {
		status := r.status(corev1.ContainerState{Terminated: ended})
		status.Ready = r.mustExit && code == 0
		return status, time.Time{}
	}
	restarts := now.Sub(end) / restartEvery
	last := end.Add(restarts * restartEvery)
	ended.StartedAt, ended.FinishedAt = stamp(last), stamp(last)
	status := r.waiting("CrashLoopBackOff", fmt.Sprintf("back-off %s restarting failed container=%s", restartEvery, r.container.Name))
	status.RestartCount, status.LastTerminationState.Terminated = int32(restarts), ended
	return status, last.Add(restartEvery)
}

func (r role) running(ready bool) corev1.ContainerStatus {
	status := r.status(corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(r.start)}})
	status.Ready, status.Started = ready, new(true)
	return status
}

func (r role) waiting(reason, message string) corev1.ContainerStatus {
	return r.status(corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}})
}

func (r role) status(state corev1.ContainerState) corev1.ContainerStatus {
	return corev1.ContainerStatus{Name: r.container.Name, Image: r.container.Image, State: state, Started: new(false)}
}

// stamp rounds as the API server does, so that an unchanged status compares equal.
func stamp(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
