// Package kube makes single requests to an API server, each with a deadline,
// and classifies their errors. It never retries and never caches: callers
// have to see every failure to report it.
package kube

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/connrotation"
)

const (
	// defaultReadTimeout is how long a read may go without a byte from the server.
	defaultReadTimeout = 10 * time.Second
	// defaultWriteTimeout leaves room for an admission webhook's longest timeout.
	defaultWriteTimeout = 45 * time.Second
	// pingInterval is both the idle time before an HTTP/2 ping and the wait for
	// its reply. client-go's own transport needs 45s to notice a dead link.
	pingInterval = 5 * time.Second
)

// Conn is a connection to one cluster. It is safe for concurrent use.
type Conn struct {
	client *rest.RESTClient
	shared *rest.Config
	// owned and dialer are nil if the sockets belong to another Conn or the caller.
	owned   *http.Transport
	dialer  *connrotation.Dialer
	limiter limiter
	clock   serverClock
	// A timeout in the caller's config replaces both defaults. It is never
	// given to the HTTP client, where it would also end watches.
	readTimeout, writeTimeout time.Duration
}

// Connect prepares a connection without sending anything.
func Connect(cfg *rest.Config) (*Conn, error) { return ConnectBounded(cfg, 0) }

// ConnectBounded is like Connect, but allows at most inFlight requests at a
// time, if that is positive. A watch counts until the server has accepted it.
// Conns that are made from this one's Config share its limit instead of having their own.
func ConnectBounded(cfg *rest.Config, inFlight int) (*Conn, error) {
	if cfg == nil {
		return nil, errors.New("connect: no client configuration was given")
	}
	c := &Conn{readTimeout: cmp.Or(cfg.Timeout, defaultReadTimeout), writeTimeout: cmp.Or(cfg.Timeout, defaultWriteTimeout)}
	if limited, ok := cfg.Transport.(*limitedTransport); ok {
		c.limiter = limited.limiter
	} else if inFlight > 0 {
		c.limiter = make(limiter, inFlight)
	}
	cfg = rest.CopyConfig(cfg)
	cfg.UserAgent = cmp.Or(cfg.UserAgent, "upyet")
	rt, err := c.roundTripper(cfg)
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	if cfg.ExecProvider != nil {
		rt = pluginTransport{rt}
	}
	if c.limiter != nil {
		rt = &limitedTransport{rt, c.limiter}
	}
	server, _, err := rest.DefaultServerUrlFor(cfg)
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	c.shared = &rest.Config{Host: server.String(), Transport: rt, Timeout: cfg.Timeout, UserAgent: cfg.UserAgent}

	own := dynamic.ConfigFor(c.shared)
	own.Timeout, own.QPS, own.WarningHandlerWithContext = 0, -1, rest.NoWarnings{}
	own.ContentType, own.AcceptContentTypes = jsonType, jsonType
	c.clock.next = rt
	c.client, err = rest.UnversionedRESTClientForConfigAndClient(own, &http.Client{Transport: &c.clock})
	if err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	return c, nil
}

func (c *Conn) roundTripper(cfg *rest.Config) (http.RoundTripper, error) {
	tc, err := cfg.TransportConfig()
	if err != nil {
		return nil, err
	}
	if tc.Transport != nil {
		return transport.New(tc)
	}
	tlsConfig, err := transport.TLSConfigFor(tc)
	if err != nil {
		return nil, err
	}
	dial := (&net.Dialer{Timeout: c.readTimeout, KeepAlive: pingInterval}).DialContext
	if tc.DialHolder != nil {
		dial = tc.DialHolder.Dial
	}
	c.dialer = connrotation.NewDialer(dial)
	c.owned = &http.Transport{
		Proxy:               utilnet.NewProxierWithNoProxyCIDR(http.ProxyFromEnvironment),
		DialContext:         c.dialer.DialContext,
		TLSClientConfig:     tlsConfig,
		TLSHandshakeTimeout: c.readTimeout,
		DisableCompression:  tc.DisableCompression,
		MaxIdleConnsPerHost: 64,
		IdleConnTimeout:     90 * time.Second,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: pingInterval, PingTimeout: pingInterval},
	}
	if tc.Proxy != nil {
		c.owned.Proxy = tc.Proxy
	}
	return transport.HTTPWrappersForConfig(tc, &singleDialTransport{next: c.owned, connected: make(chan struct{})})
}

// Config returns a configuration with which another Conn shares this one's sockets and credentials.
func (c *Conn) Config() *rest.Config { return rest.CopyConfig(c.shared) }

// Close releases the sockets, unless they belong to another Conn or the caller.
func (c *Conn) Close() {
	if c.owned != nil {
		c.owned.CloseIdleConnections()
		c.dialer.CloseAll() // One whose watch was only just cancelled is not idle yet.
	}
}
