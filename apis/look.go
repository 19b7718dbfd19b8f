package apis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
)

// A look is one round of questions, in which no document is fetched twice.
type look struct {
	ctx  context.Context
	conn *kube.Conn

	mu       sync.Mutex
	groups   map[string]*flight[[]string]
	versions map[schema.GroupVersion]*flight[[]Resource]
}

func newLook(ctx context.Context, conn *kube.Conn) *look {
	return &look{ctx: ctx, conn: conn, groups: map[string]*flight[[]string]{}, versions: map[schema.GroupVersion]*flight[[]Resource]{}}
}

// A flight is a request that may still be under way. A 404 is an empty value, not an error.
type flight[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func (a *flight[T]) get() *flight[T] {
	<-a.done
	return a
}

func ask[K comparable, T any](mu *sync.Mutex, asked map[K]*flight[T], key K, fetch func() (T, error)) *flight[T] {
	mu.Lock()
	defer mu.Unlock()
	if asked[key] == nil {
		a := &flight[T]{done: make(chan struct{})}
		asked[key] = a
		go func() {
			defer close(a.done)
			a.value, a.err = fetch()
		}()
	}
	return asked[key]
}

// group starts fetching a group's versions, the preferred one first.
func (l *look) group(name string) *flight[[]string] {
	return ask(&l.mu, l.groups, name, func() ([]string, error) {
		if name == "" {
			return []string{coreVersion}, nil
		}
		path := "/apis/" + name
		doc, err := kube.Document[metav1.APIGroup](l.ctx, l.conn, path, "")
		if err == nil && doc.Name != name {
			err = kube.ErrMalformed
		}
		return versionsOf(doc), l.explain(path, err)
	})
}

// version starts fetching a group version's resources.
func (l *look) version(gv schema.GroupVersion) *flight[[]Resource] {
	return ask(&l.mu, l.versions, gv, func() ([]Resource, error) {
		path := kube.VersionPath(gv)
		doc, err := kube.Document[metav1.APIResourceList](l.ctx, l.conn, path, "")
		if err == nil && doc.GroupVersion != gv.String() {
			err = kube.ErrMalformed
		}
		if err != nil {
			return nil, l.explain(path, err)
		}
		return resourcesOf(gv, doc.APIResources), nil
	})
}

// listed is all that the look has found in a group, in any version, with an error if a part is missing.
func (l *look) listed(group string) (all listing) {
	l.mu.Lock()
	versions, index := maps.Clone(l.versions), l.groups[group]
	l.mu.Unlock()
	if index != nil {
		all.err = index.get().err
	}
	for gv, a := range versions {
		if gv.Group == group {
			all.resources, all.err = append(all.resources, a.get().value...), cmp.Or(all.err, a.get().err)
		}
	}
	return all
}

const (
	coreVersion = "v1"
	corePath    = "/api/" + coreVersion
)

// explain turns a 404 into no error, and makes a 403 name the permission.
func (l *look) explain(path string, err error) error {
	switch {
	case apierrors.IsNotFound(err) && path != corePath:
		// Every cluster serves core v1. If that is not found either, the 404
		// came from something else, such as a proxy with no route.
		return l.version(schema.GroupVersion{Version: coreVersion}).get().err
	case apierrors.IsForbidden(err):
		return denied(path, err)
	}
	return err
}

func denied(path string, err error) error {
	status := kube.Status(err)
	status.Details = nil
	status.Message = fmt.Sprintf("RBAC forbids discovery: grant get on the non-resource URL %s, as the ClusterRole system:discovery does", path)
	return &apierrors.StatusError{ErrStatus: status}
}

func versionsOf(group metav1.APIGroup) []string {
	var versions []string
	for _, v := range append([]metav1.GroupVersionForDiscovery{group.PreferredVersion}, group.Versions...) {
		if v.Version != "" && !slices.Contains(versions, v.Version) {
			versions = append(versions, v.Version)
		}
	}
	return versions
}

// resourcesOf leaves subresources out: they repeat their parent's kind.
func resourcesOf(gv schema.GroupVersion, listed []metav1.APIResource) []Resource {
	names := map[string]bool{}
	for _, r := range listed {
		names[r.Name] = true
	}
	var resources []Resource
	for _, r := range listed {
		if !strings.Contains(r.Name, "/") {
			resources = append(resources, Resource{
				Group: gv.Group, Version: gv.Version, Kind: r.Kind,
				Plural: r.Name, Singular: r.SingularName, ShortNames: r.ShortNames, Categories: r.Categories,
				Namespaced: r.Namespaced, HasStatus: names[r.Name+"/status"], Listable: slices.Contains(r.Verbs, "list"),
			})
		}
	}
	return resources
}
