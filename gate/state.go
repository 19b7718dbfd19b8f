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

// State returns the need's state from the latest discovery result, with no I/O.
// It is Unknown before the first result, and during an outage.
func (m *Manager) State(need apis.Need) apis.State {
	state, _ := m.kinds.Follow(need)
	return state
}

// Result is like State for one kind, and adds the reason and the best served version.
func (m *Manager) Result(kind apis.Kind) apis.Result {
	_, statuses := m.kinds.Follow(kind)
	return statuses[0].Latest
}

// Requeue returns a source for WatchesRawSource. Whenever the Result of one of
// the need's kinds changes, it enqueues every object of the list's type. It
// reads them from the cache, so pass the list in the form that the controller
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

// Start reads the revision before any worker runs, so that no change after a
// reconciler's call of State is missed.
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
		for r.manager.waitFor(ctx, func() bool { return r.revision() != seen }) {
			current := r.revision()
			err := r.enqueue(ctx, queue)
			failed := err != nil && !meta.IsNoMatchError(err)
			if failing.Expired(failed) {
				r.manager.GetLogger().WithName("gate").Error(err, "Cannot list what to requeue", "needs", r.need.String())
			}
			if failed {
				kube.Sleep(ctx, backoff.Next(err), nil)
				continue
			}
			seen = current
			backoff.Reset()
		}
	}()
	return nil
}

func (r requeue) revision() (sum int) {
	_, statuses := r.manager.kinds.Follow(r.need)
	for _, status := range statuses {
		sum += status.Revision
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

// waitFor blocks until the condition is true, and evaluates it whenever a
// kind's status changes. It returns false if ctx ends first.
func (m *Manager) waitFor(ctx context.Context, condition func() bool) bool {
	for ctx.Err() == nil {
		changed := m.kinds.Changed()
		if condition() {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return false
}
