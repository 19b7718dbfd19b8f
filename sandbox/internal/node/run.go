package node

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// never is an age that no run reaches.
	never = time.Duration(math.MaxInt64)
	// minRunDuration is long enough for a Deployment to become Available. It does
	// not scale with the back-off, as the controllers' speed does not.
	minRunDuration = 500 * time.Millisecond
	// jobDuration is how long a working container takes to complete.
	jobDuration = 500 * time.Millisecond

	codeStartError = 128
	codeSIGKILL    = 137
	codeSIGTERM    = 143
)

// A run is what a container does from one start to its exit. The durations count from startedAt.
type run struct {
	startedAt time.Time
	// startedAfter is when its startup probe passes.
	startedAfter, readyAfter, length time.Duration
	exitCode                         int32
	oomKilled                        bool
	failing                          []probe
}

// planRun decides a run from the container's image and probes.
func (c *container) planRun(pod *corev1.Pod, podStart, startedAt time.Time) run {
	img := parseImage(c.spec.Image)
	r := run{startedAt: startedAt, length: never}
	switch {
	case c.kind == initContainer:
		r.length = 0
	case c.policy != corev1.RestartPolicyAlways && img.behaviour != imageReady:
		r.length = jobDuration
	}

	exit := func(code int32, after time.Duration) {
		r.exitCode, r.length = code, after
		if after == 0 && c.spec.StartupProbe != nil {
			r.startedAfter = never
		}
		if after == 0 && c.spec.ReadinessProbe != nil {
			r.readyAfter = never
		}
		if c.kind != initContainer && !ownedByJob(pod) && (code != 0 || c.restarts(code)) {
			r.length = max(after, minRunDuration)
		}
	}
	switch img.behaviour {
	case imageCrash:
		exit(1, img.duration)
	case imageFail:
		exit(2, img.duration)
	case imageOOM:
		exit(codeSIGKILL, img.duration)
		r.oomKilled = true
	case imageComplete:
		exit(0, img.duration)
	case imageFlaky:
		if startedAt.Sub(podStart) < img.duration {
			exit(1, 0)
		}
	case imageSlow:
		r.readyAfter = img.duration
		if c.spec.StartupProbe != nil {
			r.startedAfter = img.duration
		}
		if r.length != never {
			r.length += img.duration
		}
	case imageNeverReady:
		r.length = never
		r.fail(newProbe(readiness, c.spec.ReadinessProbe))
	case imageUnhealthy:
		for _, p := range activeProbes(c.spec) {
			r.fail(p)
		}
	}

	r.readyAfter = max(r.readyAfter, r.startedAfter)
	if c.kind == initContainer {
		r.readyAfter = never // It counts as ready once it has completed.
	}
	return r
}

func (r *run) fail(p probe) {
	r.failing = append(r.failing, p)
	switch p.kind {
	case readiness:
		r.readyAfter = never
	case startup:
		r.startedAfter = never
	}
	if p.kills() {
		r.exitCode, r.length = codeSIGKILL, p.exitAfter()
	}
}

// killed reports whether the kubelet ends the run, for a probe that fails.
func (r run) killed() bool { return r.exitCode == codeSIGKILL && !r.oomKilled }

// nextChange returns the first age after the given one at which something
// happens, the exit at the latest.
func (r run) nextChange(age time.Duration) time.Duration {
	next := r.length
	for _, change := range []time.Duration{r.startedAfter, r.readyAfter} {
		if change > age {
			next = min(next, change)
		}
	}
	for _, p := range r.failing {
		next = min(next, p.failureAge(p.failures(age)+1))
	}
	return next
}

func ownedByJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOfNoCopy(pod)
	return owner != nil && owner.Kind == "Job"
}
