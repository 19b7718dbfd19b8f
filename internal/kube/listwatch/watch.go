package listwatch

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// shortTimeout is the least that a watch request lasts. Renewing it this often
	// bounds how long a proxy can swallow a stream while it answers pings.
	shortTimeout = 30 * time.Second
	// longTimeout replaces it for a LongLived watch.
	longTimeout = 10 * time.Minute
	// bookmarkInterval is a little more than the server leaves between bookmarks.
	bookmarkInterval = 70 * time.Second
)

// ErrClosedEarly means that the server closed a watch cleanly, but before its
// timeout. A load balancer does this, and so does a server that shuts down or
// whose CRD has changed.
var ErrClosedEarly = errors.New("the API server ended the watch early")

// WatchFunc sends one watch request, as kube.Conn.Watch does.
type WatchFunc[T metav1.Object] func(ctx context.Context, opts kube.WatchOptions, handle func(watch.EventType, T) bool) error

// Objects returns the WatchFunc for the objects in a collection.
func Objects(conn *kube.Conn, col kube.Collection, f kube.Filter) WatchFunc[*unstructured.Unstructured] {
	return func(ctx context.Context, opts kube.WatchOptions, handle func(watch.EventType, *unstructured.Unstructured) bool) error {
		return conn.Watch(ctx, col, f, opts, handle)
	}
}

// Metadata returns the WatchFunc for the metadata of the objects in a collection.
func Metadata(conn *kube.Conn, col kube.Collection, f kube.Filter) WatchFunc[*metav1.PartialObjectMetadata] {
	return func(ctx context.Context, opts kube.WatchOptions, handle func(watch.EventType, *metav1.PartialObjectMetadata) bool) error {
		return conn.WatchMetadata(ctx, col, f, opts, handle)
	}
}

// FollowOptions say when Follow renews a watch.
type FollowOptions struct {
	// LongLived sends as few requests as it can, for a collection that rarely
	// changes. A swallowed stream is then noticed by its missing bookmarks.
	LongLived bool
	// RenewEarlyClose also renews a watch that the server closed before its
	// timeout, unless it did so at once.
	RenewEarlyClose bool
}

// Follow calls handle for each event after resourceVersion, bookmarks included,
// and renews the watch whenever it times out. It returns the version that it
// reached and the error that ended it, which is never nil.
func Follow[T metav1.Object](ctx context.Context, open WatchFunc[T], resourceVersion string, opts FollowOptions, handle func(watch.EventType, T)) (string, error) {
	for {
		request, started := newRequest(resourceVersion, opts.LongLived), time.Now()
		err := open(ctx, request, func(event watch.EventType, obj T) bool {
			resourceVersion = obj.GetResourceVersion()
			handle(event, obj)
			return true
		})
		lasted := time.Since(started)
		switch {
		case opts.LongLived && errors.Is(err, kube.ErrNoAnswer) && lasted > bookmarkInterval:
			// The stream was swallowed, or this server sends no bookmarks. A new one loses nothing.
		case err != nil:
			return resourceVersion, err
		case opts.RenewEarlyClose && lasted >= stableAfter:
		case lasted < request.Timeout:
			return resourceVersion, ErrClosedEarly
		}
	}
}

// Until watches from resourceVersion, and returns nil once done accepts an event.
// It never lists, so it can replay changes that have already happened. It retries
// until ctx ends, the server no longer has that history, or an error is permanent.
func Until[T metav1.Object](ctx context.Context, open WatchFunc[T], resourceVersion string, done func(watch.EventType, T) bool) error {
	var backoff kube.Backoff
	for {
		accepted := false
		err := open(ctx, newRequest(resourceVersion, false), func(event watch.EventType, obj T) bool {
			resourceVersion, accepted = obj.GetResourceVersion(), done(event, obj)
			return !accepted
		})
		switch {
		case accepted:
			return nil
		case err != nil && (apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || kube.Classify(err).IsPermanent()):
			return err
		}
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return ctx.Err()
		}
	}
}

func newRequest(resourceVersion string, longLived bool) kube.WatchOptions {
	if longLived {
		return kube.WatchOptions{ResourceVersion: resourceVersion, Timeout: jitter(longTimeout), IdleTimeout: bookmarkInterval}
	}
	timeout := jitter(shortTimeout)
	return kube.WatchOptions{ResourceVersion: resourceVersion, Timeout: timeout, IdleTimeout: timeout}
}

// jitter adds up to half, so that watches that began together are not renewed together.
func jitter(d time.Duration) time.Duration { return (d + rand.N(d/2)).Truncate(time.Second) }
