package route

import (
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/upyet/upyet/health"
)

// workloadKinds never changes. ReplicaSets come last, as they are many and seldom needed.
var workloadKinds = []string{"Deployment", "StatefulSet", "DaemonSet", replicaSet}

const replicaSet = "ReplicaSet"

func workloadKind(kind string) schema.GroupKind {
	return schema.GroupKind{Group: appsv1.GroupName, Kind: kind}
}

// readWorkload returns the labels of a workload's pods, and whether it is meant to have none.
func readWorkload(obj object) (podLabels map[string]string, zero bool) {
	switch w := obj.(type) {
	case *appsv1.Deployment:
		return w.Spec.Template.Labels, ptr.Deref(w.Spec.Replicas, 1) == 0
	case *appsv1.StatefulSet:
		return w.Spec.Template.Labels, ptr.Deref(w.Spec.Replicas, 1) == 0
	case *appsv1.ReplicaSet:
		return w.Spec.Template.Labels, ptr.Deref(w.Spec.Replicas, 1) == 0
	case *appsv1.DaemonSet:
		return w.Spec.Template.Labels, w.Status.DesiredNumberScheduled == 0 && w.Status.ObservedGeneration >= max(w.Generation, 1)
	}
	return nil, false
}

func podLabels(obj object) map[string]string {
	set, _ := readWorkload(obj)
	return set
}

// workloads returns the workloads whose pods the Service would select. It stops at the first that is
// not scaled to zero.
func (j *judge) workloads(svc *corev1.Service) (scaledToZero []object, active object, err error) {
	for _, kind := range workloadKinds {
		all, readErr := find[object](j, Query{Kind: workloadKind(kind), Namespace: svc.Namespace, PodLabels: svc.Spec.Selector})
		if err == nil && !errors.Is(readErr, ErrLeftOut) {
			err = readErr
		}
		if errors.Is(readErr, health.ErrPending) {
			break // The rest may not be needed.
		}
		for _, w := range all {
			// An old revision is at zero because it is old, not on purpose.
			if owner := metav1.GetControllerOfNoCopy(w); w.GetDeletionTimestamp() != nil || kind == replicaSet && owner != nil && owner.Kind == "Deployment" {
				continue
			}
			if _, zero := readWorkload(w); !zero {
				return nil, w, nil
			}
			scaledToZero = append(scaledToZero, w)
		}
	}
	return scaledToZero, nil, err
}

// explainNoPods says why a selector has no pod. podsLeftOut is set if that is only assumed.
func (j *judge) explainNoPods(svc *corev1.Service, f finding, podsLeftOut error) finding {
	scaledToZero, active, err := j.workloads(svc)
	switch {
	case active != nil:
		if v := ownVerdict(active); v.State != health.Available {
			f.Causes = []health.Cause{j.cause(refTo(active), v)}
		}
		return f
	case err != nil:
		return f.warnUnreadable("the workloads behind "+j.displayName(refTo(svc)), err)
	case len(scaledToZero) > 0:
		names := make([]string, len(scaledToZero))
		for i, w := range scaledToZero {
			names[i] = j.displayName(refTo(w))
		}
		return newFinding(health.Suspended, ScaledToZero, "what it selects is scaled to zero: %s", formatList(slices.Compact(names)))
	case podsLeftOut != nil:
		return f.warnUnreadable("the pods of "+j.displayName(refTo(svc)), podsLeftOut)
	case f.Reason == Draining:
		return f
	}
	return notYet(SelectorMatchesNothing, "its selector %s matches no running pod and no workload%s", labels.Set(svc.Spec.Selector), j.suggestLabels(svc))
}
