// Package liveclient is a controller-runtime client and RESTMapper that notice
// when a kind is removed, or is reinstalled with another scope or plural. The
// default ones cache the first mapping for good. It never returns a no-match
// error for a kind whose discovery failed.
package liveclient

import (
	"context"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/gate/internal/kindstate"
)

type liveClient struct {
	// initial serves every kind whose REST mapping has not changed.
	initial     client.Client
	kinds       *kindstate.Store
	newClient   func() (client.Client, error)
	onForbidden func(schema.GroupKind)

	mu       sync.Mutex
	remapped map[schema.GroupVersionKind]remappedClient
}

type remappedClient struct {
	client.Client
	mappingRevision int
}

// New returns a client. It calls newClient now, and again whenever a kind's REST mapping changes.
// It calls onForbidden after each request that gets a 403.
func New(kinds *kindstate.Store, newClient func() (client.Client, error), onForbidden func(schema.GroupKind)) (client.Client, error) {
	initial, err := newClient()
	if err != nil {
		return nil, err
	}
	return &liveClient{initial: initial, kinds: kinds, newClient: newClient, onForbidden: onForbidden, remapped: map[schema.GroupVersionKind]remappedClient{}}, nil
}

// do makes a call through the client for the kind. It returns an error if the
// kind is not known to be served.
func (c *liveClient) do(ctx context.Context, gvk schema.GroupVersionKind, call func(client.Client) error) error {
	current, err := c.clientFor(ctx, gvk)
	if err != nil {
		return err
	}
	err = call(current)
	if apierrors.IsForbidden(err) {
		c.onForbidden(gvk.GroupKind())
	}
	return err
}

func (c *liveClient) clientFor(ctx context.Context, gvk schema.GroupVersionKind) (client.Client, error) {
	kind := kindstate.FromGVK(gvk)
	if gvk.Version == "" || !c.kinds.Covers(kind) {
		return c.initial, nil
	}
	status, err := c.kinds.Await(ctx, kind)
	if err != nil {
		return nil, err
	}
	if err := status.Err(); err != nil {
		return nil, err
	}
	mappingRevision := status.MappingRevision
	if mappingRevision == 0 {
		return c.initial, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.remapped[gvk].mappingRevision < mappingRevision {
		fresh, err := c.newClient()
		if err != nil {
			return nil, err
		}
		c.remapped[gvk] = remappedClient{fresh, mappingRevision}
	}
	return c.remapped[gvk].Client, nil
}

// kindOf returns the object's GVK. It is empty for a type that is not in the
// scheme, which the underlying client then reports.
func (c *liveClient) kindOf(obj runtime.Object) schema.GroupVersionKind {
	gvk, _ := c.initial.GroupVersionKindFor(obj)
	return gvk
}

func (c *liveClient) kindOfApplied(obj runtime.ApplyConfiguration) schema.GroupVersionKind {
	switch obj := obj.(type) {
	case runtime.Object:
		return c.kindOf(obj)
	case interface {
		GetAPIVersion() *string
		GetKind() *string
	}:
		return schema.FromAPIVersionAndKind(ptr.Deref(obj.GetAPIVersion(), ""), ptr.Deref(obj.GetKind(), ""))
	}
	return schema.GroupVersionKind{}
}

func (c *liveClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.Get(ctx, key, obj, opts...) })
}

func (c *liveClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	gvk := c.kindOf(list)
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	return c.do(ctx, gvk, func(c client.Client) error { return c.List(ctx, list, opts...) })
}

func (c *liveClient) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
	return c.do(ctx, c.kindOfApplied(obj), func(c client.Client) error { return c.Apply(ctx, obj, opts...) })
}

func (c *liveClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.Create(ctx, obj, opts...) })
}

func (c *liveClient) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.Delete(ctx, obj, opts...) })
}

func (c *liveClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.Update(ctx, obj, opts...) })
}

func (c *liveClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.Patch(ctx, obj, patch, opts...) })
}

func (c *liveClient) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	return c.do(ctx, c.kindOf(obj), func(c client.Client) error { return c.DeleteAllOf(ctx, obj, opts...) })
}

func (c *liveClient) Scheme() *runtime.Scheme     { return c.initial.Scheme() }
func (c *liveClient) RESTMapper() meta.RESTMapper { return c.initial.RESTMapper() }

func (c *liveClient) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return c.initial.GroupVersionKindFor(obj)
}

func (c *liveClient) IsObjectNamespaced(obj runtime.Object) (bool, error) {
	return c.initial.IsObjectNamespaced(obj)
}

func (c *liveClient) Status() client.SubResourceWriter { return c.SubResource("status") }

func (c *liveClient) SubResource(name string) client.SubResourceClient { return subResource{c, name} }

type subResource struct {
	*liveClient
	name string
}

func (s subResource) Get(ctx context.Context, obj, sub client.Object, opts ...client.SubResourceGetOption) error {
	return s.do(ctx, s.kindOf(obj), func(c client.Client) error { return c.SubResource(s.name).Get(ctx, obj, sub, opts...) })
}

func (s subResource) Create(ctx context.Context, obj, sub client.Object, opts ...client.SubResourceCreateOption) error {
	return s.do(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Create(ctx, obj, sub, opts...) })
}

func (s subResource) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	return s.do(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Update(ctx, obj, opts...) })
}

func (s subResource) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return s.do(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Patch(ctx, obj, patch, opts...) })
}

func (s subResource) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
	return s.do(ctx, s.kindOfApplied(obj), func(c client.Client) error { return s.writer(c).Apply(ctx, obj, opts...) })
}

// writer calls Status for the status subresource, as a caller's own client may have overridden it.
func (s subResource) writer(c client.Client) client.SubResourceWriter {
	if s.name == "status" {
		return c.Status()
	}
	return c.SubResource(s.name)
}
