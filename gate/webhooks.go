package gate

import (
	"net/http"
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

type featureServer struct {
	webhook.Server
	hooks *webhooks
}

func (s featureServer) Register(path string, handler http.Handler) {
	s.hooks.mu.Lock()
	defer s.hooks.mu.Unlock()
	if hook := s.hooks.paths[path]; hook != nil {
		hook.Store(&handler)
		return
	}
	hook := &replaceable{}
	hook.Store(&handler)
	s.Server.Register(path, hook)
	if s.hooks.paths == nil {
		s.hooks.paths = map[string]*replaceable{}
	}
	s.hooks.paths[path] = hook
}
