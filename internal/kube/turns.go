package kube

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// turns bounds the requests in flight. Nil is no bound.
type turns chan struct{}

// A boundTransport carries the turns to the Conns that are made from a Conn's Config.
type boundTransport struct {
	http.RoundTripper
	turns turns
}

// An unsentError ended a request that was still waiting for its turn.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

func unsent(err error) bool { return errors.As(err, new(unsentError)) }

// take waits for a turn. The first call of end, with the request's error, gives it back.
// A request that got a 429 keeps its turn for as long as the server asked, which slows all others down.
func (t turns) take(ctx context.Context) (end func(error), err error) {
	if t == nil {
		return func(error) {}, nil
	}
	select {
	case t <- struct{}{}:
	case <-ctx.Done():
		return nil, unsentError{context.Cause(ctx)}
	}
	var once sync.Once
	return func(err error) {
		once.Do(func() {
			if apierrors.IsTooManyRequests(err) {
				time.AfterFunc(max(retryAfter(err), time.Second), func() { <-t })
			} else {
				<-t
			}
		})
	}, nil
}
