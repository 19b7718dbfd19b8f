package watchcache

import (
	"context"
	"iter"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
)

const eventKind = "Event"

type feedKey struct {
	kube.Collection
	kube.Filter
	// name is set if the filter selects one object, which a get can read too.
	name string
}

func (k feedKey) whole() bool { return k.Filter == kube.Filter{} }

type objects = map[types.NamespacedName]*unstructured.Unstructured

// A feed is the copy that one source keeps current.
type feed[R comparable] struct {
	source *source
	stop   context.CancelFunc
	// pool is the collection whose narrow watches this one counts among, unless it is that collection.
	pool kube.Collection

	objects objects
	index   map[anchor]objects
	queries map[anchor]map[*query[R]]struct{}

	asked, refreshed time.Time
	version          string
	err              error
	hopeless         bool
}

func newFeed[R comparable](s *source, stop context.CancelFunc) *feed[R] {
	return &feed[R]{source: s, stop: stop, objects: objects{}, index: map[anchor]objects{}, queries: map[anchor]map[*query[R]]struct{}{}}
}

// attach takes the query's least used anchor, so that a label which all share does not make every change concern all.
func (f *feed[R]) attach(q *query[R]) {
	q.feed, q.sorted = f, nil
	q.at = slices.MinFunc(q.anchors, func(a, b anchor) int { return len(f.queries[a]) - len(f.queries[b]) })
	if f.queries[q.at] == nil {
		f.queries[q.at] = map[*query[R]]struct{}{}
	}
	f.queries[q.at][q] = struct{}{}
}

func (f *feed[R]) allQueries(yield func(*query[R]) bool) {
	for _, queries := range f.queries {
		for q := range queries {
			if !yield(q) {
				return
			}
		}
	}
}

// candidates is the least that holds all that a query can match.
func (f *feed[R]) candidates(q *query[R]) iter.Seq[*unstructured.Unstructured] {
	switch a := slices.MinFunc(q.anchors, func(a, b anchor) int { return len(f.index[a]) - len(f.index[b]) }); {
	case a.name != "":
		return func(yield func(*unstructured.Unstructured) bool) {
			yield(f.objects[types.NamespacedName{Namespace: a.namespace, Name: a.name}])
		}
	case a != anchor{}:
		return maps.Values(f.index[a])
	}
	return maps.Values(f.objects)
}

// Apply takes in one Update.
func (m *Cache[R]) Apply(u Update) {
	f := m.feeds[u.source.key]
	if f == nil || f.source != u.source {
		return // The feed was stopped after this was sent.
	}
	if u.event != "" {
		m.applyEvent(f, u.event, u.objects[0])
		return
	}
	if apierrors.IsForbidden(u.err) && u.source.key.whole() {
		m.unshare(f)
	}

	first := f.asked.IsZero()
	changed := first || u.err != nil || f.err != nil
	f.asked, f.err, f.hopeless = u.asked, u.err, u.hopeless
	if changed {
		for q := range f.allQueries {
			m.notify(&q.topic)
		}
	}
	if u.err == nil {
		f.version = u.version
		changed = m.replaceAll(f, u.objects) || changed
	}
	if changed && !first {
		m.lastChange = time.Now()
	}
}

func (m *Cache[R]) applyEvent(f *feed[R], event watch.EventType, obj *unstructured.Unstructured) {
	f.version = obj.GetResourceVersion()
	name := nameOf(obj)
	switch event {
	case watch.Deleted:
		for q := range f.queries[named(name)] {
			q.deleted = obj
			m.notify(&q.topic)
		}
		obj = nil
	case watch.Added, watch.Modified:
	default:
		return
	}
	if m.replace(f, name, obj) {
		m.lastChange = time.Now()
	}
}

func (m *Cache[R]) replaceAll(f *feed[R], listed []*unstructured.Unstructured) (concerned bool) {
	gone := maps.Clone(f.objects)
	for _, obj := range listed {
		name := nameOf(obj)
		delete(gone, name)
		// Some aggregated APIs have no resource versions.
		if old, version := f.objects[name], obj.GetResourceVersion(); old == nil || version == "" || old.GetResourceVersion() != version {
			concerned = m.replace(f, name, obj) || concerned
		}
	}
	for name := range gone {
		concerned = m.replace(f, name, nil) || concerned
	}
	return concerned
}

// replace stores an object, or removes it if obj is nil, and reports whether any query cares.
func (m *Cache[R]) replace(f *feed[R], name types.NamespacedName, obj *unstructured.Unstructured) (concerned bool) {
	old := f.objects[name]
	anchors := map[anchor]struct{}{{}: {}, named(name): {}}
	delete(f.objects, name)
	for _, a := range anchorsOf(old) {
		anchors[a] = struct{}{}
		if delete(f.index[a], name); len(f.index[a]) == 0 {
			delete(f.index, a)
		}
	}
	if obj != nil {
		f.objects[name] = obj
	}
	for _, a := range anchorsOf(obj) {
		anchors[a] = struct{}{}
		if f.index[a] == nil {
			f.index[a] = objects{}
		}
		f.index[a][name] = obj
	}
	for a := range anchors {
		for q := range f.queries[a] {
			was, is := q.matches(old), q.matches(obj)
			if was || is {
				q.sorted = nil
			}
			if is && !was || !q.AddsOnly && (was || is) {
				m.notify(&q.topic)
				concerned = true
			}
		}
	}
	return concerned
}

func nameOf(obj *unstructured.Unstructured) types.NamespacedName {
	return types.NamespacedName{Namespace: obj.GetNamespace(), Name: obj.GetName()}
}
