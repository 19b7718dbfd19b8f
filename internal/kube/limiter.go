package kube

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// A limiter is a semaphore that bounds the requests in flight. A nil limiter allows any number.
type limiter chan struct{}

// A limitedTransport carries a Conn's limiter to the Conns that are made from its Config.
type limitedTransport struct {
	http.RoundTripper
	limiter limiter
}

// An unsentError is the error of a request that was still waiting for the limiter.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

func isUnsent(err error) bool { return errors.As(err, new(unsentError)) }

// acquire waits for a free slot. The first call of release, with the request's
// error, frees it. A request that got a 429 keeps its slot for as long as the
// server asked, which slows all others down.
func (l limiter) acquire(ctx context.Context) (release func(error), err error) {
	if l == nil {
		return func(error) {}, nil
	}
	select {
	case l <- struct{}{}:
	case <-ctx.Done():
		return nil, unsentError{context.Cause(ctx)}
	}
	var once sync.Once
	return func(err error) {
		once.Do(func() {
			if apierrors.IsTooManyRequests(err) {
				time.AfterFunc(max(RetryAfter(err), time.Second), func() { <-l })
			} else {
				<-l
			}
		})
	}, nil
}
