package kube

import (
	"context"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
)

const (
	jsonType = "application/json"
	pageSize = 1000
)

func (c *Conn) request(method string, col Collection) *rest.Request {
	return c.client.Verb(method).MaxRetries(0).AbsPath(VersionPath(col.Resource.GroupVersion())).
		NamespaceIfScoped(col.Namespace, col.Namespace != "").Resource(col.Resource.Resource)
}

func (c *Conn) read(col Collection, f Filter, partialKind string) *rest.Request {
	req := c.request(http.MethodGet, col)
	if col.MetadataOnly {
		req.SetHeader("Accept", jsonType+";as="+partialKind+";g=meta.k8s.io;v=v1,"+jsonType)
	}
	if f.Labels != "" {
		req.Param("labelSelector", f.Labels)
	}
	if f.Fields != "" {
		req.Param("fieldSelector", f.Fields)
	}
	return req
}

// withKind restores the kind, which lists and metadata-only responses leave out.
func (col Collection) withKind(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj.SetGroupVersionKind(col.Resource.GroupVersion().WithKind(col.Kind))
	return obj
}

func (col Collection) unstructured(fields map[string]any) *unstructured.Unstructured {
	return col.withKind(&unstructured.Unstructured{Object: fields})
}

// Document fetches JSON from a path. An empty accept asks for plain JSON.
func Document[T any](ctx context.Context, c *Conn, path, accept string) (T, error) {
	req := c.client.Get().MaxRetries(0).AbsPath(path)
	if accept != "" {
		req.SetHeader("Accept", accept)
	}
	return fetch[T](ctx, c, req)
}

// Ready returns nil if the API server's /readyz passes.
func (c *Conn) Ready(ctx context.Context) error {
	return c.stream(ctx, c.client.Get().MaxRetries(0).AbsPath("/readyz"), 0, func(io.Reader) error { return nil })
}

// Get reads one object.
func (c *Conn) Get(ctx context.Context, col Collection, name string) (*unstructured.Unstructured, error) {
	fields, err := fetch[map[string]any](ctx, c, c.read(col, Filter{}, "PartialObjectMetadata").Name(name))
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{Object: fields}
	if obj.GetName() != name {
		return nil, ErrMalformed
	}
	return col.withKind(obj), nil
}

// Find is like Get, but returns nil if the server says that this object does not exist.
func (c *Conn) Find(ctx context.Context, col Collection, name string) (*unstructured.Unstructured, error) {
	obj, err := c.Get(ctx, col, name)
	if ObjectNotFound(err, name) {
		return nil, nil //nolint:nilnil // Absence is an answer.
	}
	return obj, err
}

type page[T any] struct {
	Kind     string          `json:"kind"`
	Metadata metav1.ListMeta `json:"metadata"`
	Items    []T             `json:"items"`
}

func readPage[T any](ctx context.Context, c *Conn, col Collection, f Filter, limit int, token string) (page[T], error) {
	req := c.read(col, f, "PartialObjectMetadataList").Param("limit", strconv.Itoa(limit))
	if token != "" {
		req.Param("continue", token)
	}
	p, err := fetch[page[T]](ctx, c, req)
	if err == nil && !strings.HasSuffix(p.Kind, "List") && p.Metadata.ResourceVersion == "" {
		// Any JSON object decodes, and would read as "there are none".
		err = ErrMalformed
	}
	return p, err
}

// List reads the current state, never a cached one, and returns its resource version.
func (c *Conn) List(ctx context.Context, col Collection, f Filter) (objects []*unstructured.Unstructured, resourceVersion string, err error) {
	objects, listMeta, err := listAs(ctx, c, col, f, math.MaxInt, col.unstructured)
	return objects, listMeta.ResourceVersion, err
}

// ListSome is like List, but stops once it has read limit objects, and reports whether there are more.
func (c *Conn) ListSome(ctx context.Context, col Collection, f Filter, limit int) (objects []*unstructured.Unstructured, more bool, err error) {
	objects, listMeta, err := listAs(ctx, c, col, f, limit, col.unstructured)
	return objects, listMeta.Continue != "", err
}

// ListAs is like List, but decodes each item as Wire, and keeps only what convert makes of it.
func ListAs[Wire, T any](ctx context.Context, c *Conn, col Collection, f Filter, convert func(Wire) T) ([]T, error) {
	objects, _, err := listAs(ctx, c, col, f, math.MaxInt, convert)
	return objects, err
}

// listAs decodes each item as Wire, and converts that to T. It returns the last page's metadata.
func listAs[Wire, T any](ctx context.Context, c *Conn, col Collection, f Filter, limit int, convert func(Wire) T) (objects []T, last metav1.ListMeta, err error) {
	for {
		p, err := readPage[Wire](ctx, c, col, f, min(pageSize, limit), last.Continue)
		if err != nil {
			return nil, metav1.ListMeta{}, err
		}
		for _, item := range p.Items {
			objects = append(objects, convert(item))
		}
		last = p.Metadata
		if last.Continue == "" || len(objects) >= limit {
			return objects, last, nil
		}
	}
}

// ListOne lists at most one object, to see whether the collection exists.
func (c *Conn) ListOne(ctx context.Context, col Collection) error {
	_, err := readPage[struct{}](ctx, c, col, Filter{}, 1, "")
	return err
}
