package probe

import (
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/upyet/upyet/route"
)

func request(t *testing.T, text string) route.Request {
	u, err := url.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return route.Request{URL: *u}
}

// A server answers /CODE with that status, and remembers the last request.
type server struct {
	*httptest.Server
	address string
	last    atomic.Pointer[http.Request]
	count   atomic.Int32
}

func serve(t *testing.T, secure bool) *server {
	s := &server{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.last.Store(r)
		s.count.Add(1)
		w.Header().Set("Location", "/200")
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			w.WriteHeader(status)
		}
	}))
	s.Config.ErrorLog, s.address = log.New(io.Discard, "", 0), s.Listener.Addr().String()
	if secure {
		s.StartTLS()
	} else {
		s.Start()
	}
	t.Cleanup(s.Close)
	return s
}

func expect(t *testing.T, opts Options, passed bool, says string, requests ...route.Request) Outcome {
	t.Helper()
	o := New(opts).Send(t.Context(), requests)
	if o.Passed != passed || !strings.Contains(o.Message, says) {
		t.Errorf("got %+v, want %t and %q", o, passed, says)
	}
	return o
}

func TestStatuses(t *testing.T) {
	s := serve(t, false)
	for status, passes := range map[int]bool{200: true, 204: true, 302: true, 400: true, 401: true, 405: true, 404: false, 421: false, 500: false, 502: false, 503: false, 504: false} {
		before := s.count.Load()
		r := request(t, fmt.Sprint("http://a.example.com/", status))
		expect(t, Options{Address: s.address}, passes, fmt.Sprint("got ", status), r)
		expect(t, Options{Address: s.address, Statuses: []int{200, 404}}, status == 200 || status == 404, "", r)
		if sent := s.count.Load() - before; sent != 2 {
			t.Errorf("%d: two probes sent %d requests", status, sent)
		}
	}
}

func TestHostAndServerNameAreTheRoutes(t *testing.T) {
	s := serve(t, true)
	roots := x509.NewCertPool()
	roots.AddCert(s.Certificate())
	r := request(t, "https://example.com/a%2Fb?key=hush")
	r.Header = map[string][]string{"X-Env": {"canary"}}
	if o := expect(t, Options{Address: s.address, RootCAs: roots}, true, "GET https://example.com/a%2Fb at "+s.address, r); strings.Contains(o.Message, "hush") {
		t.Errorf("the query is in %q", o.Message)
	}
	got := s.last.Load()
	if text, want := fmt.Sprint(got.Host, " ", got.TLS.ServerName, " ", got.RequestURI, " ", got.Header),
		"example.com example.com /a%2Fb?key=hush map[Connection:[close] User-Agent:[upyet-probe] X-Env:[canary]]"; text != want {
		t.Errorf("got %s, want %s", text, want)
	}

	expect(t, Options{Address: s.address}, false, "certificate is not trusted", r)
	expect(t, Options{Address: s.address, RootCAs: roots}, false, "certificate is not trusted", request(t, "https://example.org/"))
	expect(t, Options{Address: s.address, Insecure: true}, true, "got 200", r)
}

func TestTextFromARouteStaysInItsHeader(t *testing.T) {
	s := serve(t, false)
	r := request(t, "http://a.example.com/")
	r.Header = map[string][]string{"X-Env": {"a\r\nX-Admin: yes"}}
	expect(t, Options{Address: s.address}, false, "invalid header", r)
	if s.count.Load() != 0 {
		t.Error("it was sent")
	}
}

func TestOneAddressForBothSchemes(t *testing.T) {
	plain, secure := serve(t, false), serve(t, true)
	overHTTP, overTLS := request(t, "http://example.com/"), request(t, "https://example.com/")
	expect(t, Options{Address: plain.address}, false, "speaks no TLS", overTLS)
	expect(t, Options{Address: secure.address}, false, "expects TLS", overHTTP)
	for address, says := range map[string]string{plain.address: "GET http:", secure.address: "GET https:"} {
		if o := expect(t, Options{Address: address, Insecure: true}, true, says, overHTTP, overTLS); len(o.Warnings) != 1 {
			t.Errorf("got %+v, want a warning", o)
		}
	}
	expect(t, Options{Address: secure.address}, false, "certificate", overHTTP, overTLS)
	expect(t, Options{Address: plain.address, TLSAddress: secure.address, Insecure: true}, true, "1 more passed", overHTTP, overTLS)
}

func TestPublishedAddresses(t *testing.T) {
	s := serve(t, false)
	r := request(t, "http:///")
	r.Port = int32(netip.MustParseAddrPort(s.address).Port())
	r.Addresses = []string{"user@host/path"}
	if New(Options{}).CanSend([]route.Request{r}) {
		t.Error("it would dial what is no host")
	}
	r.Addresses = []string{"127.0.0.1"}
	expect(t, Options{}, true, "GET http://"+s.address+"/ got 200", r)
	s.Close()
	expect(t, Options{}, false, "no connection", r)
}

func TestEveryRequestMustPass(t *testing.T) {
	s := serve(t, false)
	var requests []route.Request
	for i := range 20 {
		requests = append(requests, request(t, fmt.Sprintf("http://h%d.example.com/", i)))
	}
	expect(t, Options{Address: s.address}, true, "19 more passed", requests...)
	expect(t, Options{Address: s.address}, false, "last.example.com/503", append(requests, request(t, "http://last.example.com/503"))...)
}

// This checks the rule alone, and dials nothing.
func TestBlockedAddresses(t *testing.T) {
	for ip, allowed := range map[string]bool{
		"169.254.169.254": false, "::ffff:169.254.0.1": false, "fe80::1%eth0": false, "fd00:ec2::254": false, "100.100.100.200": false,
		"127.0.0.1": true, "10.0.0.1": true, "fd00::1": true,
	} {
		if err := checkPublished(net.JoinHostPort(ip, "80")); (err == nil) != allowed {
			t.Errorf("%s: got %v", ip, err)
		}
	}
}

func TestOptions(t *testing.T) {
	for address, valid := range map[string]bool{
		"localhost:8080": true, "[::1]:1": true, "My_Host.example.com.:65535": true,
		"localhost": false, ":80": false, "a:0": false, "a:65536": false, "a:http": false, "http://a:80": false, "a:80/x": false, "u@a:80": false,
	} {
		if err := (Options{TLSAddress: address}).Check(); (err == nil) != valid {
			t.Errorf("%s: got %v", address, err)
		}
	}
	for text, count := range map[string]int{"200": 1, "200, 404": 2, "401-403": 3, "2XX": 100, "": 0, "ok": 0, "99": 0, "600": 0, "300-200": 0, "200-": 0, "1xx": 0} {
		if statuses, err := ParseStatuses(text); len(statuses) != count || (err == nil) != (count > 0) {
			t.Errorf("%q: got %v and %v", text, statuses, err)
		}
	}
}
