package health

import (
	"errors"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// disruptionBudgetKind checks observedGeneration itself, as its controller does not advance that when it fails.
const disruptionBudgetKind = "PodDisruptionBudget"

// These are the reasons of the disruption controller's Events.
const (
	noPods        Reason = "NoPods"
	unmanagedPods Reason = "UnmanagedPods"
)

const (
	nothingToProtect = "it has no pods to protect"
	drainBlocks      = "it allows no disruption, so a node drain will block"
)

func disruptionBudget(b *policyv1.PodDisruptionBudget, env Env) Verdict {
	s := b.Status
	c := meta.FindStatusCondition(s.Conditions, policyv1.DisruptionAllowedCondition)
	current := s.ObservedGeneration >= b.Generation
	switch {
	case c != nil && c.Reason == policyv1.SyncFailedReason && (current || needsScale(b)):
		// The controller leaves the counts and observedGeneration as they were. Only a spec that needs no scale shows the failure to be old.
		return verdict(Untrackable, policyv1.SyncFailedReason, "%s", detail("its pods cannot be counted", c.Message)).warn(drainBlocks)
	case !current:
		return stale(b.Generation)
	case reflect.ValueOf(s).IsZero():
		return notYet(NoStatus, "its pods have not been counted yet")
	case s.CurrentHealthy < s.DesiredHealthy:
		return unmetBudget(b, env)
	case s.ExpectedPods == 0 && s.CurrentHealthy > 0 && needsScale(b):
		return verdict(Untrackable, unmanagedPods, "its pods cannot be counted: no controller expects them, so it needs a number as minAvailable").warn(drainBlocks)
	}
	v := available(BudgetMet, "%d healthy, %d required", s.CurrentHealthy, s.DesiredHealthy)
	switch {
	case s.ExpectedPods == 0 && s.CurrentHealthy == 0:
		return v.warn(nothingToProtect)
	case s.DisruptionsAllowed == 0:
		return v.warn(drainBlocks)
	}
	return v
}

// needsScale reports whether a budget is computed from the replicas of its pods' controllers, which
// Jobs and bare pods lack.
func needsScale(b *policyv1.PodDisruptionBudget) bool {
	return b.Spec.MaxUnavailable != nil || b.Spec.MinAvailable != nil && b.Spec.MinAvailable.Type == intstr.String
}

// unmetBudget judges a budget with too few healthy pods, and reads the pods if none is healthy.
// expectedPods includes those that have finished, and is still 0 for a moment after a workload has
// created its first.
func unmetBudget(b *policyv1.PodDisruptionBudget, env Env) Verdict {
	s := b.Status
	insufficient := notYet(InsufficientPods, "%d of %d required pods are healthy", s.CurrentHealthy, s.DesiredHealthy)
	if s.CurrentHealthy > 0 || needsScale(b) {
		return insufficient
	}
	pods, err := budgetPods(b, env)
	switch {
	case errors.Is(err, ErrPending), slices.ContainsFunc(pods, mayRun):
		return insufficient
	case len(pods) >= int(s.ExpectedPods):
		return available(noPods, "selects no running pod").warn(nothingToProtect)
	case err != nil && !errors.Is(err, errNoRelated):
		return insufficient.warn("its pods cannot be read, so it would go unnoticed if they had all finished: %v", err)
	}
	return insufficient
}

func budgetPods(b *policyv1.PodDisruptionBudget, env Env) ([]*corev1.Pod, error) {
	selector, err := metav1.LabelSelectorAsSelector(b.Spec.Selector)
	if err != nil || b.Spec.Selector == nil {
		return nil, err
	}
	return find[corev1.Pod](env, Query{Kind: corev1.SchemeGroupVersion.WithKind("Pod"), Namespace: b.Namespace, Selector: selector})
}

func mayRun(p *corev1.Pod) bool {
	return p.Status.Phase != corev1.PodSucceeded && p.Status.Phase != corev1.PodFailed
}
