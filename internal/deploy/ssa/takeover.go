package ssa

import (
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/internal/object/managed"
)

// TakeOver is a policy for the fields that earlier writers own. While one of
// them owns a field, removing it from the manifest does not remove it from the object.
type TakeOver interface {
	// managedFields returns the entries that an object, which may be a Secret, should have before manager applies. It may change its argument.
	managedFields(entries []metav1.ManagedFieldsEntry, secret bool, manager string) []metav1.ManagedFieldsEntry
}

// ownership returns the managed fields that Live should have before the write. The manager's
// own updates always become part of its apply, or their fields could never leave the manifest.
func (w *writer) ownership() []metav1.ManagedFieldsEntry {
	entries := w.Live.GetManagedFields()
	ownUpdate := func(e metav1.ManagedFieldsEntry) bool {
		return e.Manager == w.Manager && e.Operation == metav1.ManagedFieldsOperationUpdate && e.Subresource == ""
	}
	if slices.ContainsFunc(entries, ownUpdate) {
		entries = mergeUpdates(entries, sets.New(w.Manager), w.Manager)
	}
	if w.Predecessor != "" && manages(w.Predecessor, entries) {
		entries = inherit(entries, sets.New(w.Predecessor), IsSecret(w.Live), w.Manager)
	}
	if w.TakeOver != nil {
		entries = w.TakeOver.managedFields(entries, IsSecret(w.Live), w.Manager)
	}
	return entries
}

// mergeUpdates moves the fields of these managers' updates to the apply of manager.
// Ownership that cannot be read stays, and the apply reports any conflict with it.
func mergeUpdates(entries []metav1.ManagedFieldsEntry, updaters sets.Set[string], manager string) []metav1.ManagedFieldsEntry {
	upgraded := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ManagedFields: slices.Clone(entries)}}
	if csaupgrade.UpgradeManagedFields(upgraded, updaters, manager) != nil {
		return entries
	}
	return upgraded.ManagedFields
}

// takeOver stores the managed fields, unless the object has changed since it was read.
func (w *writer) takeOver(ctx context.Context, entries []metav1.ManagedFieldsEntry) error {
	patch := jsonpatch.Set(jsonpatch.AtVersion(w.Live.GetResourceVersion()), "/metadata/managedFields", entries)
	patched, err := w.conn.JSONPatch(ctx, w.col, w.Live.GetName(), patch.Bytes())
	switch {
	case kube.ObjectNotFound(err, w.Live.GetName()):
		return nil // The apply creates it, or fails its precondition.
	case err != nil:
		return inApplyWords(err)
	}
	w.Live = patched
	return nil
}

// Manages reports whether the manager owns any field of the object.
func Manages(manager string, obj *unstructured.Unstructured) bool {
	return manages(manager, obj.GetManagedFields())
}

func manages(manager string, entries []metav1.ManagedFieldsEntry) bool {
	return slices.ContainsFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager })
}

// InheritFromKubectl takes over all fields that kubectl apply has written, so
// that one which has left the manifest is removed, and a changed one is no conflict.
type InheritFromKubectl struct {
	// Fields are taken over too, with all their parts, from whoever has them.
	Fields []fieldpath.Path
	// Managers count as kubectl apply does.
	Managers []string
}

// predecessors counts kubectl's server-side manager only until manager has
// applied. After that it is somebody else's partial apply.
func (k InheritFromKubectl) predecessors(entries []metav1.ManagedFieldsEntry, manager string) sets.Set[string] {
	names := sets.New[string]()
	lastApplied := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	applied := manages(manager, entries)
	for _, e := range entries {
		switch {
		case e.Subresource == "" && e.Manager != manager && slices.Contains(k.Managers, e.Manager):
			names.Insert(e.Manager)
		case e.Subresource != "" || e.FieldsV1 == nil || !strings.HasPrefix(e.Manager, "kubectl"):
		case e.Manager == "kubectl-client-side-apply",
			e.Manager == "kubectl" && e.Operation == metav1.ManagedFieldsOperationApply && !applied,
			len(csaupgrade.FindFieldsOwners([]metav1.ManagedFieldsEntry{e}, metav1.ManagedFieldsOperationUpdate, lastApplied)) > 0 && e.Manager != "kubectl-edit":
			names.Insert(e.Manager)
		}
	}
	return names
}

func (k InheritFromKubectl) managedFields(entries []metav1.ManagedFieldsEntry, secret bool, manager string) []metav1.ManagedFieldsEntry {
	if len(k.Fields) > 0 {
		entries = moveFields(entries, fieldpath.NewSet(k.Fields...), manager)
	}
	predecessors := k.predecessors(entries, manager)
	if len(predecessors) == 0 {
		return entries
	}
	return inherit(entries, predecessors, secret, manager)
}

// inherit moves all fields of the predecessors to the apply of manager.
func inherit(entries []metav1.ManagedFieldsEntry, predecessors sets.Set[string], secret bool, manager string) []metav1.ManagedFieldsEntry {
	for i, e := range entries {
		if predecessors.Has(e.Manager) && e.Subresource == "" {
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate // csaupgrade moves only updates.
			if secret && e.FieldsV1 != nil {
				foldOwnedStringData(e.FieldsV1)
			}
		}
	}
	return mergeUpdates(entries, predecessors, manager)
}

// moveFields gives the fields and their parts to the apply of manager.
func moveFields(entries []metav1.ManagedFieldsEntry, fields *fieldpath.Set, manager string) []metav1.ManagedFieldsEntry {
	for i, e := range entries {
		theirs := managed.FieldSet(e)
		rest := theirs.RecursiveDifference(fields)
		if e.Manager == manager || e.Subresource != "" || rest.Equals(theirs) {
			continue
		}
		kept, _ := rest.ToJSON() // Both were decoded from JSON.
		moved, _ := theirs.Difference(rest).ToJSON()
		update := *e.DeepCopy()
		update.Manager, update.Operation = manager, metav1.ManagedFieldsOperationUpdate
		update.FieldsV1.SetRawBytes(moved)
		entries[i].FieldsV1.SetRawBytes(kept)
		return moveFields(mergeUpdates(append(entries, update), sets.New(manager), manager), fields, manager)
	}
	return entries
}

// OwnExclusively ends other managers' share in the fields that the manager
// already owns. They keep the rest of their fields.
type OwnExclusively struct {
	// PeerPrefix begins the names of the managers that keep their share.
	PeerPrefix string
}

func (o OwnExclusively) managedFields(entries []metav1.ManagedFieldsEntry, _ bool, manager string) []metav1.ManagedFieldsEntry {
	own := slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager })
	if own < 0 {
		return entries
	}
	ours := managed.FieldSet(entries[own])
	for i, e := range entries {
		peer := o.PeerPrefix != "" && strings.HasPrefix(e.Manager, o.PeerPrefix)
		if peer || e.Manager == manager || e.Subresource != "" || e.APIVersion != entries[own].APIVersion {
			continue
		}
		theirs := managed.FieldSet(e)
		if theirs.Intersection(ours).Empty() {
			continue
		}
		rest, _ := theirs.Difference(ours).ToJSON() // It was decoded from JSON.
		entries[i].FieldsV1.SetRawBytes(rest)
	}
	return entries
}
