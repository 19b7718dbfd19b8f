package ssa

import (
	"context"
	"reflect"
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
)

// TakeOver is a policy for the fields that earlier writers own. While one of
// them owns a field, removing it from the manifest does not remove it from the object.
type TakeOver interface {
	// managedFields returns the entries that live should have before manager applies.
	managedFields(live *unstructured.Unstructured, manager string) []metav1.ManagedFieldsEntry
	// predecessors returns the managers whose fields all become those of manager.
	predecessors(live *unstructured.Unstructured, manager string) sets.Set[string]
}

// takeOver patches the managed fields, unless the object has changed since it was read, and returns the object.
func takeOver(ctx context.Context, conn *kube.Conn, col kube.Collection, opts Options) (*unstructured.Unstructured, error) {
	live := opts.Live
	entries := opts.TakeOver.managedFields(live, opts.Manager)
	if reflect.DeepEqual(entries, live.GetManagedFields()) {
		return live, nil
	}
	patch := jsonpatch.Set(jsonpatch.AtVersion(live.GetResourceVersion()), "/metadata/managedFields", entries)
	patched, err := conn.JSONPatch(ctx, col, live.GetName(), patch.Bytes())
	if kube.ObjectNotFound(err, live.GetName()) {
		return live, nil // The apply creates it, or fails its precondition.
	}
	return patched, err
}

// Manages reports whether the manager owns any field of the object.
func Manages(manager string, obj *unstructured.Unstructured) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager })
}

// InheritFromKubectl takes over all fields that kubectl apply has written, so
// that one which has left the manifest is removed, and a changed one is no conflict.
type InheritFromKubectl struct{}

// predecessors counts kubectl's server-side manager only until manager has
// applied. After that it is somebody else's partial apply.
func (InheritFromKubectl) predecessors(live *unstructured.Unstructured, manager string) sets.Set[string] {
	names := sets.New[string]()
	lastApplied := fieldpath.NewSet(fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation))
	applied := Manages(manager, live)
	for _, e := range live.GetManagedFields() {
		switch {
		case e.Subresource != "" || e.FieldsV1 == nil || !strings.HasPrefix(e.Manager, "kubectl"):
		case e.Manager == "kubectl-client-side-apply",
			e.Manager == "kubectl" && e.Operation == metav1.ManagedFieldsOperationApply && !applied,
			len(csaupgrade.FindFieldsOwners([]metav1.ManagedFieldsEntry{e}, metav1.ManagedFieldsOperationUpdate, lastApplied)) > 0 && e.Manager != "kubectl-edit":
			names.Insert(e.Manager)
		}
	}
	return names
}

func (k InheritFromKubectl) managedFields(live *unstructured.Unstructured, manager string) []metav1.ManagedFieldsEntry {
	entries, predecessors := live.GetManagedFields(), k.predecessors(live, manager)
	if len(predecessors) == 0 {
		return entries
	}
	for i, e := range entries {
		if predecessors.Has(e.Manager) && e.Subresource == "" {
			entries[i].Operation = metav1.ManagedFieldsOperationUpdate // csaupgrade moves only updates.
			if IsSecret(live) && e.FieldsV1 != nil {
				foldOwnedStringData(e.FieldsV1)
			}
		}
	}
	upgraded := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{ManagedFields: entries}}
	if csaupgrade.UpgradeManagedFields(upgraded, predecessors, manager) != nil {
		return live.GetManagedFields() // Unreadable ownership stays, and the apply reports any conflict with it.
	}
	return upgraded.ManagedFields
}

// OwnExclusively ends other managers' share in the fields that the manager
// already owns. They keep the rest of their fields.
type OwnExclusively struct {
	// PeerPrefix begins the names of the managers that keep their share.
	PeerPrefix string
}

func (OwnExclusively) predecessors(*unstructured.Unstructured, string) sets.Set[string] { return nil }

func (o OwnExclusively) managedFields(live *unstructured.Unstructured, manager string) []metav1.ManagedFieldsEntry {
	entries := live.GetManagedFields()
	own := slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == manager })
	if own < 0 {
		return entries
	}
	ours := fieldSet(entries[own])
	for i, e := range entries {
		peer := o.PeerPrefix != "" && strings.HasPrefix(e.Manager, o.PeerPrefix)
		if peer || e.Manager == manager || e.Subresource != "" || e.APIVersion != entries[own].APIVersion {
			continue
		}
		theirs := fieldSet(e)
		if theirs.Intersection(ours).Empty() {
			continue
		}
		rest, _ := theirs.Difference(ours).ToJSON() // It was decoded from JSON.
		entries[i].FieldsV1.SetRawBytes(rest)
	}
	return entries
}

// fieldSet returns an empty set for an entry that cannot be read.
func fieldSet(e metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := &fieldpath.Set{}
	if e.FieldsV1 == nil || set.FromJSON(e.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return set
}
