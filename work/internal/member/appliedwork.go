package member

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/inventory"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/work/internal/api"
)

// AppliedWorkKind returns the kind that a member has to serve.
func AppliedWorkKind() apis.Kind {
	return apis.Kind{Group: api.Group, Kind: api.AppliedWorkKind, Versions: []string{api.Version}}
}

func appliedWorks() kube.Collection {
	return kube.Collection{Resource: api.GroupVersion().WithResource("appliedworks"), Kind: api.AppliedWorkKind}
}

// An appliedWorkStore is the inventory.Store of a Work: the status of the AppliedWork with its name.
type appliedWorkStore struct {
	cluster *Cluster
	name    string
	// stored is the AppliedWork as it was last read or written. It is nil if there is none.
	stored *api.AppliedWork
}

func (c *Cluster) newStore(work string) *appliedWorkStore {
	return &appliedWorkStore{cluster: c, name: work}
}

func (s *appliedWorkStore) Owner() string { return "the Work " + s.name }

func (s *appliedWorkStore) Load(ctx context.Context) (inventory.Inventory, error) {
	obj, err := s.cluster.Conn.Find(ctx, appliedWorks(), s.name)
	if err != nil {
		return nil, err
	}
	if obj == nil {
		s.stored = nil
		return inventory.Inventory{}, nil
	}
	return s.decode(obj)
}

func (s *appliedWorkStore) Save(ctx context.Context, inv inventory.Inventory) error {
	var records api.Records
	for _, e := range inv.Sorted() {
		records.Objects = append(records.Objects, api.Record{UID: e.UID, Identifier: api.Identifier{
			Ordinal: e.Ordinal, Group: e.Ref.Kind.Group, Version: e.Version, Kind: e.Ref.Kind.Kind, Resource: e.Resource, Namespace: e.Ref.Namespace, Name: e.Ref.Name,
		}})
	}
	if slices.Equal(records.Objects, s.stored.Status.Objects) {
		return nil
	}
	s.cluster.index.Add(s.name, inv) // It comes first, as a write that fails may have been stored.
	patch := jsonpatch.Set(jsonpatch.AtVersion(s.stored.ResourceVersion), "/status", records)
	obj, err := s.cluster.Conn.JSONPatch(ctx, appliedWorks(), s.name, patch.Bytes(), "status")
	if err != nil {
		return err
	}
	s.stored.ResourceVersion, s.stored.Status = obj.GetResourceVersion(), records
	return nil
}

func (s *appliedWorkStore) create(ctx context.Context, workNamespace string) (inventory.Inventory, error) {
	applied := api.AppliedWork{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
	applied.Spec.WorkName, applied.Spec.WorkNamespace = s.name, workNamespace
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&applied)
	if err != nil {
		return nil, err
	}
	obj := &unstructured.Unstructured{Object: fields}
	obj.SetGroupVersionKind(api.GroupVersion().WithKind(api.AppliedWorkKind))
	written, err := s.cluster.Conn.Create(ctx, appliedWorks(), obj, kube.WriteOptions{})
	if err != nil {
		return nil, err
	}
	return s.decode(written.Object)
}

// decode makes obj the stored AppliedWork, and returns its inventory.
func (s *appliedWorkStore) decode(obj *unstructured.Unstructured) (inventory.Inventory, error) {
	applied := &api.AppliedWork{}
	if runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, applied) != nil {
		return nil, kube.ErrMalformed
	}
	s.stored = applied
	inv := inventory.Inventory{}
	for _, record := range applied.Status.Objects {
		inv.Put(newEntry(record.Identifier, record.UID))
	}
	return inv, nil
}

// ofOtherMember reports whether the stored AppliedWork belongs to a Work in another namespace of the hub.
func (s *appliedWorkStore) ofOtherMember() bool {
	return s.stored != nil && s.stored.Spec.WorkNamespace != s.cluster.Hub.Namespace
}

// ownerReference keeps the one that the object, which may be nil, has. KubeFleet's agent sets
// blockOwnerDeletion, and a change to that would be a conflict.
func (s *appliedWorkStore) ownerReference(live *unstructured.Unstructured) metav1.OwnerReference {
	if live != nil {
		for _, ref := range live.GetOwnerReferences() {
			if ref.UID == s.stored.UID {
				return ref
			}
		}
	}
	return metav1.OwnerReference{APIVersion: api.GroupVersion().String(), Kind: api.AppliedWorkKind, Name: s.name, UID: s.stored.UID}
}

func newEntry(id api.Identifier, uid types.UID) inventory.Entry {
	return inventory.Entry{Ref: id.Ref(), Version: id.Version, Resource: id.Resource, Ordinal: id.Ordinal, UID: uid}
}

// An appliedWorkIndex covers all AppliedWorks. It lists them once, when it is first needed, and Save keeps it current.
type appliedWorkIndex struct {
	inventory.Index
	loading sync.Mutex
	loaded  bool
}

func (c *Cluster) loadIndex(ctx context.Context) error {
	c.index.loading.Lock()
	defer c.index.loading.Unlock()
	if c.index.loaded {
		return nil
	}
	objects, _, err := c.Conn.List(ctx, appliedWorks(), kube.Filter{})
	if err != nil {
		return err
	}
	for _, obj := range objects {
		inv, err := c.newStore(obj.GetName()).decode(obj)
		if err != nil {
			return err
		}
		c.index.Add(obj.GetName(), inv)
	}
	c.index.loaded = true
	return nil
}

// openStore loads the Work's inventory, and creates its AppliedWork if there is none.
func (r *reconciler) openStore(ctx context.Context) *applyError {
	r.useKind(AppliedWorkKind())
	switch answer := r.discover(ctx, AppliedWorkKind(), time.Time{}); answer.State {
	case apis.Unknown:
		return undiscovered(answer).withRetry(retryFast)
	case apis.Absent:
		return notYet(health.Reason(answer.Reason), "the member does not serve AppliedWork; install the CRD that upyet agent manifests member prints").withRetry(retryFast)
	case apis.Present:
	}
	store := r.newStore(r.work.Name)
	inv, err := store.Load(ctx)
	if err != nil {
		return classifyRead(err).wrap("read the AppliedWork")
	}
	if store.stored == nil {
		inv, err = store.create(ctx, r.work.Namespace)
		if err != nil {
			return classifyWrite(err).wrap("create the AppliedWork")
		}
	}
	switch {
	case store.ofOtherMember():
		return failed(api.ManifestApplyFailed, ownedByOthers, fmt.Sprintf(
			"the AppliedWork %s belongs to a Work in %s; rename this Work, or check the agent's --member", store.name, store.stored.Spec.WorkNamespace)).withRetry(retrySlow)
	case store.stored.DeletionTimestamp != nil:
		return notYet(health.Deleting, "the AppliedWork is being deleted; it is made again once it has gone").withRetry(retryFast)
	}
	r.store, r.inventory = store, inv
	return nil
}

// addToInventory saves the objects that are about to become the Work's. Their
// UIDs are not known to be its own yet, so after a crash the owner reference decides.
func (r *reconciler) addToInventory(ctx context.Context, writes []*task) *applyError {
	for _, t := range writes {
		var uid types.UID
		if t.pending.owners.ours {
			uid = t.pending.live.GetUID()
		}
		r.inventory.Put(newEntry(t.ID, uid))
	}
	if err := r.store.Save(ctx, r.inventory); err != nil {
		return classifySave(err)
	}
	return nil
}

func classifySave(err error) *applyError {
	return classifyWrite(err).withRetry(retryFast).wrap("write the AppliedWork")
}
