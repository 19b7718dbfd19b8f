package cluster

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Proxy is a reverse proxy on loopback that injects faults in front of an API server. It forwards credentials.
type Proxy struct {
	cluster  *Cluster
	server   *httptest.Server
	forward  http.Handler
	listener *faultListener

	mu       sync.Mutex
	fault    Fault
	requests []Request
	streams  map[*stream]struct{}
}

// Request is a request that reached the proxy.
type Request struct {
	Method, Path, Accept string
	Query                url.Values
}

// Watch reports whether the request is for a stream of changes.
func (r Request) Watch() bool { return r.Query.Get("watch") == "true" }

func requestOf(r *http.Request) Request {
	return Request{Method: r.Method, Path: r.URL.Path, Accept: r.Header.Get("Accept"), Query: r.URL.Query()}
}

// Proxy starts a proxy that runs until the test ends. It injects no fault at first.
func (c *Cluster) Proxy(t testing.TB) *Proxy {
	t.Helper()
	target, err := url.Parse(c.config.Host)
	Must(t, err)
	tlsConfig, err := rest.TLSConfigFor(c.config)
	Must(t, err)
	upstream := &http.Transport{TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true}
	quiet := log.New(io.Discard, "", 0)
	p := &Proxy{cluster: c, streams: map[*stream]struct{}{}, forward: &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }, Transport: upstream, FlushInterval: -1, ErrorLog: quiet,
	}}
	p.server = httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	p.listener = &faultListener{Listener: p.server.Listener, open: map[*faultConn]struct{}{}}
	p.server.Listener, p.server.EnableHTTP2, p.server.Config.ErrorLog = p.listener, true, quiet
	p.server.StartTLS()
	t.Cleanup(func() {
		p.Refuse()
		p.server.Close()
		upstream.CloseIdleConnections()
	})
	return p
}

// Config returns an admin's client configuration that goes through the proxy.
func (p *Proxy) Config() *rest.Config { return p.Through(p.cluster.config) }

// Through returns a copy of cfg that goes through the proxy.
func (p *Proxy) Through(cfg *rest.Config) *rest.Config {
	cfg = rest.CopyConfig(cfg)
	cfg.Host = p.server.URL
	cfg.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return cfg
}

// Kubeconfig writes Config to a file, and returns its path.
func (p *Proxy) Kubeconfig(t testing.TB) string {
	t.Helper()
	file, err := clientcmd.LoadFromFile(p.cluster.Kubeconfig)
	Must(t, err)
	for _, cluster := range file.Clusters {
		cluster.Server, cluster.CertificateAuthorityData = p.server.URL, p.Config().CAData
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	Must(t, clientcmd.WriteToFile(*file, path))
	return path
}

// Set applies the fault to new requests. Open streams are not affected.
func (p *Proxy) Set(f Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// Accept undoes Refuse.
func (p *Proxy) Accept() { p.listener.refuse(false) }

// Heal removes every fault for new requests and connections.
func (p *Proxy) Heal() {
	p.Set(nil)
	p.Accept()
}

// Refuse resets every connection, open or new.
func (p *Proxy) Refuse() { p.listener.refuse(true) }

// Freeze makes the open connections drop all traffic, including pings, as a lost NAT entry does.
// New connections work.
func (p *Proxy) Freeze() { p.listener.freeze() }

// CutStreams aborts the requests in flight.
func (p *Proxy) CutStreams() { p.eachStream(func(s *stream) { s.cut() }) }

// MuteStreams makes the requests in flight deliver nothing more, while their connection stays healthy.
func (p *Proxy) MuteStreams() { p.eachStream(func(s *stream) { s.muted.Store(true) }) }

func (p *Proxy) eachStream(do func(*stream)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for s := range p.streams {
		do(s)
	}
}

// Requests returns the matching requests seen so far, or all of them if match is nil.
func (p *Proxy) Requests(match func(Request) bool) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return match != nil && !match(r) })
}

// Bytes returns how many bytes have crossed the clients' connections in both directions, including TLS overhead.
func (p *Proxy) Bytes() int64 { return p.listener.bytes.Load() }

// Quiet returns once no matching request has arrived for the given time. It fails the test if that never happens.
func (p *Proxy) Quiet(t testing.TB, d time.Duration, match func(Request) bool) {
	t.Helper()
	seen, since := len(p.Requests(match)), time.Now()
	Eventually(t, func() error {
		requests := p.Requests(match)
		if len(requests) != seen {
			seen, since = len(requests), time.Now()
		}
		if time.Since(since) < d {
			return fmt.Errorf("requests go on: %+v", requests[max(seen-3, 0):])
		}
		return nil
	})
}

// More returns once n more matching requests have arrived.
func (p *Proxy) More(t testing.TB, n int, match func(Request) bool) {
	t.Helper()
	want := len(p.Requests(match)) + n
	Await(t, "more requests", func() bool { return len(p.Requests(match)) >= want })
}

// Under matches the requests whose path starts with the prefix.
func Under(prefix string) func(Request) bool {
	return func(r Request) bool { return strings.HasPrefix(r.Path, prefix) }
}

// Discovery matches the requests for a group's discovery documents.
func Discovery(group string) func(Request) bool {
	return func(r Request) bool { return Under("/apis/"+group)(r) && strings.Count(r.Path, "/") <= 3 }
}

// Watches counts the watches that the server has accepted and that are still open.
func (p *Proxy) Watches() (open int) {
	p.eachStream(func(s *stream) {
		if s.watch && s.accepted.Load() {
			open++
		}
	})
	return open
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	s := &stream{ResponseWriter: w, cut: cancel, watch: requestOf(r).Watch()}
	p.mu.Lock()
	fault := p.fault
	p.requests, p.streams[s] = append(p.requests, requestOf(r)), struct{}{}
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.streams, s)
	}()
	if fault == nil {
		p.forward.ServeHTTP(s, r.WithContext(ctx))
	} else {
		fault(s, r.WithContext(ctx), p.forward)
	}
}
