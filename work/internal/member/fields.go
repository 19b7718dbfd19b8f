package member

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
)

const (
	managerPrefix = "upyet-work-"
	// kubeFleetManager is the field manager of KubeFleet's own agent. A Work inherits its fields.
	kubeFleetManager = "work-api-agent"
	// maxManager is the longest name that the server accepts for a field manager.
	maxManager = 128
)

// fieldManager returns a Work's field manager. Each has its own, so that two can share an object.
func fieldManager(work string) string {
	name := managerPrefix + work
	if len(name) <= maxManager {
		return name
	}
	suffix := fmt.Sprintf("-%.8x", sha256.Sum256([]byte(work)))
	return name[:maxManager-len(suffix)] + suffix
}

// digestOwnedFields returns a digest of the set of fields that the Work manages in obj.
func (r *reconciler) digestOwnedFields(obj *unstructured.Unstructured) digest {
	sum := sha256.New()
	for _, e := range obj.GetManagedFields() {
		if e.Manager == r.manager && e.FieldsV1 != nil {
			_, _ = io.Copy(sum, e.FieldsV1.GetRawReader())
		}
	}
	return digest(sum.Sum(nil))
}

// orphan removes Works' owner references from an object, unless it has changed since
// it was read. If another Work keeps the object, the fields that only they set go too.
func (c *Cluster) orphan(ctx context.Context, col kube.Collection, obj *unstructured.Unstructured, refs ...metav1.OwnerReference) (*unstructured.Unstructured, error) {
	removed := func(ref metav1.OwnerReference) bool {
		return slices.ContainsFunc(refs, func(other metav1.OwnerReference) bool { return other.UID == ref.UID })
	}
	for _, ref := range refs {
		keepsObject := func(other metav1.OwnerReference) bool {
			return isAppliedWork(other) && !removed(other) && other.Name != ref.Name
		}
		if !slices.ContainsFunc(obj.GetOwnerReferences(), keepsObject) {
			continue
		}
		empty := &unstructured.Unstructured{}
		empty.SetGroupVersionKind(obj.GroupVersionKind())
		empty.SetName(obj.GetName())
		result, err := ssa.Write(ctx, c.Conn, col, empty, ssa.Options{Manager: fieldManager(ref.Name), Live: obj, Precondition: ssa.SameVersion})
		if err == nil {
			obj = result.Object
		} else if class := ssa.Explain(err).Class; class != ssa.Invalid && class != ssa.Immutable && class != ssa.Denied {
			return nil, err // With those three the object cannot do without the fields, and keeps them.
		}
	}
	if !slices.ContainsFunc(obj.GetOwnerReferences(), removed) {
		return obj, nil
	}
	kept := slices.DeleteFunc(obj.GetOwnerReferences(), removed)
	return c.Conn.JSONPatch(ctx, col, obj.GetName(), jsonpatch.Set(jsonpatch.AtVersion(obj.GetResourceVersion()), "/metadata/ownerReferences", kept).Bytes())
}
