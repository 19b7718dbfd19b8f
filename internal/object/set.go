package object

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
)

// Set holds objects that were read earlier, from a dump or a namespace, and
// implements health.Related. It never mistakes a kind that was not listed for
// one with no objects. It is safe for concurrent use once nothing more is added.
type Set struct {
	index Index
	// listed has nil for a kind that is known in full.
	listed     map[schema.GroupKind]error
	incomplete []error
}

// New returns a Set of the objects.
func New(objects ...*unstructured.Unstructured) *Set {
	s := &Set{listed: map[schema.GroupKind]error{}}
	s.Add(objects...)
	return s
}

// Add adds objects. Of two with one name, it keeps the first. An object's kind
// counts as listed, unless MarkListed has recorded an error for it.
func (s *Set) Add(objects ...*unstructured.Unstructured) {
	var keys []IndexKey
	for _, obj := range objects {
		ref := RefTo(obj)
		if IsEvent(ref.Kind) {
			ref.Kind.Group = ""
		}
		if s.index.Get(ref) != nil {
			continue
		}
		if _, marked := s.listed[ref.Kind]; !marked {
			s.listed[ref.Kind] = nil
		}
		keys = appendKeys(keys[:0], ref, obj)
		e := s.index.add(obj, keys)
		if ref.Name != "" { // One with only a generateName is no duplicate of another.
			s.index.named[ref] = e
		}
	}
}

// MarkListed records that a kind was listed, even if it had no objects, or why that failed.
func (s *Set) MarkListed(kind schema.GroupKind, err error) { s.listed[kind] = err }

// ListError returns why a kind is not known in full, or nil.
func (s *Set) ListError(kind schema.GroupKind) error {
	if err, marked := s.listed[kind]; marked {
		return err
	}
	return LeftOutError("the dump holds no " + kind.Kind)
}

// LeftOutError is health.ErrLeftOut with a message of its own.
type LeftOutError string

func (e LeftOutError) Error() string { return string(e) }
func (LeftOutError) Unwrap() error   { return health.ErrLeftOut }

// MarkIncomplete records why some objects are missing, though those in the Set can be used.
func (s *Set) MarkIncomplete(err error) { s.incomplete = append(s.incomplete, err) }

// Incomplete returns one of the errors given to MarkIncomplete, whatever their order was, or nil.
func (s *Set) Incomplete() error {
	if len(s.incomplete) == 0 {
		return nil
	}
	return slices.MinFunc(s.incomplete, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
}

// Get returns the named object, or nil if it does not exist. It fails if the Set cannot tell.
func (s *Set) Get(ref Ref) (*unstructured.Unstructured, error) {
	if obj := s.index.Get(ref); obj != nil {
		return obj, nil
	}
	return nil, s.ListError(ref.Kind)
}

// Find implements health.Related. A query with no owner, name or selector comes
// from an object with no UID and no selector, and finds nothing.
func (s *Set) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	kind := q.Kind.GroupKind()
	if err := s.ListError(kind); err != nil {
		return nil, err
	}
	var candidates []*unstructured.Unstructured
	switch {
	case q.Owner != "" && IsEvent(kind):
		return s.index.List(InvolvedObjectKey(q.Owner)), nil
	case q.Owner != "":
		candidates = s.index.List(OwnerKey(q.Owner))
	case q.Name != "":
		candidates = s.index.List(NameKey(Ref{kind, q.Namespace, q.Name}))
	case q.Selector != nil && !q.Selector.Empty():
		candidates = s.index.List(s.index.Narrowest(SelectorKeys(kind, q.Namespace, q.Selector, OwnLabels)))
	}
	return slices.DeleteFunc(candidates, func(obj *unstructured.Unstructured) bool {
		controller := metav1.GetControllerOfNoCopy(obj)
		return RefTo(obj).Kind != kind || q.Owner != "" && controller != nil && controller.UID != q.Owner ||
			q.Selector != nil && !q.Selector.Matches(OwnLabels.Of(obj))
	}), nil
}

// OwnedBy returns the objects that name obj as an owner.
func (s *Set) OwnedBy(obj *unstructured.Unstructured) []*unstructured.Unstructured {
	return s.referrers(byOwner, obj)
}

// EventsAbout returns the Events whose involved object is obj.
func (s *Set) EventsAbout(obj *unstructured.Unstructured) []*unstructured.Unstructured {
	return s.referrers(byInvolvedObject, obj)
}

// referrers returns the objects that refer to obj by its UID, and then those that do by its name.
func (s *Set) referrers(by indexName, obj *unstructured.Unstructured) []*unstructured.Unstructured {
	withUID := s.index.List(IndexKey{by: by, value: string(obj.GetUID())})
	return append(withUID, s.index.List(referenceKey(by, "", obj.GetKind(), obj.GetNamespace(), obj.GetName()))...)
}
