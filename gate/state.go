package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// State is the need's state by the latest look, with no I/O. It is Unknown
// before the first answer, and during an outage.
func (m *Manager) State(need apis.Need) apis.State {
	state, _ := m.kinds.Follow(need)
	return state
}

// Result is State for one kind, with the reason and the best served version.
func (m *Manager) Result(kind apis.Kind) apis.Result {
	_, views := m.kinds.Follow(kind)
	return views[0].Latest
}

// Requeue is a source for WatchesRawSource. Whenever the Result of one of the
// need's kinds changes, it enqueues every object of the list's type. It
// reads them from the cache, so give the list in the form that the controller
// watches: typed, unstructured or metadata only.
func (m *Manager) Requeue(need apis.Need, list client.ObjectList) source.Source {
	return requeue{m, need, list}
}

type requeue struct {
	manager *Manager
	need    apis.Need
	list    client.ObjectList
}

func (r requeue) String() string { return fmt.Sprintf("changes of %s", r.need) }

// Start notes the revision before any worker runs, so that no change after a reconciler's query is missed.
func (r requeue) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	if r.need == nil || r.list == nil {
		return errors.New("a Requeue takes a need and a list")
	}
	if _, err := r.manager.GetClient().GroupVersionKindFor(r.list); err != nil {
		return fmt.Errorf("requeue on %s: %w", r, err)
	}
	seen := r.revision()
	go func() {
		backoff := kube.Backoff{Longest: 10 * time.Second}
		var failing kube.FailureTimer
		for r.manager.until(ctx, func() bool { return r.revision() != seen }) {
			now := r.revision()
			err := r.enqueue(ctx, queue)
			failed := err != nil && !meta.IsNoMatchError(err)
			if failing.Expired(failed) {
				r.manager.GetLogger().WithName("gate").Error(err, "Cannot list what to requeue", "needs", r.need.String())
			}
			if failed {
				kube.Sleep(ctx, backoff.Next(err), nil)
				continue
			}
			seen = now
			backoff.Reset()
		}
	}()
	return nil
}

func (r requeue) revision() (sum int) {
	_, views := r.manager.kinds.Follow(r.need)
	for _, v := range views {
		sum += v.Revision
	}
	return sum
}

func (r requeue) enqueue(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	list, _ := r.list.DeepCopyObject().(client.ObjectList)
	if err := r.manager.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return err
	}
	return meta.EachListItem(list, func(item runtime.Object) error {
		obj, err := meta.Accessor(item)
		if err == nil {
			queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: obj.GetNamespace(), Name: obj.GetName()}})
		}
		return err
	})
}

// until tries again whenever what is known changes. It reports false once ctx has ended.
func (m *Manager) until(ctx context.Context, holds func() bool) bool {
	for ctx.Err() == nil {
		changed := m.kinds.Changed()
		if holds() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}
