package health

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// An ownedVerdict is that on a workload which a custom object controls.
type ownedVerdict struct {
	Verdict
	obj *unstructured.Unstructured
}

func (o ownedVerdict) name() string { return o.obj.GetKind() + "/" + o.obj.GetName() }

// withOwned corrects the verdict on a custom object's status by the workloads that it controls.
// silent means that neither the status nor the CRD says anything.
func withOwned(v Verdict, silent bool, obj *unstructured.Unstructured, env Env) Verdict {
	if v.State == Failed || v.State == Suspended || v.Reason == StaleStatus || obj.GetUID() == "" {
		return v
	}
	objects, err := findOwned(obj, env)
	owned := make([]ownedVerdict, len(objects))
	for i, workload := range objects {
		owned[i] = judgeOwned(workload, obj.GetGeneration(), env)
		v.Recheck = earliest(v.Recheck, owned[i].Recheck)
	}
	switch v = v.correctedBy(owned, silent, err == nil, obj); {
	case v.DecidedBy == OwnedObjects, v.State == NotYet && !silent, err == nil:
	case errors.Is(err, ErrPending):
		return notYet(PodsNotRead, "%s; what it controls has not been read yet", v.Message)
	case v.State == NotYet:
		v.Message = OneLine("it has no status, and not all of the workloads that it may control can be read: " + err.Error())
	default:
		v = v.warn("the workloads that it may control cannot be read, so a broken one goes unnoticed: %v", err)
	}
	return settleOwned(v, silent, env)
}

// correctedBy takes the verdicts on the workloads. complete means that there are no others.
func (v Verdict) correctedBy(owned []ownedVerdict, silent, complete bool, obj *unstructured.Unstructured) Verdict {
	if len(owned) == 0 {
		return v
	}
	worst := slices.MaxFunc(owned, func(a, b ownedVerdict) int { return a.rank() - b.rank() })
	runs := slices.ContainsFunc(owned, func(o ownedVerdict) bool { return !hasNoReplicas(o.obj) }) || hasNoReplicas(obj)
	switch {
	case worst.State == Failed, worst.State != Available && (silent || v.State != NotYet):
		return v.heldBackBy(worst, obj)
	case !silent || !complete || !runs || runsOnce(splitWords(obj.GetKind())):
		return v
	}
	all := available(Ready, "its status has no signal, and %s is available", worst.name())
	if len(owned) > 1 {
		all.Message = fmt.Sprintf("its status has no signal, and the %d workloads that it controls are available", len(owned))
	}
	all.DecidedBy, all.Recheck, all.Warnings = OwnedObjects, v.Recheck, worst.Warnings
	return all
}

// settleOwned gives an operator the settle time to replace a workload that went away while it was not available. One that
// reports nothing also gets it to make the next workload, as many wait for a database before they start the rest.
func settleOwned(v Verdict, silent bool, env Env) Verdict {
	h := env.History
	if h == nil {
		return v
	}
	for uid, record := range h.previousOwned {
		h.ownedUnsettled = h.ownedUnsettled || h.owned[uid] == nil && !record.available
	}
	switch {
	case v.State != Available && v.State != Untrackable:
		// A pod's own settle time is enough.
		h.ownedUnsettled = (h.ownedUnsettled || silent) && v.Reason != Settling
		return v
	case h.ownedUnsettled:
		h.ownedUnsettled, h.ownedSince = false, env.Now
	}
	end := h.ownedSince.Add(env.Settle.Duration)
	if !env.Now.Before(end) {
		return v
	}
	held := notYet(Settling, "what it controls has just changed, and must stay available for %s", env.Settle.Duration)
	held.DecidedBy, held.Recheck = OwnedObjects, earliest(v.Recheck, end)
	return held
}

func hasNoReplicas(obj *unstructured.Unstructured) bool {
	replicas, ok := integer(field(obj.Object, "spec", "replicas"))
	return ok && replicas == 0
}

// findOwned returns as many as it can. Pods that are meant to finish do not count, as the operator may expect one to fail.
func findOwned(obj *unstructured.Unstructured, env Env) (owned []*unstructured.Unstructured, err error) {
	apps := appsv1.SchemeGroupVersion
	for _, kind := range []schema.GroupVersionKind{apps.WithKind("Deployment"), apps.WithKind("StatefulSet"), apps.WithKind("DaemonSet"), corev1.SchemeGroupVersion.WithKind("Pod")} {
		found, findErr := env.find(Query{Kind: kind, Namespace: obj.GetNamespace(), Owner: obj.GetUID()})
		if findErr != nil && !errors.Is(findErr, ErrLeftOut) && !errors.Is(err, ErrPending) {
			err = findErr
		}
		for _, workload := range found {
			if lacksKind(workload) {
				workload = &unstructured.Unstructured{Object: maps.Clone(workload.Object)}
				workload.SetGroupVersionKind(kind)
			}
			counts := workload.GetDeletionTimestamp() == nil && metav1.IsControlledBy(workload, obj)
			if counts && kind.Kind == "Pod" {
				p, decodeErr := decode[corev1.Pod](workload, env)
				counts = decodeErr != nil || !runsToCompletion(p) && !podInactive(p)
			}
			if counts {
				owned = append(owned, workload)
			}
		}
	}
	return owned, err
}

// judgeOwned gives the operator the grace period to repair a workload that had failed before its owner's spec changed.
func judgeOwned(workload *unstructured.Unstructured, generation int64, env Env) ownedVerdict {
	record := env.History.ownedBy(workload.GetUID(), generation, env.Now)
	if record != nil {
		env.History = &record.History
	}
	v := judgeWith(workload, env)
	if record == nil {
		return ownedVerdict{v, workload}
	}
	record.available = v.State == Available
	if end := record.firstSeen.Add(env.Grace); v.State == Failed && env.Now.Before(end) {
		v.State, v.Recheck = NotYet, end
	}
	return ownedVerdict{v, workload}
}

func (o ownedVerdict) rank() int {
	switch {
	case o.State == Available:
		return 0
	case o.Reason == Settling:
		return 1
	case o.State == Failed:
		return 3
	}
	return 2
}

func (v Verdict) heldBackBy(worst ownedVerdict, owner *unstructured.Unstructured) Verdict {
	held := verdict(NotYet, worst.Reason, "it controls %s, which is not available: %s", worst.name(), worst.Message)
	if worst.State == Failed {
		held.State = Failed
	}
	held.DecidedBy, held.Recheck, held.Causes = OwnedObjects, v.Recheck, worst.Causes
	if worst.obj.GetKind() != "Pod" || len(worst.Causes) == 0 {
		held.Causes = append([]Cause{{Kind: worst.obj.GetKind(), Name: worst.obj.GetName(), Reason: worst.Reason, Message: worst.Message}}, worst.Causes...)
	}
	if namespace := worst.obj.GetNamespace(); namespace != owner.GetNamespace() {
		for i := range held.Causes {
			held.Causes[i].Namespace = namespace
		}
	}
	if worst.obj.GetKind() == "Pod" && len(worst.Causes) > 0 {
		held.Message = "it controls " + worst.name() + ", which is not available" // The cause may quote the container, and is masked where it is shown.
	}
	return held
}
