package health

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unique"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

const revisionAnnotation = "deployment.kubernetes.io/revision"

func deployment(d *appsv1.Deployment, env Env) Verdict {
	want := ptr.Deref(d.Spec.Replicas, 1)
	var v Verdict
	switch s := d.Status; {
	case s.ObservedGeneration < d.Generation:
		return stale(d.Generation)
	case s.UpdatedReplicas < want:
		v = notYet(RollingOut, "%d of %d replicas are updated", s.UpdatedReplicas, want)
	case s.Replicas > s.UpdatedReplicas:
		// Old pods count as available too, and would hide a broken new one.
		v = notYet(RollingOut, "%d of %d replicas are still the old version", s.Replicas-s.UpdatedReplicas, s.Replicas)
	case s.Replicas > want:
		v = notYet(RollingOut, "scaling down from %d replicas to %d", s.Replicas, want)
	case s.AvailableReplicas < want:
		v = notYet(RollingOut, "%d of %d new replicas are available", s.AvailableReplicas, want)
	default:
		w := workload{meta: &d.ObjectMeta, template: &d.Spec.Template.Spec, want: want, pods: selectedPodsQuery(d)}
		w.own = func(pods []*podInfo) ([]*podInfo, error) { return ownPods(d, pods, env) }
		return w.confirmWithPods(available(RolledOut, "%d of %d replicas are available", want, want), env)
	}
	if d.Spec.Paused {
		return verdict(Suspended, Paused, "the rollout is paused: %s", v.Message)
	}

	if c := deploymentCondition(d, appsv1.DeploymentReplicaFailure); c.Status == corev1.ConditionTrue {
		v = cannotCreatePods(c.Message)
	}
	current, err := currentReplicaSet(d, env)
	switch {
	case err != nil:
		v = v.warnNoCauses("ReplicaSets", err)
	case current != nil && d.Spec.Selector == nil:
		v = findPodCauses(v, env, ownedPodsQuery(&current.ObjectMeta, current.Spec.Selector), anyPod)
	case current != nil:
		v = findPodCauses(v, env, selectedPodsQuery(d), belongsTo(current))
	}
	if v.State != Failed && timedOut(d, current, err) {
		v.State, v.Reason, v.Message = Failed, ProgressDeadlineExceeded, "the progress deadline has passed: "+v.Message
	}
	return v
}

// selectedPodsQuery returns the same query during a rollout and after it, so that one watch serves both.
func selectedPodsQuery(d *appsv1.Deployment) Query {
	q := ownedPodsQuery(&d.ObjectMeta, d.Spec.Selector)
	q.Owner = ""
	return q
}

// belongsTo returns a test for the pods of a ReplicaSet. It compares labels if there is no UID, as in
// a dump that was written by hand.
func belongsTo(rs *appsv1.ReplicaSet) func(*podInfo) bool {
	selector := ownedPodsQuery(&rs.ObjectMeta, rs.Spec.Selector).Selector
	uid := unique.Make(rs.UID)
	return func(p *podInfo) bool {
		if rs.UID != "" {
			return p.controller == uid
		}
		return selector != nil && selector.Matches(labels.Set(p.Labels))
	}
}

// ownPods leaves out the pods that a selector shares with other workloads. If ReplicaSets cannot be
// read it uses their names, which begin with the Deployment's.
func ownPods(d *appsv1.Deployment, pods []*podInfo, env Env) ([]*podInfo, error) {
	own := func(p *podInfo) bool {
		owner := metav1.GetControllerOfNoCopy(p)
		return owner != nil && owner.Name == d.Name+"-"+p.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
	}
	switch current, err := currentReplicaSet(d, env); {
	case errors.Is(err, ErrPending):
		return nil, err
	case current != nil:
		own = belongsTo(current)
	}
	return slices.DeleteFunc(pods, func(p *podInfo) bool { return !own(p) }), nil
}

// timedOut reports whether the current revision has missed its progress deadline. It ignores the
// condition of an earlier revision, which the controller replaces only once the new one makes
// progress.
func timedOut(d *appsv1.Deployment, current *appsv1.ReplicaSet, readErr error) bool {
	c := deploymentCondition(d, appsv1.DeploymentProgressing)
	switch {
	case c.Reason != string(ProgressDeadlineExceeded), errors.Is(readErr, ErrPending):
		return false
	case readErr != nil:
		return d.Status.UpdatedReplicas > 0
	case strings.HasPrefix(c.Message, `ReplicaSet "`):
		return current != nil && strings.Contains(c.Message, strconv.Quote(current.Name))
	case strings.HasPrefix(c.Message, `Deployment "`):
		return current == nil
	}
	return true
}

// currentReplicaSet compares templates, as the controller does. The revision
// annotation still names the old ReplicaSet while a Recreate rollout drains it.
func currentReplicaSet(d *appsv1.Deployment, env Env) (*appsv1.ReplicaSet, error) {
	query := ownedPodsQuery(&d.ObjectMeta, d.Spec.Selector)
	query.Kind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")
	sets, err := find[appsv1.ReplicaSet](env, query)
	if apierrors.IsForbidden(err) {
		return currentReplicaSetByName(d, env, err)
	}
	if err != nil {
		return nil, err
	}
	return pickCurrent(d, sets), nil
}

// currentReplicaSetByName gets the ReplicaSets that the Deployment's pods name, for a role that
// allows get and not list. It cannot find one that has no pods, and then returns listErr.
func currentReplicaSetByName(d *appsv1.Deployment, env Env, listErr error) (*appsv1.ReplicaSet, error) {
	pods, err := env.find(selectedPodsQuery(d))
	pending := errors.Is(err, ErrPending)
	names := map[string]bool{}
	for _, p := range pods {
		if owner := metav1.GetControllerOfNoCopy(p); owner != nil && owner.Kind == "ReplicaSet" {
			names[owner.Name] = true
		}
	}
	var sets []*appsv1.ReplicaSet
	for _, name := range slices.Sorted(maps.Keys(names)) {
		found, err := find[appsv1.ReplicaSet](env, Query{Kind: appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), Namespace: d.Namespace, Name: name})
		pending = pending || errors.Is(err, ErrPending)
		sets = append(sets, slices.DeleteFunc(found, func(rs *appsv1.ReplicaSet) bool { return !metav1.IsControlledBy(rs, d) })...)
	}
	if pending {
		return nil, ErrPending
	}
	if current := pickCurrent(d, sets); current != nil {
		return current, nil
	}
	return nil, listErr
}

func pickCurrent(d *appsv1.Deployment, sets []*appsv1.ReplicaSet) *appsv1.ReplicaSet {
	var byRevision *appsv1.ReplicaSet
	for _, rs := range sets {
		template := rs.Spec.Template
		template.Labels = maps.Clone(template.Labels)
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if equality.Semantic.DeepEqual(template, d.Spec.Template) {
			return rs
		}
		if revision := d.Annotations[revisionAnnotation]; revision != "" && rs.Annotations[revisionAnnotation] == revision && d.Status.UpdatedReplicas > 0 {
			byRevision = rs
		}
	}
	return byRevision
}

func deploymentCondition(d *appsv1.Deployment, conditionType appsv1.DeploymentConditionType) appsv1.DeploymentCondition {
	return findCondition(d.Status.Conditions, func(c appsv1.DeploymentCondition) (bool, bool) {
		return c.Type == conditionType, c.Status == corev1.ConditionTrue
	})
}
