package cluster

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

// A Backend is an HTTP server that an EndpointSlice can name.
type Backend struct{ netip.AddrPort }

// Serve runs the handler on a non-loopback address of this machine, because the API server rejects
// loopback endpoints. It skips the test if there is no such address.
func Serve(t testing.TB, handler http.Handler) Backend {
	t.Helper()
	addresses, err := net.InterfaceAddrs()
	Must(t, err)
	for _, address := range addresses {
		prefix, err := netip.ParsePrefix(address.String())
		if err != nil || !prefix.Addr().Is4() || !prefix.Addr().IsGlobalUnicast() {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", net.JoinHostPort(prefix.Addr().String(), "0"))
		if err != nil {
			continue
		}
		server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}}
		server.Start()
		t.Cleanup(server.Close)
		return Backend{netip.MustParseAddrPort(listener.Addr().String())}
	}
	t.Skip("real traffic needs an IPv4 address on this machine that is not loopback")
	return Backend{}
}

// Says returns a handler that answers every request with the text.
func Says(text string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

// FreeAddress returns an unused loopback address for a child process to listen on.
func FreeAddress(t testing.TB) netip.AddrPort {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	Must(t, listener.Close())
	return netip.MustParseAddrPort(listener.Addr().String())
}
