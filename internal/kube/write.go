package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// FieldManager is the name under which upyet owns fields.
const FieldManager = "upyet"

// WriteOptions qualify an apply, a create or an update.
type WriteOptions struct {
	DryRun, Force bool
	// Manager is FieldManager if it is empty.
	Manager string
}

// WriteResult is the server's response to a write.
type WriteResult struct {
	Object   *unstructured.Unstructured
	Created  bool
	Warnings []string
}

// Apply sends a server-side apply.
func (c *Conn) Apply(ctx context.Context, col Collection, obj *unstructured.Unstructured, opts WriteOptions) (WriteResult, error) {
	req := c.request(http.MethodPatch, col).Name(obj.GetName()).SetHeader("Content-Type", string(types.ApplyYAMLPatchType))
	if opts.Force {
		req.Param("force", "true")
	}
	return c.writeObject(ctx, req, obj, opts)
}

// Create sends a plain create.
func (c *Conn) Create(ctx context.Context, col Collection, obj *unstructured.Unstructured, opts WriteOptions) (WriteResult, error) {
	return c.writeObject(ctx, c.request(http.MethodPost, col).SetHeader("Content-Type", jsonType), obj, opts)
}

func (c *Conn) writeObject(ctx context.Context, req *rest.Request, obj *unstructured.Unstructured, opts WriteOptions) (WriteResult, error) {
	body, err := json.Marshal(obj.Object)
	if err != nil {
		return WriteResult{}, err
	}
	return c.send(ctx, req.Body(body), obj.GetKind(), opts)
}

// Update changes an object with an RFC 6902 patch, which needs no more rights than an apply does.
func (c *Conn) Update(ctx context.Context, col Collection, name string, patch []byte, opts WriteOptions) (WriteResult, error) {
	return c.send(ctx, c.patchRequest(col, name, patch), col.Kind, opts)
}

func (c *Conn) patchRequest(col Collection, name string, patch []byte) *rest.Request {
	return c.request(http.MethodPatch, col).Name(name).SetHeader("Content-Type", string(types.JSONPatchType)).Body(patch)
}

// send has the server validate the request strictly, and expects an object of the kind in return.
func (c *Conn) send(ctx context.Context, req *rest.Request, kind string, opts WriteOptions) (WriteResult, error) {
	req.Param("fieldManager", cmp.Or(opts.Manager, FieldManager)).Param("fieldValidation", metav1.FieldValidationStrict)
	if opts.DryRun {
		req.Param("dryRun", metav1.DryRunAll)
	}
	result, err := c.write(ctx, req)
	if err != nil {
		return WriteResult{}, err
	}
	raw, _ := result.Raw()
	fields, err := decode[map[string]any](raw)
	w := WriteResult{Object: &unstructured.Unstructured{Object: fields}}
	if err != nil || w.Object.GetKind() != kind {
		return WriteResult{}, ErrMalformed
	}
	result.WasCreated(&w.Created)
	for _, warning := range result.Warnings() {
		w.Warnings = append(w.Warnings, warning.Text)
	}
	return w, nil
}

// JSONPatch sends an RFC 6902 patch, to the object or to a subresource, and returns the result.
func (c *Conn) JSONPatch(ctx context.Context, col Collection, name string, patch []byte, subresource ...string) (*unstructured.Unstructured, error) {
	result, err := c.write(ctx, c.patchRequest(col, name, patch).SubResource(subresource...).Param("fieldManager", FieldManager))
	if err != nil {
		return nil, err
	}
	raw, _ := result.Raw()
	fields, err := decode[map[string]any](raw)
	obj := &unstructured.Unstructured{Object: fields}
	if err != nil || obj.GetName() != name {
		return nil, ErrMalformed
	}
	return obj, nil
}

// Delete deletes an object.
func (c *Conn) Delete(ctx context.Context, col Collection, name string, opts metav1.DeleteOptions) error {
	body, err := json.Marshal(opts)
	if err != nil {
		return err
	}
	req := c.request(http.MethodDelete, col).Name(name).SetHeader("Content-Type", jsonType).Body(body)
	if len(opts.DryRun) > 0 {
		req.Param("dryRun", metav1.DryRunAll) // The server reads the body, but proxies and audit logs show only the URL.
	}
	_, err = c.write(ctx, req)
	return err
}

func (c *Conn) write(ctx context.Context, req *rest.Request) (rest.Result, error) {
	release, err := c.limiter.acquire(ctx)
	if err != nil {
		return rest.Result{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.writeTimeout, fmt.Errorf("%w within %s", ErrNoAnswer, c.writeTimeout))
	defer cancel()
	result := req.Do(ctx)
	release(result.Error())
	return result, withCause(ctx, result.Error())
}
