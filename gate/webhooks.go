package gate

import (
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// webhookPaths holds the paths that a feature has registered. A webhook server
// cannot remove a path, and panics on a duplicate, so a later run only swaps
// the handler.
type webhookPaths struct {
	mu    sync.Mutex
	paths map[string]*swappableHandler
}

type swappableHandler struct{ atomic.Pointer[http.Handler] }

func (r *swappableHandler) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	(*r.Load()).ServeHTTP(w, req)
}

// A featureServer wraps the webhook server for one run.
type featureServer struct {
	webhook.Server
	webhooks *webhookPaths
	// runMux holds the paths of a run after the first. The builder skips a path
	// that it finds in the mux, so the server's own would keep it from replacing a
	// handler.
	runMux *http.ServeMux
}

func (w *webhookPaths) serverForRun(server webhook.Server) featureServer {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := featureServer{Server: server, webhooks: w}
	if len(w.paths) > 0 {
		s.runMux = http.NewServeMux()
	}
	return s
}

func (s featureServer) WebhookMux() *http.ServeMux {
	if s.runMux != nil {
		return s.runMux
	}
	return s.Server.WebhookMux()
}

func (s featureServer) Register(path string, handler http.Handler) {
	s.webhooks.mu.Lock()
	defer s.webhooks.mu.Unlock()
	if s.runMux != nil {
		s.runMux.Handle(path, handler)
	}
	if hook := s.webhooks.paths[path]; hook != nil {
		hook.Store(&handler)
		return
	}
	if s.runMux != nil {
		if _, taken := s.Server.WebhookMux().Handler(&http.Request{URL: &url.URL{Path: path}}); taken == path {
			return // The path is shared, as /convert is, and the builder would have skipped it.
		}
	}
	hook := &swappableHandler{}
	hook.Store(&handler)
	s.Server.Register(path, hook)
	if s.webhooks.paths == nil {
		s.webhooks.paths = map[string]*swappableHandler{}
	}
	s.webhooks.paths[path] = hook
}
