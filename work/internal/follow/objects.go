// Package follow tells each Work when something on the member that it rests on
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
	opts wait.Options
	// judged and edited get a Work's name. They must not block.
	judged, edited func(work string)
	subjects       chan wait.Subject

	mu      sync.Mutex
	last    int
	watches map[int]*Watch
}

// Watch is one object that is followed for one Work.
type Watch struct {
	objects *Objects
	work    string
	// subject has no Since, which would keep the object in memory.
	subject wait.Subject
	view    View
}

// View is the latest that is known of an object.
type View struct {
	// Seen is false until there is a Verdict.
	Seen       bool
	Verdict    health.Verdict
	Generation int64
	// Fingerprint stays as it was while the object cannot be read.
	Fingerprint Fingerprint
}

// Unreadable reports an object of which it is not known how it is now.
func (v View) Unreadable() bool { return v.Seen && v.Verdict.State == health.Unknown }

// NewObjects calls judged when a View's verdict or generation has changed, and edited when its fingerprint has.
func NewObjects(opts wait.Options, judged, edited func(work string)) *Objects {
	return &Objects{opts: opts, judged: judged, edited: edited, subjects: make(chan wait.Subject, 256), watches: map[int]*Watch{}}
}

// Run follows until ctx ends.
func (o *Objects) Run(ctx context.Context, cfg *rest.Config) error {
	return wait.Monitor(ctx, cfg, o.subjects, o.see, o.opts)
}

// Watch starts following a subject, whose Index it sets.
func (o *Objects) Watch(ctx context.Context, work string, s wait.Subject) *Watch {
	w := &Watch{objects: o, work: work, view: View{Fingerprint: o.Fingerprint(s.Resource, s.Since)}}
	o.mu.Lock()
	o.last++
	s.Index = o.last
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

// View gives the latest. A nil Watch has seen nothing.
func (w *Watch) View() View {
	if w == nil {
		return View{}
	}
	w.objects.mu.Lock()
	defer w.objects.mu.Unlock()
	return w.view
}

// Judges reports a watch that gives verdicts, and not just changes.
func (w *Watch) Judges() bool { return w != nil && !w.subject.Unjudged }

func (o *Objects) see(s wait.Sighting) {
	o.mu.Lock()
	w := o.watches[s.Index]
	o.mu.Unlock()
	if w == nil {
		return
	}
	was := w.View()
	now := was
	now.Seen, now.Verdict = true, s.Item.Verdict
	if s.Object != nil {
		now.Generation = s.Object.GetGeneration()
	}
	if s.Object != nil || !now.Unreadable() {
		now.Fingerprint = o.Fingerprint(w.subject.Resource, s.Object)
	}
	o.mu.Lock()
	w.view = now
	o.mu.Unlock()

	if now.Fingerprint != was.Fingerprint {
		o.edited(w.work)
	}
	if was.Fingerprint = now.Fingerprint; (w.Judges() || now.Unreadable() || was.Unreadable()) && !reflect.DeepEqual(now, was) {
		o.judged(w.work)
	}
}

// Fingerprint leaves out what a controller reports. Data is watched by its metadata alone, so there every write counts.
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
	if fields["metadata"] = metadata; len(annotations) > 0 {
		metadata["annotations"] = annotations
	}
	raw, _ := json.Marshal(fields) // It was decoded from JSON.
	return sha256.Sum256(raw)
}
