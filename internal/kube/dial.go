package kube

import (
	"net/http"
	"net/http/httptrace"
	"sync"
	"sync/atomic"
)

// firstAlone holds requests back until the first has a connection. Over HTTP/2
// they then share it, where net/http would make a TLS handshake for each.
type firstAlone struct {
	next      http.RoundTripper
	begun     atomic.Bool
	connected chan struct{}
}

func (f *firstAlone) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx := req.Context()
	if f.begun.CompareAndSwap(false, true) {
		release := sync.OnceFunc(func() { close(f.connected) })
		defer release()
		return f.next.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { release() }})))
	}
	if trace := httptrace.ContextClientTrace(ctx); trace != nil && trace.GetConn != nil {
		trace.GetConn(req.URL.Host) // From here on it waits for the server, not for a credential plugin.
	}
	select {
	case <-f.connected:
	case <-ctx.Done(): // The transport fails it, and closes its body.
	}
	return f.next.RoundTrip(req)
}
