package apply

import (
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
)

// goneLimit bounds the wait for a deletion in a run that has no timeout to do so.
const goneLimit = time.Minute

// recreate deletes the object, once the server has agreed to its replacement,
// and reports whether to go on and create that.
func (w *write) recreate(cause setback) bool {
	n, col := w.n, w.collection(w.n)
	if w.before == nil {
		cause.Message = "it cannot be recreated without the permission to get it: " + cause.Message
		w.reject(n, cause.Verdict)
		return false
	}
	// A new object has no autoscaler's count to keep, so it gets the file's.
	replacement := n.body(col.Namespace)
	if err := w.vet(replacement); err != nil {
		s := w.classify(err)
		if s.State == health.Failed {
			s.remedy, s.Message = none, "it was not deleted, as its replacement is refused: "+s.Message
		}
		return w.recover(s, false)
	}
	w.body, w.warnings = replacement, nil
	const warning = "it is deleted and created again, to change an immutable field"
	if w.opts.DryRun {
		w.warnings = append(w.warnings, warning)
		w.succeed(kube.WriteResult{Object: w.body, Created: true})
		return false
	}

	err := w.conn.Delete(w.writing, col, n.id.name, metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(string(w.before.GetUID())), PropagationPolicy: new(metav1.DeletePropagationForeground),
	})
	if err != nil && !kube.ObjectNotFound(err, n.id.name) {
		s := w.classify(err)
		if apierrors.IsConflict(err) {
			w.read = false // Another object has the name by now.
		} else if s.remedy == retryBriefly {
			s.remedy = none // The server has just answered this user, so its RBAC has loaded.
		}
		return w.recover(s, false)
	}
	w.recreated, w.uncertain, w.warnings = true, true, append(w.warnings, warning)
	w.report(health.Verdict{State: health.Terminating, Reason: health.Deleting, Message: "deleted by --recreate; it is created once the old object has gone"}, false)

	// A failure elsewhere does not end this wait: that would leave the object deleted.
	opts := wait.Options{Deleted: true}
	if w.opts.Wait.Once {
		opts.Timeout = goneLimit
	}
	timer := time.AfterFunc(kube.StartupGrace, n.aside.fire) // A later stage may have to release it.
	defer timer.Stop()
	_, _ = wait.Until(w.writing, w.conn.Config(), []wait.Target{wait.Object(n.resource.GroupVersionKind(), col.Namespace, n.id.name)}, opts)
	return true
}

// vet has the server try the replacement. Validation and admission come
// before the check that the name is free. A quota needs room for both objects.
func (w *write) vet(replacement *unstructured.Unstructured) error {
	col := w.collection(w.n)
	if w.n.id.kind == serviceKind {
		col.MetadataOnly = false
		old, err := w.conn.Get(w.writing, col, w.n.id.name)
		if err != nil {
			return readError{err}
		}
		replacement = withoutAllocations(replacement, old)
		if err := w.checkAddressFree(col, replacement); err != nil {
			return err
		}
	}
	_, err := w.conn.Create(w.writing, col, replacement, kube.WriteOptions{DryRun: true})
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// checkAddressFree does what a dry run does not, as far as the user may list Services.
func (w *write) checkAddressFree(col kube.Collection, service *unstructured.Unstructured) error {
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
	others, _, err := w.conn.List(w.writing, everywhere, kube.Filter{})
	if apierrors.IsForbidden(err) {
		others, _, err = w.conn.List(w.writing, col, kube.Filter{})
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

// withoutAllocations leaves out the address and the node ports that the old Service will give back.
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
