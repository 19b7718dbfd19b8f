package wait

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/superseded"
)

// Step is news about one object for Follow.
type Step struct {
	// Index identifies the object. The Report is in the order in which indexes first appear.
	Index int
	// Item names the object and gives its Action. Until the object is
	// Written its Verdict stands as given; from then on only its Warnings do.
	Item Item
	// Written is what the server returned for the write. Nothing older counts. The object is Superseded
	// if another of its name replaces it, or a deploy tool changes a field that the manager "upyet" has in it.
	Written *unstructured.Unstructured
	// NewGeneration means that the write changed the spec of an object that existed.
	NewGeneration bool
	// Resource is where the object is served, if that is known.
	Resource apis.Resource
}

func (w *waiter) take(step Step, ok bool) {
	w.handedOver = time.Now()
	if !ok {
		w.plan.steps = nil
		return
	}
	e := w.steps[step.Index]
	if e == nil {
		e = &entry{base: step.Item}
		w.steps[step.Index] = e
		w.addRoot(e)
	}
	w.peers[e.peerKey()]--
	e.base, e.resource, e.held = step.Item, step.Resource, step.Written == nil
	w.peers[e.peerKey()]++
	e.kind = kindOf(schema.FromAPIVersionAndKind(e.base.APIVersion, e.base.Kind))
	e.written, e.writtenAt, e.last = step.Written, w.handedOver, step.Written
	w.changed = w.changed || e.base.Action == Created || e.base.Action == Configured
	e.write, e.oldStatus, e.overdueUntil = nil, oldStatus{}, time.Time{}
	if !e.held {
		e.write = superseded.NewWrite(step.Written, kube.FieldManager)
	}
	if settle := w.opts.Settle.Duration; settle > 0 && !e.held && step.NewGeneration && !namesGeneration(step.Written.Object["status"]) {
		e.oldStatus = oldStatus{of: step.Written, until: w.handedOver.Add(settle)}
	}
	if w.changed && !e.held && health.Judge(step.Written, health.Env{}).Reason == health.ProgressDeadlineExceeded {
		e.overdueUntil = w.handedOver.Add(cmp.Or(w.opts.Grace, health.DefaultGrace))
	}
	w.mirror.Enqueue(e)
}

// haltWriter makes the confirmed failures final. The writer is about to give
// up over them, so the report has to show them even if they clear.
func (w *waiter) haltWriter() {
	for _, e := range w.roots {
		if e.standing == stuck {
			e.base, e.held = e.item, true
			w.mirror.Enqueue(e)
		}
	}
	w.plan.halt()
}

// spareOverdue gives the grace period to a Deployment that had missed its
// deadline before this run, which may have brought the ConfigMap that it lacked.
func spareOverdue(e *entry, v health.Verdict, now time.Time) health.Verdict {
	if v.Reason == health.ProgressDeadlineExceeded && now.Before(e.overdueUntil) {
		v.State, v.Recheck = health.NotYet, e.overdueUntil
	}
	return v
}
