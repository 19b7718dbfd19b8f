package route_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

// TestMain seeds the property tests. -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

func TestEndpoints(t *testing.T) {
	const http = "{name: http, port: 8080}"
	a, b, drains := tc.Endpoint("10.0.0.1"), tc.Endpoint("10.0.0.2"), tc.Endpoint("10.0.0.3", "ready: false", "terminating: true")
	for name, c := range map[string]struct {
		slices []string
		// want is IPv4's ready and draining, IPv6's, and then what is usable.
		want string
	}{
		"no conditions means ready":          {docs(tc.Slice("web", http, a)), "{{[10.0.0.1:8080] []} {[] []}} [10.0.0.1:8080]"},
		"ready is false":                     {docs(tc.Slice("web", http, tc.Endpoint("10.0.0.1", "ready: false"))), "{{[] []} {[] []}} []"},
		"published, and not serving":         {docs(tc.Slice("web", http, tc.Endpoint("10.0.0.1", "ready: true", "serving: false"))), "{{[10.0.0.1:8080] []} {[] []}} [10.0.0.1:8080]"},
		"only draining ones are usable":      {docs(tc.Slice("web", http, drains)), "{{[] [10.0.0.3:8080]} {[] []}} [10.0.0.3:8080]"},
		"a ready one displaces the draining": {docs(tc.Slice("web", http, drains, a)), "{{[10.0.0.1:8080] [10.0.0.3:8080]} {[] []}} [10.0.0.1:8080]"},
		"terminating beats an unset ready":   {docs(tc.Slice("web", http, tc.Endpoint("10.0.0.3", "terminating: true"))), "{{[] [10.0.0.3:8080]} {[] []}} [10.0.0.3:8080]"},
		"terminating and not serving":        {docs(tc.Slice("web", http, tc.Endpoint("10.0.0.3", "serving: false", "terminating: true"))), "{{[] []} {[] []}} []"},
		"a slice with no ports":              {docs(tc.Slice("web", "", a)), "{{[] []} {[] []}} []"},
		"a port with no number":              {docs(tc.Slice("web.1", "{name: http}", a), tc.Slice("web.2", http, b)), "{{[10.0.0.2:8080] []} {[] []}} [10.0.0.2:8080]"},
		"the empty name is another name":     {docs(tc.Slice("web", "{port: 8080}", a)), "{{[] []} {[] []}} []"},
		"another protocol":                   {docs(tc.Slice("web", "{name: http, port: 8080, protocol: UDP}", a)), "{{[] []} {[] []}} []"},
		"one endpoint in two slices":         {docs(tc.Slice("web.1", http, b, a), tc.Slice("web.2", http, a)), "{{[10.0.0.1:8080 10.0.0.2:8080] []} {[] []}} [10.0.0.1:8080 10.0.0.2:8080]"},
		"ready in one of two slices":         {docs(tc.Slice("web.1", http, tc.Endpoint("10.0.0.3")), tc.Slice("web.2", http, drains)), "{{[10.0.0.3:8080] []} {[] []}} [10.0.0.3:8080]"},
		"only the first address":             {docs(tc.Slice("web", http, "{addresses: [10.0.0.1, 10.0.0.2]}")), "{{[10.0.0.1:8080] []} {[] []}} [10.0.0.1:8080]"},
		"dual stack":                         {docs(tc.Slice("web.4", http, a), tc.Slice("web.6", http, tc.Endpoint("fd00::1"))), "{{[10.0.0.1:8080] []} {[[fd00::1]:8080] []}} [10.0.0.1:8080]"},
		"ready IPv6 before draining IPv4":    {docs(tc.Slice("web.4", http, drains), tc.Slice("web.6", http, tc.Endpoint("fd00::1"))), "{{[] [10.0.0.3:8080]} {[[fd00::1]:8080] []}} [[fd00::1]:8080]"},
		"slices of others":                   {docs(tc.Slice("other", http, a), in("other", tc.Slice("web", http, a))), "{{[] []} {[] []}} []"},
	} {
		t.Run(name, func(t *testing.T) {
			var all []*discoveryv1.EndpointSlice
			for _, document := range c.slices {
				slice, err := route.Decode(parse(t, document))
				tc.Must(t, err)
				all = append(all, slice.(*discoveryv1.EndpointSlice))
			}
			got := route.Endpoints(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}}, corev1.ServicePort{Name: "http", Port: 80}, all)
			if text := fmt.Sprint(got, got.Usable()); text != c.want {
				t.Errorf("got %s, want %s", text, c.want)
			}
		})
	}
}

func maybe[T any](values ...T) *rapid.Generator[*T] {
	return rapid.Ptr(rapid.SampledFrom(values), true)
}

// anySlice has every pointer of the type, each of which may be nil.
func anySlice() *rapid.Generator[*discoveryv1.EndpointSlice] {
	flags := maybe(true, false)
	port := rapid.Custom(func(t *rapid.T) discoveryv1.EndpointPort {
		return discoveryv1.EndpointPort{
			Name: maybe("", "http").Draw(t, "name"), Port: maybe[int32](80, 8080, 0, -1, 70000).Draw(t, "port"),
			Protocol: maybe(corev1.ProtocolTCP, corev1.ProtocolUDP).Draw(t, "protocol"), AppProtocol: maybe("h2c").Draw(t, "app"),
		}
	})
	endpoint := rapid.Custom(func(t *rapid.T) discoveryv1.Endpoint {
		return discoveryv1.Endpoint{
			Addresses:  rapid.SliceOfN(rapid.SampledFrom([]string{"10.0.0.1", "10.0.0.2", "fd00::1", "db.example.com", ""}), 0, 2).Draw(t, "addresses"),
			Conditions: discoveryv1.EndpointConditions{Ready: flags.Draw(t, "ready"), Serving: flags.Draw(t, "serving"), Terminating: flags.Draw(t, "terminating")},
			Hostname:   maybe("a").Draw(t, "hostname"), NodeName: maybe("a").Draw(t, "node"), Zone: maybe("a").Draw(t, "zone"),
			TargetRef: maybe(corev1.ObjectReference{}).Draw(t, "target"), Hints: maybe(discoveryv1.EndpointHints{}).Draw(t, "hints"),
		}
	})
	return rapid.Ptr(rapid.Custom(func(t *rapid.T) discoveryv1.EndpointSlice {
		return discoveryv1.EndpointSlice{
			ObjectMeta:  metav1.ObjectMeta{Namespace: "shop", Name: rapid.StringMatching("[a-z]{4}").Draw(t, "slice"), Labels: map[string]string{discoveryv1.LabelServiceName: "web"}},
			AddressType: rapid.SampledFrom([]discoveryv1.AddressType{"IPv4", "IPv6", "FQDN", ""}).Draw(t, "type"),
			Ports:       rapid.SliceOfN(port, 0, 4).Draw(t, "ports"), Endpoints: rapid.SliceOfN(endpoint, 0, 4).Draw(t, "endpoints"),
		}
	}), true)
}

func TestNoSlicePanicsAndAnUnsetReadyIsTrue(t *testing.T) {
	decoded, err := route.Decode(parse(t, service("web", "{port: 80}, {name: http, port: 81}", "selector: {app: web}")))
	tc.Must(t, err)
	svc := decoded.(*corev1.Service)
	outcome := func(all []*discoveryv1.EndpointSlice) (text []string) {
		objects := scenario{}.source(t)
		for _, slice := range all {
			objects.Add(slice)
		}
		for _, port := range svc.Spec.Ports {
			text = append(text, fmt.Sprint(route.Endpoints(svc, port, all)))
		}
		r := route.Judge(svc, objects)
		return append(text, r.State.String(), describe(r.Verdict))
	}
	mattered := 0
	rapid.Check(t, func(t *rapid.T) {
		all := rapid.SliceOfN(anySlice(), 0, 4).Draw(t, "slices")
		filled := func(ready bool) (copies []*discoveryv1.EndpointSlice) {
			for _, slice := range all {
				slice = slice.DeepCopy()
				for i := 0; slice != nil && i < len(slice.Endpoints); i++ {
					if slice.Endpoints[i].Conditions.Ready == nil {
						slice.Endpoints[i].Conditions.Ready = &ready
					}
				}
				copies = append(copies, slice)
			}
			return copies
		}
		if diff := cmp.Diff(outcome(filled(true)), outcome(all)); diff != "" {
			t.Fatal(diff)
		}
		if !slices.Equal(outcome(filled(false)), outcome(all)) {
			mattered++
		}
	})
	if mattered == 0 {
		t.Error("an unset ready decided no case, so nothing was shown")
	}
}
