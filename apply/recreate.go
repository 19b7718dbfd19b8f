package apply

import (
	"context"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

// deletionTimeout bounds the wait for a deletion in a run that has no timeout of its own.
const deletionTimeout = time.Minute

// recreate deletes the object, once the server has accepted its replacement,
// and reports whether to go on and create that.
func (w *writer) recreate(cause applyError) bool {
	n, col := w.n, w.collection(w.n)
	if w.before == nil {
		cause.Message = "it cannot be recreated without the permission to get it: " + cause.Message
		w.reject(n, cause.Verdict)
		return false
	}
	// A new object has no autoscaler's count to keep, so it gets the file's.
	replacement := n.body()
	if err := w.dryRunCreate(replacement); err != nil {
		e := w.classify(err)
		if e.State == health.Failed {
			e.policy, e.Message = noRetry, "it was not deleted, as its replacement is refused: "+e.Message
		}
		return w.handleError(e, false)
	}
	w.body, w.warnings = replacement, nil
	const warning = "it is deleted and created again, to change an immutable field"
	if w.opts.DryRun {
		w.warnings = append(w.warnings, warning)
		w.succeed(kube.WriteResult{Object: w.body, Created: true})
		return false
	}

	err := w.conn.Delete(w.writeCtx, col, n.Ref.Name, metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(string(w.before.GetUID())), PropagationPolicy: new(metav1.DeletePropagationForeground),
	})
	if err != nil && !kube.ObjectNotFound(err, n.Ref.Name) {
		e := w.classify(err)
		if apierrors.IsConflict(err) {
			w.read = false // Another object has the name by now.
		} else if e.policy == retryBriefly {
			e.policy = noRetry // The server has just answered this user, so its RBAC has loaded.
		}
		return w.handleError(e, false)
	}
	w.recreated, w.uncertain, w.warnings = true, true, append(w.warnings, warning)
	w.report(health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "deleted by --recreate; it is created once the old object has gone"}, false)

	timer := time.AfterFunc(kube.StartupGrace, n.unblocksStage.fire) // Its finalizer may need an object of a later stage.
	defer timer.Stop()
	w.awaitDeletion()
	return true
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

// dryRunCreate has the server validate the replacement. Validation and admission
// come before the check that the name is free. A quota needs room for both objects.
func (w *writer) dryRunCreate(replacement *unstructured.Unstructured) error {
	col := w.collection(w.n)
	if w.n.Ref.Kind == serviceKind {
		col.MetadataOnly = false
		old, err := w.conn.Get(w.writeCtx, col, w.n.Ref.Name)
		if err != nil {
			return readError{err}
		}
		replacement = withoutAllocations(replacement, old)
		if err := w.checkAddressFree(col, replacement); err != nil {
			return err
		}
	}
	_, err := w.conn.Create(w.writeCtx, col, replacement, kube.WriteOptions{DryRun: true})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// checkAddressFree checks that no other Service has the cluster IP, which a dry
// run does not. It sees only the Services that the user may list.
func (w *writer) checkAddressFree(col kube.Collection, service *unstructured.Unstructured) error {
	address := func(obj *unstructured.Unstructured) string {
		ip, _, _ := unstructured.NestedString(obj.Object, "spec", "clusterIP")
		return ip
	}
	wanted := address(service)
	if wanted == "" || wanted == corev1.ClusterIPNone {
		return nil
	}
	everywhere := col
	everywhere.Namespace = ""
	others, _, err := w.conn.List(w.writeCtx, everywhere, kube.Filter{})
	if apierrors.IsForbidden(err) {
		others, _, err = w.conn.List(w.writeCtx, col, kube.Filter{})
	}
	if err != nil && !apierrors.IsForbidden(err) {
		return readError{err}
	}
	for _, other := range others {
		if address(other) == wanted {
			return apierrors.NewBadRequest(fmt.Sprintf("Service %s/%s has the cluster IP %s", other.GetNamespace(), other.GetName(), wanted))
		}
	}
	return nil
}

// withoutAllocations returns the Service without the address and the node ports that the old one will release.
func withoutAllocations(service, old *unstructured.Unstructured) *unstructured.Unstructured {
	service = service.DeepCopy()
	spec, _ := service.Object["spec"].(map[string]any)
	oldSpec, _ := old.Object["spec"].(map[string]any)
	for _, field := range []string{"clusterIP", "clusterIPs", "healthCheckNodePort"} {
		if reflect.DeepEqual(spec[field], oldSpec[field]) && oldSpec["clusterIP"] != corev1.ClusterIPNone {
			delete(spec, field)
		}
	}
	ports, _ := spec["ports"].([]any)
	oldPorts, _ := oldSpec["ports"].([]any)
	for _, item := range ports {
		port, _ := item.(map[string]any)
		for _, oldItem := range oldPorts {
			if oldPort, _ := oldItem.(map[string]any); reflect.DeepEqual(port["nodePort"], oldPort["nodePort"]) {
				delete(port, "nodePort")
			}
		}
	}
	return service
}
