package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func pod(obj *unstructured.Unstructured, env Env) Verdict {
	infos, err := podInfos([]*unstructured.Unstructured{obj}, env)
	if err != nil {
		return malformed(obj, err)
	}
	p := infos[0].Pod
	switch {
	case p.Status.Phase == corev1.PodSucceeded && runsToCompletion(p):
		return available(Completed, "completed")
	case p.Status.Phase == corev1.PodSucceeded:
		return verdict(Failed, PodFailed, "the pod has stopped, and will not be started again")
	case p.Status.Phase == corev1.PodFailed:
		prob := failedPodProblem(p)
		return prob.withOwnCause(p, verdict(Failed, prob.reason, "%s", prob.message))
	}

	prob, hasProblem := infos[0].check(env)
	switch observed := podCondition(p, corev1.PodReady).ObservedGeneration; {
	case podReady(p) && !runsToCompletion(p) && observed != 0 && observed < p.Generation:
		return stale(p.Generation)
	case !hasProblem && runsToCompletion(p):
		return notYet(Running, "running, and not completed yet")
	case !hasProblem:
		return available(Ready, "ready")
	case prob.reason == Settling:
		prob.message = "ready; it " + prob.message
	}
	v := notYet(prob.reason, "%s", prob.message)
	if prob.fatal {
		v.State = Failed
	}
	v.Recheck = prob.recheck
	return prob.withOwnCause(p, v)
}

func runsToCompletion(p *corev1.Pod) bool {
	return cmp.Or(p.Spec.RestartPolicy, corev1.RestartPolicyAlways) != corev1.RestartPolicyAlways
}

// A problem is why a pod does not count as available.
type problem struct {
	reason  Reason
	message string
	// container is set if one has run, and so has a log worth reading.
	container string
	// fatal means that it will not pass by itself. recheck is when time alone may change it.
	fatal   bool
	recheck time.Time
}

func (prob problem) cause(pod, message string) Cause {
	return Cause{Kind: "Pod", Name: pod, Container: prob.container, Reason: prob.reason, Message: message}
}

// withOwnCause lists a pod as its own cause if a container has run, so that the log can be attached.
func (prob problem) withOwnCause(p *corev1.Pod, v Verdict) Verdict {
	if prob.container != "" {
		v.Causes = []Cause{prob.cause(p.Name, OneLine(prob.message))}
	}
	return v
}

// rank orders problems from the ordinary to the fatal.
func (prob problem) rank() int {
	switch {
	case prob.fatal:
		return 2
	case prob.reason == Starting || prob.reason == NotReady:
		return 0
	}
	return 1
}

func byRecheck(a, b problem) int { return a.recheck.Compare(b.recheck) }

// checkPod returns the worst problem of a pod that has not finished, if it has one. It updates the History.
func checkPod(p *corev1.Pod, env Env) (problem, bool) {
	if c := podCondition(p, corev1.PodScheduled); c.Status == corev1.ConditionFalse && !podReady(p) {
		// Never fatal: an autoscaler may be on its way.
		return problem{reason: Reason(c.Reason).Or(Unschedulable), message: detail("cannot be scheduled", c.Message)}, true
	}
	history := env.History.pod(p, env.Now)
	history.readEvents = false
	containers := containersOf(p, history)
	settling, unsettled := settlePod(p, history, env)

	// The kubelet stops the sidecars after the others, so their exit codes mean nothing then.
	finishing := !slices.ContainsFunc(containers, func(c container) bool { return !c.init && !c.completed() && !c.failedPermanently() })
	var problems []problem
	for _, c := range containers {
		if c.sidecar() && finishing && len(p.Status.ContainerStatuses) > 0 {
			continue
		}
		prob, hasProblem := c.problem(env)
		if !hasProblem && podReady(p) {
			prob, hasProblem = c.livenessProblem(unsettled, env)
		}
		if hasProblem && (!podReady(p) || prob.reason == CrashLoopBackOff || prob.reason == LivenessProbeFailed) {
			problems = append(problems, prob)
		}
	}
	switch {
	case len(problems) > 0:
		worst := slices.MaxFunc(problems, func(a, b problem) int { return a.rank() - b.rank() })
		for _, prob := range problems {
			worst.recheck = earliest(worst.recheck, prob.recheck)
		}
		return worst, true
	case podReady(p):
		return settling, unsettled
	}
	return unreadyPodProblem(p, containers), true
}

// unreadyPodProblem explains a pod that is not ready, though none of its containers has a problem.
func unreadyPodProblem(p *corev1.Pod, containers []container) problem {
	ready := podCondition(p, corev1.PodReady)
	allReady := len(containers) > 0 && !slices.ContainsFunc(containers, func(c container) bool { return !c.Ready && !c.completed() })
	// All wait with this reason until the pod's volumes are mounted.
	next := slices.IndexFunc(containers, func(c container) bool { return c.waiting().Reason == "PodInitializing" })
	switch {
	case next >= 0:
		return problem{reason: Starting, message: containers[next].displayName() + " has not started yet"}
	case p.Status.Reason == "NodeLost", allReady && p.Spec.NodeName != "" && ready.Status == corev1.ConditionFalse && ready.Message == "" && ready.Reason == "":
		// The node controller turns Ready off with no reason, and leaves the rest as the kubelet last wrote it.
		return problem{reason: NodeNotReady, message: "its node " + p.Spec.NodeName + " is not ready, or has stopped reporting"}
	case ready.Message != "":
		return problem{reason: NotReady, message: ready.Message}
	case allReady:
		return problem{reason: NotReady, message: cmp.Or(ready.Reason, "is not ready")}
	}
	return problem{reason: Starting, message: "has not started yet"}
}

// failedPodProblem explains a pod in the phase Failed.
func failedPodProblem(p *corev1.Pod) problem {
	prob := problem{reason: Reason(p.Status.Reason).Or(PodFailed), message: detail("the pod failed", p.Status.Message), fatal: true}
	if rejected(p) {
		prob.message = detail(strings.TrimSpace("the kubelet of node "+p.Spec.NodeName)+" rejected the pod", strings.TrimPrefix(p.Status.Message, rejectionPrefix))
	}
	if p.Status.Reason != "" {
		return prob
	}
	// The kubelet stops the sidecars after the others, so they come last.
	containers := containersOf(p, newPodHistory(time.Time{}))
	slices.SortStableFunc(containers, func(a, b container) int { return compareBools(a.sidecar(), b.sidecar()) })
	for _, c := range containers {
		if end := c.lastExit(); end != nil && end.ExitCode != 0 {
			prob.message, prob.container = c.exited(end), c.Name
			break
		}
	}
	return prob
}

const rejectionPrefix = "Pod was rejected: "

// rejected reports whether the kubelet refused to admit a pod. It may refuse the replacement too.
func rejected(p *corev1.Pod) bool {
	return p.Status.Phase == corev1.PodFailed && p.Status.Reason != "" && strings.HasPrefix(p.Status.Message, rejectionPrefix)
}

func podReady(p *corev1.Pod) bool {
	return podCondition(p, corev1.PodReady).Status == corev1.ConditionTrue
}

func podCondition(p *corev1.Pod, conditionType corev1.PodConditionType) corev1.PodCondition {
	return findCondition(p.Status.Conditions, func(c corev1.PodCondition) (bool, bool) {
		return c.Type == conditionType, c.Status == corev1.ConditionTrue
	})
}
