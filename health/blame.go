package health

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// maxCauses keeps a verdict short when many pods fail, each in its own words.
const maxCauses = 5

func (v Verdict) withoutCauses(what string, err error) Verdict {
	if errors.Is(err, ErrPending) || errors.Is(err, errNoRelated) {
		return v
	}
	return v.warn("its %s cannot be read, so causes are not shown and a broken pod goes unnoticed: %v", what, err)
}

func anyPod(*corev1.Pod) bool { return true }

func blamePods(v Verdict, env Env, q Query, current func(*corev1.Pod) bool) Verdict {
	pods, err := findPods(env, q)
	if err != nil {
		return v.withoutCauses("pods", err)
	}
	return blame(v, env, slices.DeleteFunc(pods, func(p *corev1.Pod) bool { return !current(p) }), countCrashes)
}

type crashPolicy int

const (
	countCrashes crashPolicy = iota
	// leaveCrashesToJob shows crashes and failed pods, and lets backoffLimit decide.
	leaveCrashesToJob
	// lastTryOfJob is the same, but for a dead container beside one that runs on. The Job would wait for that one, only to fail.
	lastTryOfJob
)

// counts reports whether a pod's fatal trouble fails its owner.
func (policy crashPolicy) counts(t trouble, p *corev1.Pod) bool {
	switch {
	case policy == countCrashes:
		return true
	case t.reason == PodFailed:
		return policy == lastTryOfJob && slices.ContainsFunc(p.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	}
	return t.reason != CrashLoopBackOff
}

// blame appends the pods' troubles to an owner's verdict, and fails it if one is fatal.
func blame(v Verdict, env Env, pods []*corev1.Pod, policy crashPolicy) Verdict {
	type culprit struct {
		name string
		trouble
	}
	var culprits []culprit
	admitted := lastAdmitted(pods)
	for _, p := range pods {
		var t trouble
		var troubled bool
		switch {
		case p.Status.Phase == corev1.PodFailed && policy != countCrashes,
			rejected(p) && !p.CreationTimestamp.Time.Before(admitted):
			t, troubled = failure(p), true
			t.fatal = false // Its controller replaces it, or gives up.
		case !leaving(p):
			t, troubled = diagnose(p, env)
			t.fatal = t.fatal && policy.counts(t, p)
		}
		if troubled && t.reason != Settling {
			culprits = append(culprits, culprit{p.Name, t})
		}
		v.Recheck = earliest(v.Recheck, t.recheck)
	}
	slices.SortFunc(culprits, func(a, b culprit) int { return cmp.Or(b.rank()-a.rank(), strings.Compare(a.name, b.name)) })
	if len(culprits) > 0 && culprits[0].fatal && v.State != Failed {
		v.State, v.Reason = Failed, culprits[0].reason
	}

	var causes []Cause
	for _, c := range culprits {
		causes = folded(causes, c.cause(c.name))
	}
	v.Causes = slices.Concat(v.Causes, causes)
	return v
}

// folded appends a cause, or counts it with an equal one. A new one is dropped at maxCauses.
func folded(causes []Cause, cause Cause) []Cause {
	i := slices.IndexFunc(causes, func(have Cause) bool { return have.Reason == cause.Reason && have.Message == cause.Message })
	switch {
	case i >= 0:
		causes[i].More++
	case len(causes) < maxCauses:
		causes = append(causes, cause)
	}
	return causes
}

// leaving reports a pod that its controller replaces, such as an evicted one.
func leaving(p *corev1.Pod) bool {
	return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodFailed || p.Status.Phase == corev1.PodSucceeded ||
		podCondition(p, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// lastAdmitted is when the newest pod that a kubelet has taken was created. Rejections before that are over.
func lastAdmitted(pods []*corev1.Pod) (created time.Time) {
	for _, p := range pods {
		if p.Status.Phase != corev1.PodFailed && len(p.Status.ContainerStatuses) > 0 {
			created = latest(created, p.CreationTimestamp.Time)
		}
	}
	return created
}
