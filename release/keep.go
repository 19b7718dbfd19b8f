package release

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/deploy/prune"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/release/internal/record"
)

// A keeper holds what a pruning has read in order to decide what to keep.
type keeper struct {
	// claimOwners maps each direct or indirect owner of a claim in a namespace to that claim.
	claimOwners cache[map[types.UID]object.Ref]
	blobs       cache[map[object.Ref]*unstructured.Unstructured]
}

// A cache holds results that were read without an error.
type cache[V any] struct {
	mu      sync.Mutex
	results map[string]V
}

func (c *cache[V]) get(key string, read func() (V, error)) (V, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if result, found := c.results[key]; found {
		return result, nil
	}
	result, err := read()
	if err == nil {
		if c.results == nil {
			c.results = map[string]V{}
		}
		c.results[key] = result
	}
	return result, err
}

// keep is the pruner's last question before it deletes an object.
func (p *pruning) keep(ctx context.Context, e inventory.Entry, live *unstructured.Unstructured, inUse string) (prune.Keep, error) {
	why := keepRequest(live)
	if p.wasOnlyTakenIn(p.recorded[e.Ref]) {
		why = "it was only taken in, so it is put back as it was, and released"
	}
	if why != "" {
		p.release(e.Ref, why)
		return prune.Keep{Why: why, Orphan: true}, p.noteNeedsOfKept(ctx, e.Ref)
	}
	why, err := p.whatItHolds(ctx, e.Ref, live, inUse)
	if user, needed := p.userOf(e.Ref); needed && why == "" && err == nil {
		why = fmt.Sprintf("%s still uses it", user)
	}
	if why != "" && err == nil {
		err = p.noteNeedsOfKept(ctx, e.Ref)
	}
	if why != "" && p.final {
		p.release(e.Ref, why)
	}
	return prune.Keep{Why: why, Orphan: why != "" && p.final}, err
}

// keepRequest returns the annotation or label with which Helm, Flux, Argo CD or cli-utils would keep the object, as a reason.
func keepRequest(live *unstructured.Unstructured) string {
	for _, mark := range [][2]string{
		{"helm.sh/resource-policy", "keep"},
		{"kustomize.toolkit.fluxcd.io/prune", "disabled"},
		{"argocd.argoproj.io/sync-options", "Prune=false"}, {"argocd.argoproj.io/sync-options", "Prune=confirm"},
		{"argocd.argoproj.io/sync-options", "Delete=false"}, {"argocd.argoproj.io/sync-options", "Delete=confirm"},
		{"cli-utils.sigs.k8s.io/on-remove", "keep"}, {"client.lifecycle.config.k8s.io/deletion", "detach"},
	} {
		for value := range strings.SplitSeq(live.GetAnnotations()[mark[0]]+","+live.GetLabels()[mark[0]], ",") {
			if strings.EqualFold(strings.TrimSpace(value), mark[1]) {
				return fmt.Sprintf("it has %s: %s", mark[0], mark[1])
			}
		}
	}
	return ""
}

// whatItHolds says what would be lost with the object, if that is a reason to keep it.
func (p *pruning) whatItHolds(ctx context.Context, ref object.Ref, live *unstructured.Unstructured, inUse string) (string, error) {
	how := "; delete it with --delete-data"
	if p.final && !p.unrecorded {
		how = "; delete it with kubectl, or with upyet delete -f --delete-data"
	}
	kind := ref.Kind.String()
	switch {
	case ref.Kind == namespaceKind && ref.Name == p.name.Namespace && !p.final:
		return "it holds the release", nil
	case inUse != "":
		return inUse, nil
	case p.opts.DeleteData && inventory.IsParent(ref):
		return p.othersIn(ctx, ref)
	case p.opts.DeleteData:
		return "", nil
	case ref.Kind == namespaceKind:
		return "all that is in it would be deleted too" + how, nil
	case crd.Is(ref.Kind):
		return "all objects of its kind would be deleted too" + how, nil
	case kind == "PersistentVolumeClaim", kind == "PersistentVolume":
		return "it holds data" + how, nil
	}
	owners, err := p.claimOwners.get(ref.Namespace, func() (map[types.UID]object.Ref, error) { return p.readClaimOwners(ctx, ref.Namespace) })
	switch claim, owns := owners[live.GetUID()]; {
	case owns:
		return fmt.Sprintf("%s would be deleted too%s", claim, how), nil
	case apierrors.IsForbidden(err) && (kind == "StatefulSet.apps" || !object.IsBuiltIn(ref.Kind)):
		return fmt.Sprintf("it may own a claim, and that cannot be ruled out: %s%s", kube.Describe(err), how), nil
	case apierrors.IsForbidden(err):
		return "", nil // Kubernetes makes no other kind the owner of a claim that outlives its pod.
	}
	return "", err
}

// othersIn says what a Namespace or a CRD holds that is not the release's to delete: an object that it keeps, or another release.
func (p *pruning) othersIn(ctx context.Context, parent object.Ref) (string, error) {
	p.mu.Lock()
	released := slices.Collect(maps.Keys(p.released))
	p.mu.Unlock()
	for _, ref := range released {
		if slices.Contains(p.recorded[ref].Entry().Parents(), parent) {
			return fmt.Sprintf("deleting it would delete %s, which is kept", ref), nil
		}
	}
	if why, err := p.keptClaimIn(ctx, parent); why != "" || err != nil {
		return why, err
	}
	everywhere, inside := record.Secrets(""), record.Secrets(parent.Name)
	everywhere.MetadataOnly, inside.MetadataOnly = true, true
	parents, _, err := p.conn.List(ctx, everywhere, kube.Filter{Labels: record.IDLabel})
	if apierrors.IsForbidden(err) && parent.Kind == namespaceKind {
		parents, _, err = p.conn.List(ctx, inside, kube.Filter{Labels: record.IDLabel})
	}
	if err == nil && parent.Kind == namespaceKind {
		var helm []*unstructured.Unstructured
		helm, _, err = p.conn.ListSome(ctx, inside, kube.Filter{Labels: "owner=helm"}, 1)
		if len(helm) > 0 {
			return "it holds the Helm release " + helm[0].GetLabels()["name"], nil
		}
	}
	if apierrors.IsForbidden(err) {
		return "another release may need it, and that cannot be ruled out: " + kube.Describe(err), nil
	}
	for _, other := range parents {
		if other.GetLabels()[record.IDLabel] != p.name.ID() && p.holdsSet(ctx, parent, other) {
			return "it holds objects of " + nameOfParent(other), nil
		}
	}
	return "", err
}

// holdsSet reports whether a Namespace or a CRD holds an ApplySet's parent, or members that the parent hints at.
func (p *pruning) holdsSet(ctx context.Context, holder object.Ref, parent *unstructured.Unstructured) bool {
	hints := func(key string) []string { return strings.Split(parent.GetAnnotations()[key], ",") }
	if holder.Kind == namespaceKind {
		return parent.GetNamespace() == holder.Name || slices.Contains(hints(record.NamespacesAnnotation), holder.Name)
	}
	plural, group, _ := strings.Cut(holder.Name, ".")
	served, _ := discovery.Await(ctx, p.tracker.Tracker, apis.Kind{Group: group, Kind: plural}, time.Time{}, nil)
	return slices.ContainsFunc(hints(record.KindsAnnotation), func(hint string) bool {
		kind := schema.ParseGroupKind(hint)
		return kind.Group == group && (served.State != apis.Present || served.Resource.Kind == kind.Kind)
	})
}
