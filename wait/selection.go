package wait

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
)

// A selection has one entry for each of its kinds. Those find the members,
// and are reported only when there is no member to speak for them.
type selection struct {
	selector string
	kinds    []*entry
	// none, if set, reports that nothing matches.
	none *entry
}

type memberKey struct{ namespace, name string }

func (w *waiter) visitSelection(e *entry) {
	if o, speaks := w.findMembers(e); speaks && (len(e.members) == 0 || o.pending) {
		w.publish(e, o)
	} else {
		w.hide(e)
	}
	if none := e.selection.none; none != nil {
		w.mirror.Enqueue(none)
	}
}

// visitNone speaks if every kind that is not skipped has been read, and has no member.
func (w *waiter) visitNone(e *entry) {
	kinds := slices.DeleteFunc(slices.Clone(e.selection.kinds), func(kind *entry) bool { return kind.item.Skipped })
	if len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind *entry) bool { return len(kind.members) > 0 || kind.standing != hidden }) {
		w.hide(e)
		return
	}
	message := "there are none"
	if e.selection.selector != "" {
		message = "nothing matches " + e.selection.selector
	}
	e.base = kinds[0].base
	w.publish(e, missing(NoMatch, message))
}

// findMembers adds an entry for each new match. It gives an outcome if it could not look.
func (w *waiter) findMembers(e *entry) (o outcome, speaks bool) {
	resource, o, ok := w.resourceOf(e)
	if !ok {
		return o, !w.plan.overview || o.State != health.Missing && !o.skipped
	}
	query := watchcache.Query{Collection: w.collection(resource, e.base.Namespace), Selector: e.selection.selector, AddsOnly: true}
	if e.query == nil || *e.query != query {
		e.query = &query
		for _, member := range e.members {
			w.mirror.Enqueue(member)
		}
	}
	answer := w.mirror.Read(e, query, 0)
	switch {
	case answer.Err != nil:
		return w.failedRead(e, answer), true
	case answer.RequestedAt.IsZero():
		return notAsked(), true
	}
	for _, obj := range answer.Objects {
		w.addMember(e, obj)
	}
	return outcome{}, false
}

func (w *waiter) addMember(parent *entry, obj *unstructured.Unstructured) {
	key := memberKey{obj.GetNamespace(), obj.GetName()}
	if parent.members[key] == nil {
		member := &entry{parent: parent, kind: parent.kind, base: parent.base, last: obj}
		member.base.Namespace, member.base.Name = key.namespace, key.name
		parent.members[key] = member
		w.mirror.Enqueue(member)
	}
}

// visitMember drops an object that has left its selection.
func (w *waiter) visitMember(e *entry) {
	key := memberKey{e.base.Namespace, e.base.Name}
	if e.parent.members[key] != e {
		return
	}
	if o := w.observe(e); o.State != health.Missing {
		w.publish(e, o)
		return
	}
	w.hide(e)
	delete(e.parent.members, key)
	w.mirror.Enqueue(e) // A visit that reads nothing releases its watches.
	if len(e.parent.members) == 0 {
		w.mirror.Enqueue(e.parent)
	}
}
