// Package requeue is the source that enqueues every object of a kind when what
// is known about a need changes.
package requeue

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// minInterval joins the changes that one cause makes in many namespaces.
const minInterval = time.Second

// Queue is a controller's work queue.
type Queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Changes tells when the answer about a need may have changed.
type Changes interface {
	// Changed returns a channel that the next change of any kind closes.
	Changed() <-chan struct{}
	// Revision grows with each change of one of the need's kinds.
	Revision(apis.Need) int
}

// Source implements source.Source.
type Source struct {
	Need    apis.Need
	Changes Changes
	// List is empty, and Read fills a copy of it.
	List client.ObjectList
	Read func(context.Context, client.ObjectList) error
	// Scheme has to know the type of List.
	Scheme *runtime.Scheme
	Log    logr.Logger
}

func (s Source) String() string { return fmt.Sprintf("changes of %s", s.Need) }

// Start reads the revision before any worker runs, so that no change after a
// reconciler's question is missed.
func (s Source) Start(ctx context.Context, queue Queue) error {
	if s.Need == nil || s.List == nil {
		return errors.New("a Requeue takes a need and a list")
	}
	if _, err := apis.KindOf(s.List, s.Scheme); err != nil {
		return fmt.Errorf("requeue on %s: %w", s, err)
	}
	go s.run(ctx, queue, s.Changes.Revision(s.Need))
	return nil
}

func (s Source) run(ctx context.Context, queue Queue, seen int) {
	backoff := kube.Backoff{Longest: 10 * time.Second}
	var failing kube.FailureTimer
	for ctx.Err() == nil {
		changed := s.Changes.Changed()
		current := s.Changes.Revision(s.Need)
		if current == seen {
			select {
			case <-changed:
			case <-ctx.Done():
			}
			continue
		}
		err := s.enqueue(ctx, queue)
		failed := err != nil && !meta.IsNoMatchError(err)
		if failing.Expired(failed) {
			s.Log.Error(err, "Cannot list what to requeue", "needs", s.Need.String())
		}
		if failed {
			kube.Sleep(ctx, backoff.Next(err), nil)
			continue
		}
		seen = current
		backoff.Reset()
		kube.Sleep(ctx, minInterval, nil)
	}
}

func (s Source) enqueue(ctx context.Context, queue Queue) error {
	list, _ := s.List.DeepCopyObject().(client.ObjectList)
	if err := s.Read(ctx, list); err != nil {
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
