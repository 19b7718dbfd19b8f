package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	"github.com/upyet/upyet/route"
)

// writeTimeout bounds the status writes of one reconcile, so that a hung server
// does not block the next table.
const writeTimeout = 20 * time.Second

// newTableController returns a builder for a controller that rebuilds its whole
// table on any event. All events map to one request, so the workqueue coalesces
// a burst of them.
func newTableController(mgr ctrl.Manager, name string, kinds ...client.Object) *builder.Builder {
	b := ctrl.NewControllerManagedBy(mgr).Named(name)
	for _, kind := range append(kinds, &corev1.Service{}, &discoveryv1.EndpointSlice{}) {
		b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []ctrl.Request { return []ctrl.Request{{}} }))
	}
	return b
}

// listObjects fills the lists from the cache, and returns their objects for
// package route, along with all Services and EndpointSlices.
func listObjects(ctx context.Context, c client.Client, lists ...client.ObjectList) (*route.Objects, error) {
	objects := &route.Objects{}
	// A proxy does not care why a Service has no endpoints, so pods are not read.
	objects.Note(schema.GroupKind{Kind: "Pod"}, route.ErrLeftOut)
	for _, list := range append(lists, &corev1.ServiceList{}, &discoveryv1.EndpointSliceList{}) {
		if err := addList(ctx, c, objects, list); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// addList lists one kind and adds the outcome to objects: the items, that the
// kind is not served, or the error.
func addList(ctx context.Context, c client.Client, objects *route.Objects, list client.ObjectList) error {
	gvk, err := c.GroupVersionKindFor(list)
	if err != nil {
		return err
	}
	kind := schema.GroupKind{Group: gvk.Group, Kind: strings.TrimSuffix(gvk.Kind, "List")}
	err = c.List(ctx, list, client.UnsafeDisableDeepCopy)
	if meta.IsNoMatchError(err) {
		err = route.ErrNotServed
	}
	objects.Note(kind, err)
	objects.Add(list)
	return err
}

// oldestFirst returns pointers to a list's items, in the order in which they win a conflict.
func oldestFirst[T any, P interface {
	*T
	client.Object
}](items []T) []P {
	sorted := make([]P, len(items))
	for i := range items {
		sorted[i] = &items[i]
	}
	slices.SortFunc(sorted, func(a, b P) int {
		return cmp.Or(a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time),
			strings.Compare(client.ObjectKeyFromObject(a).String(), client.ObjectKeyFromObject(b).String()))
	})
	return sorted
}

// statusUpdates are objects whose new status has to be written.
type statusUpdates []client.Object

func (u *statusUpdates) addIfChanged(before, after client.Object) {
	if !equality.Semantic.DeepEqual(before, after) {
		*u = append(*u, after)
	}
}

// write updates each status, and returns the first error. It ignores Conflict
// and NotFound, as the change behind them triggers another reconcile.
func (u statusUpdates) write(ctx context.Context, c client.Client) (firstErr error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	for _, obj := range u {
		err := c.Status().Update(ctx, obj)
		if err != nil && !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && firstErr == nil {
			firstErr = fmt.Errorf("write the status of %T %s: %w", obj, client.ObjectKeyFromObject(obj), err)
		}
	}
	return firstErr
}
