package wait

import (
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/status/superseded"
)

// An entry is one object, or one kind of a selection.
type entry struct {
	// base names the object, and holds what a writer has said about it.
	base Item
	kind apis.Kind
	// resource, if set, came from the writer and spares asking discovery.
	resource apis.Resource
	// held means that the verdict is the writer's, and the cluster is not asked.
	held bool

	// written stands for the object until the mirror has caught up with it. write is kept to the end.
	written   *unstructured.Unstructured
	writtenAt time.Time
	write     *superseded.Write
	oldStatus oldStatus
	// settled means that the run has waited for the settle time of its pods.
	settled bool
	// overdueUntil is set by a write that found a Deployment past its deadline.
	overdueUntil time.Time
	// last is the newest state seen of the object.
	last    *unstructured.Unstructured
	history health.History
	recheck *time.Timer
	replay  replayState
	refusal refusal
	// podHistories are those of the pods behind a Service or a route.
	podHistories map[types.UID]*health.History

	casebook casebook
	// post is set for a Monitor's entries.
	post *post

	// selection is set for the entries of a selection, and parent for an object in it.
	selection *selection
	query     *watchcache.Query
	members   map[memberKey]*entry
	parent    *entry

	// announced is the last item that OnChange has had.
	announced *Item
	item      Item
	standing  standing
}

// standing is an entry's part in the decision to stop.
type standing int

const (
	// hidden entries have nothing to report.
	hidden standing = iota
	// pending ones have had no answer yet.
	pending
	// retrying ones are Unknown, for now.
	retrying
	open
	done
	// stuck ones end the wait at once.
	stuck
	// held ones are not done, and only the writer can change that.
	held
)

// An outcome is what one visit to an entry found.
type outcome struct {
	health.Verdict
	pending, hopeless, skipped bool
}

func notAsked() outcome {
	return outcome{pending: true, Verdict: health.Verdict{Reason: NotAsked, Message: "the API server has not answered yet"}}
}

type peerKey struct {
	kind      schema.GroupKind
	namespace string
}

func (e *entry) peerKey() peerKey { return peerKey{e.base.GroupKind(), e.base.Namespace} }

func (w *waiter) addTarget(t Target) {
	var s *selection
	if t.name == "" {
		s = &selection{selector: t.selector}
	}
	for _, kind := range t.kinds {
		e := &entry{kind: kind, selection: s, base: Item{Kind: kind.String(), Namespace: t.namespace, Name: t.name}}
		if len(kind.Versions) > 0 {
			e.base.APIVersion, e.base.Kind = schema.GroupVersion{Group: kind.Group, Version: kind.Versions[0]}.String(), kind.Kind
		}
		if s != nil {
			s.kinds, e.members = append(s.kinds, e), map[memberKey]*entry{}
		}
		w.addRoot(e)
	}
	for _, unserved := range t.unserved {
		v := missing(health.Reason(apis.KindNotServed), "the cluster does not serve "+unserved.String()).Verdict
		w.addRoot(&entry{held: true, base: Item{Kind: unserved.String(), Namespace: t.namespace, Name: t.name, Verdict: v}})
	}
	if s != nil && !w.plan.overview {
		s.none = &entry{selection: s}
		w.addRoot(s.none)
	}
}

func (w *waiter) addRoot(e *entry) {
	w.roots = append(w.roots, e)
	w.peers[e.peerKey()]++
	w.mirror.Enqueue(e)
}

func (w *waiter) visit(e *entry) {
	defer w.dropTrial(e, w.trials[e])
	switch {
	case e.post != nil:
		w.visitSubject(e)
	case e.held:
		w.skips(e, e.resource) // A pattern that matches is no typo, even if it gets no chance to apply.
		w.publish(e, outcome{Verdict: e.base.Verdict, hopeless: e.base.Hopeless})
	case e.selection != nil && e == e.selection.none:
		w.visitNone(e)
	case e.selection != nil:
		w.visitSelection(e)
	case e.parent != nil:
		w.visitMember(e)
	default:
		w.publish(e, w.observe(e))
	}
}

func (w *waiter) publish(e *entry, o outcome) {
	item := e.base
	item.Cluster, item.Verdict, item.Hopeless, item.Skipped = w.opts.Cluster, w.observeCauses(e, o.Verdict), o.hopeless, o.skipped
	item.Recheck = time.Time{}
	if !e.held {
		item.Warnings = slices.Concat(e.base.Warnings, o.Warnings)
	}
	switch {
	case o.pending:
		w.stand(e, pending)
	case item.Skipped || w.opts.Done(item.State):
		w.stand(e, done)
	case e.held:
		w.stand(e, held)
	case item.Stuck():
		w.stand(e, stuck)
	case item.State == health.Unknown:
		w.stand(e, retrying)
	default:
		w.stand(e, open)
	}

	w.recheckAt(e, o.Recheck)
	changed := !reflect.DeepEqual(item, e.item)
	e.item = item
	if changed {
		w.diagnoseAgain(e)
	}
	if !o.pending && (changed || e.post.moved()) {
		w.announce(e, item)
	}
}

func (w *waiter) announce(e *entry, item Item) {
	switch {
	case e.post != nil:
		w.plan.see(e.post.sighting(item))
	case w.opts.OnChange != nil:
		if old := e.announced; old != nil && (old.APIVersion != item.APIVersion || old.String() != item.String()) {
			w.drop(e)
		}
		if w.opts.OnDrop != nil {
			e.announced = &item
		}
		w.opts.OnChange(Event{Time: time.Now(), Item: item})
	}
}

func (w *waiter) drop(e *entry) {
	if e.announced != nil {
		w.opts.OnDrop(*e.announced)
		e.announced = nil
	}
}

func (w *waiter) hide(e *entry) {
	if e != nil {
		w.stand(e, hidden)
		w.recheckAt(e, time.Time{})
		w.drop(e)
		e.item = Item{}
	}
}

func (w *waiter) stand(e *entry, s standing) {
	w.tally[e.standing]--
	w.tally[s]++
	e.standing = s
}

func (w *waiter) recheckAt(e *entry, at time.Time) {
	if e.recheck != nil {
		e.recheck.Stop()
		e.recheck = nil
	}
	if !at.IsZero() {
		e.recheck = time.AfterFunc(time.Until(at), func() { w.post(func() { w.mirror.Enqueue(e) }) })
	}
}
