package node

import (
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// A podState is what the node knows of a pod that it has taken.
type podState struct {
	ip string
	// startTime is to better than the whole second that a status can store.
	startTime time.Time
	// containers are in the spec's order, the init containers first.
	containers []container
	// mountError is the last one that was reported.
	mountError string
	// stopAt is when the sidecars are stopped, once the rest is over.
	stopAt time.Time
	ended  bool
	series map[event]series
	// replaced is the resourceVersion that the node's last write replaced.
	replaced string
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

// surroundings are what a pod depends on, besides its spec and its past.
type surroundings struct {
	now           time.Time
	pace          pace
	missingConfig func(*corev1.Container) string
	missingVolume func() string
}

// A podSync is one pass over a pod. It works on a copy of the state, to be
// kept only once the status is written: a step that nobody saw is taken again.
type podSync struct {
	podState
	surroundings
	pod *corev1.Pod
	// events are those to send.
	events []event
}

func newPodSync(pod *corev1.Pod, state podState, around surroundings) *podSync {
	state.containers, state.series = slices.Clone(state.containers), maps.Clone(state.series)
	inits := len(pod.Spec.InitContainers)
	for i := range state.containers {
		if i < inits {
			state.containers[i].spec = &pod.Spec.InitContainers[i]
		} else {
			state.containers[i].spec = &pod.Spec.Containers[i-inits]
		}
	}
	return &podSync{podState: state, surroundings: around, pod: pod}
}

// advance lets each container take a step, and says when the next is due: zero for never.
func (s *podSync) advance() (next time.Time) {
	if !s.stopAt.IsZero() {
		if s.now.Before(s.stopAt) {
			return s.stopAt
		}
		s.stop()
		return time.Time{}
	}
	if !s.mount() {
		return s.now.Add(retryEvery)
	}
	for i := range s.containers {
		c := &s.containers[i]
		c.advance(s)
		if next.IsZero() || !c.due.IsZero() && c.due.Before(next) {
			next = c.due
		}
		if s.holdsBack(i) {
			break
		}
	}
	if !s.over() {
		return next
	}
	if slices.ContainsFunc(s.containers, func(c container) bool { return c.kind == sidecar && c.hasRun() }) {
		s.stopAt = s.now.Add(s.pace.lag())
		return s.stopAt
	}
	s.stop()
	return time.Time{}
}

// mount reports whether the volumes are there. Only a pod with a needs-config container asks for them.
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

// holdsBack reports whether the containers after the ith must wait for it.
func (p *podState) holdsBack(i int) bool {
	switch c := &p.containers[i]; c.kind {
	case initContainer:
		return !c.succeeded()
	case sidecar:
		return !*c.status.Started && !anyHasRun(p.containers[i+1:])
	}
	return false
}

// over reports whether an init container has failed for good, or every main container has ended for good.
func (p *podState) over() bool {
	failedInit := func(c container) bool { return c.kind == initContainer && c.step == stopped && !c.succeeded() }
	unfinished := func(c container) bool { return c.kind == mainContainer && c.step != stopped }
	return slices.ContainsFunc(p.containers, failedInit) || !slices.ContainsFunc(p.containers, unfinished)
}

// stop ends every container, which gives the pod its final phase.
func (s *podSync) stop() {
	for i := range s.containers {
		s.containers[i].stop(s)
	}
	s.ended = true
}

// podName is the pod as the kubelet's messages name it.
func (s *podSync) podName() string {
	return fmt.Sprintf("%s_%s(%s)", s.pod.Name, s.pod.Namespace, s.pod.UID)
}

func anyHasRun(containers []container) bool {
	return slices.ContainsFunc(containers, func(c container) bool { return c.hasRun() })
}
