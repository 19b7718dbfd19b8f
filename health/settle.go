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
	// Duration is also by how much a container that has crashed must outlast
	// its last life. For that, zero is DefaultSettle, and a negative value is none.
	Duration time.Duration
	// AllPods includes the pods whose containers all have a readiness probe.
	AllPods bool
}

func (s Settle) afterCrash() time.Duration { return max(cmp.Or(s.Duration, DefaultSettle), 0) }

// trouble reports pods with this spec that have been ready only since the given time.
func (s Settle) trouble(spec *corev1.PodSpec, since, now time.Time) (trouble, bool) {
	t := trouble{reason: Settling, message: fmt.Sprintf("must stay ready for %s", s.Duration), recheck: since.Add(s.Duration)}
	if s.Duration <= 0 || !now.Before(t.recheck) {
		return trouble{}, false
	}
	if s.AllPods {
		return t, true
	}
	containers := longRunning(spec)
	i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.ReadinessProbe == nil })
	if i < 0 {
		return trouble{}, false
	}
	t.message += ", as container " + containers[i].Name + " has no readiness probe"
	return t, true
}

// settlePod notes whether the pod is ready, and reports one that has not been so for the settle time.
func settlePod(p *corev1.Pod, h *podHistory, env Env) (trouble, bool) {
	if !podReady(p) || runsToCompletion(p) {
		h.ready = period{}
		return trouble{}, false
	}
	since := h.ready.observe(podCondition(p, corev1.PodReady).LastTransitionTime.Time, p, h, env)
	return env.Settle.trouble(&p.Spec, since, env.Now)
}
