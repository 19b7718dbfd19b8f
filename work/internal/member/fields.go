package member

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

const (
	managerPrefix = "upyet-work-"
	// maxManager is the longest name that the server takes for a field manager.
	maxManager = 128
)

// managerOf gives each Work a field manager of its own, so that two can share an object.
func managerOf(work string) string {
	name := managerPrefix + work
	if len(name) <= maxManager {
		return name
	}
	suffix := fmt.Sprintf("-%.8x", sha256.Sum256([]byte(work)))
	return name[:maxManager-len(suffix)] + suffix
}

func (p *pass) fieldsOf(obj *unstructured.Unstructured) digest {
	sum := sha256.New()
	for _, e := range obj.GetManagedFields() {
		if e.Manager == p.manager && e.FieldsV1 != nil {
			_, _ = io.Copy(sum, e.FieldsV1.GetRawReader())
		}
	}
	return digest(sum.Sum(nil))
}

// fieldSet is empty for an entry that cannot be read.
func fieldSet(e metav1.ManagedFieldsEntry) *fieldpath.Set {
	set := &fieldpath.Set{}
	if e.FieldsV1 == nil || set.FromJSON(e.FieldsV1.GetRawReader()) != nil {
		return &fieldpath.Set{}
	}
	return set
}

// monopolize ends the share that whoever wrote the object before its take-over
// has in the Work's fields. That share would keep a field that leaves the manifest.
func (p *pass) monopolize(ctx context.Context, col kube.Collection, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	entries := live.GetManagedFields()
	own := slices.IndexFunc(entries, func(e metav1.ManagedFieldsEntry) bool { return e.Manager == p.manager })
	if own < 0 {
		return live, nil
	}
	ours, changed := fieldSet(entries[own]), false
	for i, e := range entries {
		if strings.HasPrefix(e.Manager, managerPrefix) || e.Subresource != "" || e.APIVersion != entries[own].APIVersion {
			continue
		}
		if theirs := fieldSet(e); !theirs.Intersection(ours).Empty() {
			rest, err := theirs.Difference(ours).ToJSON()
			if err != nil {
				return nil, err
			}
			entries[i].FieldsV1.SetRawBytes(rest)
			changed = true
		}
	}
	if !changed {
		return live, nil
	}
	return p.Conn.JSONPatch(ctx, col, live.GetName(), api.Set(api.AtVersion(live.GetResourceVersion()), "/metadata/managedFields", entries).Bytes())
}

// disown takes Works off an object, unless it has changed since it was read.
// If another Work keeps the object, the fields that only they set go too.
func (c *Cluster) disown(ctx context.Context, col kube.Collection, obj *unstructured.Unstructured, refs ...metav1.OwnerReference) (*unstructured.Unstructured, error) {
	leaves := func(ref metav1.OwnerReference) bool {
		return slices.ContainsFunc(refs, func(gone metav1.OwnerReference) bool { return gone.UID == ref.UID })
	}
	for _, ref := range refs {
		inherited := func(other metav1.OwnerReference) bool {
			return isAppliedWork(other) && !leaves(other) && other.Name != ref.Name
		}
		if !slices.ContainsFunc(obj.GetOwnerReferences(), inherited) {
			continue
		}
		nothing := &unstructured.Unstructured{}
		nothing.SetGroupVersionKind(obj.GroupVersionKind())
		nothing.SetName(obj.GetName())
		nothing.SetUID(obj.GetUID())
		nothing.SetResourceVersion(obj.GetResourceVersion())
		written, err := c.Conn.Apply(ctx, col, nothing, kube.WriteOptions{Manager: managerOf(ref.Name)})
		if err == nil {
			obj = written.Object
		} else if trouble, _ := ssa.Explain(err); trouble != ssa.Invalid && trouble != ssa.Immutable && trouble != ssa.Denied {
			return nil, err // With those three the object cannot do without the fields, and keeps them.
		}
	}
	if !slices.ContainsFunc(obj.GetOwnerReferences(), leaves) {
		return obj, nil
	}
	kept := slices.DeleteFunc(obj.GetOwnerReferences(), leaves)
	return c.Conn.JSONPatch(ctx, col, obj.GetName(), api.Set(api.AtVersion(obj.GetResourceVersion()), "/metadata/ownerReferences", kept).Bytes())
}
