package kube

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// loginTimeout is how long a credential plugin may take, as a person may have to log in.
const loginTimeout = 2 * time.Minute

var errPluginHangs = errors.New("getting credentials: the kubeconfig's exec plugin has not finished")

// A readTimer enforces the timeout of a read. The time that a plugin takes does not count.
type readTimer struct {
	timer   *time.Timer
	timeout time.Duration
}

type readTimerKey struct{}

// A pluginTransport lets a request end with its context while a credential
// plugin runs. client-go waits for the plugin whatever the context says, so
// that call is abandoned.
type pluginTransport struct{ next http.RoundTripper }

func (p pluginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	read, timed := ctx.Value(readTimerKey{}).(readTimer)
	if timed {
		read.timer.Reset(loginTimeout)
	}
	var sent atomic.Bool
	req = req.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
		sent.Store(true)
		if timed {
			read.timer.Reset(read.timeout)
		}
	}}))

	type result struct {
		resp *http.Response
		err  error
	}
	done := make(chan result)
	go func() {
		resp, err := p.next.RoundTrip(req)
		select {
		case done <- result{resp, err}:
		case <-ctx.Done():
			if err == nil {
				_ = resp.Body.Close()
			}
		}
	}()
	select {
	case r := <-done:
		return r.resp, r.err
	case <-ctx.Done():
		if !sent.Load() {
			return nil, errPluginHangs
		}
		return nil, context.Cause(ctx)
	}
}
