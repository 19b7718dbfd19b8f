package metawatch

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
)

// The annotations that every object gets, as from kcp.
const (
	ClusterAnnotation    = "kcp.io/cluster"
	APIVersionAnnotation = "kcp.io/original-api-version"
)

// Change is an object that was added, modified or deleted.
type Change struct {
	Type   watch.EventType
	Object *metav1.PartialObjectMetadata
	Kind   schema.GroupKind
}

// NameOf identifies an object within a feed.
func NameOf(obj *metav1.PartialObjectMetadata) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.Namespace, Name: obj.Name}
}

// Compare orders objects by namespace and name.
func Compare(a, b *metav1.PartialObjectMetadata) int {
	return cmp.Or(strings.Compare(a.Namespace, b.Namespace), strings.Compare(a.Name, b.Name))
}

type teller func(watch.EventType, *metav1.PartialObjectMetadata)

// objects are what a sink has been told of.
type objects map[types.NamespacedName]*metav1.PartialObjectMetadata

func (o objects) put(obj *metav1.PartialObjectMetadata, tell teller) {
	old := o[NameOf(obj)]
	switch {
	case old == nil:
		tell(watch.Added, obj)
	case old.UID != obj.UID:
		tell(watch.Deleted, old)
		tell(watch.Added, obj)
	case reflect.DeepEqual(old, obj): // Equal resource versions prove nothing after a restore from backup.
		return
	default:
		tell(watch.Modified, obj)
	}
	o[NameOf(obj)] = obj
}

func (o objects) remove(obj *metav1.PartialObjectMetadata, tell teller) {
	if o[NameOf(obj)] != nil {
		delete(o, NameOf(obj))
		tell(watch.Deleted, obj)
	}
}

// replace tells of the difference between what is known and a full list.
func (o objects) replace(listed []*metav1.PartialObjectMetadata, tell teller) {
	gone := maps.Clone(o)
	for _, obj := range listed {
		delete(gone, NameOf(obj))
	}
	for _, obj := range slices.SortedFunc(maps.Values(gone), Compare) {
		o.remove(obj, tell)
	}
	for _, obj := range listed {
		o.put(obj, tell)
	}
}

// unlike gives the listed objects that differ from the known ones, and nil for each that is not listed.
func (o objects) unlike(listed []*metav1.PartialObjectMetadata) objects {
	differing := make(objects, len(o))
	for name := range o {
		differing[name] = nil
	}
	for _, obj := range listed {
		if name := NameOf(obj); same(o[name], obj) {
			delete(differing, name)
		} else {
			differing[name] = obj
		}
	}
	return differing
}

// same reports whether two are one version of one object, or are both nil.
func same(a, b *metav1.PartialObjectMetadata) bool {
	return a == b || a != nil && b != nil && a.UID == b.UID && a.ResourceVersion == b.ResourceVersion
}

// prepare says where an object is from, whatever it claims itself, and takes out what may hold a Secret's data.
func prepare(obj *metav1.PartialObjectMetadata, cluster string, r apis.Resource) {
	secret := r.Group == "" && r.Plural == "secrets"
	annotations := make(map[string]string, len(obj.Annotations)+2)
	for key, value := range obj.Annotations {
		if !strings.Contains(key, "last-applied") && !secretCopy(key, value, secret) {
			annotations[key] = value
		}
	}
	annotations[ClusterAnnotation], annotations[APIVersionAnnotation] = cluster, r.GroupVersionKind().GroupVersion().String()
	obj.Annotations = annotations
}

// secretCopy recognises the copies that tools other than kubectl keep: as JSON (kapp), packed (Rancher) or bare (OpenShift).
func secretCopy(key, value string, secret bool) bool {
	return secret && (strings.HasPrefix(strings.TrimSpace(value), "{") || strings.HasPrefix(key, "kapp.k14s.io/original") ||
		key == "objectset.rio.cattle.io/applied" || key == "openshift.io/token-secret.value")
}
