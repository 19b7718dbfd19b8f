package watchcache

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
)

// Query selects objects. Fields that are empty select everything.
type Query struct {
	kube.Collection
	Name     string
	Selector string
	// ByPodTemplate applies the Selector to the pod template, which the server cannot do.
	ByPodTemplate bool
	// Owner is the UID of the objects' controller; for Events, of their subject.
	Owner types.UID
	// Within is a selection that the reader found this object in. The query
	// is then answered from that selection's watch.
	Within *Query
	// AddsOnly spares the reader changes to objects that already matched.
	AddsOnly bool
}

// Answer is what is known about a Query. Its objects, and their list, must not be changed.
type Answer struct {
	// Objects are sorted by namespace and name. There are none if Err is set.
	Objects []*unstructured.Unstructured
	// Deleted is the last state of a named object whose deletion was seen.
	Deleted *unstructured.Unstructured
	// RequestedAt is when the last full read was sent; zero until it is answered.
	RequestedAt time.Time
	// Version is the resource version up to which changes are included, if known.
	Version string
	Err     error
	// Permanent marks a refusal that has outlasted kube.StartupGrace.
	Permanent bool
}

type query[R comparable] struct {
	topic[R]
	Query
	selector labels.Selector
	peers    int
	feed     *feed[R]
	deleted  *unstructured.Unstructured
	anchors  []anchor
	// at is the one of the anchors that the feed knows the query by.
	at anchor
	// sorted is the answer, kept for all readers until a match changes.
	sorted []*unstructured.Unstructured
}

// Read answers from memory. peers is how many queries of this kind and
// namespace the caller expects to make, if it knows.
func (m *Cache[R]) Read(reader R, q Query, peers int) Answer {
	found := m.queries[q]
	if found == nil {
		selector, err := labels.Parse(q.Selector)
		if err != nil {
			return Answer{RequestedAt: time.Now(), Err: apierrors.NewBadRequest(err.Error()), Permanent: true}
		}
		found = &query[R]{Query: q, selector: selector, peers: peers, anchors: anchorsFor(q, selector)}
		found.drop = func() {
			delete(m.queries, q)
			m.detach(found)
		}
		m.queries[q] = found
		if f := m.existingFeed(q); f != nil {
			f.attach(found)
		} else {
			m.unplaced = append(m.unplaced, found)
		}
	}
	m.depend(reader, &found.topic)
	answer := found.answer()
	m.unanswered = m.unanswered || answer.RequestedAt.IsZero()
	return answer
}

func (q *query[R]) answer() Answer {
	f := q.feed
	if f == nil {
		return Answer{}
	}
	a := Answer{RequestedAt: f.asked, Version: f.version, Err: f.err, Permanent: f.hopeless, Deleted: q.deleted}
	if f.err != nil {
		return a
	}
	if q.sorted == nil {
		for obj := range f.candidates(q) {
			if q.matches(obj) {
				q.sorted = append(q.sorted, obj)
			}
		}
		slices.SortFunc(q.sorted, func(a, b *unstructured.Unstructured) int {
			return cmp.Or(strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
		})
	}
	a.Objects = q.sorted
	return a
}

// matches assumes that the object has the query's name, if it has one.
func (q *query[R]) matches(obj *unstructured.Unstructured) bool {
	return obj != nil && (q.Namespace == "" || obj.GetNamespace() == q.Namespace) &&
		(q.Owner == "" || ownerOf(obj) == q.Owner) && (q.Selector == "" || q.selector.Matches(labelsOf(obj, q.ByPodTemplate)))
}

// narrowKey is the least that the server can be asked for to answer q.
func narrowKey(q Query) feedKey {
	if q.Within != nil {
		return narrowKey(*q.Within)
	}
	key := feedKey{Collection: q.Collection, name: q.Name, Filter: kube.Filter{Labels: q.Selector}}
	switch {
	case q.ByPodTemplate:
		key.Labels = ""
	case q.Name != "":
		key.Fields = kube.ByName(q.Name).Fields
	case q.Owner != "" && q.Kind == eventKind:
		key.Fields = fields.OneTermEqualSelector("involvedObject.uid", string(q.Owner)).String()
	}
	return key
}

// existingFeed finds a running feed that holds all that q can match.
func (m *Cache[R]) existingFeed(q Query) *feed[R] {
	everywhere := q.Collection
	everywhere.Namespace = ""
	if f := m.feeds[narrowKey(q)]; f != nil {
		return f
	}
	for _, col := range []kube.Collection{q.Collection, everywhere} {
		if f := m.feeds[feedKey{Collection: col}]; f != nil && !m.unshared[col] {
			return f
		}
	}
	return nil
}

// place gives each new query a feed: its own, or past ShareAbove a shared one.
func (m *Cache[R]) place() {
	queries := slices.DeleteFunc(m.unplaced, func(q *query[R]) bool { return len(q.readers) == 0 })
	m.unplaced = nil
	waiting := map[kube.Collection]int{}
	for _, q := range queries {
		waiting[m.pool(q.Collection)]++
	}
	for _, q := range queries {
		f := m.existingFeed(q.Query)
		if f == nil {
			key := narrowKey(q.Query)
			pool := m.pool(key.Collection)
			if max(m.narrow[pool]+waiting[pool], q.peers) > ShareAbove && !m.unshared[pool] {
				key = feedKey{Collection: pool}
			}
			f = m.startFeed(key, pool)
		}
		waiting[m.pool(q.Collection)]--
		f.attach(q)
		if !f.asked.IsZero() {
			m.notify(&q.topic)
		}
	}
}

// pool is what a collection's queries share a watch of, once there are many. A
// cluster's pods and ReplicaSets are too large for that, and are read only
// while something is not available.
func (m *Cache[R]) pool(col kube.Collection) kube.Collection {
	everywhere := col
	everywhere.Namespace = ""
	if m.ClusterWide && col.Kind != "Pod" && col.Kind != "ReplicaSet" && !m.unshared[everywhere] {
		return everywhere
	}
	return col
}

func (m *Cache[R]) startFeed(key feedKey, pool kube.Collection) *feed[R] {
	ctx, cancel := context.WithCancel(m.ctx)
	f := newFeed[R](&source{key: key, conn: m.conn, watch: m.watch, out: m.updates, wake: make(chan struct{}, 1)}, cancel)
	m.feeds[key], f.pool = f, pool
	if key != (feedKey{Collection: pool}) {
		m.narrow[pool]++
	}
	m.running.Go(func() { f.source.run(ctx) })
	return f
}

// detach stops the feed with its last query.
func (m *Cache[R]) detach(q *query[R]) {
	f := q.feed
	if f == nil {
		return
	}
	q.feed = nil
	delete(f.queries[q.at], q)
	if len(f.queries[q.at]) == 0 {
		delete(f.queries, q.at)
	}
	if key := f.source.key; len(f.queries) == 0 {
		f.stop()
		delete(m.feeds, key)
		if key != (feedKey{Collection: f.pool}) {
			if m.narrow[f.pool]--; m.narrow[f.pool] == 0 {
				delete(m.narrow, f.pool)
			}
		}
	}
}

// unshare moves queries off a feed of a whole collection that may not be
// listed. RBAC can allow a named object where it forbids the rest.
func (m *Cache[R]) unshare(f *feed[R]) {
	m.unshared[f.source.key.Collection] = true
	for _, q := range slices.Collect(f.allQueries) {
		if narrowKey(q.Query) != f.source.key {
			m.detach(q)
			m.unplaced = append(m.unplaced, q)
			m.notify(&q.topic)
		}
	}
}
