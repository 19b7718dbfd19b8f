package applier

import (
	"cmp"
	"fmt"
	"sync"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/wait"
)

// An externalWait is the wait for one dependency that the run's own wait leaves
// out. All objects that are waiting for that dependency share it.
//
// Different dependencies do not share an observer. A verdict is confirmed by
// reading all of an observer's objects again, so each would repeat the others' reads.
type externalWait struct {
	// done is closed once available is set.
	done      chan struct{}
	available bool

	mu          sync.Mutex
	latest      *wait.Item
	subscribers []func(wait.Item)
}

// awaitExternal waits for such a dependency, and reports whether it is available. why says how it is left out.
func (r *run) awaitExternal(n *node, ref object.Ref, why string) bool {
	if r.opts.Wait.Once {
		return true
	}
	message := fmt.Sprintf("waits for %s, which is %s", ref, why)
	r.markWaiting(n, message)
	ref.Namespace = cmp.Or(ref.Namespace, n.Ref.Namespace)
	w := r.joinExternalWait(ref)
	w.subscribe(func(item wait.Item) {
		v := notYet(WaitingForDependency, message+": "+item.Message)
		v.Causes = item.Causes
		if item.State == health.Failed || item.State == health.Unknown {
			v.State = item.State
		}
		r.reportUnwritten(n, v, wait.NotApplied, false)
	})
	<-w.done
	return w.available
}

// joinExternalWait returns the running wait for the dependency, which it starts if there is none.
func (r *run) joinExternalWait(ref object.Ref) *externalWait {
	r.mu.Lock()
	defer r.mu.Unlock()
	w := r.externalWaits[ref]
	if w == nil {
		w = &externalWait{done: make(chan struct{})}
		r.externalWaits[ref] = w
		r.writers.Go(func() { r.runExternalWait(ref, w) })
	}
	return w
}

func (r *run) runExternalWait(ref object.Ref, w *externalWait) {
	defer close(w.done)
	opts := r.opts.Wait
	opts.Timeout, opts.Strict, opts.Skip, opts.OnDrop, opts.OnChange = 0, false, nil, nil, w.publish
	report, err := wait.Until(r.waitCtx, r.conn.Config(), []wait.Target{wait.Object(ref.Kind.WithVersion(""), ref.Namespace, ref.Name)}, opts)
	w.available = err == nil && report.ExitCode == wait.ExitOK
	if err == nil && !w.available {
		w.publish(wait.Event{Item: report.Items[0]}) // Only the report is sure to have the logs.
		r.stopWaiting()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.externalWaits, ref) // An object that comes later needs a verdict of its own time.
}

// subscribe calls notify with the dependency's latest item, if there is one, and with each later one.
func (w *externalWait) subscribe(notify func(wait.Item)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.subscribers = append(w.subscribers, notify)
	if w.latest != nil {
		notify(*w.latest)
	}
}

func (w *externalWait) publish(e wait.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest = &e.Item
	for _, notify := range w.subscribers {
		notify(e.Item)
	}
}
