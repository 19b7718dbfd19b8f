// Package object finds objects among those that were read earlier: a dump, or
// one look at a namespace. It never takes a kind that was not read for one of
// which there are no objects.
package object

import (
	"cmp"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/health"
)

// Ref names an object. With no Name it stands for its kind in its namespace.
type Ref struct {
	Kind            schema.GroupKind
	Namespace, Name string
}

// RefTo names an object.
func RefTo(obj *unstructured.Unstructured) Ref {
	return Ref{obj.GroupVersionKind().GroupKind(), obj.GetNamespace(), obj.GetName()}
}

// A link leads from an owner to what it owns, or from a subject to its Events.
// It goes by name only where there is no UID, as in a file that was written by hand.
type link struct {
	uid                   types.UID
	kind, namespace, name string
}

func linkTo(uid types.UID, kind, namespace, name string) link {
	if uid != "" {
		return link{uid: uid}
	}
	return link{kind: kind, namespace: namespace, name: name}
}

type label struct {
	in         Ref
	key, value string
}

type objects = []*unstructured.Unstructured

// Set is a health.Related. It is safe for concurrent use once nothing more is added.
type Set struct {
	// kinds has nil for a kind that is known in full.
	kinds  map[schema.GroupKind]error
	byRef  map[Ref]objects
	owned  map[link]objects
	events map[link]objects
	// labelled spares a scan where an owner has no UID, and its pods are found by selector.
	labelled map[label]objects
	cuts     []error
}

// New holds the objects.
func New(all ...*unstructured.Unstructured) *Set {
	s := &Set{
		kinds: map[schema.GroupKind]error{}, byRef: map[Ref]objects{},
		owned: map[link]objects{}, events: map[link]objects{}, labelled: map[label]objects{},
	}
	s.Add(all...)
	return s
}

// Add takes objects in. Of two with one name, the first stands.
func (s *Set) Add(all ...*unstructured.Unstructured) {
	for _, obj := range all {
		ref := RefTo(obj)
		if IsEvent(ref.Kind) {
			ref.Kind.Group = ""
		}
		if ref.Name != "" && len(s.byRef[ref]) > 0 {
			continue
		}
		if _, noted := s.kinds[ref.Kind]; !noted {
			s.kinds[ref.Kind] = nil
		}
		if ref.Name != "" {
			s.byRef[ref] = append(s.byRef[ref], obj)
		}
		ref.Name = ""
		s.byRef[ref] = append(s.byRef[ref], obj)
		for key, value := range obj.GetLabels() {
			s.labelled[label{ref, key, value}] = append(s.labelled[label{ref, key, value}], obj)
		}
		for _, owner := range obj.GetOwnerReferences() {
			to := linkTo(owner.UID, owner.Kind, ref.Namespace, owner.Name)
			s.owned[to] = append(s.owned[to], obj)
		}
		if IsEvent(ref.Kind) {
			about := func(key string) string {
				core, _, _ := unstructured.NestedString(obj.Object, "involvedObject", key)
				newer, _, _ := unstructured.NestedString(obj.Object, "regarding", key)
				return cmp.Or(core, newer)
			}
			to := linkTo(types.UID(about("uid")), about("kind"), cmp.Or(about("namespace"), ref.Namespace), about("name"))
			s.events[to] = append(s.events[to], obj)
		}
	}
}

// IsEvent reports an Event in either of its two APIs.
func IsEvent(kind schema.GroupKind) bool {
	return kind.Kind == "Event" && (kind.Group == "" || kind.Group == "events.k8s.io")
}

// MarkListed records that a kind was read, even if there was none of it, or why it could not be.
func (s *Set) MarkListed(kind schema.GroupKind, err error) { s.kinds[kind] = err }

// MarkIncomplete records why some objects are not here, though those that are here can be used.
func (s *Set) MarkIncomplete(err error) { s.cuts = append(s.cuts, err) }

// Incomplete gives one reason why a chain of owners may be incomplete, or nil.
func (s *Set) Incomplete() error {
	if len(s.cuts) == 0 {
		return nil
	}
	return slices.MinFunc(s.cuts, func(a, b error) int { return cmp.Compare(a.Error(), b.Error()) })
}

// ListError says why a kind is not known in full, or is nil.
func (s *Set) ListError(kind schema.GroupKind) error {
	if err, noted := s.kinds[kind]; noted {
		return err
	}
	return fmt.Errorf("the dump holds no %s", kind.Kind)
}

// Get gives nil for an object that is absent.
func (s *Set) Get(ref Ref) (obj *unstructured.Unstructured, err error) {
	if found := s.byRef[ref]; len(found) > 0 && ref.Name != "" {
		return found[0], nil
	}
	return nil, s.ListError(ref.Kind)
}

// Find answers health. A query that narrows nothing is about an object with no UID and no selector, and finds nothing.
func (s *Set) Find(q health.Query) ([]*unstructured.Unstructured, error) {
	kind := q.Kind.GroupKind()
	if err := s.ListError(kind); err != nil {
		return nil, err
	}
	var found objects
	switch {
	case q.Owner != "" && IsEvent(kind):
		return s.events[link{uid: q.Owner}], nil
	case q.Owner != "":
		found = s.owned[link{uid: q.Owner}]
	case q.Name != "":
		found = s.byRef[Ref{kind, q.Namespace, q.Name}]
	case q.Selector != nil && !q.Selector.Empty():
		found = s.candidates(Ref{Kind: kind, Namespace: q.Namespace}, q.Selector)
	}
	return slices.DeleteFunc(slices.Clone(found), func(obj *unstructured.Unstructured) bool {
		controller := metav1.GetControllerOfNoCopy(obj)
		return RefTo(obj).Kind != kind || q.Owner != "" && controller != nil && controller.UID != q.Owner ||
			q.Selector != nil && !q.Selector.Matches(labels.Set(obj.GetLabels()))
	}), nil
}

// candidates is the shortest list that holds all that a selector can match.
func (s *Set) candidates(in Ref, selector labels.Selector) objects {
	found := s.byRef[in]
	requirements, _ := selector.Requirements()
	for _, r := range requirements {
		if value, exact := selector.RequiresExactMatch(r.Key()); exact && len(s.labelled[label{in, r.Key(), value}]) < len(found) {
			found = s.labelled[label{in, r.Key(), value}]
		}
	}
	return found
}

// OwnedBy gives the objects that name obj as an owner.
func (s *Set) OwnedBy(obj *unstructured.Unstructured) []*unstructured.Unstructured {
	return linked(s.owned, obj)
}

// EventsAbout gives the Events whose subject is obj.
func (s *Set) EventsAbout(obj *unstructured.Unstructured) []*unstructured.Unstructured {
	return linked(s.events, obj)
}

func linked(index map[link]objects, obj *unstructured.Unstructured) objects {
	return slices.Concat(index[link{uid: obj.GetUID()}], index[linkTo("", obj.GetKind(), obj.GetNamespace(), obj.GetName())])
}
