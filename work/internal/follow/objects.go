// Package follow notifies each Work when something on the member that it depends on
// has changed: an object, its verdict, or whether a kind is served. It never writes.
package follow

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"reflect"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/wait"
)

// Fingerprint changes whenever an object may have drifted. It is zero for one that does not exist.
type Fingerprint [sha256.Size]byte

// Objects follows the objects of all Works, with one set of watches.
type Objects struct {
	opts Options
	// onVerdict and onEdit get a Work's name. They must not block.
	onVerdict, onEdit func(work string)
	subjects          chan wait.Subject

	mu        sync.Mutex
	lastIndex int
	watches   map[int]*Watch
}

// Watch is one object that is followed for one Work.
type Watch struct {
	objects *Objects
	work    string
	// subject has no Since, which would keep the object in memory.
	subject wait.Subject
	view    View
	// forbidden is set while the verdict is Unknown only because something else than the object may not be read.
	forbidden *forbiddenRead
}

// View is the latest that is known of an object.
type View struct {
	// Observed is false until there is a Verdict.
	Observed   bool
	Verdict    health.Verdict
	Generation int64
	// Fingerprint stays as it was while the object cannot be read.
	Fingerprint Fingerprint
}

// Unreadable reports whether the object's present state is unknown.
func (v View) Unreadable() bool { return v.Observed && v.Verdict.State == health.Unknown }

// NewObjects returns Objects that call onVerdict when a View's verdict or generation has
// changed, and onEdit when its fingerprint has.
func NewObjects(opts Options, onVerdict, onEdit func(work string)) *Objects {
	return &Objects{opts: opts, onVerdict: onVerdict, onEdit: onEdit, subjects: make(chan wait.Subject, 256), watches: map[int]*Watch{}}
}

// Run follows the objects until ctx ends.
func (o *Objects) Run(ctx context.Context, cfg *rest.Config) error {
	return wait.Monitor(ctx, cfg, o.subjects, o.observe, o.opts.Options)
}

// Watch starts following a subject, whose Index it sets.
func (o *Objects) Watch(ctx context.Context, work string, s wait.Subject) *Watch {
	w := &Watch{objects: o, work: work, view: View{Fingerprint: o.Fingerprint(s.Resource, s.Since)}}
	o.mu.Lock()
	o.lastIndex++
	s.Index, s.Settle = o.lastIndex, o.opts.Settle
	w.subject, o.watches[s.Index] = s, w
	w.subject.Since = nil
	o.mu.Unlock()
	o.send(ctx, s)
	return w
}

// Stop ends the watch.
func (w *Watch) Stop(ctx context.Context) {
	w.objects.mu.Lock()
	delete(w.objects.watches, w.subject.Index)
	w.objects.mu.Unlock()
	w.objects.send(ctx, wait.Subject{Index: w.subject.Index})
}

func (o *Objects) send(ctx context.Context, s wait.Subject) {
	select {
	case o.subjects <- s:
	case <-ctx.Done():
	}
}

// View returns the latest View. That of a nil Watch is empty.
func (w *Watch) View() View {
	if w == nil {
		return View{}
	}
	w.objects.mu.Lock()
	defer w.objects.mu.Unlock()
	return w.forbidden.apply(w.view)
}

// Judges reports whether the watch produces verdicts, and not just changes.
func (w *Watch) Judges() bool { return w != nil && !w.subject.Unjudged }

func (o *Objects) observe(s wait.Sighting) {
	o.mu.Lock()
	w := o.watches[s.Index]
	o.mu.Unlock()
	if w == nil {
		return
	}
	old := w.view // Only this goroutine writes it.
	view := old
	view.Observed, view.Verdict = true, o.verdictOf(w, s)
	if s.Object != nil {
		view.Generation = s.Object.GetGeneration()
	}
	if s.Object != nil || !view.Unreadable() {
		view.Fingerprint = o.Fingerprint(w.subject.Resource, s.Object)
	}
	forbidden := o.forbiddenReadOf(w, view.Verdict, s.Object)
	changed := !reflect.DeepEqual(forbidden, w.forbidden)
	o.mu.Lock()
	w.view, w.forbidden = view, forbidden
	o.mu.Unlock()

	if view.Fingerprint != old.Fingerprint {
		o.onEdit(w.work)
	}
	old.Fingerprint = view.Fingerprint
	if (w.Judges() || view.Unreadable() || old.Unreadable()) && (changed || !reflect.DeepEqual(view, old)) {
		o.onVerdict(w.work)
	}
}

// Fingerprint returns the object's fingerprint, which leaves out its status. A
// kind that is mere data is watched by its metadata alone, so there every write counts.
func (o *Objects) Fingerprint(r apis.Resource, obj *unstructured.Unstructured) Fingerprint {
	switch {
	case obj == nil:
		return Fingerprint{}
	case o.opts.Rules.Method(r.GroupVersionKind().GroupKind()).Data:
		return sha256.Sum256([]byte(string(obj.GetUID()) + obj.GetResourceVersion()))
	}
	fields := maps.Clone(obj.Object)
	if r.HasStatus {
		delete(fields, "status")
	}
	annotations := obj.GetAnnotations()
	delete(annotations, corev1.LastAppliedConfigAnnotation) // A watch leaves it out.
	metadata, _ := fields["metadata"].(map[string]any)
	metadata = maps.Clone(metadata)
	for _, field := range []string{"resourceVersion", "managedFields", "annotations"} {
		delete(metadata, field)
	}
	fields["metadata"] = metadata
	if len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	raw, _ := json.Marshal(fields) // It was decoded from JSON.
	return sha256.Sum256(raw)
}
