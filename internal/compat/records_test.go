package compat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

const separator = "---\n"

var (
	workKind        = schema.GroupVersionKind{Group: "placement.kubernetes-fleet.io", Version: "v1beta1", Kind: "Work"}
	appliedWorkKind = workKind.GroupVersion().WithKind("AppliedWork")
	leaseKind       = schema.GroupVersionKind{Group: "coordination.k8s.io", Version: "v1", Kind: "Lease"}
	configMapKind   = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}
	cacheKind       = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Cache"}
	clusterRoleKind = schema.GroupVersionKind{Group: "rbac.authorization.k8s.io", Version: "v1", Kind: "ClusterRole"}
)

// list returns the objects of a kind, without the API server's own and the agent's role.
func (e *env) list(kind schema.GroupVersionKind) (objects []*unstructured.Unstructured) {
	e.t.Helper()
	list, err := e.Resource(kind, "").List(e.t.Context(), metav1.ListOptions{LabelSelector: "!kubernetes.io/bootstrapping"})
	tc.Must(e.t, err)
	for i, obj := range list.Items {
		if obj.GetNamespace() != metav1.NamespaceSystem && obj.GetName() != "upyet-agent-watch-apis" {
			objects = append(objects, &list.Items[i])
		}
	}
	return objects
}

// records returns every object that the agent may have written.
func (e *env) records() []*unstructured.Unstructured {
	e.t.Helper()
	return slices.Concat(e.list(workKind), e.list(appliedWorkKind), e.list(clusterRoleKind), e.list(configMapKind), e.list(cacheKind), e.list(leaseKind))
}

// uidPlaceholder stands for an object's UID in a file.
func uidPlaceholder(obj *unstructured.Unstructured) string {
	return "uid(" + obj.GetKind() + "/" + obj.GetName() + ")"
}

// encodeRecords returns the objects as YAML that is the same in every run.
func encodeRecords(t *testing.T, objects []*unstructured.Unstructured) string {
	var documents, uids []string
	for _, obj := range objects {
		uids = append(uids, string(obj.GetUID()), uidPlaceholder(obj))
		obj.SetResourceVersion("")
		// The server sorts these by time.
		obj.SetManagedFields(slices.SortedFunc(slices.Values(obj.GetManagedFields()), func(a, b metav1.ManagedFieldsEntry) int {
			return cmp.Or(cmp.Compare(a.Manager, b.Manager), cmp.Compare(a.Subresource, b.Subresource))
		}))
		document, err := yaml.Marshal(obj.Object)
		tc.Must(t, err)
		documents = append(documents, string(document))
	}
	return fixTimes(strings.NewReplacer(uids...).Replace(strings.Join(documents, separator)))
}

// restore stores documents from encodeRecords, with their status and field managers.
// They refer to each other by UID, so all are created before any is completed.
func (e *env) restore(documents ...string) {
	t := e.t
	var uids []string
	for _, document := range documents {
		obj := tc.Parse(t, document)
		obj.SetUID("")
		obj.SetOwnerReferences(nil)
		obj.SetManagedFields(nil)
		e.Apply(t, obj.GetNamespace(), marshalJSON(t, obj.Object))
		live, err := e.Get(t, obj.GetNamespace(), document)
		tc.Must(t, err)
		uids = append(uids, uidPlaceholder(obj), string(live.GetUID()))
	}
	for _, document := range documents {
		document = strings.NewReplacer(uids...).Replace(document)
		obj := tc.Parse(t, document)
		if status, ok := obj.Object["status"]; ok {
			e.Patch(t, obj.GetNamespace(), document, `{"status": `+marshalJSON(t, status)+`}`, "status")
		}
		e.Patch(t, obj.GetNamespace(), document, `{"metadata": {"ownerReferences": `+marshalJSON(t, obj.GetOwnerReferences())+`}}`)
		// This comes alone and last, as a write of anything else makes its writer a manager.
		e.Patch(t, obj.GetNamespace(), document, `{"metadata": {"managedFields": `+marshalJSON(t, obj.GetManagedFields())+`}}`)

		live, err := e.Get(t, obj.GetNamespace(), document)
		tc.Must(t, err)
		if got, want := encodeRecords(t, []*unstructured.Unstructured{live}), encodeRecords(t, []*unstructured.Unstructured{obj}); got != want {
			t.Fatalf("the server has stored\n%s\nin place of\n%s", got, want)
		}
	}
}

func marshalJSON[T any](t *testing.T, value T) string {
	text, err := json.Marshal(value)
	tc.Must(t, err)
	return string(text)
}

// An identity is what stays the same when an agent continues with an object.
type identity struct {
	UID                  types.UID
	Owners               []metav1.OwnerReference
	Finalizers, Managers []string
}

// identities returns the identity of each object, by "KIND NAME".
func identities(objects []*unstructured.Unstructured) map[string]identity {
	byName := map[string]identity{}
	for _, obj := range objects {
		id := identity{UID: obj.GetUID(), Owners: obj.GetOwnerReferences(), Finalizers: obj.GetFinalizers()}
		for _, entry := range obj.GetManagedFields() {
			id.Managers = append(id.Managers, entry.Manager)
		}
		slices.Sort(id.Managers)
		byName[obj.GetKind()+" "+obj.GetName()] = id
	}
	return byName
}
