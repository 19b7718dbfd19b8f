// Package metawatch follows the metadata of one resource on one cluster, in
// whichever version the cluster serves it. It never reports an object as
// deleted because the cluster could not be asked.
package metawatch

import (
	"context"
	"errors"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

const (
	// steadyWatch is how long a watch must last to count as having worked.
	steadyWatch = time.Second
	// poll is the gap between lists where watching is refused.
	poll = 5 * time.Second
	// lagTries is how many lists may get 404 before that is more than discovery lagging behind a CRD.
	lagTries = 4
)

// Spec says what to follow.
type Spec struct {
	// Cluster is the name that the objects are annotated with.
	Cluster  string
	Resource schema.GroupResource
	// Namespace is empty for all, and is ignored for a resource that has none.
	Namespace string
	Filter    kube.Filter
}

// Status is Present while the objects are current, Absent if the cluster does
// not serve the resource, and Unknown while they may be stale.
type Status struct {
	apis.Result
	// RequestedAt is when the read that led to it began. It is zero if a watch only went on.
	RequestedAt time.Time
}

// Sink takes a feed's news, from one goroutine.
type Sink interface {
	// Change takes objects that nobody may modify.
	Change(Change)
	// Status follows each read, and its changes. It returns false to end the feed.
	Status(Status) bool
}

// Watcher is one resource on one cluster.
type Watcher struct {
	conn    *kube.Conn
	spec    Spec
	refresh chan struct{}

	// The rest belongs to Run.
	sink    Sink
	tracker *discovery.Tracker
	known   objects
	// resource and version say where a watch can go on. The version is empty if it takes a list.
	resource apis.Resource
	version  string
	misses   int
}

// New sends nothing.
func New(conn *kube.Conn, spec Spec) *Watcher {
	return &Watcher{conn: conn, spec: spec, refresh: make(chan struct{}, 1), known: objects{}}
}

// Refresh has everything read again, as a silent watch looks like one with no news. It does not block.
func (f *Watcher) Refresh() {
	select {
	case f.refresh <- struct{}{}:
	default:
	}
}

// Run returns when ctx ends or the sink says so, with its goroutines gone. Call it once.
func (f *Watcher) Run(ctx context.Context, sink Sink) {
	client, err := apis.NewClient(f.conn.Config(), apis.Options{Namespaces: []string{f.spec.Namespace}})
	if strings.HasSuffix(strings.TrimRight(f.conn.Config().Host, "/"), "/clusters/*") {
		err = discovery.MarkUnusable(errors.New("it is a wildcard over many clusters, whose equal names would collide; name those clusters instead"))
	}
	if err != nil {
		sink.Status(Status{Result: discovery.Failure(err), RequestedAt: time.Now()})
		return
	}
	f.sink, f.tracker = sink, discovery.Start(ctx, client)
	defer f.tracker.Stop()

	var backoff kube.Backoff
	for since := time.Now(); ; {
		answer, answered := f.discover(ctx, since)
		status := f.read(ctx, answer)
		lagging := f.misses > 0 && f.misses < lagTries
		if ctx.Err() != nil || !lagging && !sink.Status(status) {
			return
		}

		var delay time.Duration
		switch {
		case answer.State != apis.Present:
			// The tracker knows best when to ask again.
			select {
			case <-ctx.Done():
			case <-answered:
				continue
			case <-f.refresh:
			}
		case status.State != apis.Present:
			delay = backoff.Next(status.Err)
		default:
			began := time.Now()
			err := f.watch(ctx, status.Result)
			if time.Since(began) > steadyWatch {
				backoff.Reset()
			}
			switch {
			case errors.Is(err, errSinkDone):
				return
			case errors.Is(err, errReadAgain), ctx.Err() != nil:
			case kube.Classify(err).IsPermanent():
				delay = poll
			case isSilence(err):
				// It has been silent for as long as a read may be, so there is no need to hear that twice.
				if !sink.Status(Status{Result: discovery.Failure(err), RequestedAt: began}) {
					return
				}
			default:
				delay = backoff.Next(err)
			}
		}
		if !f.pause(ctx, delay) {
			return
		}
		since = time.Now()
	}
}

// pause is cut short by a Refresh, which the read that follows then serves.
func (f *Watcher) pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-f.refresh:
		f.version = ""
	case <-timer.C:
	}
	return ctx.Err() == nil
}

// discover gives an answer that was asked for since then, and a channel that the next one closes.
func (f *Watcher) discover(ctx context.Context, since time.Time) (discovery.Answer, <-chan struct{}) {
	kind := apis.Kind{Group: f.spec.Resource.Group, Kind: f.spec.Resource.Resource}
	f.tracker.Recheck(kind, since)
	for {
		answered := f.tracker.Answered()
		if answer := f.tracker.Get(kind)[0]; !answer.Asked.Before(since) {
			return answer, answered
		}
		select {
		case <-answered:
		case <-ctx.Done():
			return discovery.Unanswered(since), answered
		}
	}
}

// read brings the objects up to date, unless a watch can go on where it ended.
func (f *Watcher) read(ctx context.Context, answer discovery.Answer) Status {
	status := Status{Result: answer.Result, RequestedAt: answer.Asked}
	if answer.State == apis.Present && f.version != "" && answer.Resource.Version == f.resource.Version {
		status.RequestedAt = time.Time{}
		return status
	}
	misses := f.misses
	f.version, f.misses = "", 0
	if answer.State == apis.Unknown {
		return status
	}
	var listed []*metav1.PartialObjectMetadata
	if answer.State == apis.Present {
		var err error
		f.resource = answer.Resource
		if listed, f.version, err = f.conn.ListMetadata(ctx, f.collection(), f.spec.Filter); err != nil {
			if apierrors.IsNotFound(err) {
				f.misses = misses + 1
			}
			status.Result = discovery.Failure(err)
			return status
		}
	}
	for _, obj := range listed {
		prepare(obj, f.spec.Cluster, f.resource)
	}
	f.known.replace(listed, f.tell)
	return status
}

func isSilence(err error) bool {
	return errors.Is(err, kube.ErrNoAnswer) || utilnet.IsHTTP2ConnectionLost(err)
}

func (f *Watcher) tell(event watch.EventType, obj *metav1.PartialObjectMetadata) {
	f.sink.Change(Change{event, obj, f.resource.GroupVersionKind().GroupKind()})
}

func (f *Watcher) collection() kube.Collection {
	col := kube.Collection{Resource: f.resource.GroupVersionResource()}
	if f.resource.Namespaced {
		col.Namespace = f.spec.Namespace
	}
	return col
}
