package livecache

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// watchOpenTimeout is how long the server may take to accept a watch.
	watchOpenTimeout = 10 * time.Second
	// listTimeout is a little more than the server's own timeout for a list.
	listTimeout = 70 * time.Second
	// initialBackoff is about how long a new CRD's storage takes to start.
	initialBackoff = 10 * time.Millisecond
	// forbiddenRetryPeriod is how often a list that RBAC forbids is tried again.
	forbiddenRetryPeriod = 5 * time.Second
)

// A listWatch wraps an informer's ListerWatcher, and reports each failure to
// its instance. It also retries through an outage or a 403 itself: the
// reflector would back off for up to a minute, part of it in a sleep that a
// stop cannot interrupt.
type listWatch struct {
	instance *instance
	next     toolscache.ListerWatcherWithContext
	// listed is set by the first list.
	listed atomic.Bool

	// These are guarded by the informer's lock.

	// namespace is empty for the whole cluster, and until the first request.
	namespace string
	synced    bool
	// failure is nil unless the last request failed.
	failure *failure
}

func (lw *listWatch) list(ctx context.Context, opts metav1.ListOptions) (list runtime.Object, err error) {
	err = lw.retry(ctx, plainList, func() (err error) {
		ctx, cancel := context.WithTimeout(lw.withSelf(ctx), listTimeout)
		defer cancel()
		list, err = lw.next.ListWithContext(ctx, opts)
		return err
	})
	if err == nil {
		lw.instance.clearFailure(lw, true)
		lw.relisted()
	}
	lw.report(ctx, err, true)
	return list, err
}

func (lw *listWatch) watch(ctx context.Context, opts metav1.ListOptions) (w watch.Interface, err error) {
	watchList, kind := opts.SendInitialEvents != nil, plainWatch
	if watchList {
		kind = streamingList
	}
	err = lw.retry(ctx, kind, func() error {
		ctx, cancel := context.WithCancel(lw.withSelf(ctx))
		timer := time.AfterFunc(watchOpenTimeout, cancel)
		opened, err := lw.next.WatchWithContext(ctx, opts)
		timedOut := !timer.Stop()
		if timedOut && err != nil {
			err = fmt.Errorf("%w within %s", kube.ErrNoAnswer, watchOpenTimeout)
		}
		if err != nil {
			cancel()
			return err
		}
		w = cancelingWatch{opened, cancel}
		return nil
	})
	switch {
	case err == nil:
		lw.instance.clearFailure(lw, false)
		if watchList {
			lw.relisted()
		}
	case !watchList:
		// A server may reject a streaming list. Only the error of the plain list that follows counts.
		lw.report(ctx, err, false)
	}
	return w, err
}

// relisted invalidates the kind on every list but the first. While no watch was
// open, it may have been reinstalled with another mapping at the same URL.
func (lw *listWatch) relisted() {
	if lw.listed.Swap(true) {
		lw.invalidateKind()
	}
}

func (lw *listWatch) invalidateKind() {
	lw.instance.informer.cache.kinds.Invalidate(lw.instance.informer.kind)
}

type cancelingWatch struct {
	watch.Interface
	cancel context.CancelFunc
}

func (w cancelingWatch) Stop() {
	w.Interface.Stop()
	w.cancel()
}

type requestKind int

const (
	plainList requestKind = iota
	streamingList
	plainWatch
)

// retry repeats a request until it succeeds, or fails with an error that the
// reflector has to handle.
func (lw *listWatch) retry(ctx context.Context, kind requestKind, request func() error) error {
	backoff := kube.Backoff{First: initialBackoff}
	startedAt := time.Now()
	for {
		err := request()
		code := kube.Status(err).Code
		forbidden := code == http.StatusForbidden && kind != streamingList
		if err == nil || !forbidden && !kube.InTransit(err) && code != http.StatusTooManyRequests && code != http.StatusBadGateway && code != http.StatusServiceUnavailable {
			return err
		}
		// The first request for a new CRD's objects starts its storage, and gets a
		// Retry-After of a second. That is no failure.
		if strings.Contains(err.Error(), "storage is (re)initializing") && time.Since(startedAt) < kube.StartupGrace {
			err = nil
		}
		lw.report(ctx, err, kind != plainWatch)
		delay := backoff.Next(err)
		// The reflector gets a lasting 403 once, for its error handler. It gets that
		// of a watch each time, as its lists are then all that keeps the cache current.
		if lasting, first := lw.instance.takeRefusal(lw); forbidden && lasting {
			if first || kind == plainWatch {
				return err
			}
			delay = forbiddenRetryPeriod
		}
		if !kube.Sleep(ctx, delay, nil) {
			return ctx.Err()
		}
	}
}

// report records a failed request, unless its resource version was stale or it was canceled.
func (lw *listWatch) report(ctx context.Context, err error, isList bool) {
	stale := apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
	if err == nil || stale || ctx.Err() != nil {
		return
	}
	lw.instance.recordFailure(lw, err, isList)
	if apierrors.IsNotFound(err) {
		lw.invalidateKind()
	}
}
