package applier

import (
	"cmp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/manifest"
)

// NewNamespace returns the manifest of a Namespace with only a name.
func NewNamespace(name string) manifest.Object {
	return manifest.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name},
	}}}
}

// missingNamespaces returns the Namespaces that the objects go to, and that neither the input nor the cluster has.
func (r *run) missingNamespaces(objects []manifest.Object, answers kindAnswers) (missing []manifest.Object) {
	clusterScoped := clusterScopedKinds(objects, answers)
	var needed []string
	given := map[string]bool{}
	for _, obj := range objects {
		if kind := obj.GroupVersionKind().GroupKind(); kind.String() == "Namespace" {
			given[obj.GetName()] = true
		} else if !clusterScoped[kind] {
			needed = append(needed, cmp.Or(obj.GetNamespace(), r.opts.Namespace))
		}
	}
	slices.Sort(needed)
	for _, name := range slices.Compact(needed) {
		namespace := NewNamespace(name)
		if answer := answers[namespace.GroupVersionKind()]; !given[name] && answer.State == apis.Present && !r.isThere(namespace, answer.Resource) {
			missing = append(missing, namespace)
		}
	}
	return missing
}

// isThere reports whether the Namespace exists, or else is none that the user may create. After
// a failure it reports false, so that the Namespace is tried again, and reported, like any object.
func (r *run) isThere(namespace manifest.Object, resource apis.Resource) bool {
	col := kube.Collection{Resource: resource.GroupVersionResource(), Kind: resource.Kind}
	live, err := r.conn.Find(r.writeCtx, col, namespace.GetName())
	if !apierrors.IsForbidden(err) {
		return live != nil && live.GetDeletionTimestamp() == nil
	}
	_, err = r.conn.Create(r.writeCtx, col, namespace.Unstructured, kube.WriteOptions{DryRun: true})
	return apierrors.IsAlreadyExists(err) || err != nil && ssa.Explain(err).Class == ssa.Forbidden
}
