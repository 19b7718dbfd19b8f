package route

import (
	"cmp"
	"fmt"
	"maps"
	"net/textproto"
	"net/url"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/health"
)

const (
	// maxRequests is for one object.
	maxRequests = 100
	// maxRepeats is for one rule.
	maxRepeats = 100
	// wildcardLabel replaces the wildcard in a hostname.
	wildcardLabel = "upyet-probe"
)

// Probe says how to prove that traffic flows, which objects alone cannot. If
// every request is answered well, the object is Available whatever its verdict was, unless Unproved is set.
type Probe struct {
	// Requests is empty if no rule can be matched with a GET.
	Requests []Request
	// Unproved, if set, is the Untrackable verdict that would remain then.
	Unproved *health.Verdict
	// Warnings are those that would remain then.
	Warnings []string
}

// Request is a GET that a rule should match.
type Request struct {
	// URL has no port. It has no host either if the rule takes any.
	URL    url.URL
	Header textproto.MIMEHeader
	// Addresses are the published IP addresses or names, if any, and Port is where they listen.
	Addresses []string
	Port      int32
	// Repeats is how many more times to send it, so as to meet each backend of a weighted rule.
	Repeats int
}

// probeFor returns nil if a link is broken beyond what a request could show.
func probeFor(links []finding) *Probe {
	p := &Probe{}
	for _, f := range links {
		switch {
		case f.probeable && !f.ok():
			continue
		case f.State == health.Untrackable:
			p.Unproved = cmp.Or(p.Unproved, &f.Verdict)
		case !f.ok():
			return nil
		}
		p.Warnings = appendUnique(p.Warnings, f.Warnings...)
	}
	return p
}

// repeats returns the smallest share ten requests, so that a broken backend is all but sure to show.
func repeats(backends []weightedBackend) int {
	var total, least int64
	for _, b := range backends {
		if weight := int64(b.weight); weight > 0 {
			total, least = total+weight, min(cmp.Or(least, weight), weight)
		}
	}
	if total == least {
		return 0
	}
	return int(min(10*total/least, maxRepeats)) - 1
}

func (p *Probe) add(rule ruleSpec, secure bool, host string, port int32, addresses []string) {
	if len(rule.requests) == 0 {
		why := cmp.Or(rule.unprobed, "it needs another method, or a pattern that no request could be made for")
		p.Warnings = appendUnique(p.Warnings, health.OneLine(rule.name+" was not probed: "+why))
	}
	for _, r := range rule.requests {
		r.URL.Scheme, r.URL.Host, r.Port, r.Addresses = "http", strings.Replace(host, "*", wildcardLabel, 1), port, addresses
		if secure {
			r.URL.Scheme = "https"
		}
		switch {
		case len(p.Requests) == maxRequests:
			p.Warnings = appendUnique(p.Warnings, fmt.Sprintf("only the first %d hosts and paths were probed", maxRequests))
			return
		case !slices.ContainsFunc(p.Requests, r.same):
			p.Requests = append(p.Requests, r)
		}
	}
}

func (r Request) same(other Request) bool {
	return r.URL == other.URL && r.Port == other.Port && slices.Equal(r.Addresses, other.Addresses) && maps.EqualFunc(r.Header, other.Header, slices.Equal)
}

func (p *Probe) addIngress(ing *networkingv1.Ingress, paths []ingressPath, rules []ruleSpec) {
	var addresses []string
	plain := int32(80)
	for _, entry := range ing.Status.LoadBalancer.Ingress {
		// A status does not say what a port speaks, but a lone one can only be for what the Ingress asks.
		if len(entry.Ports) == 1 && len(ing.Spec.TLS) == 0 && entry.Ports[0].Port != 443 {
			plain = entry.Ports[0].Port
		}
		if address := cmp.Or(entry.IP, entry.Hostname); address != "" {
			addresses = append(addresses, address)
		}
	}
	for i, path := range paths {
		secure := path.host != "" && slices.ContainsFunc(ing.Spec.TLS, func(tls networkingv1.IngressTLS) bool {
			return len(tls.Hosts) == 0 || slices.ContainsFunc(tls.Hosts, func(pattern string) bool { return MatchesIngressHost(pattern, path.host) })
		})
		port := plain
		if secure {
			port = 443
		}
		p.add(rules[i], secure, path.host, port, addresses)
	}
}

// addRoute takes one host at a time, so that the limit cuts hosts before it cuts rules.
func (p *Probe) addRoute(results []parentResult, rules []ruleSpec) {
	first := true
	for _, parent := range results {
		if len(parent.Listeners) == 0 {
			p.Warnings = appendUnique(p.Warnings, health.OneLine(fmt.Sprintf("it was not probed through %s %s, which has no listener", *parent.Ref.Kind, parent.Ref.Name)))
		}
		for _, l := range parent.Listeners {
			for _, host := range l.Hostnames {
				for _, rule := range rules {
					before := len(p.Requests)
					p.add(rule, l.Protocol == gatewayv1.HTTPSProtocolType, host, l.Port, parent.addresses)
					// The weights are the same for every listener and host, so they are tried on the first.
					if first && len(p.Requests) > before {
						p.Requests[before].Repeats = repeats(rule.backends)
					}
				}
				first = false
			}
		}
	}
}
