package mirror

import (
	"context"
	"iter"
	"maps"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// An anchor leads from a changed object to the queries that it may concern,
// and back, without a scan. The zero anchor holds every object.
type anchor struct {
	name  types.NamespacedName
	owner types.UID
}

type objects = map[types.NamespacedName]*unstructured.Unstructured

// A feed is the copy that one source keeps current.
type feed[R comparable] struct {
	source *source
	stop   context.CancelFunc

	objects objects
	byOwner map[types.UID]objects
	queries map[anchor]map[*query[R]]struct{}

	asked, refreshed time.Time
	version          string
	err              error
	hopeless         bool
}

func newFeed[R comparable](s *source, stop context.CancelFunc) *feed[R] {
	return &feed[R]{source: s, stop: stop, objects: objects{}, byOwner: map[types.UID]objects{}, queries: map[anchor]map[*query[R]]struct{}{}}
}

func (f *feed[R]) attach(q *query[R]) {
	q.feed = f
	if f.queries[q.anchor()] == nil {
		f.queries[q.anchor()] = map[*query[R]]struct{}{}
	}
	f.queries[q.anchor()][q] = struct{}{}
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

func (f *feed[R]) candidates(a anchor) iter.Seq[*unstructured.Unstructured] {
	switch {
	case a.name.Name != "":
		return func(yield func(*unstructured.Unstructured) bool) { yield(f.objects[a.name]) }
	case a.owner != "":
		return maps.Values(f.byOwner[a.owner])
	}
	return maps.Values(f.objects)
}

// Apply takes in one Update.
func (m *Mirror[R]) Apply(u Update) {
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

func (m *Mirror[R]) applyEvent(f *feed[R], event watch.EventType, obj *unstructured.Unstructured) {
	f.version = obj.GetResourceVersion()
	name := nameOf(obj)
	switch event {
	case watch.Deleted:
		for q := range f.queries[anchor{name: name}] {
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

func (m *Mirror[R]) replaceAll(f *feed[R], listed []*unstructured.Unstructured) (concerned bool) {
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
func (m *Mirror[R]) replace(f *feed[R], name types.NamespacedName, obj *unstructured.Unstructured) (concerned bool) {
	old := f.objects[name]
	anchors := []anchor{{}, {name: name}}
	delete(f.objects, name)
	if owner := ownerOf(old); owner != "" {
		anchors = append(anchors, anchor{owner: owner})
		if delete(f.byOwner[owner], name); len(f.byOwner[owner]) == 0 {
			delete(f.byOwner, owner)
		}
	}
	if obj != nil {
		f.objects[name] = obj
	}
	if owner := ownerOf(obj); owner != "" {
		anchors = append(anchors, anchor{owner: owner})
		if f.byOwner[owner] == nil {
			f.byOwner[owner] = objects{}
		}
		f.byOwner[owner][name] = obj
	}
	for _, a := range anchors {
		for q := range f.queries[a] {
			if was, is := q.matches(old), q.matches(obj); is && !was || !q.ArrivalsOnly && (was || is) {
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

func ownerOf(obj *unstructured.Unstructured) types.UID {
	if obj == nil {
		return ""
	}
	if obj.GetKind() == eventKind {
		uid, _, _ := unstructured.NestedString(obj.Object, "involvedObject", "uid")
		return types.UID(uid)
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.UID
	}
	return ""
}
