package health

import (
	"time"
	"unique"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// A workload is judged again whenever one of its pods changes. The caches in this
// file make the other pods cheap then, and never change a verdict.

// A typedCache is a Related whose objects never change, so that what was computed from one
// can be kept. Any other caller may change an object between two calls of Judge.
type typedCache interface {
	// CachedTyped returns the object as its Go type, or nil if it does not cache that kind.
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

// A podInfo is one version of a pod, with what each Judge of its owner needs to know about it.
// Reading that from thousands of pods again would cost more than the event itself.
type podInfo struct {
	*corev1.Pod
	name       string
	controller unique.Handle[types.UID]
	// admittedAt is the pod's creation time if a kubelet has admitted it and it has not failed, and otherwise zero.
	admittedAt                        time.Time
	ready, inactive, failed, rejected bool
	// inHistory means that the History has a record of the pod.
	inHistory bool
	lastCheck podCheck
}

func newPodInfo(p *corev1.Pod, h *History) *podInfo {
	info := &podInfo{
		Pod: p, name: p.Name, ready: podReady(p), inactive: podInactive(p), failed: p.Status.Phase == corev1.PodFailed, rejected: rejected(p),
		inHistory: h.has(p),
	}
	if owner := metav1.GetControllerOfNoCopy(p); owner != nil {
		info.controller = unique.Make(owner.UID)
	}
	if !info.failed && len(p.Status.ContainerStatuses) > 0 {
		info.admittedAt = p.CreationTimestamp.Time
	}
	return info
}

// podInfos decodes pods. With a typedCache, it reuses those that the last Judge had too.
func podInfos(objects []*unstructured.Unstructured, env Env) ([]*podInfo, error) {
	h := env.History
	_, immutable := env.Related.(typedCache)
	reuse := immutable && h != nil
	if reuse && h.infos == nil {
		h.infos = make(map[*unstructured.Unstructured]*podInfo, len(objects))
	}
	infos := make([]*podInfo, len(objects))
	for i, obj := range objects {
		if reuse {
			infos[i] = h.previousInfos[obj]
		}
		if infos[i] == nil {
			p, err := decode[corev1.Pod](obj, env)
			if err != nil {
				return nil, err
			}
			infos[i] = newPodInfo(p, h)
		}
		if reuse {
			h.infos[obj] = infos[i]
		}
	}
	return infos, nil
}

// A podCheck is a result of checkPod, with the inputs that it came from.
type podCheck struct {
	valid    bool
	settings checkSettings
	at       time.Time

	problem    problem
	hasProblem bool
}

// checkSettings are the parts of an Env, besides the time, that checkPod depends on.
type checkSettings struct {
	grace       time.Duration
	settle      Settle
	clockOffset time.Duration
}

func (env Env) checkSettings() checkSettings {
	// An offset that is derived from the monotonic clock varies by nanoseconds from call to call.
	return checkSettings{env.Grace, env.Settle, env.Now.Sub(env.ServerNow).Round(time.Millisecond)}
}

// check is checkPod, which it calls only if the result may differ from the last.
func (p *podInfo) check(env Env) (problem, bool) {
	last, settings := &p.lastCheck, env.checkSettings()
	expired := !last.problem.recheck.IsZero() && !env.Now.Before(last.problem.recheck)
	if !last.valid || last.settings != settings || env.Now.Before(last.at) || expired {
		prob, hasProblem := checkPod(p.Pod, env)
		// Most pods have the same message, and strings that share their bytes are quick to compare.
		prob.message = unique.Make(prob.message).Value()
		p.inHistory = env.History.has(p.Pod)
		valid := env.History != nil && (!p.inHistory || env.History.pod(p.Pod, env.Now).cacheable())
		*last = podCheck{valid: valid, settings: settings, at: env.Now, problem: prob, hasProblem: hasProblem}
	}
	return last.problem, last.hasProblem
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
