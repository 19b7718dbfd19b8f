package main

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/route"
)

// A rule sends one host and path to its backends.
type rule struct {
	host        string
	matchesHost func(pattern, host string) bool
	// path is empty for a default backend.
	path  string
	exact bool
	route.Rule
}

func (r *rule) matches(host, path string) bool {
	prefix := strings.TrimRight(r.path, "/")
	return r.matchesHost(r.host, host) && (path == r.path || !r.exact && (path == prefix || strings.HasPrefix(path, prefix+"/")))
}

// precedence sorts a precise host before a wildcard, an exact path before a
// prefix, and the longer of each first.
func precedence(a, b *rule) int {
	precise := func(r *rule) bool { return r.host != "" && !strings.HasPrefix(r.host, "*") }
	return cmp.Or(trueFirst(precise(a), precise(b)), len(b.host)-len(a.host), trueFirst(a.exact, b.exact), len(b.path)-len(a.path))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// pick returns a backend's address, or the HTTP status to answer with. A broken
// backend keeps its share of the requests, as Gateway API requires.
func (r *rule) pick() (netip.AddrPort, int) {
	if r.Weight == 0 {
		return netip.AddrPort{}, http.StatusInternalServerError
	}
	i := 0
	for n := rand.Int64N(r.Weight) - int64(r.Backends[0].Weight); n >= 0; n -= int64(r.Backends[i].Weight) {
		i++
	}
	switch usable := r.Backends[i].Addresses.Usable(); {
	case len(usable) > 0:
		return usable[rand.IntN(len(usable))], 0
	case resolves(r.Backends[i]):
		return netip.AddrPort{}, http.StatusServiceUnavailable
	}
	return netip.AddrPort{}, http.StatusInternalServerError
}

// resolves reports whether the reference leads to a Service port, with endpoints or without.
func resolves(b route.Backend) bool {
	return b.State != health.Unknown && b.State != health.Untrackable &&
		!slices.Contains([]health.Reason{route.BackendNotFound, route.PortNotFound, route.RefNotPermitted, health.Deleting}, b.Reason)
}

// A table is replaced whole, so that requests take no lock and need no API server.
type table struct{ rules atomic.Pointer[[]*rule] }

// store replaces the rules. Those of the oldest object must come first, as they win a tie.
func (t *table) store(rules []*rule) {
	slices.SortStableFunc(rules, precedence)
	t.rules.Store(&rules)
}

// ready is a readiness check.
func (t *table) ready(*http.Request) error {
	if t.rules.Load() == nil {
		return errors.New("the routes have not been read yet")
	}
	return nil
}

func (t *table) find(host, path string) *rule {
	if t == nil || t.rules.Load() == nil {
		return nil
	}
	for _, r := range *t.rules.Load() {
		if r.matches(host, path) {
			return r
		}
	}
	return nil
}
