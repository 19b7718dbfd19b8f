package cli

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"time"
)

// forward serves at one address of this process what it serves at another, until stop is called. It does nothing if either is empty.
func forward(ctx context.Context, from, to string) (stop func(), _ error) {
	if from == "" || to == "" {
		return func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", from)
	if err != nil {
		return nil, err
	}
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: to})
	proxy.Transport = &http.Transport{} // The default one would use HTTP_PROXY.
	server := &http.Server{Handler: proxy, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends with Close.
	return func() { _ = server.Close() }, nil
}
