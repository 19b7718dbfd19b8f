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
	own func([]*podInfo) ([]*podInfo, error)
}

// confirmWithPods delays an Available verdict, which is based on the workload's counts, until its pods
// have settled and have run long enough since any crash.
func (w workload) confirmWithPods(v Verdict, env Env) Verdict {
	if w.want == 0 {
		return v
	}
	statusTrustedAt := w.statusTrustedAt(env)
	statusTrusted := !statusTrustedAt.IsZero() && !env.Now.Before(statusTrustedAt)
	if statusTrusted && env.History != nil {
		return v // This avoids a watch on every workload's pods.
	}

	pods, err := findPods(env, w.pods)
	pods = slices.DeleteFunc(pods, func(p *podInfo) bool { return p.inactive })
	problems := problemsOf(pods, env)
	if len(problems) > 0 && w.own != nil {
		pods, err = w.own(pods)
		problems = problemsOf(pods, env)
	}
	switch {
	case errors.Is(err, errNoRelated), err != nil && statusTrusted:
		return v
	case errors.Is(err, ErrPending):
		return notYet(PodsNotRead, "%s; its pods have not been read yet", v.Message)
	case err != nil:
		return w.withoutPods(v, err, env)
	case len(pods)-len(problems) >= min(int(w.want), len(pods)):
		// A control plane with no nodes of its own has no pods at all.
		if !statusTrusted {
			v.Recheck = statusTrustedAt
		}
		return v
	}

	v.State, v.Reason = NotYet, RollingOut
	switch worst := slices.MaxFunc(problems, func(a, b problem) int { return compareBools(a.reason != Settling, b.reason != Settling) }); worst.reason {
	case Settling:
		return v.settling(slices.MaxFunc(problems, byRecheck))
	case CrashLoopBackOff:
		v.Reason, v.Message = CrashLoopBackOff, v.Message+", but a container has crashed"
	case LivenessProbeFailed:
		v.Reason, v.Message = LivenessProbeFailed, v.Message+", but a liveness probe has failed"
	default:
		v.Message += ", but a pod is not ready"
	}
	return withPodCauses(v, env, pods, countCrashes)
}

func problemsOf(pods []*podInfo, env Env) (problems []problem) {
	for _, p := range pods {
		if prob, hasProblem := p.check(env); hasProblem {
			problems = append(problems, prob)
		}
	}
	return problems
}

// statusTrustedAt returns when the workload's own status will be enough to judge its pods by, or zero
// if it never will. A pod that turns unready changes the counts there. One that a liveness probe
// restarts may stay ready.
func (w workload) statusTrustedAt(env Env) time.Time {
	written := env.statusWritten(w.meta)
	restartsUnseen := func(c corev1.Container) bool { return c.LivenessProbe != nil && c.ReadinessProbe == nil }
	if written.IsZero() || slices.ContainsFunc(longRunning(w.template), restartsUnseen) {
		return time.Time{}
	}
	return written.Add(max(env.Grace, env.Settle.Duration))
}

// withoutPods times the settling by the workload's status, for when its pods cannot be read. A dump
// does not say when the status was written, and gets no warning.
func (w workload) withoutPods(v Verdict, err error, env Env) Verdict {
	written := env.statusWritten(w.meta)
	if written.IsZero() {
		return v
	}
	v = v.warn("its pods cannot be read, so a container that restarts may go unnoticed: %v", err)
	if prob, unsettled := env.Settle.problem(w.template, written, env.Now); unsettled {
		return v.settling(prob)
	}
	return v
}

func (v Verdict) settling(prob problem) Verdict {
	v.State, v.Reason, v.Message, v.Recheck = NotYet, Settling, OneLine(v.Message+"; its pods "+prob.message), prob.recheck
	return v
}
