package wait

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/status/observer"
)

// Target is an object, or a selection of objects, to wait for. A namespace
// is ignored for a kind that has none.
type Target struct {
	kinds     []apis.Kind
	types     []apis.Type
	namespace string
	name      string
	selector  string
	// manifest, if set, is content that the object must have.
	manifest *unstructured.Unstructured
	// unserved are those of the types that neither this cluster nor Options.Elsewhere could resolve.
	unserved []apis.Type
}

// Object returns the Target for one object of a known kind. If the version is empty or not served, any other will do.
func Object(kind schema.GroupVersionKind, namespace, name string) Target {
	return Target{kinds: []apis.Kind{observer.KindOf(kind)}, namespace: namespace, name: name}
}

// Matching returns the Target for the object of a manifest, which must also have the manifest's content. Until
// it does, it is NotYet with the reason Outdated. The namespace is for a manifest that names none.
//
// The comparison is local, so it needs only the right to read the object. The manifest must not be changed.
func Matching(manifest *unstructured.Unstructured, namespace string) Target {
	t := Object(manifest.GroupVersionKind(), cmp.Or(manifest.GetNamespace(), namespace), manifest.GetName())
	t.manifest = manifest
	return t
}

// Named returns the Target for one object of a type as people write it. A type that
// is not served is waited for if it names its group, and is an error otherwise.
func Named(t apis.Type, namespace, name string) Target {
	return Target{types: []apis.Type{t}, namespace: namespace, name: name}
}

// Selection returns the Target for every object of the types that matches the selector,
// which may be nil. An empty namespace means all. It is Missing while nothing matches.
func Selection(types []apis.Type, namespace string, selector labels.Selector) Target {
	return Target{types: types, namespace: namespace, selector: kube.Labels(selector)}
}

func (t Target) check() error {
	if len(t.kinds)+len(t.types) == 0 {
		return fmt.Errorf("the target %q has no type", t.name)
	}
	return kube.CheckNames(t.namespace, t.name)
}

func (t Target) typeName() string {
	if len(t.types) > 0 {
		return t.types[0].String()
	}
	return t.kinds[0].Kind
}

func firstNamespace(targets []Target) string {
	for _, t := range targets {
		if t.namespace != "" {
			return t.namespace
		}
	}
	return ""
}

// Pattern selects objects by type, and by name if it has one.
type Pattern struct {
	Type apis.Type
	Name string
}

// ParsePattern parses TYPE[/NAME].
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
