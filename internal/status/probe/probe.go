// Package probe sends the real requests that prove a route. It knows nothing
// of the cluster's configuration, so it cannot send its credentials; and it
// follows no redirect, keeps no cookie and uses no proxy.
package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/route"
)

const (
	// maxInFlight is how many requests are sent at once, for all objects together.
	maxInFlight = 32
	// maxAddresses is how many of the published addresses are tried.
	maxAddresses = 4
)

// Prober sends probes. It is safe for concurrent use.
type Prober struct {
	opts     Options
	inFlight *semaphore.Weighted
}

// New returns a Prober. The options must have passed Check.
func New(opts Options) *Prober {
	return &Prober{opts: opts, inFlight: semaphore.NewWeighted(maxInFlight)}
}

// Outcome is the result of an object's requests.
type Outcome struct {
	Passed bool
	// Message is about the first request that failed, or else about the first of all.
	Message  string
	Warnings []string
}

// CanSend reports whether every request has an address to go to.
func (p *Prober) CanSend(requests []route.Request) bool {
	return !slices.ContainsFunc(requests, func(r route.Request) bool { return len(p.targets(r)) == 0 })
}

// Send sends the requests, of which there must be at least one. It stops
// at the first failure, so that a dead address costs one timeout.
func (p *Prober) Send(ctx context.Context, requests []route.Request) Outcome {
	choices := p.choices(requests)
	distinct := len(choices)
	for _, group := range choices[:distinct] {
		most := slices.MaxFunc(group, func(a, b route.Request) int { return a.Repeats - b.Repeats })
		choices = append(choices, slices.Repeat([][]route.Request{group}, most.Repeats)...)
	}
	outcomes := make([]Outcome, len(choices))
	send := func(i int) {
		if err := p.inFlight.Acquire(ctx, 1); err != nil {
			outcomes[i].Message = "the probe was cut short"
			return
		}
		defer p.inFlight.Release(1)
		outcomes[i] = p.sendOne(ctx, choices[i])
	}
	// The first goes alone, and the rest in rounds, whose outcome does not depend on which answer comes first.
	const round = 8
	for from, to := 0, 1; from < len(choices); from, to = to, min(to+round, len(choices)) {
		var sending sync.WaitGroup
		for i := from; i < to; i++ {
			sending.Go(func() { send(i) })
		}
		sending.Wait()
		if i := slices.IndexFunc(outcomes[from:to], func(o Outcome) bool { return !o.Passed }); i >= 0 {
			return outcomes[from+i]
		}
	}
	all := outcomes[0]
	if len(outcomes) > 1 {
		all.Message = fmt.Sprintf("%s, and %d more passed", all.Message, len(outcomes)-1)
	}
	if distinct < len(requests) {
		all.Warnings = []string{"one probe address stood for several listeners, so only one of them was probed"}
	}
	return all
}

// choices groups the requests that differ only in their listener, where one
// address from the options serves all listeners. The likeliest comes first.
func (p *Prober) choices(requests []route.Request) (all [][]route.Request) {
	index := map[string]int{}
	for i, r := range requests {
		key := strconv.Itoa(i)
		if address := p.override(r); address != "" {
			key = fmt.Sprint(address, r.URL.Host, r.URL.RequestURI(), r.Header)
		}
		if _, seen := index[key]; !seen {
			index[key], all = len(all), append(all, nil)
		}
		all[index[key]] = append(all[index[key]], r)
	}
	for _, group := range all {
		_, port, _ := net.SplitHostPort(p.override(group[0]))
		rank := func(r route.Request) int {
			return slices.Index([]bool{fmt.Sprint(r.Port) == port, secure(r), true}, true)
		}
		slices.SortStableFunc(group, func(a, b route.Request) int { return rank(a) - rank(b) })
	}
	return all
}

func secure(r route.Request) bool { return r.URL.Scheme == "https" }

// override returns the address that the user has put in place of the published ones.
func (p *Prober) override(r route.Request) string {
	if secure(r) {
		return cmp.Or(p.opts.TLSAddress, p.opts.Address)
	}
	return p.opts.Address
}

func (p *Prober) targets(r route.Request) (targets []string) {
	if address := p.override(r); address != "" {
		return []string{address}
	}
	for _, address := range r.Addresses {
		if validHost(address) && len(targets) < maxAddresses {
			targets = append(targets, net.JoinHostPort(address, strconv.Itoa(int(r.Port))))
		}
	}
	return targets
}

// sendOne moves on to another choice only if the address speaks no TLS, and
// to another address only if there is no connection: the runner may lack IPv6.
func (p *Prober) sendOne(ctx context.Context, choices []route.Request) (first Outcome) {
	for _, r := range choices {
		var err error
		for _, target := range p.targets(r) {
			var status int
			status, err = p.get(ctx, r, target)
			o := p.outcome(r, target, status, err)
			if !errors.Is(err, errNoConnection) && !errors.Is(err, errPlain) {
				return o
			}
			if first.Message == "" {
				first = o
			}
		}
		if !errors.Is(err, errPlain) {
			break
		}
	}
	return first
}

func (p *Prober) outcome(r route.Request, target string, status int, err error) Outcome {
	// The query is left out, as a route may match on a key.
	shown := r.URL
	shown.Host, shown.RawQuery = cmp.Or(shown.Host, target), ""
	request := strings.TrimSuffix(fmt.Sprintf("GET %s at %s", &shown, target), " at "+shown.Host)
	if err != nil {
		return Outcome{Message: health.OneLine(request + ": " + err.Error())}
	}
	o := Outcome{Passed: p.opts.passes(status), Message: health.OneLine(fmt.Sprintf("%s got %d", request, status))}
	switch {
	case o.Passed:
	case len(p.opts.Statuses) > 0:
		o.Message += ", which --probe-status does not list"
	case status == 404:
		o.Message += ", as from a gateway that lacks the route; if your application answers so, add 404 to --probe-status"
	}
	return o
}
