package route

import (
	"slices"
	"strings"

	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// MatchesHostname reports whether a Gateway API hostname matches a host that
// has no port. A wildcard stands for one label or more, and an empty hostname for any host.
func MatchesHostname(hostname, host string) bool {
	hostname, host = strings.ToLower(hostname), strings.ToLower(host)
	if suffix, wild := strings.CutPrefix(hostname, "*"); wild {
		return len(host) > len(suffix) && strings.HasSuffix(host, suffix)
	}
	return hostname == "" || hostname == host
}

// MatchesIngressHost is MatchesHostname for an Ingress, where a wildcard stands for exactly one label.
func MatchesIngressHost(pattern, host string) bool {
	return MatchesHostname(pattern, host) && (pattern == "" || strings.Count(pattern, ".") == strings.Count(host, "."))
}

// intersect returns the narrower of each pair that overlaps.
func intersect(listener string, route []gatewayv1.Hostname) (common []string) {
	if len(route) == 0 {
		return []string{listener}
	}
	for _, hostname := range route {
		narrower := string(hostname)
		switch {
		case MatchesHostname(listener, narrower):
		case MatchesHostname(narrower, listener):
			narrower = listener
		default:
			continue
		}
		if !slices.Contains(common, narrower) {
			common = append(common, narrower)
		}
	}
	return common
}
