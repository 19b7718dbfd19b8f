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
	// listed is set by the first full read.
	listed atomic.Bool
}

func newFeed(l *life, lw toolscache.ListerWatcher) toolscache.ListerWatcher {
	f := &feed{life: l, next: toolscache.ToListerWatcherWithContext(lw)}
	return &toolscache.ListWatch{ListWithContextFunc: f.list, WatchFuncWithContext: f.watch}
}

func (f *feed) list(ctx context.Context, opts metav1.ListOptions) (list runtime.Object, err error) {
	err = f.insist(ctx, true, func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, listLimit)
		defer cancel()
		list, err = f.next.ListWithContext(ctx, opts)
		return err
	})
	if err == nil {
		f.life.recover(f, true)
		f.relisted()
	}
	f.failed(ctx, err, true)
	return list, err
}

func (f *feed) watch(ctx context.Context, opts metav1.ListOptions) (w watch.Interface, err error) {
	streamsList := opts.SendInitialEvents != nil
	err = f.insist(ctx, streamsList, func() error {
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
		if f.life.recover(f, false); streamsList {
			f.relisted()
		}
	case !streamsList:
		// A server may refuse to stream the first list. The plain list that follows decides.
		f.failed(ctx, err, false)
	}
	return w, err
}

// relisted doubts the kind after a gap, in which it may have come back in another shape at the same URL.
func (f *feed) relisted() {
	if f.listed.Swap(true) {
		f.doubt()
	}
}

func (f *feed) doubt() { f.life.informer.cache.kinds.Doubt(f.life.informer.kind) }

type stoppable struct {
	watch.Interface
	cancel context.CancelFunc
}

func (s stoppable) Stop() {
	s.Interface.Stop()
	s.cancel()
}

// insist repeats a request until the answer is one that the informer has to act on.
func (f *feed) insist(ctx context.Context, ofList bool, try func() error) error {
	backoff := kube.Backoff{First: firstRetry}
	for began := time.Now(); ; {
		err := try()
		code := kube.Status(err).Code
		if err == nil || !kube.InTransit(err) && code != http.StatusTooManyRequests && code != http.StatusBadGateway && code != http.StatusServiceUnavailable {
			return err
		}
		// The first request for a new CRD's objects starts its storage, and is told to come back in a second.
		if strings.Contains(err.Error(), "storage is (re)initializing") && time.Since(began) < kube.StartupGrace {
			err = nil
		}
		f.failed(ctx, err, ofList)
		if !kube.Sleep(ctx, backoff.Next(err), nil) {
			return ctx.Err()
		}
	}
}

func (f *feed) failed(ctx context.Context, err error, ofList bool) {
	stale := apierrors.IsResourceExpired(err) || apierrors.IsGone(err) || apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge)
	if err == nil || stale || ctx.Err() != nil {
		return
	}
	f.life.fail(f, err, ofList)
	if apierrors.IsNotFound(err) {
		f.doubt()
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
