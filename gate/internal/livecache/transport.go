package livecache

import (
	"context"
	"net/http"
	"strings"
)

// withTransport returns the client with which informers send their requests.
func withTransport(client *http.Client) *http.Client {
	copied := *client
	copied.Transport = transport{client.Transport}
	return &copied
}

type transport struct{ next http.RoundTripper }

type listWatchKey struct{}

// withSelf returns the context for a request of the listWatch.
func (lw *listWatch) withSelf(ctx context.Context) context.Context {
	return context.WithValue(ctx, listWatchKey{}, lw)
}

// RoundTrip tells a listWatch its namespace, which controller-runtime does not.
//
// It also keeps the REST client from waiting out a Retry-After header when the
// body is a Status. The Status holds the same delay, which retry then handles.
func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if lw, ok := req.Context().Value(listWatchKey{}).(*listWatch); ok {
		lw.instance.update(func() { lw.namespace = namespaceOf(req.URL.Path) })
	}
	next := t.next
	if next == nil {
		next = http.DefaultTransport
	}
	resp, err := next.RoundTrip(req)
	if err == nil && strings.HasPrefix(resp.Header.Get("Content-Type"), "application/") {
		resp.Header.Del("Retry-After")
	}
	return resp, err
}

// namespaceOf returns the namespace in the path of a collection, or "".
func namespaceOf(path string) string {
	segments := strings.Split(path, "/")
	if n := len(segments); n >= 3 && segments[n-3] == "namespaces" {
		return segments[n-2]
	}
	return ""
}
