package wait_test

import (
	"context"
	"fmt"
	"testing"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
)

var shared = tc.Shared(tc.Options{})

type want = events.Want

// A scene is a namespace of its own on the shared cluster.
type scene struct {
	*tc.Cluster
	t  *testing.T
	ns string
	// cfg is what waits connect with.
	cfg *rest.Config
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	return sceneOn(t, shared(t))
}

func sceneOn(t *testing.T, c *tc.Cluster) *scene {
	return &scene{Cluster: c, t: t, ns: c.Namespace(t), cfg: c.Config()}
}

// proxied makes later waits go through a proxy.
func (s *scene) proxied() *tc.Proxy {
	p := s.Proxy(s.t)
	s.cfg = p.Through(s.cfg)
	return p
}

func (s *scene) put(documents ...string) {
	s.t.Helper()
	s.Apply(s.t, s.ns, documents...)
}

// settle creates the objects, and returns once they are available.
func (s *scene) settle(documents ...string) {
	s.t.Helper()
	s.put(documents...)
	s.wait(wait.Options{}, documents...).Ends(wait.ExitOK)
}

func (s *scene) targets(documents ...string) []wait.Target {
	var targets []wait.Target
	for _, document := range documents {
		obj := tc.Parse(s.t, document)
		targets = append(targets, wait.Object(obj.GroupVersionKind(), s.ns, obj.GetName()))
	}
	return targets
}

func (s *scene) wait(opts wait.Options, documents ...string) *events.Run {
	return s.until(opts, s.targets(documents...)...)
}

func (s *scene) until(opts wait.Options, targets ...wait.Target) *events.Run {
	cfg := s.cfg
	return events.Start(s.t, opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Until(ctx, cfg, targets, opts)
	})
}

func (s *scene) look(opts wait.Options, targets ...wait.Target) *events.Run {
	return events.Start(s.t, opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Look(ctx, s.cfg, targets, opts)
	})
}

func (s *scene) types(names ...string) []apis.Type {
	var types []apis.Type
	for _, name := range names {
		t, err := apis.ParseType(name)
		tc.Must(s.t, err)
		types = append(types, t)
	}
	return types
}

// watching returns once the server has accepted at least n watches.
func watching(t *testing.T, p *tc.Proxy, n int) {
	t.Helper()
	tc.Eventually(t, func() error {
		if open := p.Watches(); open < n {
			return fmt.Errorf("%d of %d watches are open", open, n)
		}
		return nil
	})
}

func isWatch(r tc.Request) bool { return r.Watch() }
