// Package hub reads and writes one member's Works and InternalMemberCluster on
// the hub. It keeps no cache, and never takes a failed request for a deleted Work.
package hub

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/work/internal/api"
)

// ErrNotFound means that the hub says that it has no such Work.
var ErrNotFound = errors.New("the Work does not exist")

// Hub is a member's namespace on the hub.
type Hub struct {
	Conn              *kube.Conn
	Member, Namespace string
	// KubeFleet means that the hub has had an InternalMemberCluster for the member, which then says whether Works count.
	KubeFleet bool
	// JoinedAt is when that was created, by the hub's clock.
	JoinedAt time.Time
}

func (h Hub) works() kube.Collection {
	return kube.Collection{Resource: api.GroupVersion().WithResource("works"), Kind: api.WorkKind, Namespace: h.Namespace}
}

// Get reads a Work as it is now.
func (h Hub) Get(ctx context.Context, name string) (*api.Work, error) {
	obj, err := h.Conn.Get(ctx, h.works(), name)
	if err != nil {
		return nil, wrapError("read", name, err)
	}
	return api.ReadWork(obj), nil
}

// List reads all Works as they are now.
func (h Hub) List(ctx context.Context) ([]*api.Work, error) {
	objects, _, err := h.Conn.List(ctx, h.works(), kube.Filter{})
	works := make([]*api.Work, len(objects))
	for i, obj := range objects {
		works[i] = api.ReadWork(obj)
	}
	return works, listError(err)
}

// CheckAccess returns an error unless the Works can be listed.
func (h Hub) CheckAccess(ctx context.Context) error {
	col := h.works()
	col.MetadataOnly = true
	return listError(h.Conn.ListOne(ctx, col))
}

func listError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("list the Works on the hub: %w", kube.Described{Err: err})
}

// AddFinalizer adds the finalizer, unless the Work has changed since it was read.
func (h Hub) AddFinalizer(ctx context.Context, w *api.Work) error {
	if slices.Contains(w.Finalizers, api.Finalizer) {
		return nil
	}
	return h.setFinalizers(ctx, w, append(slices.Clone(w.Finalizers), api.Finalizer))
}

// RemoveFinalizer removes the finalizer, unless the Work has changed since it was read.
func (h Hub) RemoveFinalizer(ctx context.Context, w *api.Work) error {
	if !slices.Contains(w.Finalizers, api.Finalizer) {
		return nil
	}
	return h.setFinalizers(ctx, w, slices.DeleteFunc(slices.Clone(w.Finalizers), func(f string) bool { return f == api.Finalizer }))
}

func (h Hub) setFinalizers(ctx context.Context, w *api.Work, finalizers []string) error {
	_, err := h.Conn.JSONPatch(ctx, h.works(), w.Name, jsonpatch.Set(jsonpatch.AtVersion(w.ResourceVersion), "/metadata/finalizers", finalizers).Bytes())
	return wrapError("set the finalizers of", w.Name, err)
}

// UpdateStatus replaces the status of the Work with this UID, and returns the updated Work.
func (h Hub) UpdateStatus(ctx context.Context, name string, uid types.UID, status api.Status) (*unstructured.Unstructured, error) {
	obj, err := h.Conn.JSONPatch(ctx, h.works(), name, jsonpatch.Set(jsonpatch.OnUID(uid), "/status", status).Bytes(), "status")
	return obj, wrapError("report on", name, err)
}

func wrapError(action, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case kube.ObjectNotFound(err, name):
		return ErrNotFound
	}
	return fmt.Errorf("%s the Work %s on the hub: %w", action, name, kube.Described{Err: err})
}
