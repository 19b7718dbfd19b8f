package applier

import (
	"context"
	"fmt"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/internal/status/observer"
)

var statefulSetKind = schema.GroupKind{Group: appsv1.GroupName, Kind: "StatefulSet"}

// deletionTimeout bounds the wait for a deletion in a run that has no timeout of its own.
const deletionTimeout = time.Minute

// recreate deletes the object, once the server has accepted its replacement,
// and reports whether to go on and create that.
func (w *writer) recreate(cause applyError) bool {
	n := w.n
	if _, err := w.validateReplacement(cause); err != nil {
		return w.handleError(w.classify(err), false)
	}
	if err := w.delete(); err != nil {
		return w.handleError(w.classify(err), false)
	}
	w.recreated, w.uncertain = true, true
	w.report(health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "deleted by --recreate; it is created once the old object has gone"}, false)

	timer := time.AfterFunc(kube.StartupGrace, n.unblocksStage.fire) // Its finalizer may need an object of a later stage.
	defer timer.Stop()
	w.awaitDeletion()
	return true
}

// validateRecreate is recreate in a dry run.
func (w *writer) validateRecreate(cause applyError) (kube.WriteResult, error) {
	replacement, err := w.validateReplacement(cause)
	if err != nil {
		return kube.WriteResult{}, err
	}
	return kube.WriteResult{Object: replacement, Created: true}, w.delete()
}

// validateReplacement returns the new object if the server accepts it, and adds the warning that goes with it.
func (w *writer) validateReplacement(cause applyError) (*unstructured.Unstructured, error) {
	if w.before == nil {
		cause.policy, cause.Message = noRetry, "it cannot be recreated without the permission to get it: "+cause.Message
		return nil, cause
	}
	w.keptCount, w.scaleWarnings, w.scaledByHand = w.autoscaledCount(), nil, ""
	w.body = w.newBody()
	replacement := w.body
	if err := w.dryRunCreate(replacement); err != nil {
		e := w.classify(err)
		if e.State == health.Failed {
			e.policy, e.Message = noRetry, "it was not deleted, as its replacement is refused: "+e.Message
		}
		return nil, e
	}
	warning := "it is deleted and created again, to change an immutable field"
	switch lost := w.lostByRecreating(); {
	case cause.Reason == jobFailed:
		warning = "it has failed, so it is deleted and created again"
	case lost != "":
		warning += ", and " + lost
	case w.keepsPods():
		warning += "; its pods are kept, and so are its claims, as they are"
	}
	if count, _ := replicasOf(w.before); w.keptCount != nil {
		warning += fmt.Sprintf("; it keeps its autoscaler's count of %d", count)
	}
	w.warnings = []string{warning}
	return replacement, nil
}

// delete deletes the object that was read, and no other of its name.
func (w *writer) delete() error {
	opts := metav1.DeleteOptions{Preconditions: metav1.NewUIDPreconditions(string(w.before.GetUID())), PropagationPolicy: new(metav1.DeletePropagationForeground)}
	if w.keepsPods() {
		opts.PropagationPolicy = new(metav1.DeletePropagationOrphan)
	}
	if w.dryRun {
		opts.DryRun = []string{metav1.DryRunAll}
	}
	err := w.conn.Delete(w.writeCtx, w.n.collection(), w.n.Ref.Name, opts)
	if err == nil || kube.ObjectNotFound(err, w.n.Ref.Name) {
		return nil
	}
	e := w.classify(err)
	if apierrors.IsConflict(err) {
		w.read = false // Another object has the name by now.
	} else if e.policy == retryBriefly {
		e.policy = noRetry // The server has just answered this user, so its RBAC has loaded.
	}
	return e
}

// keepsPods reports whether the object is a StatefulSet whose replacement can adopt its pods. A pod
// that it adopts keeps its labels, its subdomain and its volumes, so those must stay the same.
func (w *writer) keepsPods() bool {
	if w.before == nil || w.n.Ref.Kind != statefulSetKind {
		return false
	}
	var old, replacement appsv1.StatefulSet
	converter := runtime.DefaultUnstructuredConverter
	if converter.FromUnstructured(w.before.Object, &old) != nil || converter.FromUnstructured(w.n.body().Object, &replacement) != nil {
		return false
	}
	sameName := func(a, b corev1.PersistentVolumeClaim) bool { return a.Name == b.Name }
	return equality.Semantic.DeepEqual(old.Spec.Selector, replacement.Spec.Selector) && old.Spec.ServiceName == replacement.Spec.ServiceName &&
		slices.EqualFunc(old.Spec.VolumeClaimTemplates, replacement.Spec.VolumeClaimTemplates, sameName)
}

// deletesPods reports whether recreating the object deletes pods that keep running otherwise.
func (w *writer) deletesPods() bool {
	return object.PodSpec(w.n.Manifest) != nil && !w.keepsPods() && !isJob(w.before, health.Available) && !isJob(w.before, health.Failed)
}

// lostByRecreating says what data goes with the old object, if any does.
func (w *writer) lostByRecreating() string {
	switch kind := w.n.Ref.Kind; {
	case kind.String() == "PersistentVolumeClaim":
		return "the claim's data is lost, unless its volume's reclaim policy is Retain"
	case kind.String() == "PersistentVolume":
		return "the volume's data is lost, unless its reclaim policy is Retain"
	case crd.Is(kind):
		return "all objects of its kind are deleted, with their data"
	case kind == statefulSetKind && w.before != nil && !w.keepsPods():
		policy, _, _ := unstructured.NestedString(w.before.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
		if policy == string(appsv1.DeletePersistentVolumeClaimRetentionPolicyType) {
			return "its claims are deleted and their data is lost, as whenDeleted is Delete"
		}
	}
	return ""
}

// awaitDeletion returns when the object has gone or cannot be watched, or when time is up.
// It confirms nothing, because the next attempt begins with a read.
func (w *writer) awaitDeletion() {
	ctx := w.writeCtx // A failure elsewhere does not end this wait: that would leave the object deleted.
	if w.opts.Wait.Once {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, deletionTimeout)
		defer cancel()
	}
	done := false
	o := observer.Start(ctx, w.conn, w.client, observer.Options{OnStatus: func(s observer.Status) { done = s.State == health.Missing || s.Permanent }})
	defer o.Stop()
	o.Set(0, observer.Object{
		Kind: observer.KindOf(w.n.resource.GroupVersionKind()), Resource: w.n.resource, Namespace: w.n.namespace(), Name: w.n.Ref.Name, Goal: observer.Deleted,
	})
	for o.Sync(); !done && ctx.Err() == nil; o.Sync() {
		o.Wait(ctx, time.Time{})
	}
}
