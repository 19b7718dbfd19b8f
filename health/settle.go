package health

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// DefaultSettle is the commands' settle time: a container with no readiness
// probe is ready whenever its process lives, even between two crashes.
const DefaultSettle = 10 * time.Second

// Settle says how long a pod must have been ready before it counts. The zero value counts it at once.
type Settle struct {
	// Duration is also how much longer than its last run a container must run after a crash. For that,
	// zero is DefaultSettle, and a negative value is none.
	Duration time.Duration
	// AllPods includes the pods whose containers all have a readiness probe.
	AllPods bool
}

func (s Settle) afterCrash() time.Duration { return max(cmp.Or(s.Duration, DefaultSettle), 0) }

// problem returns the problem of a pod with this spec that has not been ready for long enough since
// the given time.
func (s Settle) problem(spec *corev1.PodSpec, since, now time.Time) (problem, bool) {
	prob := problem{reason: Settling, message: fmt.Sprintf("must stay ready for %s", s.Duration), recheck: since.Add(s.Duration)}
	if s.Duration <= 0 || !now.Before(prob.recheck) {
		return problem{}, false
	}
	if s.AllPods {
		return prob, true
	}
	containers := longRunning(spec)
	i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.ReadinessProbe == nil })
	if i < 0 {
		return problem{}, false
	}
	prob.message += ", as container " + containers[i].Name + " has no readiness probe"
	return prob, true
}

// settlePod records whether the pod is ready, and returns a problem if it has been so for less than
// the settle time.
func settlePod(p *corev1.Pod, h *podHistory, env Env) (problem, bool) {
	if !podReady(p) || runsToCompletion(p) {
		h.ready = period{}
		return problem{}, false
	}
	since := h.ready.observe(podCondition(p, corev1.PodReady).LastTransitionTime.Time, p, h, env)
	return env.Settle.problem(&p.Spec, since, env.Now)
}
