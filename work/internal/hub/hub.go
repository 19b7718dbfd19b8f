// Package hub reads and writes one member's Works on the hub. It keeps no
// cache, and never takes a failed request for a deleted Work.
package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

// ErrGone means that the hub says that it has no such Work.
var ErrGone = errors.New("the Work does not exist")

// Hub is a member's namespace on the hub.
type Hub struct {
	Conn      *kube.Conn
	Namespace string
}

func (h Hub) works() kube.Collection {
	return kube.Collection{Resource: api.GroupVersion().WithResource("works"), Kind: api.WorkKind, Namespace: h.Namespace}
}

// Work reads a Work as it is now.
func (h Hub) Work(ctx context.Context, name string) (*api.Work, error) {
	obj, err := h.Conn.Get(ctx, h.works(), name)
	if err != nil {
		return nil, failure("read", name, err)
	}
	return api.ReadWork(obj), nil
}

// Hold adds the finalizer, unless the Work has changed since it was read.
func (h Hub) Hold(ctx context.Context, w *api.Work) error {
	if slices.Contains(w.Finalizers, api.Finalizer) {
		return nil
	}
	return h.setFinalizers(ctx, w, append(slices.Clone(w.Finalizers), api.Finalizer))
}

// Release removes the finalizer, unless the Work has changed since it was read.
func (h Hub) Release(ctx context.Context, w *api.Work) error {
	return h.setFinalizers(ctx, w, slices.DeleteFunc(slices.Clone(w.Finalizers), func(f string) bool { return f == api.Finalizer }))
}

func (h Hub) setFinalizers(ctx context.Context, w *api.Work, finalizers []string) error {
	_, err := h.Conn.JSONPatch(ctx, h.works(), w.Name, api.Set(api.AtVersion(w.ResourceVersion), "/metadata/finalizers", finalizers).Bytes())
	return failure("set the finalizers of", w.Name, err)
}

// Report replaces the status of the Work with this UID, and gives the Work as it then is.
func (h Hub) Report(ctx context.Context, name string, uid types.UID, status api.Status) (*unstructured.Unstructured, error) {
	obj, err := h.Conn.JSONPatch(ctx, h.works(), name, api.Set(api.OnUID(uid), "/status", status).Bytes(), "status")
	return obj, failure("report on", name, err)
}

func failure(action, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case kube.ObjectNotFound(err, name):
		return ErrGone
	}
	return fmt.Errorf("%s the Work %s on the hub: %w", action, name, kube.Described{Err: err})
}
