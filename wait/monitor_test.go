package wait_test

import (
	"context"
	"fmt"
	"sync"
	"testing"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

var (
	deployments = apis.Resource{Group: "apps", Version: "v1", Kind: "Deployment", Plural: "deployments", Namespaced: true, HasStatus: true}
	configMaps  = apis.Resource{Version: "v1", Kind: "ConfigMap", Plural: "configmaps", Namespaced: true}
)

// A monitor runs until the test ends.
type monitor struct {
	t        *testing.T
	subjects chan wait.Subject
	latest   sync.Map
}

func (f *fixture) monitor() *monitor {
	m := &monitor{t: f.t, subjects: make(chan wait.Subject)}
	ctx, cancel := context.WithCancel(f.t.Context())
	ended := make(chan error)
	go func() {
		ended <- wait.Monitor(ctx, f.cfg, m.subjects, func(s wait.Sighting) { m.latest.Store(s.Index, s.Item) }, wait.Options{Grace: -1})
	}()
	f.t.Cleanup(func() { cancel(); tc.Must(f.t, <-ended) })
	return m
}

func (m *monitor) await(index int, state health.State) {
	m.t.Helper()
	tc.Eventually(m.t, func() error {
		if item, seen := m.latest.Load(index); !seen || item.(wait.Item).State != state {
			return fmt.Errorf("subject %d is %+v, want %s", index, item, state)
		}
		return nil
	})
}

func TestMonitorTakesNoVerdictAsFinal(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	m := f.monitor()
	m.subjects <- wait.Subject{Index: 1, Resource: deployments, Namespace: f.ns, Name: "web"}
	m.await(1, health.Missing)
	f.apply(tc.Deployment("web", "ready"))
	m.await(1, health.Available)
	f.apply(tc.Deployment("web", "crash"))
	m.await(1, health.Failed)
	f.apply(tc.Deployment("web", "ready"))
	m.await(1, health.Available)
	p.Refuse()
	m.await(1, health.Unknown)
	p.Heal()
	m.await(1, health.Available)

	m.subjects <- wait.Subject{Index: 1, Resource: deployments, Namespace: f.ns, Name: "web", Unjudged: true}
	m.await(1, health.Untrackable)
	m.subjects <- wait.Subject{Index: 1}
	tc.Await(t, "its watches to end", func() bool { return p.Watches() == 0 })
}

func TestMonitorSharesOneWatchAmongManyNamespaces(t *testing.T) {
	f := newFixture(t)
	p := f.proxied()
	m := f.monitor()
	const many = 60
	for i := range many {
		m.subjects <- wait.Subject{Index: i, Resource: configMaps, Namespace: fmt.Sprint(f.ns, "-", i), Name: "a"}
		m.await(i, health.Missing)
	}
	m.subjects <- wait.Subject{Index: many, Resource: configMaps, Namespace: f.ns, Name: "a"}
	m.await(many, health.Missing)
	f.apply(tc.ConfigMap("a"))
	m.await(many, health.Available)
	m.await(0, health.Missing)
	if p.Watches() > 20 {
		t.Errorf("%d watches are open", p.Watches())
	}
}
