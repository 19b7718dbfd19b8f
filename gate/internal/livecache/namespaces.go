package livecache

import (
	"context"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// serving returns the listWatches that a read in the namespace depends on. For an empty one, that is all.
func (inst *instance) serving(namespace string) []*listWatch {
	if namespace == "" {
		return inst.listWatches
	}
	var clusterWide []*listWatch
	for _, lw := range inst.listWatches {
		switch lw.namespace {
		case namespace:
			return []*listWatch{lw}
		case "":
			clusterWide = append(clusterWide, lw)
		}
	}
	return clusterWide
}

func (inst *instance) hasSynced(listWatches []*listWatch) bool {
	unsynced := slices.ContainsFunc(listWatches, func(lw *listWatch) bool { return !lw.synced })
	return inst.synced || inst.usable() && len(inst.listWatches) > 0 && !unsynced
}

// allowed returns the listWatches that have had no lasting 403 for a list.
func (inst *instance) allowed() []*listWatch {
	return slices.DeleteFunc(slices.Clone(inst.listWatches), func(lw *listWatch) bool { return lw.failure.isLastingRefusal() && lw.failure.isList })
}

// partlySynced reports whether RBAC forbids some namespaces but not all, and the others have synced.
func (inst *instance) partlySynced() bool {
	allowed := inst.allowed()
	return len(allowed) > 0 && len(allowed) < len(inst.listWatches) && inst.hasSynced(allowed)
}

// allowedNamespaces returns the namespaces to list one by one. That is only "" unless the instance is partly synced.
func (i *informer) allowedNamespaces() (namespaces []string) {
	i.mu.RLock()
	defer i.mu.RUnlock()
	if i.instance == nil || !i.instance.partlySynced() {
		return []string{""}
	}
	for _, lw := range i.instance.allowed() {
		namespaces = append(namespaces, lw.namespace)
	}
	return namespaces
}

// ListAllowed is like List, but leaves out the namespaces that RBAC forbids. It does not copy the objects.
func (c *Cache) ListAllowed(ctx context.Context, list client.ObjectList) error {
	i, err := c.informerFor(list)
	if err != nil {
		return err
	}
	var all []runtime.Object
	for _, namespace := range i.allowedNamespaces() {
		part, _ := list.DeepCopyObject().(client.ObjectList)
		if err := c.List(ctx, part, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
			return err
		}
		items, err := meta.ExtractList(part)
		if err != nil {
			return err
		}
		all = append(all, items...)
	}
	return meta.SetList(list, all)
}

// Namespaces returns where an informer of a namespaced kind would list, to serve
// a read in the namespace. An empty one is all, in the argument and in the
// result. There are none for a namespace that the options leave out.
func (c *Cache) Namespaces(gvk schema.GroupVersionKind, namespace string) []string {
	cached := c.byObject[gvk].Namespaces
	if cached == nil {
		cached = c.opts.DefaultNamespaces
	}
	_, named := cached[namespace]
	_, clusterWide := cached[cache.AllNamespaces]
	switch {
	case len(cached) == 0, clusterWide && !named:
		return []string{cache.AllNamespaces}
	case namespace == "":
		return slices.Sorted(maps.Keys(cached))
	case named:
		return []string{namespace}
	}
	return nil
}
