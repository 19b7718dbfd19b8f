package health

import (
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A workload is an object that keeps pods running.
type workload struct {
	meta     *metav1.ObjectMeta
	template *corev1.PodSpec
	want     int32
	pods     Query
	// own, if set, leaves out those of the pods that are not its own. It may need a further read.
	own func([]*corev1.Pod) ([]*corev1.Pod, error)
}

// checkPods holds back an Available verdict, which rests on the workload's
// counts, until its pods have settled and have outlasted their crashes.
func (w workload) checkPods(v Verdict, env Env) Verdict {
	if w.want == 0 {
		return v
	}
	steadyFrom := w.steadyFrom(env)
	steady := !steadyFrom.IsZero() && !env.Now.Before(steadyFrom)
	if steady && env.History != nil {
		return v // That spares a run the watch of every workload's pods.
	}

	pods, err := findPods(env, w.pods)
	pods = slices.DeleteFunc(pods, leaving)
	troubles := troublesOf(pods, env)
	if len(troubles) > 0 && w.own != nil {
		pods, err = w.own(pods)
		troubles = troublesOf(pods, env)
	}
	switch {
	case errors.Is(err, errNoRelated), err != nil && steady:
		return v
	case errors.Is(err, ErrPending):
		return notYet(PodsNotRead, "%s; its pods have not been read yet", v.Message)
	case err != nil:
		return w.withoutPods(v, err, env)
	case len(pods)-len(troubles) >= min(int(w.want), len(pods)):
		// A control plane with no nodes of its own has no pods at all.
		if !steady {
			v.Recheck = steadyFrom
		}
		return v
	}

	v.State, v.Reason = NotYet, RollingOut
	switch worst := slices.MaxFunc(troubles, func(a, b trouble) int { return prefer(a.reason != Settling, b.reason != Settling) }); worst.reason {
	case Settling:
		return v.settling(slices.MaxFunc(troubles, byRecheck))
	case CrashLoopBackOff:
		v.Reason, v.Message = CrashLoopBackOff, v.Message+", but a container has crashed"
	case LivenessProbeFailed:
		v.Reason, v.Message = LivenessProbeFailed, v.Message+", but a liveness probe has failed"
	default:
		v.Message += ", but a pod is not ready"
	}
	return blame(v, env, pods, countCrashes)
}

func troublesOf(pods []*corev1.Pod, env Env) (troubles []trouble) {
	for _, p := range pods {
		if t, troubled := diagnose(p, env); troubled {
			troubles = append(troubles, t)
		}
	}
	return troubles
}

// steadyFrom is when the workload's own status will vouch for its pods, or zero if it never will.
// A pod that turns unready changes the counts there. One that a liveness probe restarts may stay ready.
func (w workload) steadyFrom(env Env) time.Time {
	written := env.statusWritten(w.meta)
	restartsUnseen := func(c corev1.Container) bool { return c.LivenessProbe != nil && c.ReadinessProbe == nil }
	if written.IsZero() || slices.ContainsFunc(longRunning(w.template), restartsUnseen) {
		return time.Time{}
	}
	return written.Add(max(env.Grace, env.Settle.Duration))
}

// withoutPods times the settling by the workload's status. A dump does not say when that was written, and gets no warning.
func (w workload) withoutPods(v Verdict, err error, env Env) Verdict {
	written := env.statusWritten(w.meta)
	if written.IsZero() {
		return v
	}
	v = v.warn("its pods cannot be read, so a container that restarts may go unnoticed: %v", err)
	if t, unsettled := env.Settle.trouble(w.template, written, env.Now); unsettled {
		return v.settling(t)
	}
	return v
}

func (v Verdict) settling(t trouble) Verdict {
	v.State, v.Reason, v.Message, v.Recheck = NotYet, Settling, OneLine(v.Message+"; its pods "+t.message), t.recheck
	return v
}
