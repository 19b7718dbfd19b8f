package member

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/diff"
	"github.com/upyet/upyet/work/internal/api"
)

const kubeFleetDomain = "kubernetes-fleet.io/"

// isAgentKey reports whether a label or an annotation is an agent's or a hub's own record.
func isAgentKey(key string) bool {
	return strings.Contains(key, kubeFleetDomain) || strings.HasPrefix(key, sharedHashPrefix)
}

// isReservedKey reports whether a label or an annotation is in a domain that KubeFleet leaves out of its comparisons and its hash.
func isReservedKey(key string) bool {
	return strings.Contains(key, "kubernetes.io/") || strings.Contains(key, "k8s.io/") || strings.Contains(key, kubeFleetDomain)
}

func (r *reconciler) reportDiff(ctx context.Context, t *task, live *unstructured.Unstructured) {
	differences, failure := r.compare(ctx, t, live, r.work.Strategy.Comparison)
	switch {
	case failure != nil:
		t.fail(failure)
	case live == nil:
		t.succeed(api.FoundDiff, "does not exist on the member", differences)
	case len(differences) > 0:
		t.succeed(api.FoundDiff, "differs on the member, first in "+differences[0].Path, differences)
	default:
		t.succeed(api.NoDiffFound, "is the same on the member", nil)
	}
}

// compare returns the fields in which the live object, which may be nil, differs from the manifest.
// Finalizers and reserved keys count only if the manifest has them, as controllers add their own.
func (r *reconciler) compare(ctx context.Context, t *task, live *unstructured.Unstructured, comparison api.Comparison) ([]api.Difference, *applyError) {
	labels, annotations := t.source.GetLabels(), t.source.GetAnnotations()
	opts := diff.Options{IgnoreClusterLocal: true, IgnoreFinalizers: len(t.source.GetFinalizers()) == 0, IgnoreKey: func(key string) bool {
		_, isLabel := labels[key]
		_, isAnnotation := annotations[key]
		return isAgentKey(key) || isReservedKey(key) && !isLabel && !isAnnotation
	}}
	if comparison == api.FullComparison {
		return differencesOf(diff.Between(t.body(), live, opts))
	}
	return differencesOf(diff.DryRun(ctx, r.Conn, t.collection(), r.manager, t.body(), live, opts))
}

// differencesOf converts the result of a comparison.
func differencesOf(found []diff.Difference, err error) ([]api.Difference, *applyError) {
	if errors.Is(err, diff.ErrIncomparable) {
		return nil, failed(api.ManifestApplyFailed, health.MalformedObject, err.Error())
	}
	if err != nil {
		return nil, classifyWrite(err)
	}
	var differences []api.Difference
	for _, d := range found {
		differences = append(differences, api.Difference{Path: d.Path, Hub: d.Desired, Member: d.Live})
	}
	return differences, nil
}
