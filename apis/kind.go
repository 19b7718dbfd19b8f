package apis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/conversion"
	"k8s.io/apimachinery/pkg/runtime"
)

// KindOf returns the kind of a Go type, in the version that the scheme registers
// it for. A list's kind is that of its items. An unstructured or metadata-only
// object has to hold its own apiVersion and kind.
func KindOf(obj runtime.Object, scheme *runtime.Scheme) (Kind, error) {
	if _, err := conversion.EnforcePtr(obj); err != nil || scheme == nil {
		return Kind{}, errors.New("finding a kind takes an object and a scheme")
	}
	gvk := obj.GetObjectKind().GroupVersionKind()
	switch obj.(type) {
	case runtime.Unstructured, *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
		if gvk.Kind == "" || gvk.Version == "" {
			return Kind{}, fmt.Errorf("this %T has no kind: set its apiVersion and kind", obj)
		}
	default:
		registered, _, err := scheme.ObjectKinds(obj)
		if err != nil {
			return Kind{}, fmt.Errorf("%T is not in the scheme: call the AddToScheme of its package: %w", obj, err)
		}
		if len(registered) == 1 {
			gvk = registered[0]
		} else if !slices.Contains(registered, gvk) {
			return Kind{}, fmt.Errorf("the scheme has %T as each of %v: set the object's apiVersion and kind to choose", obj, registered)
		}
	}
	if _, isObject := obj.(metav1.Object); !isObject {
		gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	}
	return Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}, nil
}

// MustKind is KindOf for a package-level variable, which is set before any init
// function has filled a scheme. It takes the AddToScheme of the type's package,
// and panics if that does not register the type.
func MustKind(obj runtime.Object, addToScheme func(*runtime.Scheme) error) Kind {
	scheme := runtime.NewScheme()
	if err := addToScheme(scheme); err != nil {
		panic(err)
	}
	kind, err := KindOf(obj, scheme)
	if err != nil {
		panic(err)
	}
	return kind
}
