package probe

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"github.com/upyet/upyet/route"
)

const (
	// requestTimeout is how long one request may take.
	requestTimeout = 5 * time.Second
	// maxHeader and maxBody bound what is read of a response.
	maxHeader = 256 << 10
	maxBody   = 1 << 10
)

var (
	errNoConnection   = errors.New("no connection")
	errPlain          = errors.New("the address speaks no TLS; give the one that does with --probe-tls-address")
	errWantsTLS       = errors.New("the address expects TLS; give the plain one with --probe-address, and this one with --probe-tls-address")
	errBlockedAddress = errors.New("a published address that is link-local or a metadata service is not dialled")
)

// get sends one request on a connection of its own, so that the gateway treats it as a new client.
func (p *Prober) get(ctx context.Context, r route.Request, target string) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var dialer net.Dialer
	if p.override(r) == "" {
		dialer.Control = func(_, address string, _ syscall.RawConn) error { return checkPublished(address) }
	}
	conn, err := dialer.DialContext(ctx, "tcp", target)
	if err != nil {
		return 0, fmt.Errorf("%w: %s", errNoConnection, describe(err))
	}
	defer func() { _ = conn.Close() }()

	if r.URL.Host == "" {
		r.URL.Host = target
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL.String(), nil)
	if err != nil {
		return 0, errors.New("its host and path make no valid URL")
	}
	req.Header.Set("User-Agent", "upyet-probe")
	for name, values := range r.Header {
		req.Header[name] = values
	}
	once := make(chan net.Conn, 1)
	once <- conn
	close(once)
	transport := &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) {
			if conn, ok := <-once; ok {
				return conn, nil
			}
			return nil, io.ErrUnexpectedEOF
		},
		TLSClientConfig:   &tls.Config{RootCAs: p.opts.RootCAs, InsecureSkipVerify: p.opts.Insecure},
		DisableKeepAlives: true, DisableCompression: true, MaxResponseHeaderBytes: maxHeader,
	}
	resp, err := transport.RoundTrip(req)
	if errors.As(err, &tls.RecordHeaderError{}) {
		return 0, errPlain
	}
	if err != nil {
		return 0, errors.New(describe(err))
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode == http.StatusBadRequest && !secure(r) {
		// That is how nginx, Apache and Go refuse plain HTTP on a TLS port.
		if body, _ := io.ReadAll(io.LimitReader(resp.Body, maxBody)); bytes.Contains(body, []byte("HTTPS")) {
			return 0, errWantsTLS
		}
	}
	return resp.StatusCode, nil
}

// checkPublished keeps whoever can write a status from aiming a CI runner at its own cloud credentials.
func checkPublished(address string) error {
	addrPort, err := netip.ParseAddrPort(address)
	if err != nil {
		return err
	}
	ip := addrPort.Addr().Unmap().WithZone("")
	if ip.IsLinkLocalUnicast() || ip.IsMulticast() || ip.String() == "fd00:ec2::254" || ip.String() == "100.100.100.200" {
		return errBlockedAddress
	}
	return nil
}

// describe returns a stable message for an error, with no local port and no time.
func describe(err error) string {
	var (
		untrusted *tls.CertificateVerificationError
		invalid   x509.CertificateInvalidError
		lookup    *net.DNSError
		timeout   net.Error
		op        *net.OpError
	)
	switch {
	case errors.As(err, &invalid) && invalid.Reason == x509.Expired:
		return "its certificate has expired, or is not valid yet; --probe-insecure accepts any"
	case errors.As(err, &untrusted):
		return fmt.Sprintf("its certificate is not trusted (%v); --probe-insecure accepts any", untrusted.Err)
	case errors.As(err, &lookup):
		return lookup.Name + " does not resolve"
	case errors.As(err, &timeout) && timeout.Timeout():
		return fmt.Sprint("no answer within ", requestTimeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the connection was closed with no answer"
	case errors.As(err, &op):
		return op.Err.Error()
	}
	return err.Error()
}
