package liveclient

import (
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
)

type mapper struct {
	kinds     *kindstate.Store
	newMapper func() (meta.RESTMapper, error)

	mu           sync.Mutex
	delegate     meta.RESTMapper
	mappingsLost int
}

// NewMapper returns a RESTMapper that answers from the store for optional kinds
// and those in the cache. It delegates the rest to one from newMapper, which it
// replaces whenever a kind is removed or changes its mapping.
func NewMapper(kinds *kindstate.Store, newMapper func() (meta.RESTMapper, error)) (meta.RESTMapper, error) {
	delegate, err := newMapper()
	if err != nil {
		return nil, err
	}
	return &mapper{kinds: kinds, newMapper: newMapper, delegate: delegate}, nil
}

// withDelegate queries the delegate, and verifies a failure against discovery.
// The default mapper returns a no-match error for a broken aggregated API, and
// NotFound for a proxy with no route.
func withDelegate[T any](m *mapper, kind apis.Kind, query func(meta.RESTMapper) (T, error)) (result T, err error) {
	delegate, err := m.current()
	if err != nil {
		return result, err
	}
	result, err = query(delegate)
	if err == nil || meta.IsAmbiguousError(err) {
		return result, err
	}
	status := m.kinds.Check(context.Background(), kind)
	switch {
	case status.Latest.State == apis.Unknown:
		return result, status.Err()
	case status.Latest.State == apis.Absent && meta.IsNoMatchError(err):
		return result, err
	case status.Latest.State == apis.Absent:
		return result, status.Err()
	}
	// The delegate has missed a kind that is served. It reloads after a miss, so query it again.
	result, err = query(delegate)
	if err != nil {
		err = kindstate.ReadError(kind, err)
	}
	return result, err
}

func (m *mapper) current() (meta.RESTMapper, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if mappingsLost := m.kinds.MappingsLost(); mappingsLost != m.mappingsLost {
		fresh, err := m.newMapper()
		if err != nil {
			return nil, err
		}
		m.delegate, m.mappingsLost = fresh, mappingsLost
	}
	return m.delegate, nil
}

func newKind(group, name string, versions ...string) apis.Kind {
	return apis.Kind{Group: group, Kind: name, Versions: slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return v == "" })}
}

// coveredKind returns the kind to look up in the store, or false if it is left
// to the delegate. Like the default mapper, it accepts the kind of a list.
func (m *mapper) coveredKind(gk schema.GroupKind, versions []string) (apis.Kind, bool) {
	kind := newKind(gk.Group, gk.Kind, versions...)
	if m.kinds.Covers(kind) {
		return kind, true
	}
	if item := newKind(gk.Group, strings.TrimSuffix(gk.Kind, "List"), versions...); m.kinds.Covers(item) {
		return item, true
	}
	return kind, false
}

// status waits for the kind's first result. A RESTMapper has no context to
// pass, but that result comes within a request's timeout.
func (m *mapper) status(kind apis.Kind) (kindstate.Status, error) {
	status, err := m.kinds.Await(context.Background(), kind)
	if err != nil {
		return status, err
	}
	return status, status.Err()
}

func (m *mapper) RESTMapping(gk schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	kind, covered := m.coveredKind(gk, versions)
	if !covered {
		return withDelegate(m, kind, func(delegate meta.RESTMapper) (*meta.RESTMapping, error) {
			return delegate.RESTMapping(gk, versions...)
		})
	}
	status, err := m.status(kind)
	if err != nil {
		return nil, err
	}
	return status.Mapping(), nil
}

func (m *mapper) RESTMappings(gk schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	kind, covered := m.coveredKind(gk, versions)
	if !covered {
		return withDelegate(m, kind, func(delegate meta.RESTMapper) ([]*meta.RESTMapping, error) {
			return delegate.RESTMappings(gk, versions...)
		})
	}
	status, err := m.status(kind)
	if err != nil {
		return nil, err
	}
	var mappings []*meta.RESTMapping
	for _, version := range status.LastKnown.Versions {
		if len(kind.Versions) == 0 || slices.Contains(kind.Versions, version) {
			mapping := status.Mapping()
			mapping.Resource.Version, mapping.GroupVersionKind.Version = version, version
			mappings = append(mappings, mapping)
		}
	}
	return mappings, nil
}

func (m *mapper) KindFor(r schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return withDelegate(m, newKind(r.Group, r.Resource, r.Version), func(delegate meta.RESTMapper) (schema.GroupVersionKind, error) { return delegate.KindFor(r) })
}

func (m *mapper) KindsFor(r schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return withDelegate(m, newKind(r.Group, r.Resource, r.Version), func(delegate meta.RESTMapper) ([]schema.GroupVersionKind, error) { return delegate.KindsFor(r) })
}

func (m *mapper) ResourceFor(r schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return withDelegate(m, newKind(r.Group, r.Resource, r.Version), func(delegate meta.RESTMapper) (schema.GroupVersionResource, error) { return delegate.ResourceFor(r) })
}

func (m *mapper) ResourcesFor(r schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return withDelegate(m, newKind(r.Group, r.Resource, r.Version), func(delegate meta.RESTMapper) ([]schema.GroupVersionResource, error) { return delegate.ResourcesFor(r) })
}

func (m *mapper) ResourceSingularizer(resource string) (string, error) {
	delegate, err := m.current()
	if err != nil {
		return "", err
	}
	return delegate.ResourceSingularizer(resource)
}
