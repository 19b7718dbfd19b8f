package watchcache

import (
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
)

// Query selects objects. Fields that are empty select everything.
type Query struct {
	kube.Collection
	Name     string
	Selector string
	// ByPodTemplate applies the Selector to the pod template, which the server cannot do.
	ByPodTemplate bool
	// Owner is the UID of the objects' controller; for Events, of their involved object.
	Owner types.UID
	// Within is a selection that the reader found this object in. The query
	// is then answered from that selection's watch.
	Within *Query
	// AddsOnly enqueues the reader only when an object starts to match.
	AddsOnly bool
	// Unwatched lists once, and again only after a failure or a refresh.
	Unwatched bool
}

// Answer is what is known about a Query. Its objects, and their slice, must not be modified.
type Answer struct {
	// Objects are sorted by namespace and name. There are none if Err is set.
	//
	// The Cache never modifies them or the slice either. From one Answer to the
	// next, an unchanged object keeps its pointer, and the slice is the same one
	// if no object has changed.
	Objects []*unstructured.Unstructured
	// Deleted is the last state of a named object whose deletion was seen.
	Deleted *unstructured.Unstructured
	// RequestedAt is when the last list was sent; zero until the first is answered.
	RequestedAt time.Time
	// Version is the resource version up to which changes are included, if known.
	Version string
	Err     error
	// Permanent marks an error of a permanent class that has outlasted kube.StartupGrace.
	Permanent bool
}

// A query is the state of a Query that has readers.
type query[R comparable] struct {
	subscribers[R]
	Query
	selector labels.Selector
	peers    int
	// keys each select at least the objects that match.
	keys []object.IndexKey

	store *store[R]
	// attachedAt is the one of the keys under which the store holds the query.
	attachedAt object.IndexKey
	// matching is nil until the query is first answered from its store.
	matching *sortedList
	deleted  *unstructured.Unstructured
}

// Read answers a query from memory, and subscribes the reader to it. peers is how
// many queries of this kind and namespace the caller expects to make, if it knows.
func (c *Cache[R]) Read(reader R, q Query, peers int) Answer {
	active := c.queries[q]
	if active == nil {
		selector, err := labels.Parse(q.Selector)
		if err != nil {
			return Answer{RequestedAt: time.Now(), Err: apierrors.NewBadRequest(err.Error()), Permanent: true}
		}
		active = &query[R]{Query: q, selector: selector, peers: peers, keys: q.indexKeys(selector)}
		active.release = func() {
			delete(c.queries, q)
			c.detach(active)
		}
		c.queries[q] = active
		if s := c.existingStore(q); s != nil {
			s.attach(active)
		} else {
			c.unassigned = append(c.unassigned, active)
		}
	}
	c.subscribe(reader, &active.subscribers)
	answer := active.answer()
	c.unanswered = c.unanswered || answer.RequestedAt.IsZero()
	return answer
}

func (q *query[R]) answer() Answer {
	s := q.store
	if s == nil {
		return Answer{}
	}
	a := Answer{RequestedAt: s.requestedAt, Version: s.resourceVersion, Err: s.err, Permanent: s.permanent, Deleted: q.deleted}
	if s.err != nil || s.requestedAt.IsZero() {
		return a
	}
	if q.matching == nil {
		candidates := s.index.List(s.index.Narrowest(q.keys))
		q.matching = newSortedList(slices.DeleteFunc(candidates, func(obj *unstructured.Unstructured) bool { return !q.matches(obj) }))
	}
	a.Objects = q.matching.objects()
	return a
}

// observe updates the answer for one changed object, and reports whether the
// readers must be enqueued. old is nil for a new object, and obj for a deleted one.
func (q *query[R]) observe(old, obj *unstructured.Unstructured) bool {
	matched, matches := q.matches(old), q.matches(obj)
	switch {
	case q.matching == nil:
	case matches:
		q.matching.set(nameOf(obj), obj)
	case matched:
		q.matching.set(nameOf(old), nil)
	}
	return matches && !matched || !q.AddsOnly && (matched || matches)
}

// matches reports whether an object, which may be nil, is in the answer. It
// assumes that the object has the query's name, if the query has one.
func (q *query[R]) matches(obj *unstructured.Unstructured) bool {
	return obj != nil && (q.Namespace == "" || obj.GetNamespace() == q.Namespace) &&
		(q.Owner == "" || q.ownerOf(obj) == q.Owner) && (q.Selector == "" || q.selector.Matches(q.labelSource().Of(obj)))
}

func (q Query) indexKeys(selector labels.Selector) []object.IndexKey {
	switch {
	case q.Name != "":
		return []object.IndexKey{object.NameKey(object.Ref{Kind: groupKind(q.Collection), Namespace: q.Namespace, Name: q.Name})}
	case q.Owner != "" && q.isForEvents():
		return []object.IndexKey{object.InvolvedObjectKey(q.Owner)}
	case q.Owner != "":
		return []object.IndexKey{object.OwnerKey(q.Owner)}
	case q.Namespace == "":
		return []object.IndexKey{{}}
	}
	return object.SelectorKeys(groupKind(q.Collection), q.Namespace, selector, q.labelSource())
}

func (q Query) labelSource() object.LabelSource {
	if q.ByPodTemplate {
		return object.PodTemplateLabels
	}
	return object.OwnLabels
}

func (q Query) ownerOf(obj *unstructured.Unstructured) types.UID {
	if q.isForEvents() {
		return object.InvolvedUID(obj)
	}
	if ref := metav1.GetControllerOfNoCopy(obj); ref != nil {
		return ref.UID
	}
	return ""
}

func (q Query) isForEvents() bool { return object.IsEvent(groupKind(q.Collection)) }

func groupKind(col kube.Collection) schema.GroupKind {
	return schema.GroupKind{Group: col.Resource.Group, Kind: col.Kind}
}
