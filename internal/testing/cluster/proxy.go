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

// Proxy stands in front of an API server, on loopback, and misbehaves on demand. It passes credentials through.
type Proxy struct {
	cluster *Cluster
	server  *httptest.Server
	forward http.Handler
	links   *links

	mu       sync.Mutex
	fault    Fault
	requests []Request
	streams  map[*stream]struct{}
}

// Request is one that reached the proxy.
type Request struct {
	Method, Path, Accept string
	Query                url.Values
}

// Watch reports whether the request is for a stream of changes.
func (r Request) Watch() bool { return r.Query.Get("watch") == "true" }

func requestOf(r *http.Request) Request {
	return Request{Method: r.Method, Path: r.URL.Path, Accept: r.Header.Get("Accept"), Query: r.URL.Query()}
}

// Proxy starts a proxy that lives as long as the test, and behaves until told otherwise.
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
	p.links = &links{Listener: p.server.Listener, open: map[*link]struct{}{}}
	p.server.Listener, p.server.EnableHTTP2, p.server.Config.ErrorLog = p.links, true, quiet
	p.server.StartTLS()
	t.Cleanup(func() {
		p.Refuse()
		p.server.Close()
		upstream.CloseIdleConnections()
	})
	return p
}

// Config is an admin's client configuration that goes through the proxy.
func (p *Proxy) Config() *rest.Config { return p.Through(p.cluster.config) }

// Through points a configuration at the proxy.
func (p *Proxy) Through(cfg *rest.Config) *rest.Config {
	cfg = rest.CopyConfig(cfg)
	cfg.Host = p.server.URL
	cfg.CAData = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.server.Certificate().Raw})
	return cfg
}

// Kubeconfig writes Config to a file, and gives its path.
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

// Set makes new requests meet the fault. Open streams go on.
func (p *Proxy) Set(f Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = f
}

// Accept ends Refuse.
func (p *Proxy) Accept() { p.links.refuse(false) }

// Heal ends every fault for new requests and connections.
func (p *Proxy) Heal() {
	p.Set(nil)
	p.Accept()
}

// Refuse resets every connection, open or new.
func (p *Proxy) Refuse() { p.links.refuse(true) }

// Freeze makes the open connections swallow everything, pings too, as a lost NAT entry does. New ones work.
func (p *Proxy) Freeze() { p.links.freeze() }

// CutStreams breaks off the requests in flight.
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

// Requests gives those seen so far that match; all if match is nil.
func (p *Proxy) Requests(match func(Request) bool) []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.requests), func(r Request) bool { return match != nil && !match(r) })
}

// Bytes is how many have crossed the clients' connections so far, both ways, with TLS.
func (p *Proxy) Bytes() int64 { return p.links.bytes.Load() }

// Quiet returns once no request that matches has come for the given time. It fails if they never cease.
func (p *Proxy) Quiet(t testing.TB, span time.Duration, match func(Request) bool) {
	t.Helper()
	seen, since := len(p.Requests(match)), time.Now()
	Eventually(t, func() error {
		requests := p.Requests(match)
		if len(requests) != seen {
			seen, since = len(requests), time.Now()
		}
		if time.Since(since) < span {
			return fmt.Errorf("requests go on: %+v", requests[max(seen-3, 0):])
		}
		return nil
	})
}

// More returns once n further requests that match have come.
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
