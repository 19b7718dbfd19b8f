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

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// maxLag is how long a watch that is behind a list may send nothing.
const maxLag = 500 * time.Millisecond

var (
	// errReadAgain ends a watch that a list has not confirmed.
	errReadAgain = errors.New("the watch is behind")
	errSinkDone  = errors.New("the sink wants no more")
)

type event struct {
	kind   watch.EventType
	object *metav1.PartialObjectMetadata
}

// A check is a list that a running watch is held against. To replace the
// objects with the list would lose the events that are still on their way.
type check struct {
	asked   time.Time
	objects []*metav1.PartialObjectMetadata
	version string
	err     error
	// behind has what the list says where the watch says otherwise; nil for an object that is gone.
	behind objects
}

// watch goes on until it fails. It answers a Refresh with a check.
func (f *Watcher) watch(ctx context.Context, present apis.Result) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	events, ended, listed := make(chan event), make(chan error, 1), make(chan *check, 1)
	// reached belongs to the stream until it has ended. seen is the version of the last event.
	reached, seen := f.version, f.version
	f.version = ""
	running.Go(func() {
		var err error
		reached, err = f.conn.FollowMetadata(ctx, f.collection(), f.spec.Filter, reached, func(kind watch.EventType, obj *metav1.PartialObjectMetadata) {
			select {
			case events <- event{kind, obj}:
			case <-ctx.Done():
			}
		})
		ended <- err
	})

	// refresh is nil while a check is under way, and c is set once that has its list.
	refresh := f.refresh
	var c *check
	for {
		var silent <-chan time.Time
		switch {
		case c == nil:
		case c.met(seen):
			if !f.sink.Status(Status{Result: present, RequestedAt: c.asked}) {
				return errSinkDone
			}
			refresh, c = f.refresh, nil
		default:
			silent = time.After(maxLag)
		}
		select {
		case e := <-events:
			seen = e.object.ResourceVersion
			f.take(e)
			c.note(f.known, NameOf(e.object))
		case <-refresh:
			refresh = nil
			running.Go(func() { listed <- f.list(ctx) })
		case c = <-listed:
			if isSilence(c.err) {
				return c.err
			} else if c.err != nil {
				return errReadAgain
			}
			c.behind = f.known.unlike(c.objects)
		case <-silent:
			return errReadAgain
		case err := <-ended:
			if refresh == nil {
				f.Refresh()
			} else if errors.Is(err, kube.ErrEndedEarly) {
				// A load balancer does this, and so does a server when a CRD has changed. Discovery tells them apart.
				f.version = reached
			}
			return err
		}
	}
}

func (f *Watcher) take(e event) {
	if prepare(e.object, f.spec.Cluster, f.resource); e.kind == watch.Deleted {
		f.known.remove(e.object, f.tell)
	} else {
		f.known.put(e.object, f.tell)
	}
}

func (f *Watcher) list(ctx context.Context) *check {
	c := &check{asked: time.Now()}
	c.objects, c.version, c.err = f.conn.ListMetadata(ctx, f.collection(), f.spec.Filter)
	return c
}

// met reports whether a watch that has seen the version is at least as new as the list.
func (c *check) met(seen string) bool {
	order, err := resourceversion.CompareResourceVersion(seen, c.version)
	return len(c.behind) == 0 || err == nil && order > 0
}

func (c *check) note(known objects, name types.NamespacedName) {
	if c != nil && same(known[name], c.behind[name]) {
		delete(c.behind, name)
	}
}
