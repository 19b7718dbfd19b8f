package apply

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/object/crd"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

type identity struct {
	kind            schema.GroupKind
	namespace, name string
}

func identityOf(item wait.Item) identity {
	return identity{item.GroupKind(), item.Namespace, item.Name}
}

func (id identity) String() string {
	return wait.Item{Kind: id.kind.Kind, Namespace: id.namespace, Name: id.name}.String()
}

// A node is one object of the input, and its progress.
type node struct {
	index  int
	id     identity
	source manifest.Object
	stage  ssa.Stage

	// definition is the input's CRD for this kind, and home the input's Namespace for this object.
	definition, home *node
	// after must be written first, and needs must be Available first.
	after, needs []*node
	// outside are needs that are not in the input.
	outside []identity

	// These belong to the node's goroutine, and to others once it is written.
	resource  apis.Resource
	action    wait.Action
	writtenAt time.Time

	// aside fires when the node stops holding its stage up: it was written, has failed, or may wait for long.
	aside *signal
	// ended fires when its goroutine is done, whether or not it was written.
	ended, written, available *signal
}

// kind asks for exactly the version that the object is written in.
func (n *node) kind() apis.Kind {
	gvk := n.source.GroupVersionKind()
	return apis.Kind{Group: gvk.Group, Kind: gvk.Kind, Versions: []string{gvk.Version}}
}

func (n *node) among(patterns []wait.Pattern) bool {
	return slices.ContainsFunc(patterns, func(p wait.Pattern) bool { return p.Matches(n.resource, n.id.name) })
}

type signal struct {
	done chan struct{}
	fire func()
}

func newSignal() *signal {
	done := make(chan struct{})
	return &signal{done: done, fire: sync.OnceFunc(func() { close(done) })}
}

func (s *signal) fired() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

type plan struct {
	nodes []*node
	byID  map[identity]*node
}

type kindAnswers map[schema.GroupVersionKind]discovery.Answer

// newPlan orders objects that have passed checkInput. A kind that answers
// says nothing about is taken to have a namespace.
func newPlan(objects []manifest.Object, namespace string, answers kindAnswers) (*plan, error) {
	clusterScoped := map[schema.GroupKind]bool{namespaceKind: true}
	for _, obj := range objects {
		if kind := obj.GroupVersionKind().GroupKind(); crd.Is(kind) {
			d := crd.Read(obj.Unstructured)
			clusterScoped[kind], clusterScoped[d.GroupKind] = true, !d.Namespaced
		}
	}
	for gvk, answer := range answers {
		if answer.State == apis.Present {
			clusterScoped[gvk.GroupKind()] = !answer.Resource.Namespaced
		}
	}
	namespaceOf := func(obj manifest.Object) string {
		if clusterScoped[obj.GroupVersionKind().GroupKind()] {
			return ""
		}
		return cmp.Or(obj.GetNamespace(), namespace)
	}
	objects, err := manifest.Unique(objects, namespaceOf)
	if err != nil {
		return nil, err
	}

	p := &plan{byID: make(map[identity]*node, len(objects))}
	for i, obj := range objects {
		n := &node{
			index: i, source: obj, id: identity{obj.GroupVersionKind().GroupKind(), namespaceOf(obj), obj.GetName()},
			aside: newSignal(), ended: newSignal(), written: newSignal(), available: newSignal(),
		}
		n.stage = ssa.StageOf(n.id.kind)
		p.nodes = append(p.nodes, n)
		if n.id.name != "" {
			p.byID[n.id] = n
		}
	}
	if err := p.link(namespace); err != nil {
		return nil, err
	}
	return p, p.checkCycles()
}

func checkInput(objects []manifest.Object) error {
	if len(objects) == 0 {
		return manifest.ErrEmpty
	}
	for _, obj := range objects {
		if err := checkObject(obj); err != nil {
			return &manifest.Error{Source: obj.Source, Err: err}
		}
	}
	return nil
}

func checkObject(obj manifest.Object) error {
	if obj.Unstructured == nil || obj.GetKind() == "" || obj.GroupVersionKind().Version == "" || obj.GetName()+obj.GetGenerateName() == "" {
		return errors.New("an object needs an apiVersion, a kind and a name")
	}
	if ssa.IsSecret(obj.Unstructured) {
		if err := ssa.CheckSecret(obj.Unstructured); err != nil {
			return fmt.Errorf("%s: %w", obj, err)
		}
	}
	return nil
}

// body is the object as it is sent.
func (n *node) body(namespace string) *unstructured.Unstructured {
	return ssa.Body(n.source.Unstructured, namespace, n.resource.HasStatus)
}
