package health

import (
	appsv1 "k8s.io/api/apps/v1"
)

// templateGenerationLabel is on every pod of a DaemonSet. Comparing it avoids reading ControllerRevisions.
const templateGenerationLabel = "pod-template-generation"

func daemonSet(ds *appsv1.DaemonSet, env Env) Verdict {
	s := ds.Status
	want := s.DesiredNumberScheduled
	onDelete := ds.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType
	w := workload{meta: &ds.ObjectMeta, template: &ds.Spec.Template.Spec, want: want, pods: ownedPodsQuery(&ds.ObjectMeta, ds.Spec.Selector)}
	var v Verdict
	switch {
	case s.ObservedGeneration < ds.Generation:
		return stale(ds.Generation)
	case want == 0:
		return available(RolledOut, "no pods are wanted").warn("it is scheduled on no node; check its node selector and tolerations")
	case s.UpdatedNumberScheduled < want && !onDelete:
		v = notYet(RollingOut, "%d of %d pods are updated", s.UpdatedNumberScheduled, want)
	case s.NumberAvailable < want:
		v = notYet(RollingOut, "%d of %d pods are available", s.NumberAvailable, want)
	case s.UpdatedNumberScheduled < want:
		return w.confirmWithPods(waitsForDeletion(want, s.UpdatedNumberScheduled), env)
	default:
		return w.confirmWithPods(available(RolledOut, "%d of %d pods are available", want, want), env)
	}
	return findPodCauses(v, env, w.pods, func(p *podInfo) bool {
		// A rolling update replaces broken old pods first; with OnDelete nothing does.
		return onDelete || p.Labels[templateGenerationLabel] == ds.Annotations[appsv1.DeprecatedTemplateGeneration]
	})
}
