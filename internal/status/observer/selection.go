package observer

import (
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// Selection is the Target for all objects of some kinds that match a label
// selector. Each member has a Status. So has a kind that cannot be read, and
// the Selection as a whole while nothing matches.
type Selection struct {
	Kinds []apis.Kind
	// Namespace and Selector match everything if they are empty.
	Namespace, Selector string
	Goal                Goal
	// Optional means that there is no Status for matching nothing, nor for a kind that is skipped or not served.
	Optional bool
}

// A selectionEntry observes a Selection. Its own Status says that nothing matches.
type selectionEntry struct {
	Selection
	summary
	kinds   []*kindEntry
	stopped bool
}

// A kindEntry finds the members of one kind of a Selection. Its own Status says why it cannot.
type kindEntry struct {
	locator
	summary   summary
	selection *selectionEntry
	// query is what the members are read from.
	query   *watchcache.Query
	members map[ID]*objectEntry
}

// A summary is a Status that is about no one object, and that comes and goes.
type summary struct {
	o       *Observer
	id      ID
	shown   bool
	skipped bool
}

func (s *summary) show(identity Identity, r Result) {
	s.shown, s.skipped = true, r.Skipped
	s.o.opts.OnStatus(Status{ID: s.id, Identity: identity, Result: r})
}

func (s *summary) hide() {
	if s.shown {
		s.shown, s.skipped = false, false
		s.o.opts.OnGone(s.id)
	}
}

func (t Selection) start(o *Observer, key int, _ root) root {
	o.Remove(key)
	s := &selectionEntry{Selection: t, summary: summary{o: o, id: ID{Key: key, Kind: math.MaxInt}}}
	for i, kind := range t.Kinds {
		k := &kindEntry{summary: summary{o: o, id: ID{Key: key, Kind: i}}, selection: s, members: map[ID]*objectEntry{}}
		k.locator = locator{reader: reader{o, k}, identity: identityOf(kind, t.Namespace, ""), kind: kind, goal: t.Goal}
		s.kinds = append(s.kinds, k)
		k.enqueue()
	}
	return s
}

func (s *selectionEntry) objects() (members []*objectEntry) {
	for _, k := range s.kinds {
		members = slices.AppendSeq(members, maps.Values(k.members))
	}
	slices.SortFunc(members, func(a, b *objectEntry) int { return a.status.ID.Compare(b.status.ID) })
	return members
}

func (s *selectionEntry) stop() {
	s.stopped = true
	for _, k := range s.kinds {
		k.enqueue() // A reconcile that reads nothing releases its watches.
		for _, member := range k.members {
			member.stop()
		}
	}
}

// reconcile reports NoMatch if every kind that is not skipped has been read, and has no member.
func (s *selectionEntry) reconcile() {
	if s.stopped || s.Optional {
		return
	}
	kinds := slices.DeleteFunc(slices.Clone(s.kinds), func(k *kindEntry) bool { return k.summary.skipped })
	if len(kinds) == 0 || slices.ContainsFunc(kinds, func(k *kindEntry) bool { return len(k.members) > 0 || k.summary.shown }) {
		s.hide()
		return
	}
	message := "there are none"
	if s.Selector != "" {
		message = "nothing matches " + s.Selector
	}
	s.show(kinds[0].identity, MissingResult(NoMatch, message))
}

// reconcile leaves a failure to the members, if there are any: each of them reports it.
func (k *kindEntry) reconcile() {
	if k.selection.stopped {
		return
	}
	r, listed := k.addMembers()
	ignored := k.selection.Optional && (r.State == health.Missing || r.Skipped)
	if !listed && !ignored && (len(k.members) == 0 || r.Pending) {
		k.summary.show(k.identity, r)
	} else {
		k.summary.hide()
	}
	k.o.cache.Enqueue(k.selection)
}

// addMembers adds an entry for each new match. If it cannot list them, it returns why, and false.
func (k *kindEntry) addMembers() (Result, bool) {
	resource, r, ok := k.locate()
	if !ok {
		return r, false
	}
	query := watchcache.Query{Collection: k.collection(resource), Selector: k.selection.Selector, AddsOnly: true}
	if k.query == nil || *k.query != query {
		k.query = &query
		for _, member := range k.members {
			member.enqueue()
		}
	}
	answer := k.read(query)
	switch {
	case answer.Err != nil:
		return k.readFailed(answer), false
	case answer.RequestedAt.IsZero():
		return pendingResult(), false
	}
	for _, obj := range answer.Objects {
		k.addMember(obj)
	}
	return Result{}, true
}

func (k *kindEntry) addMember(obj *unstructured.Unstructured) {
	id := k.summary.id
	id.Namespace, id.Name = obj.GetNamespace(), obj.GetName()
	if k.members[id] != nil {
		return
	}
	member := newObjectEntry(k.o, id)
	member.parent, member.kind, member.goal, member.status.Last = k, k.kind, k.goal, obj
	member.identity = Identity{k.identity.APIVersion, k.identity.Kind, id.Namespace, id.Name}
	member.judge.everyNamespace = k.identity.Namespace == "" && k.selection.Selector == ""
	k.members[id] = member
	member.enqueue()
}

// removeMember drops an object that has left the Selection.
func (k *kindEntry) removeMember(member *objectEntry) {
	member.stop()
	delete(k.members, member.status.ID)
	k.o.opts.OnGone(member.status.ID)
	if len(k.members) == 0 {
		k.enqueue()
	}
}
