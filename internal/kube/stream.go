package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"k8s.io/client-go/rest"
	kjson "sigs.k8s.io/json"
)

func fetch[T any](ctx context.Context, c *Conn, req *rest.Request) (doc T, err error) {
	err = c.stream(ctx, req, 0, func(body io.Reader) error {
		data, err := io.ReadAll(body)
		if err == nil {
			doc, err = decode[T](data)
		}
		return err
	})
	return doc, err
}

func decode[T any](data []byte) (doc T, err error) {
	if kjson.UnmarshalCaseSensitivePreserveInts(data, &doc) != nil {
		return doc, ErrMalformed
	}
	return doc, nil
}

// stream passes a response's body to consume. It times out when no byte comes,
// so a long response over a slow link is fine. idleTimeout is added to that
// timeout, and is zero except for a watch.
func (c *Conn) stream(ctx context.Context, req *rest.Request, idleTimeout time.Duration, consume func(io.Reader) error) (err error) {
	release, err := c.limiter.acquire(ctx)
	if err != nil {
		return err
	}
	defer func() { release(err) }()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(c.readTimeout, func() { cancel(fmt.Errorf("%w within %s", ErrNoAnswer, c.readTimeout)) })
	defer timer.Stop()

	body, err := req.Stream(context.WithValue(ctx, readTimerKey{}, readTimer{timer, c.readTimeout}))
	if err == nil {
		defer func() { _ = body.Close() }()
		if idleTimeout > 0 {
			release(nil) // An accepted watch is no longer in flight.
		}
		err = consume(readerFunc(func(p []byte) (int, error) {
			timer.Reset(idleTimeout + c.readTimeout)
			defer timer.Stop() // Time that the consumer takes is not the server's.
			return body.Read(p)
		}))
	}
	return withCause(ctx, err)
}

// withCause replaces the transport's various errors for a cancelled request with the context's cause.
func withCause(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil && !errors.Is(err, errPluginHangs) {
		return context.Cause(ctx)
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
