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

// A fixture is a namespace of its own on the shared cluster.
type fixture struct {
	*tc.Cluster
	t  *testing.T
	ns string
	// cfg is what waits connect with.
	cfg *rest.Config
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	return fixtureOn(t, shared(t))
}

func fixtureOn(t *testing.T, c *tc.Cluster) *fixture {
	return &fixture{Cluster: c, t: t, ns: c.Namespace(t), cfg: c.Config()}
}

// proxied makes later waits go through a proxy.
func (f *fixture) proxied() *tc.Proxy {
	p := f.Proxy(f.t)
	f.cfg = p.Through(f.cfg)
	return p
}

func (f *fixture) apply(documents ...string) {
	f.t.Helper()
	f.Apply(f.t, f.ns, documents...)
}

// applyAndWait creates the objects, and returns once they are available.
func (f *fixture) applyAndWait(documents ...string) {
	f.t.Helper()
	f.apply(documents...)
	f.wait(wait.Options{}, documents...).Ends(wait.ExitOK)
}

func (f *fixture) targets(documents ...string) []wait.Target {
	var targets []wait.Target
	for _, document := range documents {
		obj := tc.Parse(f.t, document)
		targets = append(targets, wait.Object(obj.GroupVersionKind(), f.ns, obj.GetName()))
	}
	return targets
}

func (f *fixture) wait(opts wait.Options, documents ...string) *events.Run {
	return f.until(opts, f.targets(documents...)...)
}

func (f *fixture) until(opts wait.Options, targets ...wait.Target) *events.Run {
	cfg := f.cfg
	return events.Start(f.t, opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Until(ctx, cfg, targets, opts)
	})
}

func (f *fixture) look(opts wait.Options, targets ...wait.Target) *events.Run {
	return events.Start(f.t, opts, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return wait.Look(ctx, f.cfg, targets, opts)
	})
}

func (f *fixture) types(names ...string) []apis.Type {
	var types []apis.Type
	for _, name := range names {
		t, err := apis.ParseType(name)
		tc.Must(f.t, err)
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
