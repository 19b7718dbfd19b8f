// Package server shows the metadata of a fleet as a Kubernetes API, in the wire
// form of kcp's wildcard requests. It never writes to a member, never holds
// more of an object than its metadata, and answers nobody who lacks its token.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"

	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
)

const loopback = "127.0.0.1"

// Options configure a Server.
type Options struct {
	// Port is on loopback. With zero, any free one is taken.
	Port uint16
	// Partial answers a list with what there is when a member is dark, as ?partial=true does for one request.
	Partial bool
	// OnStatus hears when a member goes dark for a resource, and when it is back. Calls may overlap.
	OnStatus func(resource string, s fleet.Status)

	limits limits
}

// limits are zero for their defaults.
type limits struct {
	// events bounds the log.
	events int
	// views bounds the pairs of resource and namespace that are followed on one member.
	views int
	// stall is how long a client may take nothing in.
	stall time.Duration
	// bookmarks is the gap between two.
	bookmarks time.Duration
}

// Server is the API of one fleet.
type Server struct {
	opts     Options
	listener net.Listener
	token    string
	ca       []byte
	identity tls.Certificate

	members []*member
	// byPath has each member under its slug and under its name.
	byPath map[string]*member
	store  *store
	pages  pages

	// life ends with Run, which then waits for what is running.
	life    context.Context
	running sync.WaitGroup
}

type member struct {
	fleet.Member
	slug string
	// conn is nil if the member cannot be asked at all, and broken says why.
	conn    *kube.Conn
	broken  error
	catalog catalog
}

// Listen takes the port, and makes a certificate and a token that last as long as the Server.
func Listen(members []fleet.Member, opts Options) (*Server, error) {
	opts.limits = limits{
		events: cmp.Or(opts.limits.events, 50_000), views: cmp.Or(opts.limits.views, 256),
		stall: cmp.Or(opts.limits.stall, 30*time.Second), bookmarks: cmp.Or(opts.limits.bookmarks, 5*time.Second),
	}
	s := &Server{opts: opts, token: rand.Text(), byPath: map[string]*member{}}
	chain, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err == nil {
		s.identity, err = tls.X509KeyPair(chain, key)
	}
	if err != nil {
		return nil, fmt.Errorf("make a certificate: %w", err)
	}
	s.ca = chain
	for _, m := range members {
		own := &member{Member: m, slug: slug(m.Name)}
		own.conn, own.broken = discovery.Connect(m.Config, m.Err)
		s.members, s.byPath[m.Name] = append(s.members, own), own
	}
	for _, m := range s.members {
		if other := s.byPath[m.slug]; other != nil && other != m {
			return nil, fmt.Errorf("the contexts %q and %q would share the path /clusters/%s; rename one", m.Name, other.Name, m.slug)
		}
		s.byPath[m.slug] = m
	}
	if s.listener, err = net.Listen("tcp", netip.AddrPortFrom(netip.MustParseAddr(loopback), opts.Port).String()); err != nil {
		return nil, fmt.Errorf("%w; choose another port", err)
	}
	return s, nil
}

// URL is where the Server listens.
func (s *Server) URL() string { return "https://" + s.listener.Addr().String() }

// Close releases the port of a Server that will not Run.
func (s *Server) Close() { _ = s.listener.Close() }

// Run serves until ctx ends, and returns with its port and its goroutines gone.
func (s *Server) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.life, s.store = ctx, newStore(ctx, &s.running, s.opts)
	s.running.Go(s.store.reap)

	var open sync.RWMutex // Held for reading by every request.
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			open.RLock()
			defer open.RUnlock()
			if ctx.Err() != nil {
				panic(http.ErrAbortHandler)
			}
			s.handle(w, r)
		}),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{s.identity}, MinVersion: tls.VersionTLS12},
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	err := server.ServeTLS(s.listener, "", "")
	cancel()
	s.Close()

	open.Lock()
	defer open.Unlock()
	s.running.Wait()
	for _, m := range s.members {
		if m.conn != nil {
			m.conn.Close()
		}
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return fmt.Errorf("serve: %w", err)
}

func (s *Server) handle(w http.ResponseWriter, r *http.Request) {
	out := &response{ResponseWriter: w, stall: s.opts.limits.stall}
	if err := s.route(out, r); err != nil {
		out.fail(err)
	}
}

func (s *Server) route(out *response, r *http.Request) *apierrors.StatusError {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1 {
		return apierrors.NewUnauthorized("use the kubeconfig that upyet serve wrote")
	}
	if r.Method != http.MethodGet {
		out.Header().Set("Allow", http.MethodGet)
		return refusal(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "upyet serve only reads; send writes to the cluster itself")
	}
	if r.Header.Get("Impersonate-User") != "" {
		// Answering would show what the person who started it may see, under another's name.
		return refusal(http.StatusForbidden, metav1.StatusReasonForbidden, "upyet serve cannot impersonate for one request; start it with --as")
	}
	p, ok := parsePath(r.URL.EscapedPath())
	if !ok {
		return notFound("there is nothing at this path; they start with /clusters/*/ or /clusters/NAME/, and have no subresources")
	}
	members := s.members
	if p.cluster != wildcard {
		m := s.byPath[p.cluster]
		if m == nil {
			return notFound(fmt.Sprintf("%q is not a member of this fleet", p.cluster))
		}
		members = []*member{m}
	}
	if p.resource == "" {
		return s.discovery(r.Context(), out, p, members)
	}
	req, err := parseRequest(r, p, members)
	if err != nil {
		return err
	}
	req.partial = req.partial || s.opts.Partial
	if req.watch {
		return s.watch(r.Context(), out, req)
	}
	return s.list(r.Context(), out, req)
}

// each is fleet.Each.
func each(ctx context.Context, members []*member, do func(int, *member)) {
	plain := make([]fleet.Member, len(members))
	for i, m := range members {
		plain[i] = m.Member
	}
	fleet.Each(ctx, plain, 0, func(i int, _ fleet.Member) { do(i, members[i]) })
}
