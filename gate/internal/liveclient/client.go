// Package liveclient is a controller-runtime client and RESTMapper that know
// when a kind has gone, or has come back with another scope or plural. The
// stock ones never forget what they first saw. It never reports a kind that
// it could not ask about as one with no match.
package liveclient

import (
	"context"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/upyet/upyet/gate/internal/known"
)

type liveClient struct {
	// first serves every kind that has not changed its shape.
	first client.Client
	kinds *known.Kinds
	build func() (client.Client, error)

	mu       sync.Mutex
	reshaped map[schema.GroupVersionKind]shaped
}

type shaped struct {
	client.Client
	shape int
}

// New calls build now, and again whenever a kind changes its shape.
func New(kinds *known.Kinds, build func() (client.Client, error)) (client.Client, error) {
	first, err := build()
	if err != nil {
		return nil, err
	}
	return &liveClient{first: first, kinds: kinds, build: build, reshaped: map[schema.GroupVersionKind]shaped{}}, nil
}

// with makes a call through the client for the kind, if that is served.
func (c *liveClient) with(ctx context.Context, gvk schema.GroupVersionKind, call func(client.Client) error) error {
	kind := known.Exactly(gvk)
	if gvk.Version == "" || !c.kinds.Covers(kind) {
		return call(c.first)
	}
	view, err := c.kinds.Answered(ctx, kind)
	if err != nil {
		return err
	}
	if err := view.Err(); err != nil {
		return err
	}
	current, err := c.inShape(gvk, view.Shape)
	if err != nil {
		return err
	}
	return call(current)
}

func (c *liveClient) inShape(gvk schema.GroupVersionKind, shape int) (client.Client, error) {
	if shape == 0 {
		return c.first, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.reshaped[gvk].shape < shape {
		fresh, err := c.build()
		if err != nil {
			return nil, err
		}
		c.reshaped[gvk] = shaped{fresh, shape}
	}
	return c.reshaped[gvk].Client, nil
}

// kindOf is empty for what the scheme does not know, which the stock client then reports.
func (c *liveClient) kindOf(obj runtime.Object) schema.GroupVersionKind {
	gvk, _ := c.first.GroupVersionKindFor(obj)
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
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.Get(ctx, key, obj, opts...) })
}

func (c *liveClient) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	gvk := c.kindOf(list)
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	return c.with(ctx, gvk, func(c client.Client) error { return c.List(ctx, list, opts...) })
}

func (c *liveClient) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.ApplyOption) error {
	return c.with(ctx, c.kindOfApplied(obj), func(c client.Client) error { return c.Apply(ctx, obj, opts...) })
}

func (c *liveClient) Create(ctx context.Context, obj client.Object, opts ...client.CreateOption) error {
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.Create(ctx, obj, opts...) })
}

func (c *liveClient) Delete(ctx context.Context, obj client.Object, opts ...client.DeleteOption) error {
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.Delete(ctx, obj, opts...) })
}

func (c *liveClient) Update(ctx context.Context, obj client.Object, opts ...client.UpdateOption) error {
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.Update(ctx, obj, opts...) })
}

func (c *liveClient) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.PatchOption) error {
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.Patch(ctx, obj, patch, opts...) })
}

func (c *liveClient) DeleteAllOf(ctx context.Context, obj client.Object, opts ...client.DeleteAllOfOption) error {
	return c.with(ctx, c.kindOf(obj), func(c client.Client) error { return c.DeleteAllOf(ctx, obj, opts...) })
}

func (c *liveClient) Scheme() *runtime.Scheme     { return c.first.Scheme() }
func (c *liveClient) RESTMapper() meta.RESTMapper { return c.first.RESTMapper() }

func (c *liveClient) GroupVersionKindFor(obj runtime.Object) (schema.GroupVersionKind, error) {
	return c.first.GroupVersionKindFor(obj)
}

func (c *liveClient) IsObjectNamespaced(obj runtime.Object) (bool, error) {
	return c.first.IsObjectNamespaced(obj)
}

func (c *liveClient) Status() client.SubResourceWriter { return c.SubResource("status") }

func (c *liveClient) SubResource(name string) client.SubResourceClient { return subResource{c, name} }

type subResource struct {
	*liveClient
	name string
}

func (s subResource) Get(ctx context.Context, obj, sub client.Object, opts ...client.SubResourceGetOption) error {
	return s.with(ctx, s.kindOf(obj), func(c client.Client) error { return c.SubResource(s.name).Get(ctx, obj, sub, opts...) })
}

func (s subResource) Create(ctx context.Context, obj, sub client.Object, opts ...client.SubResourceCreateOption) error {
	return s.with(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Create(ctx, obj, sub, opts...) })
}

func (s subResource) Update(ctx context.Context, obj client.Object, opts ...client.SubResourceUpdateOption) error {
	return s.with(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Update(ctx, obj, opts...) })
}

func (s subResource) Patch(ctx context.Context, obj client.Object, patch client.Patch, opts ...client.SubResourcePatchOption) error {
	return s.with(ctx, s.kindOf(obj), func(c client.Client) error { return s.writer(c).Patch(ctx, obj, patch, opts...) })
}

func (s subResource) Apply(ctx context.Context, obj runtime.ApplyConfiguration, opts ...client.SubResourceApplyOption) error {
	return s.with(ctx, s.kindOfApplied(obj), func(c client.Client) error { return s.writer(c).Apply(ctx, obj, opts...) })
}

// writer goes through Status, which a caller's own client may have overridden.
func (s subResource) writer(c client.Client) client.SubResourceWriter {
	if s.name == "status" {
		return c.Status()
	}
	return c.SubResource(s.name)
}
