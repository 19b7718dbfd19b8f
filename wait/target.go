package wait

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
)

// Target is an object, or a selection of objects, to wait for. A namespace
// is ignored for a kind that has none.
type Target struct {
	kinds     []apis.Kind
	types     []apis.Type
	namespace string
	name      string
	selector  string
	// unserved are those of the types whose meaning is not known.
	unserved []apis.Type
}

// Object is one object of a known kind. If the version is empty or not served, any other will do.
func Object(kind schema.GroupVersionKind, namespace, name string) Target {
	return Target{kinds: []apis.Kind{kindOf(kind)}, namespace: namespace, name: name}
}

// Named is one object of a type as people write it. A type that is not
// served is waited for if it names its group, and is an error otherwise.
func Named(t apis.Type, namespace, name string) Target {
	return Target{types: []apis.Type{t}, namespace: namespace, name: name}
}

// Selection is every object of the types that matches the selector, which may
// be nil. An empty namespace means all. It is Missing while nothing matches.
func Selection(types []apis.Type, namespace string, selector labels.Selector) Target {
	return Target{types: types, namespace: namespace, selector: kube.Labels(selector)}
}

func overview(namespace string, selector labels.Selector) Target {
	t := Selection(nil, namespace, selector)
	for _, kind := range []string{
		"Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "ReplicationController",
		"CronJob.batch", "Job.batch", "Pod", "Service", "Ingress.networking.k8s.io", "PersistentVolumeClaim",
	} {
		t.kinds = append(t.kinds, kindOf(schema.ParseGroupKind(kind).WithVersion("v1")))
	}
	for _, kind := range []string{"Gateway", "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute"} {
		t.kinds = append(t.kinds, apis.Kind{Group: gatewayv1.GroupName, Kind: kind})
	}
	return t
}

func kindOf(gvk schema.GroupVersionKind) apis.Kind {
	kind := apis.Kind{Group: gvk.Group, Kind: gvk.Kind}
	if gvk.Version != "" {
		kind.Versions = []string{gvk.Version}
	}
	return kind
}

func (t Target) check() error {
	if len(t.kinds)+len(t.types) == 0 {
		return fmt.Errorf("the target %q has no type", t.name)
	}
	return kube.CheckNames(t.namespace, t.name)
}

// Pattern selects objects by type, and by name if it has one.
type Pattern struct {
	Type apis.Type
	Name string
}

// ParsePattern reads TYPE[/NAME].
func ParsePattern(s string) (Pattern, error) {
	typeName, name, named := strings.Cut(s, "/")
	t, err := apis.ParseType(typeName)
	if err != nil {
		return Pattern{}, err
	}
	if named && (name == "" || strings.Contains(name, "/")) {
		return Pattern{}, fmt.Errorf("%q is not TYPE/NAME; a namespace goes in -n", s)
	}
	return Pattern{Type: t, Name: name}, nil
}

func (p Pattern) String() string { return strings.TrimSuffix(p.Type.String()+"/"+p.Name, "/") }

// Matches reports whether the pattern selects the named object of the resource.
func (p Pattern) Matches(r apis.Resource, name string) bool {
	return (p.Name == "" || p.Name == name) && p.Type.Matches(r)
}

// guess stands in for discovery where a kind is not served, or is built in.
func guess(gvk schema.GroupVersionKind) apis.Resource {
	return apis.Resource{Group: gvk.Group, Version: gvk.Version, Kind: gvk.Kind, Plural: kube.GuessResource(gvk).Resource}
}
