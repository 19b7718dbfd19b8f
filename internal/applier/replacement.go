package applier

import (
	"fmt"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/kube"
)

// dryRunCreate has the server validate the replacement. Validation and admission
// come before the check that the name is free. A quota needs room for both objects.
func (w *writer) dryRunCreate(replacement *unstructured.Unstructured) error {
	col := w.n.collection()
	if w.n.Ref.Kind == serviceKind {
		replacement = withoutAllocations(replacement, w.before)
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
