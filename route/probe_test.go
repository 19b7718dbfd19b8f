package route_test

import (
	"fmt"
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestWhatToProbe(t *testing.T) {
	matching := func(matches string) string {
		return accepted(public, "a.example.com", "{matches: ["+matches+"], backendRefs: [{name: web, port: 80}]}")
	}
	ingress := func(spec ...string) string { return with(tc.Ingress("web", append(spec, className)...), published) }
	specific := func(path string) string {
		return strings.Replace(ingress(tc.Paths("a.example.com", path+" web 80")), "Prefix", "ImplementationSpecific", 1)
	}
	pending := with(tc.Gateway("public", "c", httpPort), "status: {"+tc.Conditions(1, "Accepted", "Programmed=False AddressNotAssigned")+"}")
	const bucket, at80, none = "{group: example.com, kind: Bucket, name: b}", " [10.1.1.1]:80", "nothing"
	for name, c := range map[string]struct {
		object string
		more   []string
		want   string
	}{
		"each path":                       {ingress(tc.Paths("a.example.com", "/ web 80", "=/b web 80")), nil, "http://a.example.com/" + at80 + ", http://a.example.com/b" + at80},
		"TLS by a wildcard":               {ingress(tc.Paths("a.example.com", "/ web 80"), `tls: [{hosts: ["*.example.com"]}]`), nil, "https://a.example.com/ [10.1.1.1]:443"},
		"of one label only":               {ingress(tc.Paths("a.b.example.com", "/ web 80"), `tls: [{hosts: ["*.example.com"]}]`), nil, "http://a.b.example.com/" + at80},
		"a wildcard host":                 {ingress(tc.Paths("*.example.com", "/ web 80")), nil, "http://upyet-probe.example.com/" + at80},
		"a default backend beside a path": {ingress(tc.Paths("", "/ web 80"), "defaultBackend: {service: {name: web, port: {number: 80}}}"), nil, "http:///" + at80 + ", a warning"},
		"a default backend alone":         {ingress("defaultBackend: {service: {name: web, port: {number: 80}}}"), nil, "http:///" + at80},
		"a lone port in the status":       {with(tc.Ingress("web", className, tc.Paths("", "/ web 80")), "status: {loadBalancer: {ingress: [{ip: 10.1.1.1, ports: [{port: 8080}]}]}}"), nil, "http:/// [10.1.1.1]:8080"},
		"a target port":                   {ingress(tc.Paths("", "/ app 8080")), docs(service("app", "{port: 80, targetPort: 8080}")), "http:///" + at80},
		"weights":                         {accepted(public, "", tc.To("{name: web, port: 80, weight: 3}", "{name: web, port: 80}")), nil, "http:///" + at80 + ", 39 more"},
		"a path stays one":                {ingress(tc.Paths("a.example.com", "/a?b#c web 80")), nil, "http://a.example.com/a%3Fb%23c" + at80},
		"a glob":                          {specific("/api/*"), nil, "http://a.example.com/api/" + at80},
		"a pattern":                       {specific("/api(/|$)(.*)"), nil, "http://a.example.com/api" + at80},
		"a harder pattern":                {specific("/v[0-9]+"), nil, "a warning"},
		"no address":                      {tc.Ingress("web", tc.Paths("a.example.com", "/ web 80"), className), nil, "http://a.example.com/ []:80"},
		"a broken Ingress":                {ingress(tc.Paths("a.example.com", "/ gone 80")), nil, none},
		"a header and query":              {matching("{headers: [{name: x-env, value: canary}], queryParams: [{name: a, value: b&c}]}"), nil, "http://a.example.com/?a=b%26c" + at80 + " map[X-Env:[canary]]"},
		"another method":                  {matching("{method: POST}"), nil, "a warning"},
		"each listener": {matching("{}"), docs(gateway("public", httpPort, "{name: s, protocol: HTTPS, port: 8443}")),
			"http://a.example.com/" + at80 + ", https://a.example.com/ [10.1.1.1]:8443"},
		"a pending load balancer":    {matching("{}"), docs(pending), "http://a.example.com/ []:80"},
		"pending, and not accepted":  {tc.HTTPRoute("web", public, "", toWeb), docs(pending), none},
		"a backend of another kind":  {accepted(public, "a.example.com", tc.To(bucket)), nil, "http://a.example.com/" + at80},
		"with a share of the weight": {accepted(public, "a.example.com", tc.To(bucket, "{name: web, port: 80}")), nil, "http://a.example.com/" + at80 + ", 19 more, a warning, unproved"},
	} {
		t.Run(name, func(t *testing.T) {
			got := []string{none}
			if p := (scenario{object: c.object, related: gatewayObjects(append(c.more, tc.IngressClass("nginx", "example.com/nginx"))...)}).judge(t).Probe; p != nil {
				got = nil
				for _, r := range p.Requests {
					got = append(got, strings.TrimSuffix(fmt.Sprintf("%s %v:%d %v", &r.URL, r.Addresses, r.Port, r.Header), " map[]"))
					if r.Repeats > 0 {
						got = append(got, fmt.Sprint(r.Repeats, " more"))
					}
				}
				for range p.Warnings {
					got = append(got, "a warning")
				}
				if p.Unproved != nil {
					got = append(got, "unproved")
				}
			}
			if text := strings.Join(got, ", "); text != c.want {
				t.Errorf("got %s, want %s", text, c.want)
			}
		})
	}
}
