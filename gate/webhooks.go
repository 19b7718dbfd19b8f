package gate

import (
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"

	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// webhooks are the paths that a feature has registered. A server cannot drop a
// path, and panics on a repeated one, so a later run only replaces the handler.
type webhooks struct {
	mu    sync.Mutex
	paths map[string]*replaceable
}

type replaceable struct{ atomic.Pointer[http.Handler] }

func (r *replaceable) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	(*r.Load()).ServeHTTP(w, req)
}

// A featureServer is the webhook server as one run sees it.
type featureServer struct {
	webhook.Server
	hooks *webhooks
	// own holds the paths of a later run. The builder skips a path that it finds
	// in the mux, so the real one would keep it from replacing a handler.
	own *http.ServeMux
}

func (w *webhooks) serverForRun(server webhook.Server) featureServer {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := featureServer{Server: server, hooks: w}
	if len(w.paths) > 0 {
		s.own = http.NewServeMux()
	}
	return s
}

func (s featureServer) WebhookMux() *http.ServeMux {
	if s.own != nil {
		return s.own
	}
	return s.Server.WebhookMux()
}

func (s featureServer) Register(path string, handler http.Handler) {
	s.hooks.mu.Lock()
	defer s.hooks.mu.Unlock()
	if s.own != nil {
		s.own.Handle(path, handler)
	}
	if hook := s.hooks.paths[path]; hook != nil {
		hook.Store(&handler)
		return
	}
	if s.own != nil {
		if _, taken := s.Server.WebhookMux().Handler(&http.Request{URL: &url.URL{Path: path}}); taken == path {
			return // It is shared, as /convert is, and the builder would have skipped it.
		}
	}
	hook := &replaceable{}
	hook.Store(&handler)
	s.Server.Register(path, hook)
	if s.hooks.paths == nil {
		s.hooks.paths = map[string]*replaceable{}
	}
	s.hooks.paths[path] = hook
}
