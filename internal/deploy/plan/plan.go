// Package plan decides the order in which objects are written and deleted: by
// the stages of their kinds, by what the API server needs to exist first, and
// by their depends-on annotations. A plan is plain data. The package does no
// I/O, and leaves scheduling to its callers.
package plan

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/crd"
)

// Object is one object of the input.
type Object struct {
	// Ref has the namespace that the object is written to. It has no name if the server generates one.
	Ref object.Ref
	// Manifest is nil if it is unusable. Others can depend on such an object, and it depends on none.
	Manifest *unstructured.Unstructured
}

// Node is an Object and its dependencies.
type Node struct {
	Object
	// Index is the position in the input.
	Index int
	Stage Stage
	// CRD defines the object's kind, and Namespace contains it. Each is nil unless it is in the input.
	CRD, Namespace *Node
	// After are the nodes that must be written first. They include CRD and Namespace.
	After []*Node
	// DependsOn are the objects that must be available first, in the order of the annotation.
	DependsOn []Dependency
	// Cycle, if set, is a cycle that the node is part of. Every cycle has a node for which it is set.
	Cycle Cycle
}

// Dependency is an object that a depends-on annotation names.
type Dependency struct {
	// Ref is as the annotation spells it, so it may lack the namespace.
	Ref object.Ref
	// Node is nil if the object is not in the input.
	Node *Node
}

// Plan is the dependency graph of an input.
type Plan struct {
	// Nodes are in the order of the input.
	Nodes []*Node
	// Cycle is the first cycle that was found, or nil if there is none.
	Cycle Cycle

	byRef map[object.Ref]*Node
}

// Validate checks what can be checked of one manifest without a cluster. Its
// error never quotes a Secret's value.
func Validate(manifest *unstructured.Unstructured) error {
	if err := ssa.ValidateSecret(manifest); err != nil {
		return err
	}
	_, err := parseDependsOn(manifest)
	return err
}

// Build returns the plan for objects whose manifests have passed Validate. Of
// two objects with the same Ref, others depend on the first.
//
// A depends-on reference with no namespace means a cluster-scoped object, or
// else one in the dependent's namespace, because manifests that get their
// namespace from a flag cannot name it. If the dependent is cluster-scoped,
// defaultNamespace is used.
func Build(objects []Object, defaultNamespace string) *Plan {
	p := &Plan{byRef: make(map[object.Ref]*Node, len(objects))}
	crds := map[schema.GroupKind]*Node{}
	for i, obj := range objects {
		n := &Node{Object: obj, Index: i, Stage: stageOf(obj.Ref.Kind)}
		p.Nodes = append(p.Nodes, n)
		if obj.Ref.Name != "" && p.byRef[obj.Ref] == nil {
			p.byRef[obj.Ref] = n
		}
		if obj.Manifest != nil && crd.Is(obj.Ref.Kind) {
			crds[crd.Read(obj.Manifest).GroupKind] = n
		}
	}
	for _, n := range p.Nodes {
		if n.Manifest == nil {
			continue
		}
		n.CRD, n.Namespace = crds[n.Ref.Kind], p.Find(object.Ref{Kind: namespaceKind, Name: n.Ref.Namespace})
		n.After = slices.DeleteFunc([]*Node{n.CRD, n.Namespace, p.Find(implicitDependency(n))}, func(other *Node) bool { return other == nil })
		refs, _ := parseDependsOn(n.Manifest) // Validate has reported any error.
		for _, ref := range refs {
			nearby := ref
			nearby.Namespace = cmp.Or(ref.Namespace, n.Ref.Namespace, defaultNamespace)
			n.DependsOn = append(n.DependsOn, Dependency{Ref: ref, Node: cmp.Or(p.Find(ref), p.Find(nearby))})
		}
	}
	p.findCycles()
	return p
}

// Find returns the node of an object, or nil if the object is not in the input.
func (p *Plan) Find(ref object.Ref) *Node { return p.byRef[ref] }

// implicitDependency returns an object of the same stage that the server wants
// to exist first: a binding's role, unless the user may escalate, and a token's
// service account. It returns a Ref with no name if there is none.
func implicitDependency(n *Node) object.Ref {
	if ssa.IsSecret(n.Manifest) {
		account := n.Manifest.GetAnnotations()[corev1.ServiceAccountNameKey]
		return object.Ref{Kind: schema.GroupKind{Kind: "ServiceAccount"}, Namespace: n.Ref.Namespace, Name: account}
	}
	if n.Ref.Kind.Group != rbacv1.GroupName {
		return object.Ref{}
	}
	kind, _, _ := unstructured.NestedString(n.Manifest.Object, "roleRef", "kind")
	name, _, _ := unstructured.NestedString(n.Manifest.Object, "roleRef", "name")
	role := schema.GroupKind{Group: rbacv1.GroupName, Kind: kind}
	switch kind {
	case "Role":
		return object.Ref{Kind: role, Namespace: n.Ref.Namespace, Name: name}
	case "ClusterRole":
		return object.Ref{Kind: role, Name: name}
	}
	return object.Ref{}
}
