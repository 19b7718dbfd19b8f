package wait

import (
	"context"
	"errors"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
)

// Subject tells a Monitor what to follow under an index, in place of what it
// followed there before. One with no Name only ends that.
type Subject struct {
	Index           int
	Resource        apis.Resource
	Namespace, Name string
	// Since, if set, is the object as the caller has written or read it. Nothing older counts.
	Since *unstructured.Unstructured
	// Action is what that write did. A Service that was Configured is first checked against its pods.
	Action Action
	// Unjudged asks only for changes. The object is Untrackable while it exists.
	Unjudged bool
}

// Sighting is news about a Subject: another verdict, or another version of the object.
type Sighting struct {
	Index int
	Item  Item
	// Object is nil if there is none, or if it cannot be read. It must not be
	// changed. Of a kind that is mere data it may hold only the metadata.
	Object *unstructured.Unstructured
}

// Monitor follows a changing set of objects until the context ends, and calls
// see, from one goroutine, with each change. No verdict is final: an object
// that was Available or Failed is judged again whenever it changes. Of the
// options, only Grace, Rules, NoLogs and Cluster apply.
//
// Unlike a wait, it does not read again to confirm a verdict. A stream that is
// swallowed on a healthy connection goes unnoticed for up to a minute.
func Monitor(ctx context.Context, cfg *rest.Config, subjects <-chan Subject, see func(Sighting), opts Options) error {
	if subjects == nil || see == nil {
		return errors.New("a monitor needs a channel of subjects, and a function for what it sees")
	}
	opts = Options{Grace: opts.Grace, Rules: opts.Rules, NoLogs: opts.NoLogs, Cluster: opts.Cluster}
	if _, err := run(ctx, cfg, opts, plan{subjects: subjects, see: see}); !errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// A post is what an entry needs besides, to be a Monitor's.
type post struct {
	index    int
	unjudged bool
	// object is what the last visit found, and announced the version that was last passed on.
	object    *unstructured.Unstructured
	announced string
}

func (p *post) version() string {
	if p.object == nil {
		return ""
	}
	return p.object.GetResourceVersion()
}

func (p *post) moved() bool { return p != nil && p.version() != p.announced }

func (p *post) sighting(item Item) Sighting {
	p.announced = p.version()
	return Sighting{Index: p.index, Item: item, Object: p.object}
}

func (w *waiter) monitor() {
	w.mirror.ClusterWide = true
	for w.ctx.Err() == nil {
		w.mirror.ProcessQueue(w.visit)
		w.receive(time.Time{})
	}
	for _, e := range w.steps {
		w.hide(e)
	}
}

func (w *waiter) takeSubject(s Subject, ok bool) {
	if !ok {
		w.plan.subjects = nil
		return
	}
	if old := w.steps[s.Index]; old != nil {
		delete(w.steps, s.Index)
		delete(w.puzzles, old)
		w.hide(old)
		w.mirror.Enqueue(old) // A visit that reads nothing releases its watches.
	}
	if s.Name == "" {
		return
	}
	gvk := s.Resource.GroupVersionKind()
	e := &entry{
		base: Item{APIVersion: gvk.GroupVersion().String(), Kind: gvk.Kind, Namespace: s.Namespace, Name: s.Name, Action: s.Action},
		kind: kindOf(gvk), resource: s.Resource, written: s.Since, writtenAt: time.Now(), last: s.Since,
		post: &post{index: s.Index, unjudged: s.Unjudged},
	}
	w.steps[s.Index] = e
	w.mirror.Enqueue(e)
}

func (w *waiter) visitSubject(e *entry) {
	if w.steps[e.post.index] != e {
		return
	}
	e.post.object = nil
	o := w.observe(e)
	switch {
	case !w.opts.Done(o.State):
	case w.mirror.Unanswered():
		o = notAsked() // No second read follows that could take it back.
	case e.base.Action == Configured:
		e.base.Action = ""
		w.mirror.Enqueue(e) // It lets go of the pods that the check took.
	}
	if !e.post.unjudged {
		o.Verdict = e.casebook.recall(o.Verdict)
	}
	w.publish(e, o)
}

// recall keeps a diagnosis for as long as the verdict that it was made for stands.
func (b *casebook) recall(v health.Verdict) health.Verdict {
	plain := v
	if plain.Recheck = (time.Time{}); v.Reason != "" && reflect.DeepEqual(plain, b.of.Verdict) {
		v.Causes = b.explained.Causes
	}
	return v
}

func presence(obj *unstructured.Unstructured) outcome {
	if obj == nil {
		return missing(NotFound, "does not exist")
	}
	return outcome{Verdict: health.Verdict{State: health.Untrackable, Reason: health.Exists, Message: "exists"}}
}
