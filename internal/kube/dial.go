package kube

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
)

// A singleDialTransport holds requests back until the first has a connection. Over HTTP/2
// they then share it, where net/http would make a TLS handshake for each.
type singleDialTransport struct {
	next      http.RoundTripper
	started   atomic.Bool
	connected chan struct{}
}

func (t *singleDialTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if t.started.CompareAndSwap(false, true) {
		release := sync.OnceFunc(func() { close(t.connected) })
		defer release()
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }}
		return t.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.GetConn != nil {
		trace.GetConn(req.URL.Host) // From here on it waits for the server, not for a credential plugin.
	}
	select {
	case <-t.connected:
	case <-ctx.Done(): // The transport fails it, and closes its body.
	}
	return t.next.RoundTrip(req)
}
