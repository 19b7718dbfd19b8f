package watchcache

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
	"github.com/upyet/upyet/internal/object"
)

// narrowestKey returns the least that the server can be asked for to answer q.
func narrowestKey(q Query) storeKey {
	if q.Within != nil {
		return narrowestKey(*q.Within)
	}
	key := storeKey{Collection: q.Collection, name: q.Name, unwatched: q.Unwatched, Filter: kube.Filter{Labels: q.Selector}}
	switch {
	case q.ByPodTemplate:
		key.Labels = ""
	case q.Name != "":
		key.Fields = kube.ByName(q.Name).Fields
	case q.Owner != "" && q.isForEvents():
		key.Fields = fields.OneTermEqualSelector("involvedObject.uid", string(q.Owner)).String()
	}
	return key
}

// existingStore returns a store that holds all that q can match, or nil.
func (c *Cache[R]) existingStore(q Query) *store[R] {
	if s := c.stores[narrowestKey(q)]; s != nil {
		return s
	}
	for _, col := range []kube.Collection{q.Collection, allNamespaces(q.Collection)} {
		if s := c.stores[storeKey{Collection: col, unwatched: q.Unwatched}]; s != nil && !c.forbidden[col] {
			return s
		}
	}
	return nil
}

// assignStores attaches each new query to a store: its own, or past ShareAbove a shared one.
func (c *Cache[R]) assignStores() {
	queries := slices.DeleteFunc(c.unassigned, func(q *query[R]) bool { return len(q.readers) == 0 })
	c.unassigned = nil
	waiting := map[kube.Collection]int{}
	for _, q := range queries {
		waiting[c.scopeOf(q.Collection)]++
	}
	for _, q := range queries {
		s := c.existingStore(q.Query)
		if s == nil {
			key := narrowestKey(q.Query)
			scope := c.scopeOf(key.Collection)
			// Only watches are scarce, and rows, each of which costs a request for every change.
			if max(c.filtered[scope]+waiting[scope], q.peers) > ShareAbove && !c.forbidden[scope] && (!q.Unwatched || q.AsTable) {
				key = storeKey{Collection: scope, unwatched: q.Unwatched}
			}
			s = c.startStore(key, scope)
		}
		waiting[c.scopeOf(q.Collection)]--
		s.attach(q)
		if !s.requestedAt.IsZero() {
			c.notify(&q.subscribers)
		}
	}
}

// scopeOf returns the collection to watch when many queries share one watch.
// Pods and ReplicaSets are never watched in all namespaces: there are too many,
// and they are read only while something is not available.
func (c *Cache[R]) scopeOf(col kube.Collection) kube.Collection {
	if c.ClusterWide && col.Kind != "Pod" && col.Kind != "ReplicaSet" && !c.forbidden[allNamespaces(col)] {
		return allNamespaces(col)
	}
	return col
}

func allNamespaces(col kube.Collection) kube.Collection {
	col.Namespace = ""
	return col
}

func (c *Cache[R]) startStore(key storeKey, scope kube.Collection) *store[R] {
	ctx, cancel := context.WithCancel(c.ctx)
	s := &store[R]{
		source: &source{key: key, conn: c.conn, watch: c.watch && !key.unwatched, updates: c.updates, refresh: listwatch.NewSignal()},
		stop:   cancel, scope: scope, queries: map[object.IndexKey]map[*query[R]]struct{}{},
	}
	if c.PacePolls {
		s.source.pace.all = &c.polling
	}
	c.stores[key] = s
	if !s.isShared() {
		c.filtered[scope]++
	}
	c.running.Go(func() { s.source.run(ctx) })
	return s
}

// detach takes a query off its store, and stops that if no other is left.
func (c *Cache[R]) detach(q *query[R]) {
	s := q.store
	if s == nil {
		return
	}
	s.detach(q)
	if len(s.queries) > 0 {
		return
	}
	s.stop()
	delete(c.stores, s.source.key)
	if !s.isShared() {
		c.filtered[s.scope]--
		if c.filtered[s.scope] == 0 {
			delete(c.filtered, s.scope)
		}
	}
}

// unshare moves queries off the store of a whole collection that may not be
// listed. RBAC can allow a named object where it forbids the rest.
func (c *Cache[R]) unshare(s *store[R]) {
	c.forbidden[s.source.key.Collection] = true
	for _, q := range slices.Collect(s.allQueries) {
		if narrowestKey(q.Query) != s.source.key {
			c.detach(q)
			c.unassigned = append(c.unassigned, q)
			c.notify(&q.subscribers)
		}
	}
}
