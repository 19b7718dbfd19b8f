package node

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A podState is the node's own state of a pod that it has admitted.
type podState struct {
	ip string
	// startTime is more precise than the whole second in a status.
	startTime time.Time
	// containers are in the spec's order, the init containers first.
	containers []container
	// mountError is the last one that was reported.
	mountError string
	// stopAt is when the sidecars are stopped, once the other containers are done.
	stopAt time.Time
	ended  bool
	series map[event]series
	// staleVersion is the pod's resourceVersion before the node's last write.
	staleVersion string
}

func newPodState(pod *corev1.Pod, ip string, now time.Time) podState {
	p := podState{ip: ip, startTime: now}
	for i := range pod.Spec.InitContainers {
		p.containers = append(p.containers, newContainer(pod, &pod.Spec.InitContainers[i], initContainer, now))
	}
	for i := range pod.Spec.Containers {
		p.containers = append(p.containers, newContainer(pod, &pod.Spec.Containers[i], mainContainer, now))
	}
	return p
}

// syncInputs are what a sync depends on, besides the pod's spec and state.
type syncInputs struct {
	now           time.Time
	timing        timing
	missingConfig func(*corev1.Container) string
	missingVolume func() string
}

// A podSync is one sync of a pod. It works on a copy of the state, which is
// committed only once the status is written, so a step whose write failed is
// retried.
type podSync struct {
	podState
	syncInputs
	pod *corev1.Pod
	// events are those to send.
	events []event
}

func newPodSync(pod *corev1.Pod, state podState, inputs syncInputs) *podSync {
	state.containers, state.series = slices.Clone(state.containers), maps.Clone(state.series)
	inits := len(pod.Spec.InitContainers)
	for i := range state.containers {
		if i < inits {
			state.containers[i].spec = &pod.Spec.InitContainers[i]
		} else {
			state.containers[i].spec = &pod.Spec.Containers[i-inits]
		}
	}
	return &podSync{podState: state, syncInputs: inputs, pod: pod}
}

// advance lets each container take a step, and returns when the next is due, or zero for never.
func (s *podSync) advance() (next time.Time) {
	if !s.stopAt.IsZero() {
		if s.now.Before(s.stopAt) {
			return s.stopAt
		}
		s.stop()
		return time.Time{}
	}
	if !s.mount() {
		return s.now.Add(retryPeriod)
	}
	for i := range s.containers {
		c := &s.containers[i]
		c.advance(s)
		if next.IsZero() || !c.due.IsZero() && c.due.Before(next) {
			next = c.due
		}
		if s.blocksLater(i) {
			break
		}
	}
	if !s.containersDone() {
		return next
	}
	if slices.ContainsFunc(s.containers, func(c container) bool { return c.kind == sidecar && c.hasRun() }) {
		s.stopAt = s.now.Add(s.timing.syncDelay())
		return s.stopAt
	}
	s.stop()
	return time.Time{}
}

// mount reports whether the volumes can be mounted. They are checked only for a
// pod with a needs-config container.
func (s *podSync) mount() bool {
	needsConfig := func(c container) bool { return parseImage(c.spec.Image).behaviour == imageNeedsConfig }
	if anyHasRun(s.containers) || !slices.ContainsFunc(s.containers, needsConfig) {
		return true
	}
	missing := s.missingVolume()
	if missing != "" && missing != s.mountError {
		s.record(s.now, event{corev1.EventTypeWarning, "FailedMount", "", missing})
	}
	s.mountError = missing
	return missing == ""
}

// blocksLater reports whether the containers after the ith must wait for it.
func (p *podState) blocksLater(i int) bool {
	switch c := &p.containers[i]; c.kind {
	case initContainer:
		return !c.succeeded()
	case sidecar:
		return !*c.status.Started && !anyHasRun(p.containers[i+1:])
	}
	return false
}

// containersDone reports whether an init container has failed, or every main
// container has terminated, with no restart to come.
func (p *podState) containersDone() bool {
	failedInit := func(c container) bool { return c.kind == initContainer && c.step == stopped && !c.succeeded() }
	unfinished := func(c container) bool { return c.kind == mainContainer && c.step != stopped }
	return slices.ContainsFunc(p.containers, failedInit) || !slices.ContainsFunc(p.containers, unfinished)
}

// stop terminates every container, which puts the pod in a terminal phase.
func (s *podSync) stop() {
	for i := range s.containers {
		s.containers[i].stop(s)
	}
	s.ended = true
}

// podName returns the pod's name in the format of the kubelet's messages.
func (s *podSync) podName() string {
	return fmt.Sprintf("%s_%s(%s)", s.pod.Name, s.pod.Namespace, s.pod.UID)
}

func anyHasRun(containers []container) bool {
	return slices.ContainsFunc(containers, func(c container) bool { return c.hasRun() })
}
