package kube

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

// loginLimit is how long a credential plugin may take, as a person may have to log in.
const loginLimit = 2 * time.Minute

var errPluginHangs = errors.New("getting credentials: the kubeconfig's exec plugin has not finished")

// A silence is the deadline of a read, which does not run while a plugin does.
type silence struct {
	timer *time.Timer
	limit time.Duration
}

type silenceKey struct{}

// pluginTransport lets a request end with its context while a credential
// plugin runs. client-go waits for the plugin whatever the context says, so
// that call is left behind.
type pluginTransport struct{ next http.RoundTripper }

func (p pluginTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	deadline, timed := ctx.Value(silenceKey{}).(silence)
	if timed {
		deadline.timer.Reset(loginLimit)
	}
	var sent atomic.Bool
	req = req.Clone(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) {
		if sent.Store(true); timed {
			deadline.timer.Reset(deadline.limit)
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
