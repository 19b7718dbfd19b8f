package route_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/route"
)

const (
	available   = health.Available
	notYet      = health.NotYet
	unknown     = health.Unknown
	untrackable = health.Untrackable
)

// with adds a top-level field to a document.
func with(document, field string) string {
	return strings.TrimSuffix(document, "}") + ", " + field + "}"
}

func meta(document, field string) string {
	return strings.Replace(document, "metadata: {", "metadata: {"+field+", ", 1)
}

func in(namespace, document string) string { return meta(document, "namespace: "+namespace) }

// service has the ports, and a cluster IP.
func service(name, ports string, spec ...string) string {
	return tc.Service(name, append(spec, "clusterIP: 10.96.0.1", "ports: ["+ports+"]")...)
}

// backend is a Service with port 80, and a slice with one endpoint.
func backend(name string, conditions ...string) []string {
	return []string{service(name, "{name: http, port: 80}"), tc.Slice(name, "{name: http, port: 8080}", tc.Endpoint("10.0.0.1", conditions...))}
}

// parse puts an object in the namespace shop, unless it has one or needs none.
func parse(t testing.TB, document string) *unstructured.Unstructured {
	t.Helper()
	obj := tc.Parse(t, document)
	if obj.GetNamespace() == "" && obj.GetKind() != "Namespace" && !strings.HasSuffix(obj.GetKind(), "Class") {
		obj.SetNamespace("shop")
	}
	return obj
}

// A scenario is an object among others, where every kind has been read.
type scenario struct {
	object  string
	related []string
	// faults are the Source's errors, by kind.
	faults map[string]error

	state  health.State
	reason health.Reason
	// contains are parts of the message, of causes or of warnings. One that starts with ! must not be there.
	contains []string
}

func contains(parts ...string) []string { return parts }

func (s scenario) source(t testing.TB) *route.Objects {
	objects := &route.Objects{}
	for group, kinds := range map[string]string{
		"": "Service Pod Secret Namespace", "apps": "Deployment StatefulSet DaemonSet ReplicaSet",
		"discovery.k8s.io": "EndpointSlice", "networking.k8s.io": "Ingress IngressClass",
		tc.GatewayAPI: "GatewayClass Gateway ListenerSet ReferenceGrant HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			objects.Note(schema.GroupKind{Group: group, Kind: kind}, s.faults[kind])
		}
	}
	for _, document := range s.related {
		objects.Add(parse(t, document))
	}
	return objects
}

func (s scenario) judge(t testing.TB) route.Result {
	t.Helper()
	return route.Judge(parse(t, s.object), s.source(t))
}

func describe(v health.Verdict) string {
	text := v.Message
	for _, c := range v.Causes {
		text += fmt.Sprintf("\n%s%s %s: %s %s", strings.Repeat(">", 1+c.Depth), c.Kind, strings.TrimPrefix(c.Namespace+"/"+c.Name, "/"), c.Reason, c.Message)
	}
	for _, warning := range v.Warnings {
		text += "\nwarning: " + warning
	}
	return text
}

func check(t *testing.T, scenarios map[string]scenario) {
	for _, name := range slices.Sorted(maps.Keys(scenarios)) {
		s := scenarios[name]
		t.Run(name, func(t *testing.T) {
			r := s.judge(t)
			text := describe(r.Verdict)
			if r.State != s.state || r.Reason != s.reason {
				t.Errorf("got %s %s, want %s %s:\n%s", r.State, r.Reason, s.state, s.reason, text)
			}
			for _, part := range s.contains {
				if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
					t.Errorf("%q is there: %t, want %t:\n%s", part, absent, !absent, text)
				}
			}
			if (r.Err != nil) != (r.Reason == route.Unreadable) {
				t.Errorf("the reason is %s, and the error %v", r.Reason, r.Err)
			}
		})
	}
}

func concat(parts ...[]string) []string { return slices.Concat(parts...) }

func docs(documents ...string) []string { return documents }

var errForbidden = errors.New("forbidden")

func fails(kind string, err error) map[string]error { return map[string]error{kind: err} }

const (
	readyStatus   = `status: {phase: Running, conditions: [{type: Ready, status: "True"}]}`
	crashedStatus = "status: {phase: Running, containerStatuses: [{name: app, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}]}"
)

// pod has the label app=web, and a port named web.
func pod(name, status string) string {
	return "{apiVersion: v1, kind: Pod, metadata: {name: " + name + ", labels: {app: web}}, spec: {containers: [{name: app, ports: [{name: web, containerPort: 80}]}]}, " + status + "}"
}
