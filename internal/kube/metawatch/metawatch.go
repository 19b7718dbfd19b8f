// Package metawatch follows the metadata of one resource on one cluster, in
// whichever version the cluster serves it. It never reports an object as
// deleted because a request failed.
package metawatch

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

const (
	// pollInterval is the time between lists where watching is refused.
	pollInterval = 5 * time.Second
	// maxNotFound is how many lists in a row must get 404 for that to be reported.
	// Fewer may only mean that discovery lags behind a CRD.
	maxNotFound = 4
)

// Spec says what to watch.
type Spec struct {
	Resource schema.GroupResource
	// Namespace is empty for all, and is ignored for a resource that has none.
	Namespace string
	Filter    kube.Filter
}

func (s Spec) kind() apis.Kind { return apis.Kind{Group: s.Resource.Group, Kind: s.Resource.Resource} }

// Status is Present while the objects are current, Absent if the cluster does
// not serve the resource, and Unknown while they may be stale.
type Status struct {
	apis.Result
	// RequestedAt is when the read that led to it began. It is zero if a watch was only resumed.
	RequestedAt time.Time
}

// Handler receives what a Watcher sees, from one goroutine.
type Handler interface {
	// Change is called for each change. The object must not be modified.
	Change(Change)
	// Status is called after each read, and after its changes. It returns false to stop the Watcher.
	Status(Status) bool
}

// Watcher follows one resource on one cluster.
type Watcher struct {
	cluster *Cluster
	spec    Spec
	refresh listwatch.Signal

	// The rest belongs to Run.
	handler Handler
	tracker *apis.Tracker
	objects store
	// served is the last Present result, in whose version the objects are read.
	served apis.Result
	// notFound counts the lists in a row that got 404.
	notFound int
}

// Refresh has everything read again, as a watch that has stalled looks like one
// with no events. It does not block.
func (w *Watcher) Refresh() { w.refresh.Send() }

// Run returns when ctx ends or the handler stops it, with its goroutines gone. Call it once.
func (w *Watcher) Run(ctx context.Context, handler Handler) {
	tracker, release, err := w.cluster.acquireTracker(w.spec)
	if err != nil {
		handler.Status(Status{Result: discovery.Failure(err), RequestedAt: time.Now()})
		return
	}
	defer release()
	w.handler, w.tracker = handler, tracker
	loop := listwatch.Loop{List: w.list, Watch: w.watch, Refresh: w.refresh, WatchHandlesRefresh: true}
	loop.Run(ctx)
}

// list brings the objects up to date, unless the watch can resume in the same API version.
func (w *Watcher) list(ctx context.Context, resumeFrom string) (string, error) {
	answer, _ := discovery.Await(ctx, w.tracker, w.spec.kind(), time.Now(), nil)
	if answer.State == apis.Present && resumeFrom != "" && answer.Resource.Version == w.served.Resource.Version {
		w.served = answer.Result
		return resumeFrom, w.report(ctx, Status{Result: answer.Result})
	}
	answer, err := w.awaitServed(ctx, answer)
	if err != nil {
		return "", err
	}
	w.served = answer.Result

	listed, version, err := w.cluster.conn.ListMetadata(ctx, w.collection(), w.spec.Filter)
	if apierrors.IsNotFound(err) {
		w.notFound++
	} else {
		w.notFound = 0
	}
	switch {
	case w.notFound > 0 && w.notFound < maxNotFound:
		return "", err
	case err != nil:
		return "", errors.Join(w.report(ctx, Status{Result: discovery.Failure(err), RequestedAt: answer.Asked}), err)
	}
	for _, obj := range listed {
		w.cluster.annotate(obj, w.served.Resource)
	}
	w.objects.replace(listed, w.emit)
	return version, w.report(ctx, Status{Result: answer.Result, RequestedAt: answer.Asked})
}

// awaitServed reports each answer until one is Present, and returns that. It
// leaves it to the tracker when to ask again, unless a refresh is requested.
func (w *Watcher) awaitServed(ctx context.Context, answer discovery.Answer) (discovery.Answer, error) {
	for answer.State != apis.Present {
		w.notFound = 0
		if answer.State == apis.Absent {
			w.objects.replace(nil, w.emit)
		}
		if err := w.report(ctx, Status{Result: answer.Result, RequestedAt: answer.Asked}); err != nil {
			return answer, err
		}
		previous := answer.Asked
		refreshed := w.refresh.Interrupt(ctx, func(ctx context.Context) {
			answer, _ = discovery.Await(ctx, w.tracker, w.spec.kind(), previous, func(a discovery.Answer) bool { return a.Asked.After(previous) })
		})
		if refreshed {
			return answer, listwatch.RetryAfter(0)
		}
	}
	return answer, nil
}

// watch follows the objects until that fails, and chooses when to list again.
func (w *Watcher) watch(ctx context.Context, version string) (string, error) {
	started := time.Now()
	reached, err := w.followAndCheck(ctx, version)
	switch {
	case errors.Is(err, listwatch.ErrStop):
	case errors.Is(err, errCheckFailed):
		err = listwatch.RetryAfter(0)
	case kube.Classify(err).IsPermanent():
		err = listwatch.RetryAfter(pollInterval)
	case isTimeout(err):
		// This has already taken a read's timeout, which the handler should not have to wait for twice.
		err = errors.Join(w.report(ctx, Status{Result: discovery.Failure(err), RequestedAt: started}), listwatch.RetryAfter(0))
	}
	return reached, err
}

// report passes a status to the handler. It returns listwatch.ErrStop if the Watcher is to stop.
func (w *Watcher) report(ctx context.Context, status Status) error {
	if ctx.Err() != nil || !w.handler.Status(status) {
		return listwatch.ErrStop
	}
	return nil
}

func (w *Watcher) emit(event watch.EventType, obj *metav1.PartialObjectMetadata) {
	w.handler.Change(Change{event, obj, w.served.Resource.GroupVersionKind().GroupKind()})
}

func (w *Watcher) collection() kube.Collection {
	col := kube.Collection{Resource: w.served.Resource.GroupVersionResource()}
	if w.served.Resource.Namespaced {
		col.Namespace = w.spec.Namespace
	}
	return col
}

// isTimeout reports whether the server stopped sending data, or answering pings.
func isTimeout(err error) bool {
	return errors.Is(err, kube.ErrNoAnswer) || utilnet.IsHTTP2ConnectionLost(err)
}
