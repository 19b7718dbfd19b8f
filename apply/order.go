package apply

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
)

var namespaceKind = schema.GroupKind{Kind: "Namespace"}

// link finds what each object has to come after.
func (p *plan) link(namespace string) error {
	defined := map[schema.GroupKind]*node{}
	for _, n := range p.nodes {
		if crd.Is(n.id.kind) {
			defined[crd.Read(n.source.Unstructured).GroupKind] = n
		}
	}
	for _, n := range p.nodes {
		n.definition, n.home = defined[n.id.kind], p.byID[identity{kind: namespaceKind, name: n.id.namespace}]
		n.after = slices.DeleteFunc([]*node{n.definition, n.home, p.byID[referent(n)]}, func(other *node) bool { return other == nil })

		references, err := ssa.DependsOn(n.source.Unstructured)
		if err != nil {
			return &manifest.Error{Source: n.source.Source, Err: fmt.Errorf("%s: %w", n.source, err)}
		}
		for _, r := range references {
			id := identity{r.Kind, r.Namespace, r.Name}
			if need := p.resolve(id, n, namespace); need != nil {
				n.needs = append(n.needs, need)
			} else {
				n.outside = append(n.outside, id)
			}
		}
	}
	return nil
}

// resolve lets a reference with no namespace mean one next to the object, as
// manifests that get their namespace from -n cannot name it.
func (p *plan) resolve(id identity, from *node, namespace string) *node {
	if found := p.byID[id]; found != nil || id.namespace != "" {
		return found
	}
	id.namespace = cmp.Or(from.id.namespace, namespace)
	return p.byID[id]
}

// referent is an object of the same stage that the server wants to exist
// first: a binding's role, unless the user may escalate, and a token's account.
func referent(n *node) identity {
	if n.id.kind.Group == rbacv1.GroupName {
		kind, _, _ := unstructured.NestedString(n.source.Object, "roleRef", "kind")
		name, _, _ := unstructured.NestedString(n.source.Object, "roleRef", "name")
		switch role := (identity{kind: schema.GroupKind{Group: rbacv1.GroupName, Kind: kind}, name: name}); kind {
		case "Role":
			role.namespace = n.id.namespace
			return role
		case "ClusterRole":
			return role
		}
	}
	if ssa.IsSecret(n.source.Unstructured) {
		return identity{schema.GroupKind{Kind: "ServiceAccount"}, n.id.namespace, n.source.GetAnnotations()[corev1.ServiceAccountNameKey]}
	}
	return identity{}
}

func (p *plan) checkCycles() error {
	cleared, onPath := make([]bool, len(p.nodes)), make([]bool, len(p.nodes))
	var path []*node
	var visit func(*node) error
	visit = func(n *node) error {
		if onPath[n.index] {
			var names []string
			for _, link := range append(path[slices.Index(path, n):], n) {
				names = append(names, link.id.String())
			}
			return &manifest.Error{Source: n.source.Source, Err: fmt.Errorf(
				"objects depend on each other in a cycle: %s; remove a %s annotation", strings.Join(names, " → "), ssa.DependsOnAnnotation)}
		}
		if cleared[n.index] {
			return nil
		}
		path, onPath[n.index] = append(path, n), true
		for _, first := range slices.Concat(n.after, n.needs) {
			if err := visit(first); err != nil {
				return err
			}
		}
		path, onPath[n.index], cleared[n.index] = path[:len(path)-1], false, true
		return nil
	}
	for _, n := range p.nodes {
		if err := visit(n); err != nil {
			return err
		}
	}
	return nil
}
