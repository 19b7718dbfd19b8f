package diagnose

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

const (
	// maxListed is how many objects of one kind are read. The API cannot select
	// by owner, and a diagnosis must not load a namespace of any size.
	maxListed = 2000
	// maxOwnersRead bounds the owners that are fetched, at each level of ownership.
	maxOwnersRead = 64
)

// Workloads lists the namespace, and then follows the owner references of what is
// unhealthy. That finds the custom kinds in between, which nothing else would name.
func (s *snapshot) Workloads(ctx context.Context, namespace string) *object.Set {
	set, _ := s.workloads.Do(namespace, func() (*object.Set, error) {
		set := object.New()
		level := s.listWorkloads(ctx, namespace, set)
		level = slices.DeleteFunc(level, func(obj *unstructured.Unstructured) bool {
			return len(obj.GetOwnerReferences()) == 0 || !unhealthy(obj, judgeIn(nil, obj, s.env))
		})
		for range maxOwners {
			level = s.readOwners(ctx, level, set)
		}
		return set, nil
	})
	return set
}

func (s *snapshot) listWorkloads(ctx context.Context, namespace string, set *object.Set) (all []*unstructured.Unstructured) {
	var mu sync.Mutex
	var reads sync.WaitGroup
	for _, name := range []string{"Pod", "ReplicaSet.apps", "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "Job.batch", claimKind} {
		reads.Go(func() {
			kind := schema.ParseGroupKind(name)
			found, more, err := s.Conn.ListSome(ctx, builtIn(kind, namespace), kube.Filter{}, maxListed)
			mu.Lock()
			defer mu.Unlock()
			set.MarkListed(kind, describeError(err))
			if err != nil {
				set.MarkIncomplete(describeError(err))
			} else if more {
				set.MarkIncomplete(fmt.Errorf("there are more than %d %ss to look through", maxListed, kind.Kind))
			}
			set.Add(found...)
			all = append(all, found...)
		})
	}
	reads.Wait()
	return all
}

// readOwners adds the objects' owners to the set, and returns those that are new to it.
func (s *snapshot) readOwners(ctx context.Context, objects []*unstructured.Unstructured, set *object.Set) []*unstructured.Unstructured {
	wanted := map[object.Ref]bool{}
	for _, obj := range objects {
		for _, owner := range obj.GetOwnerReferences() {
			ref := object.Ref{Kind: schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(), Namespace: obj.GetNamespace(), Name: owner.Name}
			if have, _ := set.Get(ref); have != nil || wanted[ref] {
				continue
			}
			if len(wanted) < maxOwnersRead {
				wanted[ref] = true
			} else {
				set.MarkIncomplete(fmt.Errorf("there are more than %d owners to follow", maxOwnersRead))
			}
		}
	}
	var mu sync.Mutex
	var reads sync.WaitGroup
	var found []*unstructured.Unstructured
	for ref := range wanted {
		reads.Go(func() {
			owner, err := s.owner(ctx, ref)
			mu.Lock()
			defer mu.Unlock()
			if owner != nil {
				found = append(found, owner)
			} else if err != nil {
				set.MarkIncomplete(err)
			}
		})
	}
	reads.Wait()
	set.Add(found...)
	return found
}

func (s *snapshot) owner(ctx context.Context, ref object.Ref) (*unstructured.Unstructured, error) {
	resource, err := s.kinds.Do(ref.Kind, func() (apis.Resource, error) {
		result := s.APIs.Check(ctx, apis.Kind{Group: ref.Kind.Group, Kind: ref.Kind.Kind})[0]
		if result.State != apis.Present {
			return apis.Resource{}, errors.New(cmp.Or(result.Message, "its kind is not served"))
		}
		return result.Resource, nil
	})
	if err != nil {
		return nil, err
	}
	if !resource.Namespaced {
		ref.Namespace = ""
	}
	return s.get(ctx, kube.Collection{
		Resource: resource.GroupVersionResource(), Kind: resource.Kind, Namespace: ref.Namespace,
		MetadataOnly: new(health.Rules).Method(ref.Kind).Data,
	}, ref)
}
