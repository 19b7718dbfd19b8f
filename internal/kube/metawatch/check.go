package metawatch

import (
	"context"
	"errors"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube/listwatch"
)

// maxLag is how long a watch that is behind a list may send nothing.
const maxLag = 500 * time.Millisecond

// errCheckFailed ends a watch that a list has not confirmed, or that discovery has outdated.
var errCheckFailed = errors.New("the watch is behind")

type event struct {
	eventType watch.EventType
	object    *metav1.PartialObjectMetadata
}

// A check compares a running watch with a list. To replace the objects with the
// list instead would lose the events that are still on their way.
type check struct {
	requestedAt     time.Time
	objects         []*metav1.PartialObjectMetadata
	resourceVersion string
	err             error
	// pending has the listed state of each object that the watch has not brought
	// to that state yet. It is nil for an object that was not listed.
	pending store
}

// followAndCheck applies a watch's events until it fails. It serves each Refresh with a check.
func (w *Watcher) followAndCheck(ctx context.Context, version string) (reached string, err error) {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	col := w.collection()
	events, ended, listed := make(chan event), make(chan error, 1), make(chan *check, 1)
	var final string // It may be read once ended has delivered.
	running.Go(func() {
		var err error
		open := listwatch.Metadata(w.cluster.conn, col, w.spec.Filter)
		final, err = listwatch.Follow(ctx, open, version, listwatch.FollowOptions{}, func(eventType watch.EventType, obj *metav1.PartialObjectMetadata) {
			if eventType == watch.Bookmark {
				return
			}
			select {
			case events <- event{eventType, obj}:
			case <-ctx.Done():
			}
		})
		ended <- err
	})

	outdated := make(chan struct{})
	if w.mayBeBound() {
		running.Go(func() {
			if w.awaitVersionChange(ctx, col.Resource.Version) {
				close(outdated)
			}
		})
	}

	// refresh is nil while a check is under way, and c is set once that has its list.
	refresh, lastEvent := w.refresh, version
	var c *check
	for {
		var stalled <-chan time.Time
		switch {
		case c == nil:
		case c.passed(lastEvent):
			if err := w.report(ctx, Status{Result: w.served, RequestedAt: c.requestedAt}); err != nil {
				return "", err
			}
			refresh, c = w.refresh, nil
		default:
			stalled = time.After(maxLag)
		}
		select {
		case e := <-events:
			lastEvent = e.object.ResourceVersion
			w.apply(e)
			if c != nil {
				c.observe(w.objects, NameOf(e.object))
			}
		case <-refresh:
			refresh = nil
			running.Go(func() {
				c := &check{requestedAt: time.Now()}
				c.objects, c.resourceVersion, c.err = w.cluster.conn.ListMetadata(ctx, col, w.spec.Filter)
				listed <- c
			})
		case c = <-listed:
			if isTimeout(c.err) {
				return "", c.err
			}
			if c.err != nil {
				return "", errCheckFailed
			}
			c.pending = w.objects.diff(c.objects)
		case <-stalled:
			return "", errCheckFailed
		case <-outdated:
			return "", errCheckFailed
		case err := <-ended:
			if refresh == nil {
				w.Refresh() // The next list has to serve the one that this check was for.
				return "", err
			}
			return final, err
		}
	}
}

func (w *Watcher) apply(e event) {
	w.cluster.annotate(e.object, w.served.Resource)
	if e.eventType == watch.Deleted {
		w.objects.remove(e.object, w.emit)
	} else {
		w.objects.put(e.object, w.emit)
	}
}

// passed reports whether a watch whose last event has that resource version is at least as new as the list.
func (c *check) passed(lastEvent string) bool {
	order, err := resourceversion.CompareResourceVersion(lastEvent, c.resourceVersion)
	return len(c.pending) == 0 || err == nil && order > 0
}

// observe records that the watch has changed the named object.
func (c *check) observe(current store, name types.NamespacedName) {
	if sameVersion(current[name], c.pending[name]) {
		delete(c.pending, name)
	}
}
