package livecache

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// openLimit is how long the server may take to accept a watch.
	openLimit = 10 * time.Second
	// listLimit is a little more than the server gives a list itself.
	listLimit = 70 * time.Second
	// firstRetry is about how long a new CRD's storage takes to start.
	firstRetry = 10 * time.Millisecond
)

// A feed stands between an informer and the server, and tells its life of each
// failure. It also waits out an outage itself: the informer would back off for
// up to a minute, part of it in a sleep that a stop cannot interrupt.
type feed struct {
	life *life
	next toolscache.ListerWatcherWithContext
}

func newFeed(l *life, lw toolscache.ListerWatcher) toolscache.ListerWatcher {
	f := &feed{life: l, next: toolscache.ToListerWatcherWithContext(lw)}
	return &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
}

func (f *feed) list(ctx context.Context, opts metav1.ListOptions) (list runtime.Object, err error) {
	err = f.insist(ctx, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, listLimit)
		defer cancel()
		list, err = f.next.ListWithContext(ctx, opts)
		return err
	})
	f.failed(ctx, err)
	return list, err
}

func (f *feed) watch(ctx context.Context, opts metav1.ListOptions) (w watch.Interface, err error) {
	err = f.insist(ctx, func() error {
		ctx, cancel := context.WithCancel(ctx)
		timer := time.AfterFunc(openLimit, cancel)
		opened, err := f.next.WatchWithContext(ctx, opts)
		if late := !timer.Stop(); late && err != nil {
			err = fmt.Errorf("%w within %s", kube.ErrNoAnswer, openLimit)
		}
		if err != nil {
			cancel()
			return err
		}
		w = stoppable{opened, cancel}
		return nil
	})
	switch {
	case err == nil:
		f.life.update(func() { delete(f.life.failures, f) })
	case opts.SendInitialEvents == nil:
		// A server may refuse to stream the first list. The plain list that follows decides.
		f.failed(ctx, err)
	}
	return w, err
}

type stoppable struct {
	watch.Interface
	cancel context.CancelFunc
}

func (s stoppable) Stop() {
	s.Interface.Stop()
	s.cancel()
}

// insist repeats a request until the answer is one that the informer has to act on.
func (f *feed) insist(ctx context.Context, try func() error) error {
	backoff := kube.Backoff{First: firstRetry}
	for began := time.Now(); ; {
		err := try()
		code := kube.Status(err).Code
		if err == nil || !kube.InTransit(err) && code != http.StatusTooManyRequests && code != http.StatusBadGateway && code != http.StatusServiceUnavailable {
			return err
		}
		// The first request for a new CRD's objects starts its storage, and is told to come back in a second.
		if strings.Contains(err.Error(), "storage is (re)initializing") && time.Since(began) < kube.Patience {
			err = nil
		}
		f.failed(ctx, err)
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return ctx.Err()
		}
	}
}

func (f *feed) failed(ctx context.Context, err error) {
	stale := apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
	if err == nil || stale || ctx.Err() != nil {
		return
	}
	f.life.update(func() { f.life.failures[f] = err })
	if apierrors.IsNotFound(err) {
		f.life.informer.cache.kinds.Doubt(f.life.informer.kind)
	}
}

// withoutRetries keeps the REST client from sitting out a Retry-After where the
// body is a Status. That holds the same advice, for insist to weigh.
func withoutRetries(client *http.Client) *http.Client {
	own := *client
	own.Transport = retryAfterRemover{client.Transport}
	return &own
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
