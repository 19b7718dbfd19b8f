package release

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object"
)

// maxOwners bounds the chain of owners above a claim or a pod.
const maxOwners = 10

func (p *pruning) listClaims(ctx context.Context, namespace string) ([]*unstructured.Unstructured, error) {
	kind := apis.Kind{Kind: "PersistentVolumeClaim"}
	if served, _ := discovery.Await(ctx, p.tracker.Tracker, kind, time.Time{}, nil); served.State == apis.Absent {
		return nil, nil
	}
	col := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims"), Kind: kind.Kind, Namespace: namespace, MetadataOnly: true}
	claims, _, err := p.conn.List(ctx, col, kube.Filter{})
	return claims, err
}

// keptClaimIn says why a Namespace stays if any claim in it asks to be kept, whoever has made that.
func (p *pruning) keptClaimIn(ctx context.Context, parent object.Ref) (string, error) {
	if parent.Kind != namespaceKind {
		return "", nil
	}
	claims, err := p.listClaims(ctx, parent.Name)
	for _, claim := range claims {
		if why := keepRequest(claim); why != "" {
			return fmt.Sprintf("deleting it would delete %s, which is kept: %s", object.RefTo(claim), why), nil
		}
	}
	if apierrors.IsForbidden(err) {
		return "", nil // The user has asked for data to go.
	}
	return "", err
}

// readClaimOwners follows the owner references of a namespace's claims, or of all claims, upwards.
// A claim that a pod owns is an ephemeral volume, and no data to keep.
func (p *pruning) readClaimOwners(ctx context.Context, namespace string) (map[types.UID]object.Ref, error) {
	claims, err := p.listClaims(ctx, namespace)
	if err != nil {
		return nil, err
	}
	owners := map[types.UID]object.Ref{}
	for _, claim := range claims {
		refs := slices.DeleteFunc(claim.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.APIVersion == "v1" && ref.Kind == "Pod" })
		for range maxOwners {
			var next []metav1.OwnerReference
			for _, ref := range refs {
				if _, seen := owners[ref.UID]; seen {
					continue
				}
				owners[ref.UID] = object.RefTo(claim)
				above, err := p.ownersOf(ctx, p.tracker, ref, claim.GetNamespace())
				if err != nil {
					return nil, err
				}
				next = append(next, above...)
			}
			refs = next
		}
	}
	return owners, nil
}

func (s *session) ownersOf(ctx context.Context, tracker *discovery.Tracker, ref metav1.OwnerReference, namespace string) ([]metav1.OwnerReference, error) {
	kind := schema.FromAPIVersionAndKind(ref.APIVersion, ref.Kind)
	served, _ := discovery.Await(ctx, tracker.Tracker, apis.Kind{Group: kind.Group, Kind: kind.Kind}, time.Time{}, nil)
	switch served.State {
	case apis.Absent:
		return nil, nil
	case apis.Unknown:
		return nil, fmt.Errorf("find the owner of a claim: %s", served.Message)
	}
	col := kube.Collection{Resource: served.Resource.GroupVersionResource(), Kind: kind.Kind, MetadataOnly: true}
	if served.Resource.Namespaced {
		col.Namespace = namespace
	}
	owner, err := s.conn.Find(ctx, col, ref.Name)
	if owner == nil {
		return nil, err
	}
	return owner.GetOwnerReferences(), nil
}
