package health

import (
	"regexp"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// replicas is what a ReplicaSet and a ReplicationController have in common.
type replicas struct {
	meta            *metav1.ObjectMeta
	selector        *metav1.LabelSelector
	template        corev1.PodTemplateSpec
	observed        int64
	want, available int32
	createError     string
}

func replicaSet(rs *appsv1.ReplicaSet, env Env) Verdict {
	r := replicas{
		meta: &rs.ObjectMeta, selector: rs.Spec.Selector, template: rs.Spec.Template, observed: rs.Status.ObservedGeneration,
		want: ptr.Deref(rs.Spec.Replicas, 1), available: rs.Status.AvailableReplicas,
	}
	for _, c := range rs.Status.Conditions {
		if c.Type == appsv1.ReplicaSetReplicaFailure && c.Status == corev1.ConditionTrue {
			r.createError = c.Message
		}
	}
	return r.judge(env)
}

func replicationController(rc *corev1.ReplicationController, env Env) Verdict {
	r := replicas{
		meta: &rc.ObjectMeta, selector: &metav1.LabelSelector{MatchLabels: rc.Spec.Selector}, observed: rc.Status.ObservedGeneration,
		want: ptr.Deref(rc.Spec.Replicas, 1), available: rc.Status.AvailableReplicas, template: ptr.Deref(rc.Spec.Template, corev1.PodTemplateSpec{}),
	}
	for _, c := range rc.Status.Conditions {
		if c.Type == corev1.ReplicationControllerReplicaFailure && c.Status == corev1.ConditionTrue {
			r.createError = c.Message
		}
	}
	return r.judge(env)
}

func (r replicas) judge(env Env) Verdict {
	w := workload{meta: r.meta, template: &r.template.Spec, want: r.want, pods: ownedPodsQuery(r.meta, r.selector)}
	v := notYet(RollingOut, "%d of %d replicas are available", r.available, r.want)
	switch {
	case r.observed < r.meta.Generation:
		return stale(r.meta.Generation)
	case r.available == r.want:
		return w.confirmWithPods(available(RolledOut, "%s", v.Message), env)
	case r.createError != "":
		v = cannotCreatePods(r.createError)
	}
	return findPodCauses(v, env, w.pods, anyPod)
}

// attemptedPod matches the generated pod name in an admission error, which differs with each try.
var attemptedPod = regexp.MustCompile(`^pods "[^"]*" is forbidden: `)

// cannotCreatePods returns NotYet and not Failed, as a quota frees up when old pods go.
func cannotCreatePods(message string) Verdict {
	return notYet(ReplicaFailure, "%s", detail("pods cannot be created", attemptedPod.ReplaceAllString(message, "")))
}
