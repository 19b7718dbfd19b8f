package applier

import (
	"cmp"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
)

// validate refuses unusable input before any request is sent.
func validate(objects []manifest.Object, namespace string) error {
	if len(objects) == 0 {
		return manifest.ErrEmpty
	}
	for _, obj := range objects {
		if err := validateObject(obj); err != nil {
			return &manifest.Error{Source: obj.Source, Err: err}
		}
	}
	// Duplicates and cycles depend on which kinds have a namespace. Most show
	// without discovery, which lasts for as long as the cluster is unreachable.
	_, err := buildPlan(objects, namespace, nil)
	return err
}

func validateObject(obj manifest.Object) error {
	if obj.Unstructured == nil || obj.GetKind() == "" || obj.GroupVersionKind().Version == "" || obj.GetName()+obj.GetGenerateName() == "" {
		return errors.New("an object needs an apiVersion, a kind and a name")
	}
	if _, err := annotatedPatterns(obj.Unstructured); err != nil {
		return fmt.Errorf("%s: %w", obj, err)
	}
	if err := plan.Validate(obj.Unstructured); err != nil {
		return fmt.Errorf("%s: %w", obj, err)
	}
	return nil
}

// buildPlan drops exact repeats, and refuses other duplicates and cycles.
func buildPlan(objects []manifest.Object, namespace string, answers kindAnswers) (*plan.Plan, error) {
	clusterScoped := clusterScopedKinds(objects, answers)
	namespaceOf := func(obj manifest.Object) string {
		if clusterScoped[obj.GroupVersionKind().GroupKind()] {
			return ""
		}
		return cmp.Or(obj.GetNamespace(), namespace)
	}
	objects, err := manifest.Unique(objects, namespaceOf)
	if err != nil {
		return nil, err
	}
	input := make([]plan.Object, len(objects))
	for i, obj := range objects {
		ref := object.RefTo(obj.Unstructured)
		ref.Namespace = namespaceOf(obj)
		input[i] = plan.Object{Ref: ref, Manifest: obj.Unstructured}
	}
	p := plan.Build(input, namespace)
	if p.Cycle != nil {
		return nil, &manifest.Error{Source: objects[p.Cycle[0].Index].Source, Err: errors.New(p.Cycle.Message())}
	}
	return p, nil
}

// clusterScopedKinds goes by discovery, and else by the input's CRDs. Any other kind is assumed to have a namespace.
func clusterScopedKinds(objects []manifest.Object, answers kindAnswers) map[schema.GroupKind]bool {
	clusterScoped := map[schema.GroupKind]bool{{Kind: "Namespace"}: true}
	for _, obj := range objects {
		if kind := obj.GroupVersionKind().GroupKind(); crd.Is(kind) {
			d := crd.Read(obj.Unstructured)
			clusterScoped[kind], clusterScoped[d.GroupKind] = true, !d.Namespaced
		}
	}
	for gvk, answer := range answers {
		if answer.State == apis.Present {
			clusterScoped[gvk.GroupKind()] = !answer.Resource.Namespaced
		}
	}
	return clusterScoped
}
