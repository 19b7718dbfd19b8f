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
)

// A listWatch wraps an informer's ListerWatcher, and reports each failure to
// its instance. It also retries through an outage itself: the reflector would
// back off for up to a minute, part of it in a sleep that a stop cannot
// interrupt.
type listWatch struct {
	instance *instance
	next     toolscache.ListerWatcherWithContext
	// listed is set by the first list.
	listed atomic.Bool
}

func newListWatch(inst *instance, next toolscache.ListerWatcher) toolscache.ListerWatcher {
	lw := &listWatch{instance: inst, next: toolscache.ToListerWatcherWithContext(next)}
	return &toolscache.ListWatch{ListWithContextFunc: lw.list, WatchFuncWithContext: lw.watch}
}

func (lw *listWatch) list(ctx context.Context, opts metav1.ListOptions) (list runtime.Object, err error) {
	err = lw.retry(ctx, true, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, listTimeout)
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
	watchList := opts.SendInitialEvents != nil
	err = lw.retry(ctx, watchList, func() error {
		ctx, cancel := context.WithCancel(ctx)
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

// retry repeats a request until it succeeds, or fails with an error that the
// reflector has to handle.
func (lw *listWatch) retry(ctx context.Context, isList bool, request func() error) error {
	backoff := kube.Backoff{First: initialBackoff}
	startedAt := time.Now()
	for {
		err := request()
		code := kube.Status(err).Code
		if err == nil || !kube.InTransit(err) && code != http.StatusTooManyRequests && code != http.StatusBadGateway && code != http.StatusServiceUnavailable {
			return err
		}
		// The first request for a new CRD's objects starts its storage, and gets a
		// Retry-After of a second. That is no failure.
		if strings.Contains(err.Error(), "storage is (re)initializing") && time.Since(startedAt) < kube.StartupGrace {
			err = nil
		}
		lw.report(ctx, err, isList)
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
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

// withoutRetries keeps the REST client from waiting out a Retry-After header
// when the body is a Status. The Status holds the same delay, which retry then
// handles.
func withoutRetries(client *http.Client) *http.Client {
	copied := *client
	copied.Transport = retryAfterRemover{client.Transport}
	return &copied
}

type retryAfterRemover struct{ next http.RoundTripper }

func (r retryAfterRemover) RoundTrip(req *http.Request) (*http.Response, error) {
	next := r.next
	if next == nil {
		next = http.DefaultTransport
	}
	resp, err := next.RoundTrip(req)
	if err == nil && strings.HasPrefix(resp.Header.Get("Content-Type"), "application/") {
		resp.Header.Del("Retry-After")
	}
	return resp, err
}
