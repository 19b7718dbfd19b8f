package health

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"
)

func statefulSet(set *appsv1.StatefulSet, env Env) Verdict {
	want, s := ptr.Deref(set.Spec.Replicas, 1), set.Status
	availableReplicas := s.AvailableReplicas
	if set.Spec.MinReadySeconds == 0 {
		availableReplicas = max(availableReplicas, s.ReadyReplicas) // The same thing, and all that a server before 1.22 reports.
	}
	mustUpdate := max(want-partition(set), 0)
	if set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		mustUpdate = 0
	}

	w := workload{meta: &set.ObjectMeta, template: &set.Spec.Template.Spec, want: want, pods: ownedPodsQuery(&set.ObjectMeta, set.Spec.Selector)}
	var v Verdict
	switch {
	case s.ObservedGeneration < set.Generation:
		return stale(set.Generation)
	case availableReplicas < want:
		v = notYet(RollingOut, "%d of %d replicas are available", availableReplicas, want)
	case s.Replicas > want:
		v = notYet(RollingOut, "scaling down from %d replicas to %d", s.Replicas, want)
	case s.UpdatedReplicas < mustUpdate:
		v = notYet(RollingOut, "%d of %d replicas are updated", s.UpdatedReplicas, mustUpdate)
	case s.UpdatedReplicas >= want:
		return w.confirmWithPods(available(RolledOut, "%d of %d replicas are available", want, want), env)
	case set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return w.confirmWithPods(waitsForDeletion(want, s.UpdatedReplicas), env)
	case partitionReached(set, env):
		v = available(RolledOut, "%d of %d replicas are available; the partition keeps %d on the old revision", want, want, want-s.UpdatedReplicas)
		return w.confirmWithPods(v, env)
	default:
		v = notYet(RollingOut, "the replicas above the partition are not all updated")
	}

	pods, err := findPods(env, w.pods)
	if err != nil {
		return v.warnNoCauses("pods", err)
	}
	var current, old []*podInfo
	for _, p := range pods {
		if outdated(set, p) {
			old = append(old, p)
		} else {
			current = append(current, p)
		}
	}
	v = withPodCauses(v, env, current, countCrashes)
	if v.State == Failed || !oldPodsBlock(set, current, old) {
		return v
	}
	return blockedBy(v, env, old)
}

// partitionReached reports whether the pods from the partition up are updated. It reads the pods,
// because updatedReplicas also counts those below the partition: when a canary is rolled back, they
// are on the update revision.
func partitionReached(set *appsv1.StatefulSet, env Env) bool {
	pods, err := findPods(env, ownedPodsQuery(&set.ObjectMeta, set.Spec.Selector))
	if err != nil {
		return !errors.Is(err, ErrPending) && set.Status.UpdateRevision != set.Status.CurrentRevision
	}
	return len(pods) >= int(set.Status.Replicas) &&
		!slices.ContainsFunc(pods, func(p *podInfo) bool { return outdated(set, p) || !p.ready })
}

// blockedBy covers kubernetes#67250: the controller replaces an old pod only
// once it is ready, so a fixed template never reaches a broken pod.
func blockedBy(v Verdict, env Env, old []*podInfo) Verdict {
	blocked := withPodCauses(v, env, old, countCrashes)
	// An old pod that is only starting will be replaced once it is ready.
	i := slices.IndexFunc(blocked.Causes[len(v.Causes):], func(c Cause) bool { return c.Reason != Starting })
	if i < 0 {
		return blocked
	}
	blocked.Reason = BlockedByOldPod
	blocked.Message += "; the update waits for a pod of an older revision: delete pod " + blocked.Causes[len(v.Causes)+i].Name
	return blocked
}

// oldPodsBlock reports whether broken old pods block the update. They do not while a Parallel set is
// still replacing other pods, as it may get to a broken one by itself.
func oldPodsBlock(set *appsv1.StatefulSet, current, old []*podInfo) bool {
	if set.Spec.PodManagementPolicy != appsv1.ParallelPodManagement || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return true
	}
	return !slices.ContainsFunc(current, func(p *podInfo) bool { return !p.ready }) &&
		!slices.ContainsFunc(old, func(p *podInfo) bool { return p.DeletionTimestamp != nil })
}

// outdated reports whether a pod needs updating. Below the partition, the old revision is the right one.
func outdated(set *appsv1.StatefulSet, p *podInfo) bool {
	revision := p.Labels[appsv1.StatefulSetRevisionLabel]
	if revision == "" || set.Status.UpdateRevision == "" || revision == set.Status.UpdateRevision {
		return false
	}
	ordinal, err := strconv.Atoi(strings.TrimPrefix(p.Name, set.Name+"-"))
	first := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	return err != nil || ordinal-int(first) >= int(partition(set))
}

func partition(set *appsv1.StatefulSet) int32 {
	if update := set.Spec.UpdateStrategy.RollingUpdate; update != nil {
		return ptr.Deref(update.Partition, 0)
	}
	return 0
}

func waitsForDeletion(want, updated int32) Verdict {
	return available(RolledOut, "%d of %d pods are available", want, want).
		warn("the update strategy is OnDelete: %d of %d pods keep the old revision until they are deleted", want-updated, want)
}
