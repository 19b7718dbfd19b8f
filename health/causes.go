package health

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// maxCauses keeps a verdict short when many pods fail with different messages.
const maxCauses = 5

func (v Verdict) warnNoCauses(what string, err error) Verdict {
	if errors.Is(err, ErrPending) || errors.Is(err, errNoRelated) {
		return v
	}
	return v.warn("its %s cannot be read, so causes are not shown and a broken pod goes unnoticed: %v", what, err)
}

func anyPod(*podInfo) bool { return true }

func findPodCauses(v Verdict, env Env, q Query, current func(*podInfo) bool) Verdict {
	pods, err := findPods(env, q)
	if err != nil {
		return v.warnNoCauses("pods", err)
	}
	return withPodCauses(v, env, slices.DeleteFunc(pods, func(p *podInfo) bool { return !current(p) }), countCrashes)
}

type crashPolicy int

const (
	countCrashes crashPolicy = iota
	// leaveCrashesToJob lists crashes and failed pods as causes, and lets backoffLimit decide.
	leaveCrashesToJob
	// lastTryOfJob is the same, except that a permanently failed container beside a running one fails the
	// Job. The Job would wait for the running one, only to fail.
	lastTryOfJob
)

// counts reports whether a pod's fatal problem fails its owner.
func (policy crashPolicy) counts(prob problem, p *corev1.Pod) bool {
	switch {
	case policy == countCrashes:
		return true
	case prob.reason == PodFailed:
		return policy == lastTryOfJob && slices.ContainsFunc(p.Status.ContainerStatuses, func(s corev1.ContainerStatus) bool { return s.State.Running != nil })
	}
	return prob.reason != CrashLoopBackOff
}

// withPodCauses adds the pods' problems to their owner's verdict as causes, and fails the verdict if one is fatal.
func withPodCauses(v Verdict, env Env, pods []*podInfo, policy crashPolicy) Verdict {
	type podProblem struct {
		name string
		problem
	}
	podProblems := make([]podProblem, 0, len(pods))
	admitted := lastAdmitted(pods)
	for _, p := range pods {
		var prob problem
		var hasProblem bool
		switch {
		case p.failed && policy != countCrashes,
			p.rejected && !p.CreationTimestamp.Time.Before(admitted):
			prob, hasProblem = failedPodProblem(p.Pod), true
			prob.fatal = false // Its controller replaces it, or gives up.
		case !p.inactive:
			prob, hasProblem = p.check(env)
			prob.fatal = prob.fatal && policy.counts(prob, p.Pod)
		}
		if hasProblem && prob.reason != Settling {
			podProblems = append(podProblems, podProblem{p.name, prob})
		}
		v.Recheck = earliest(v.Recheck, prob.recheck)
	}
	slices.SortFunc(podProblems, func(a, b podProblem) int { return cmp.Or(b.rank()-a.rank(), strings.Compare(a.name, b.name)) })
	if len(podProblems) > 0 && podProblems[0].fatal && v.State != Failed {
		v.State, v.Reason = Failed, podProblems[0].reason
	}

	var causes []Cause
	var message string
	for i, p := range podProblems {
		// Most pods have the same problem, whose message need not be cleaned up for each.
		if i == 0 || p.message != podProblems[i-1].message {
			message = OneLine(p.message)
		}
		causes = mergeCause(causes, p.cause(p.name, message))
	}
	v.Causes = slices.Concat(v.Causes, causes)
	return v
}

// mergeCause appends a cause, or increments More on an equal one. It drops a new cause once there are maxCauses.
func mergeCause(causes []Cause, cause Cause) []Cause {
	i := slices.IndexFunc(causes, func(have Cause) bool { return have.Reason == cause.Reason && have.Message == cause.Message })
	switch {
	case i >= 0:
		causes[i].More++
	case len(causes) < maxCauses:
		causes = append(causes, cause)
	}
	return causes
}

// podInactive reports whether a pod has finished or is about to go, such as an evicted one. Its
// controller replaces it.
func podInactive(p *corev1.Pod) bool {
	return p.DeletionTimestamp != nil || p.Status.Phase == corev1.PodFailed || p.Status.Phase == corev1.PodSucceeded ||
		podCondition(p, corev1.DisruptionTarget).Status == corev1.ConditionTrue
}

// lastAdmitted returns the creation time of the newest pod that a kubelet has admitted. Earlier
// rejections no longer matter.
func lastAdmitted(pods []*podInfo) (created time.Time) {
	for _, p := range pods {
		created = latest(created, p.admittedAt)
	}
	return created
}
