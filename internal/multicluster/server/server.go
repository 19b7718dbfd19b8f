// Package server implements upyet serve: a read-only Kubernetes API for the metadata of a fleet, in
// the format of kcp's wildcard requests. It never writes to a member, never holds more of an object
// than its metadata, and rejects every request that lacks its token.
//
// A store keeps a view for each resource that clients request from a member, and one event log of
// all views' changes, from which watches are served.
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
	"github.com/upyet/upyet/internal/kube/metawatch"
)

const loopback = "127.0.0.1"

// Options configure a Server.
type Options struct {
	// Port is the port on the loopback address. Zero selects a free one.
	Port uint16
	// Partial serves a list even if a member is unreachable, as ?partial=true does for one request.
	Partial bool
	// OnStatus is called when a member becomes unreachable for a resource, and when it recovers. Calls may overlap.
	OnStatus func(resource string, s fleet.Status)

	limits limits
}

// limits can be lowered by tests. Zero selects the default.
type limits struct {
	// events bounds the length of the event log.
	events int
	// views bounds the pairs of resource and namespace that are watched on one member.
	views int
	// writeTimeout is how long a client may go without reading.
	writeTimeout time.Duration
	// bookmarks is the interval between bookmark events.
	bookmarks time.Duration
}

// Server serves the API of one fleet.
type Server struct {
	opts        Options
	listener    net.Listener
	token       string
	ca          []byte
	certificate tls.Certificate

	members []*member
	// byPath has each member under its slug and under its name.
	byPath map[string]*member
	store  *store
	pages  pageCache

	// ctx is canceled when Run ends. Run then waits for wg.
	ctx context.Context
	wg  sync.WaitGroup
}

type member struct {
	fleet.Member
	slug string
	// conn and cluster are nil if the member is unusable, and connErr is then the reason.
	conn           *kube.Conn
	connErr        error
	cluster        *metawatch.Cluster
	discoveryCache discoveryCache
}

// Listen binds the port, and generates a certificate and a token that are valid for the Server's lifetime.
func Listen(members []fleet.Member, opts Options) (*Server, error) {
	opts.limits = limits{
		events: cmp.Or(opts.limits.events, 50_000), views: cmp.Or(opts.limits.views, 256),
		writeTimeout: cmp.Or(opts.limits.writeTimeout, 30*time.Second), bookmarks: cmp.Or(opts.limits.bookmarks, 5*time.Second),
	}
	s := &Server{opts: opts, token: rand.Text(), byPath: map[string]*member{}}
	chain, key, err := cert.GenerateSelfSignedCertKey(loopback, nil, []string{"localhost"})
	if err == nil {
		s.certificate, err = tls.X509KeyPair(chain, key)
	}
	if err != nil {
		return nil, fmt.Errorf("make a certificate: %w", err)
	}
	s.ca = chain
	for _, fm := range members {
		m := &member{Member: fm, slug: slug(fm.Name)}
		m.conn, m.connErr = discovery.Connect(m.Config, m.Err)
		if m.conn != nil {
			m.cluster = metawatch.NewCluster(m.Name, m.conn)
		}
		s.members = append(s.members, m)
		s.byPath[m.Name] = m
	}
	for _, m := range s.members {
		if other := s.byPath[m.slug]; other != nil && other != m {
			return nil, fmt.Errorf("the contexts %q and %q would share the path /clusters/%s; rename one", m.Name, other.Name, m.slug)
		}
		s.byPath[m.slug] = m
	}
	s.listener, err = net.Listen("tcp", netip.AddrPortFrom(netip.MustParseAddr(loopback), opts.Port).String())
	if err != nil {
		return nil, fmt.Errorf("%w; choose another port", err)
	}
	return s, nil
}

// URL returns the address at which the Server listens.
func (s *Server) URL() string { return "https://" + s.listener.Addr().String() }

// Close releases the port of a Server that will not Run.
func (s *Server) Close() { _ = s.listener.Close() }

// Run serves until ctx is done. It returns after releasing the port and stopping its goroutines.
func (s *Server) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.ctx, s.store = ctx, newStore(ctx, &s.wg, s.opts)
	s.wg.Go(s.store.evictIdle)

	var inFlight sync.RWMutex // Held for reading by every request.
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			inFlight.RLock()
			defer inFlight.RUnlock()
			if ctx.Err() != nil {
				panic(http.ErrAbortHandler)
			}
			s.handle(w, r)
		}),
		TLSConfig:         &tls.Config{Certificates: []tls.Certificate{s.certificate}, MinVersion: tls.VersionTLS12},
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	err := server.ServeTLS(s.listener, "", "")
	cancel()
	s.Close()

	inFlight.Lock()
	defer inFlight.Unlock()
	s.wg.Wait()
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
	out := &response{ResponseWriter: w, writeTimeout: s.opts.limits.writeTimeout}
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
		return statusError(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "upyet serve only reads; send writes to the cluster itself")
	}
	if r.Header.Get("Impersonate-User") != "" {
		// Serving it would reveal, under another name, what the user who started the server may see.
		return statusError(http.StatusForbidden, metav1.StatusReasonForbidden, "upyet serve cannot impersonate for one request; start it with --as")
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

// eachMember is fleet.Each for the server's members.
func eachMember(ctx context.Context, members []*member, do func(int, *member)) {
	plain := make([]fleet.Member, len(members))
	for i, m := range members {
		plain[i] = m.Member
	}
	fleet.Each(ctx, plain, 0, func(i int, _ fleet.Member) { do(i, members[i]) })
}
