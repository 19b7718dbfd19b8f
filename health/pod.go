package health

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

func pod(p *corev1.Pod, env Env) Verdict {
	switch {
	case p.Status.Phase == corev1.PodSucceeded && runsToCompletion(p):
		return available(Completed, "completed")
	case p.Status.Phase == corev1.PodSucceeded:
		return verdict(Failed, PodFailed, "the pod has stopped, and will not be started again")
	case p.Status.Phase == corev1.PodFailed:
		t := failure(p)
		return t.ownCause(p, verdict(Failed, t.reason, "%s", t.message))
	}

	t, troubled := diagnose(p, env)
	switch observed := podCondition(p, corev1.PodReady).ObservedGeneration; {
	case podReady(p) && !runsToCompletion(p) && observed != 0 && observed < p.Generation:
		return stale(p.Generation)
	case !troubled && runsToCompletion(p):
		return notYet(Running, "running, and not completed yet")
	case !troubled:
		return available(Ready, "ready")
	case t.reason == Settling:
		t.message = "ready; it " + t.message
	}
	v := notYet(t.reason, "%s", t.message)
	if t.fatal {
		v.State = Failed
	}
	v.Recheck = t.recheck
	return t.ownCause(p, v)
}

func runsToCompletion(p *corev1.Pod) bool {
	return cmp.Or(p.Spec.RestartPolicy, corev1.RestartPolicyAlways) != corev1.RestartPolicyAlways
}

// A trouble is why a pod does not count as available.
type trouble struct {
	reason  Reason
	message string
	// container is set if one has run, and so has a log worth reading.
	container string
	// fatal means that it will not pass by itself. recheck is when time alone may change it.
	fatal   bool
	recheck time.Time
}

func (t trouble) cause(pod string) Cause {
	return Cause{Kind: "Pod", Name: pod, Container: t.container, Reason: t.reason, Message: OneLine(t.message)}
}

// ownCause makes a pod whose container has run its own cause, which gives the log a place.
func (t trouble) ownCause(p *corev1.Pod, v Verdict) Verdict {
	if t.container != "" {
		v.Causes = []Cause{t.cause(p.Name)}
	}
	return v
}

// rank orders troubles from the ordinary to the fatal.
func (t trouble) rank() int {
	switch {
	case t.fatal:
		return 2
	case t.reason == Starting || t.reason == NotReady:
		return 0
	}
	return 1
}

func byRecheck(a, b trouble) int { return a.recheck.Compare(b.recheck) }

// diagnose returns the worst trouble of a pod that has not finished, if it has one.
func diagnose(p *corev1.Pod, env Env) (trouble, bool) {
	if c := podCondition(p, corev1.PodScheduled); c.Status == corev1.ConditionFalse && !podReady(p) {
		// Never fatal: an autoscaler may be on its way.
		return trouble{reason: Reason(c.Reason).Or(Unschedulable), message: detail("cannot be scheduled", c.Message)}, true
	}
	history := env.History.pod(p, env.Now)
	containers := containersOf(p, history)
	settling, unsettled := settlePod(p, history, env)

	// The kubelet stops the sidecars after the others, so their exit codes mean nothing then.
	ending := !slices.ContainsFunc(containers, func(c container) bool { return !c.init && !c.completed() && !c.dead() })
	var troubles []trouble
	for _, c := range containers {
		if c.sidecar() && ending && len(p.Status.ContainerStatuses) > 0 {
			continue
		}
		t, troubled := c.trouble(env)
		if !troubled && podReady(p) {
			t, troubled = c.livenessTrouble(unsettled, env)
		}
		if troubled && (!podReady(p) || t.reason == CrashLoopBackOff || t.reason == LivenessProbeFailed) {
			troubles = append(troubles, t)
		}
	}
	switch {
	case len(troubles) > 0:
		worst := slices.MaxFunc(troubles, func(a, b trouble) int { return a.rank() - b.rank() })
		for _, t := range troubles {
			worst.recheck = earliest(worst.recheck, t.recheck)
		}
		return worst, true
	case podReady(p):
		return settling, unsettled
	}
	return unready(p, containers), true
}

// unready explains a pod that is not ready, though none of its containers is in trouble.
func unready(p *corev1.Pod, containers []container) trouble {
	ready := podCondition(p, corev1.PodReady)
	allReady := len(containers) > 0 && !slices.ContainsFunc(containers, func(c container) bool { return !c.Ready && !c.completed() })
	// All wait with this reason until the pod's volumes are mounted.
	next := slices.IndexFunc(containers, func(c container) bool { return c.waiting().Reason == "PodInitializing" })
	switch {
	case next >= 0:
		return trouble{reason: Starting, message: containers[next].title() + " has not started yet"}
	case p.Status.Reason == "NodeLost", allReady && p.Spec.NodeName != "" && ready.Status == corev1.ConditionFalse && ready.Message == "" && ready.Reason == "":
		// The node controller turns Ready off with no reason, and leaves the rest as the kubelet last wrote it.
		return trouble{reason: NodeNotReady, message: "its node " + p.Spec.NodeName + " is not ready, or has stopped reporting"}
	case ready.Message != "":
		return trouble{reason: NotReady, message: ready.Message}
	case allReady:
		return trouble{reason: NotReady, message: cmp.Or(ready.Reason, "is not ready")}
	}
	return trouble{reason: Starting, message: "has not started yet"}
}

// failure explains a pod in the phase Failed.
func failure(p *corev1.Pod) trouble {
	t := trouble{reason: Reason(p.Status.Reason).Or(PodFailed), message: detail("the pod failed", p.Status.Message), fatal: true}
	if rejected(p) {
		t.message = detail(strings.TrimSpace("the kubelet of node "+p.Spec.NodeName)+" rejected the pod", strings.TrimPrefix(p.Status.Message, rejectionPrefix))
	}
	if p.Status.Reason != "" {
		return t
	}
	// The kubelet stops the sidecars after the others, so they come last.
	containers := containersOf(p, newPodHistory(time.Time{}))
	slices.SortStableFunc(containers, func(a, b container) int { return prefer(a.sidecar(), b.sidecar()) })
	for _, c := range containers {
		if end := c.lastExit(); end != nil && end.ExitCode != 0 {
			t.message, t.container = c.exited(end), c.Name
			break
		}
	}
	return t
}

const rejectionPrefix = "Pod was rejected: "

// rejected reports a pod that its kubelet did not admit, as it may not admit the replacement either.
func rejected(p *corev1.Pod) bool {
	return p.Status.Phase == corev1.PodFailed && p.Status.Reason != "" && strings.HasPrefix(p.Status.Message, rejectionPrefix)
}

func podReady(p *corev1.Pod) bool {
	return podCondition(p, corev1.PodReady).Status == corev1.ConditionTrue
}

func podCondition(p *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	return pick(p.Status.Conditions, func(c corev1.PodCondition) (bool, bool) { return c.Type == kind, c.Status == corev1.ConditionTrue })
}
