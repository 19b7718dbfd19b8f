package health

import (
	"time"
	"weak"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// A workload is judged again whenever one of its pods changes. The two caches in
// this file make the other pods cheap then, and never change a verdict.

// A typedCache is a Related whose objects never change, so that it can keep them
// decoded. Any other caller may change an object between two calls of Judge.
type typedCache interface {
	// CachedTyped returns the object as its Go type, and the same pointer for the same
	// object. It returns nil for an object that it does not cache.
	CachedTyped(*unstructured.Unstructured) runtime.Object
}

// decode converts an object to its Go type. The result may be shared, and must not be changed.
func decode[T any](obj *unstructured.Unstructured, env Env) (*T, error) {
	if cache, ok := env.Related.(typedCache); ok {
		if t, ok := any(cache.CachedTyped(obj)).(*T); ok {
			return t, nil
		}
	}
	t := new(T)
	return t, runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, t)
}

// A podCheck is the last result of checkContainers for one pod, with the inputs that it came from.
type podCheck struct {
	// pod is compared by address. Without a typedCache, each Judge decodes it to a new one.
	pod      weak.Pointer[corev1.Pod]
	settings checkSettings
	at       time.Time

	problem    problem
	hasProblem bool
}

// checkSettings are the parts of an Env, besides the time, that checkContainers depends on.
type checkSettings struct {
	grace       time.Duration
	settle      Settle
	clockOffset time.Duration
}

func (env Env) checkSettings() checkSettings {
	// An offset that is derived from the monotonic clock varies by nanoseconds from call to call.
	return checkSettings{env.Grace, env.Settle, env.Now.Sub(env.ServerNow).Round(time.Millisecond)}
}

// cachedCheck is checkContainers, which it calls only if the result may differ from the last.
func (h *podHistory) cachedCheck(p *corev1.Pod, env Env) (problem, bool) {
	last := &h.lastCheck
	expired := !last.problem.recheck.IsZero() && !env.Now.Before(last.problem.recheck)
	if last.pod.Value() == p && last.settings == env.checkSettings() && !env.Now.Before(last.at) && !expired {
		return last.problem, last.hasProblem
	}

	h.lastCheck, h.readEvents = podCheck{}, false
	prob, hasProblem := checkContainers(p, h, env)
	if h.cacheable() {
		h.lastCheck = podCheck{pod: weak.Make(p), settings: env.checkSettings(), at: env.Now, problem: prob, hasProblem: hasProblem}
	}
	return prob, hasProblem
}

// cacheable reports whether the result of the last check holds until the pod changes or its recheck
// is due. It does not if Events were read, or if a crash loop may expire, which has no recheck.
func (h *podHistory) cacheable() bool {
	for _, c := range h.containers {
		if !c.loop.readySince.IsZero() {
			return false
		}
	}
	return !h.readEvents
}
