package liveclient

import (
	"context"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/known"
)

type mapper struct {
	kinds *known.Kinds
	build func() (meta.RESTMapper, error)

	mu     sync.Mutex
	stock  meta.RESTMapper
	losses int
}

// NewMapper answers from what is known for optional kinds and those in the
// cache. It leaves the rest to a mapper from build, replaced whenever a kind has gone.
func NewMapper(kinds *known.Kinds, build func() (meta.RESTMapper, error)) (meta.RESTMapper, error) {
	stock, err := build()
	if err != nil {
		return nil, err
	}
	return &mapper{kinds: kinds, build: build, stock: stock}, nil
}

// ask checks the stock mapper's failures against discovery. That mapper gives a
// no-match for a broken aggregated API, and a NotFound for a proxy with no route.
func ask[T any](m *mapper, kind apis.Kind, question func(meta.RESTMapper) (T, error)) (answer T, err error) {
	stock, err := m.current()
	if err != nil {
		return answer, err
	}
	if answer, err = question(stock); err == nil || meta.IsAmbiguousError(err) {
		return answer, err
	}
	switch view := m.kinds.Look(context.Background(), kind); {
	case view.Latest.State == apis.Unknown:
		return answer, view.Err()
	case view.Latest.State == apis.Absent && meta.IsNoMatchError(err):
		return answer, err
	case view.Latest.State == apis.Absent:
		return answer, view.Err()
	}
	// The stock mapper has missed a kind that is served, and looks again after a miss.
	if answer, err = question(stock); err != nil {
		err = known.Unknown(kind, err)
	}
	return answer, err
}

func (m *mapper) current() (meta.RESTMapper, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if losses := m.kinds.Losses(); losses != m.losses {
		fresh, err := m.build()
		if err != nil {
			return nil, err
		}
		m.stock, m.losses = fresh, losses
	}
	return m.stock, nil
}

func named(group, name string, versions ...string) apis.Kind {
	return apis.Kind{Group: group, Kind: name, Versions: slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return v == "" })}
}

// question also takes the kind of a list, as the stock mapper does. It reports false for a kind that is left to that one.
func (m *mapper) question(gk schema.GroupKind, versions []string) (apis.Kind, bool) {
	kind := named(gk.Group, gk.Kind, versions...)
	if m.kinds.Covers(kind) {
		return kind, true
	}
	if item := named(gk.Group, strings.TrimSuffix(gk.Kind, "List"), versions...); m.kinds.Covers(item) {
		return item, true
	}
	return kind, false
}

// view takes no context, as a RESTMapper has none to give. A first answer comes within a request's deadline.
func (m *mapper) view(kind apis.Kind) (known.View, error) {
	view, err := m.kinds.Answered(context.Background(), kind)
	if err != nil {
		return view, err
	}
	return view, view.Err()
}

func (m *mapper) RESTMapping(gk schema.GroupKind, versions ...string) (*meta.RESTMapping, error) {
	kind, covered := m.question(gk, versions)
	if !covered {
		return ask(m, kind, func(stock meta.RESTMapper) (*meta.RESTMapping, error) { return stock.RESTMapping(gk, versions...) })
	}
	view, err := m.view(kind)
	if err != nil {
		return nil, err
	}
	return view.Mapping(), nil
}

func (m *mapper) RESTMappings(gk schema.GroupKind, versions ...string) ([]*meta.RESTMapping, error) {
	kind, covered := m.question(gk, versions)
	if !covered {
		return ask(m, kind, func(stock meta.RESTMapper) ([]*meta.RESTMapping, error) { return stock.RESTMappings(gk, versions...) })
	}
	view, err := m.view(kind)
	if err != nil {
		return nil, err
	}
	var mappings []*meta.RESTMapping
	for _, version := range view.Believed.Versions {
		if len(kind.Versions) == 0 || slices.Contains(kind.Versions, version) {
			mapping := view.Mapping()
			mapping.Resource.Version, mapping.GroupVersionKind.Version = version, version
			mappings = append(mappings, mapping)
		}
	}
	return mappings, nil
}

func (m *mapper) KindFor(r schema.GroupVersionResource) (schema.GroupVersionKind, error) {
	return ask(m, named(r.Group, r.Resource, r.Version), func(stock meta.RESTMapper) (schema.GroupVersionKind, error) { return stock.KindFor(r) })
}

func (m *mapper) KindsFor(r schema.GroupVersionResource) ([]schema.GroupVersionKind, error) {
	return ask(m, named(r.Group, r.Resource, r.Version), func(stock meta.RESTMapper) ([]schema.GroupVersionKind, error) { return stock.KindsFor(r) })
}

func (m *mapper) ResourceFor(r schema.GroupVersionResource) (schema.GroupVersionResource, error) {
	return ask(m, named(r.Group, r.Resource, r.Version), func(stock meta.RESTMapper) (schema.GroupVersionResource, error) { return stock.ResourceFor(r) })
}

func (m *mapper) ResourcesFor(r schema.GroupVersionResource) ([]schema.GroupVersionResource, error) {
	return ask(m, named(r.Group, r.Resource, r.Version), func(stock meta.RESTMapper) ([]schema.GroupVersionResource, error) { return stock.ResourcesFor(r) })
}

func (m *mapper) ResourceSingularizer(resource string) (string, error) {
	stock, err := m.current()
	if err != nil {
		return "", err
	}
	return stock.ResourceSingularizer(resource)
}
