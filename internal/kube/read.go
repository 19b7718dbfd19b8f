package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	kjson "sigs.k8s.io/json"
)

const (
	jsonType = "application/json"
	pageSize = 500
)

// Collection is one resource in one namespace, or in all of them.
type Collection struct {
	Resource  schema.GroupVersionResource
	Kind      string
	Namespace string
	// MetadataOnly keeps specs, statuses and a Secret's data off the wire.
	MetadataOnly bool
	// ManagedFields asks whoever stores the objects to keep those whole.
	ManagedFields bool
}

// Filter narrows a list or a watch.
type Filter struct{ Labels, Fields string }

// Labels gives a selector, which may be nil, as text. String alone would turn labels.Nothing into everything.
func Labels(selector labels.Selector) string {
	if selector == nil {
		return ""
	}
	if _, selectable := selector.Requirements(); !selectable {
		return "nothing,!nothing"
	}
	return selector.String()
}

// ByName narrows a list or a watch to one object.
func ByName(name string) Filter {
	return Filter{Fields: fields.OneTermEqualSelector("metadata.name", name).String()}
}

// CheckNames refuses a name or a namespace that cannot be a part of a URL's path.
func CheckNames(names ...string) error {
	for _, name := range names {
		if problems := content.IsPathSegmentName(name); len(problems) > 0 {
			return fmt.Errorf("%q is not a valid name: it %s", name, problems[0])
		}
	}
	return nil
}

// VersionPath is the URL path of a group version.
func VersionPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}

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

// typed restores the kind, which lists and metadata-only answers leave out.
func (col Collection) typed(obj *unstructured.Unstructured) *unstructured.Unstructured {
	obj.SetGroupVersionKind(col.Resource.GroupVersion().WithKind(col.Kind))
	return obj
}

func (col Collection) unstructured(fields map[string]any) *unstructured.Unstructured {
	return col.typed(&unstructured.Unstructured{Object: fields})
}

// Document fetches JSON from a path. An empty accept asks for plain JSON.
func Document[T any](ctx context.Context, c *Conn, path, accept string) (T, error) {
	req := c.client.Get().MaxRetries(0).AbsPath(path)
	if accept != "" {
		req.SetHeader("Accept", accept)
	}
	return fetch[T](ctx, c, req)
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
	return col.typed(obj), nil
}

// Find is Get, but gives nil where the server says that this object does not exist.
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

// List reads the current state, never a cached one, and gives its resource version.
func (c *Conn) List(ctx context.Context, col Collection, f Filter) (objects []*unstructured.Unstructured, version string, err error) {
	objects, end, err := c.list(ctx, col, f, math.MaxInt)
	return objects, end.ResourceVersion, err
}

// ListSome stops once it has read as many objects as the limit, and says whether there are more.
func (c *Conn) ListSome(ctx context.Context, col Collection, f Filter, limit int) (objects []*unstructured.Unstructured, more bool, err error) {
	objects, end, err := c.list(ctx, col, f, limit)
	return objects, end.Continue != "", err
}

func (c *Conn) list(ctx context.Context, col Collection, f Filter, limit int) ([]*unstructured.Unstructured, metav1.ListMeta, error) {
	return list(ctx, c, col, f, limit, col.unstructured)
}

func list[Wire, T any](ctx context.Context, c *Conn, col Collection, f Filter, limit int, keep func(Wire) T) (objects []T, end metav1.ListMeta, err error) {
	for {
		p, err := readPage[Wire](ctx, c, col, f, pageSize, end.Continue)
		if err != nil {
			return nil, metav1.ListMeta{}, err
		}
		for _, item := range p.Items {
			objects = append(objects, keep(item))
		}
		if end = p.Metadata; end.Continue == "" || len(objects) >= limit {
			return objects, end, nil
		}
	}
}

// ListOne lists at most one object, to see whether the collection exists.
func (c *Conn) ListOne(ctx context.Context, col Collection) error {
	_, err := readPage[struct{}](ctx, c, col, Filter{}, 1, "")
	return err
}

func fetch[T any](ctx context.Context, c *Conn, req *rest.Request) (doc T, err error) {
	err = c.stream(ctx, req, 0, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err == nil {
			doc, err = decode[T](data)
		}
		return err
	})
	return doc, err
}

func decode[T any](data []byte) (doc T, err error) {
	if kjson.UnmarshalCaseSensitivePreserveInts(data, &doc) != nil {
		return doc, ErrMalformed
	}
	return doc, nil
}

// stream gives up on silence, not on size: a long answer over a slow link is fine.
// quiet is zero, except for a watch: how much longer that may be silent.
func (c *Conn) stream(ctx context.Context, req *rest.Request, quiet time.Duration, consume func(io.Reader) error) (err error) {
	endTurn, err := c.turns.take(ctx)
	if err != nil {
		return err
	}
	defer func() { endTurn(err) }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(c.readSilence, func() { cancel(fmt.Errorf("%w within %s", ErrNoAnswer, c.readSilence)) })
	defer timer.Stop()

	body, err := req.Stream(context.WithValue(ctx, silenceKey{}, silence{timer, c.readSilence}))
	if err == nil {
		defer func() { _ = body.Close() }()
		if quiet > 0 {
			endTurn(nil)
		}
		err = consume(readerFunc(func(p []byte) (int, error) {
			timer.Reset(quiet + c.readSilence)
			defer timer.Stop() // Time that the consumer takes is not the server's.
			return body.Read(p)
		}))
	}
	return whyEnded(ctx, err)
}

// whyEnded replaces the transport's many words for a cancelled request with the cause.
func whyEnded(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil && !errors.Is(err, errPluginHangs) {
		return context.Cause(ctx)
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
