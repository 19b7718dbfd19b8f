package route

import (
	"net/textproto"
	"net/url"
	"regexp"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/utils/ptr"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
)

// ingressRequests reads an implementation-specific path in the ways that controllers do: as a glob, a pattern or a prefix.
func ingressRequests(p networkingv1.HTTPIngressPath) []Request {
	path := p.Path
	if ptr.Deref(p.PathType, networkingv1.PathTypeImplementationSpecific) == networkingv1.PathTypeImplementationSpecific {
		if prefix, glob := strings.CutSuffix(path, "/*"); glob {
			path = prefix + "/"
		}
		if strings.ContainsAny(path, `^$*+?()[]{}|\`) {
			return patternRequests(path)
		}
	}
	return []Request{{URL: pathURL(path)}}
}

// patternRequests returns a request if a pattern matches its own literal beginning, as /api(/.*)? does.
func patternRequests(pattern string) []Request {
	pattern = strings.TrimPrefix(pattern, "^")
	anchored, err := regexp.Compile("^(?:" + pattern + ")$")
	if err != nil {
		return nil
	}
	loose, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	if prefix, _ := loose.LiteralPrefix(); strings.HasPrefix(prefix, "/") && anchored.MatchString(prefix) {
		return []Request{{URL: pathURL(prefix)}}
	}
	return nil
}

// pathURL keeps a path's own escapes, and escapes whatever would end it.
func pathURL(path string) url.URL {
	path = "/" + strings.TrimPrefix(path, "/")
	if plain, err := url.PathUnescape(path); err == nil && plain != path {
		return url.URL{Path: plain, RawPath: path}
	}
	return url.URL{Path: path}
}

func routeRequests(matches []gatewayv1.HTTPRouteMatch) (requests []Request) {
	if len(matches) == 0 {
		matches = []gatewayv1.HTTPRouteMatch{{}}
	}
	for _, m := range matches {
		path := ptr.Deref(m.Path, gatewayv1.HTTPPathMatch{})
		candidates := []Request{{URL: pathURL(ptr.Deref(path.Value, "/"))}}
		if ptr.Deref(path.Type, "") == gatewayv1.PathMatchRegularExpression {
			candidates = patternRequests(ptr.Deref(path.Value, "/"))
		}
		if len(candidates) > 0 && ptr.Deref(m.Method, gatewayv1.HTTPMethodGet) == gatewayv1.HTTPMethodGet && candidates[0].match(m) {
			requests = append(requests, candidates[0])
		}
	}
	return requests
}

// match adds the headers and the query that a match asks for, and reports whether it could.
func (r *Request) match(m gatewayv1.HTTPRouteMatch) bool {
	query := url.Values{}
	for _, q := range m.QueryParams {
		if ptr.Deref(q.Type, gatewayv1.QueryParamMatchExact) != gatewayv1.QueryParamMatchExact {
			return false
		}
		query.Set(string(q.Name), q.Value)
	}
	r.URL.RawQuery = query.Encode()
	for _, h := range m.Headers {
		if ptr.Deref(h.Type, gatewayv1.HeaderMatchExact) != gatewayv1.HeaderMatchExact || strings.EqualFold(string(h.Name), "Host") {
			return false
		}
		if r.Header == nil {
			r.Header = textproto.MIMEHeader{}
		}
		r.Header.Set(string(h.Name), h.Value)
	}
	return true
}
