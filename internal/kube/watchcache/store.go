package watchcache

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

type storeKey struct {
	kube.Collection
	kube.Filter
	// name is set if the filter selects one object, which a get can read too.
	name      string
	unwatched bool
}

// A store is the copy that one source keeps current.
type store[R comparable] struct {
	source *source
	stop   context.CancelFunc
	// scope is the collection that one shared watch would cover, in place of this one and others.
	scope kube.Collection

	index object.Index
	// queries leads from a changed object's keys to the queries that it may match.
	queries map[object.IndexKey]map[*query[R]]struct{}

	// requestedAt is when the last list that has been answered was sent.
	requestedAt time.Time
	// refreshedFor is the argument of the last Refresh that asked for a list.
	refreshedFor time.Time
	// awaiting are the queries whose readers the next list enqueues.
	awaiting        []*query[R]
	resourceVersion string
	err             error
	permanent       bool
}

func (s *store[R]) isShared() bool {
	return s.source.key == storeKey{Collection: s.scope, unwatched: s.source.key.unwatched}
}

// attach files the query under its least used key, so that a label which all
// queries share does not make every change affect all of them.
func (s *store[R]) attach(q *query[R]) {
	q.store, q.matching = s, nil
	q.attachedAt = slices.MinFunc(q.keys, func(a, b object.IndexKey) int { return len(s.queries[a]) - len(s.queries[b]) })
	if s.queries[q.attachedAt] == nil {
		s.queries[q.attachedAt] = map[*query[R]]struct{}{}
	}
	s.queries[q.attachedAt][q] = struct{}{}
}

func (s *store[R]) detach(q *query[R]) {
	q.store = nil
	delete(s.queries[q.attachedAt], q)
	if len(s.queries[q.attachedAt]) == 0 {
		delete(s.queries, q.attachedAt)
	}
}

func (s *store[R]) allQueries(yield func(*query[R]) bool) {
	for _, queries := range s.queries {
		for q := range queries {
			if !yield(q) {
				return
			}
		}
	}
}

func (s *store[R]) refTo(obj *unstructured.Unstructured) object.Ref {
	return object.Ref{Kind: groupKind(s.source.key.Collection), Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// Apply stores an Update, and enqueues the readers that it affects.
func (c *Cache[R]) Apply(u Update) {
	s := c.stores[u.source.key]
	if s == nil || s.source != u.source {
		return // The store was stopped after this was sent.
	}
	if u.event != "" {
		c.applyEvent(s, u.event, u.objects[0])
	} else {
		c.applyList(s, u)
	}
}

func (c *Cache[R]) applyList(s *store[R], u Update) {
	if apierrors.IsForbidden(u.err) && s.source.key.Filter == (kube.Filter{}) {
		c.unshare(s)
	}
	first := s.requestedAt.IsZero()
	changed := first || u.err != nil || s.err != nil
	s.requestedAt, s.err, s.permanent = u.requestedAt, u.err, u.permanent
	if changed {
		for q := range s.allQueries {
			c.notify(&q.subscribers)
		}
	}
	for _, q := range s.awaiting {
		c.notify(&q.subscribers)
	}
	s.awaiting = nil
	if u.err == nil {
		s.resourceVersion = u.resourceVersion
		changed = c.replace(s, u.objects) || changed
	}
	if changed && !first {
		c.lastChange = time.Now()
	}
}

func (c *Cache[R]) applyEvent(s *store[R], event watch.EventType, obj *unstructured.Unstructured) {
	s.resourceVersion = obj.GetResourceVersion()
	ref := s.refTo(obj)
	switch event {
	case watch.Deleted:
		for q := range s.queries[object.NameKey(ref)] {
			q.deleted = obj
			c.notify(&q.subscribers)
		}
		obj = nil
	case watch.Added, watch.Modified:
	default:
		return
	}
	if c.set(s, ref, obj) {
		c.lastChange = time.Now()
	}
}

// replace makes the store equal to a list, and reports whether that enqueued
// anything. It keeps the stored copy of an object that has not changed.
func (c *Cache[R]) replace(s *store[R], listed []*unstructured.Unstructured) (notified bool) {
	gone := map[*unstructured.Unstructured]struct{}{}
	for _, obj := range s.index.List(object.IndexKey{}) {
		gone[obj] = struct{}{}
	}
	for _, obj := range listed {
		ref := s.refTo(obj)
		old, version := s.index.Get(ref), obj.GetResourceVersion()
		delete(gone, old)
		// Some aggregated APIs have no resource versions.
		if old == nil || version == "" || old.GetResourceVersion() != version {
			notified = c.set(s, ref, obj) || notified
		}
	}
	for obj := range gone {
		notified = c.set(s, s.refTo(obj), nil) || notified
	}
	return notified
}

// set stores an object, or removes it if obj is nil, and reports whether that enqueued anything.
func (c *Cache[R]) set(s *store[R], ref object.Ref, obj *unstructured.Unstructured) (notified bool) {
	old := s.index.Get(ref)
	var affected []object.IndexKey
	if obj == nil {
		affected = s.index.Delete(ref)
	} else {
		affected = s.index.Put(ref, obj)
	}
	for _, key := range affected {
		for q := range s.queries[key] {
			if q.observe(old, obj) {
				c.notify(&q.subscribers)
				notified = true
			}
		}
	}
	return notified
}
