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

func (s *scene) monitor() *monitor {
	m := &monitor{t: s.t, subjects: make(chan wait.Subject)}
	ctx, cancel := context.WithCancel(s.t.Context())
	ended := make(chan error)
	go func() {
		ended <- wait.Monitor(ctx, s.cfg, m.subjects, func(s wait.Sighting) { m.latest.Store(s.Index, s.Item) }, wait.Options{Grace: -1})
	}()
	s.t.Cleanup(func() { cancel(); tc.Must(s.t, <-ended) })
	return m
}

func (m *monitor) sees(index int, state health.State) {
	m.t.Helper()
	tc.Eventually(m.t, func() error {
		if item, seen := m.latest.Load(index); !seen || item.(wait.Item).State != state {
			return fmt.Errorf("subject %d is %+v, want %s", index, item, state)
		}
		return nil
	})
}

func TestMonitorTakesNoVerdictAsFinal(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	m := s.monitor()
	m.subjects <- wait.Subject{Index: 1, Resource: deployments, Namespace: s.ns, Name: "web"}
	m.sees(1, health.Missing)
	s.put(tc.Deployment("web", "ready"))
	m.sees(1, health.Available)
	s.put(tc.Deployment("web", "crash"))
	m.sees(1, health.Failed)
	s.put(tc.Deployment("web", "ready"))
	m.sees(1, health.Available)
	p.Refuse()
	m.sees(1, health.Unknown)
	p.Heal()
	m.sees(1, health.Available)

	m.subjects <- wait.Subject{Index: 1, Resource: deployments, Namespace: s.ns, Name: "web", Unjudged: true}
	m.sees(1, health.Untrackable)
	m.subjects <- wait.Subject{Index: 1}
	tc.Await(t, "its watches to end", func() bool { return p.Watches() == 0 })
}

func TestMonitorSharesOneWatchAmongManyNamespaces(t *testing.T) {
	s := newScene(t)
	p := s.proxied()
	m := s.monitor()
	const many = 60
	for i := range many {
		m.subjects <- wait.Subject{Index: i, Resource: configMaps, Namespace: fmt.Sprint(s.ns, "-", i), Name: "a"}
		m.sees(i, health.Missing)
	}
	m.subjects <- wait.Subject{Index: many, Resource: configMaps, Namespace: s.ns, Name: "a"}
	m.sees(many, health.Missing)
	s.put(tc.ConfigMap("a"))
	m.sees(many, health.Available)
	if m.sees(0, health.Missing); p.Watches() > 20 {
		t.Errorf("%d watches are open", p.Watches())
	}
}
