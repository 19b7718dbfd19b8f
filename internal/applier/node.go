package applier

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/wait"
)

// A node is one object of the plan, and its progress.
type node struct {
	*plan.Node

	// createOnly means that the object is not from the input, and stays as it is if it exists.
	createOnly bool
	// foreign means that it is no member of the run's release, if that has one.
	foreign bool
	// applySet is the ID of the release that the object is written for, if any.
	applySet string
	// check is the preflight's. It changes only before the node's stage starts.
	check check

	// These belong to the node's goroutine. Others may read them once it is written.
	resource  apis.Resource
	read      reading
	rejected  bool
	outcome   outcome
	writtenAt time.Time
	// before and stored are the object as the write found it, and as it left it.
	before, stored *unstructured.Unstructured
	// excused is the reason of a refusal that another object of the input should cure.
	excused health.Reason

	// unblocksStage fires when the node's stage no longer waits for it: it was written, has failed, or may wait for long.
	unblocksStage *signal
	// ended fires when its goroutine is done, whether or not it was written.
	ended, written, available *signal
}

// nodes has one node for each of a plan's, in the same order.
type nodes []*node

func newNodes(p *plan.Plan) nodes {
	all := make(nodes, len(p.Nodes))
	for i, n := range p.Nodes {
		all[i] = &node{Node: n, unblocksStage: newSignal(), ended: newSignal(), written: newSignal(), available: newSignal()}
	}
	return all
}

// of returns the node for one of the plan's, or nil for nil.
func (all nodes) of(n *plan.Node) *node {
	if n == nil {
		return nil
	}
	return all[n.Index]
}

// where returns the nodes that match.
func (all nodes) where(matches func(*node) bool) (matching nodes) {
	for _, n := range all {
		if matches(n) {
			matching = append(matching, n)
		}
	}
	return matching
}

// each calls do for all nodes concurrently, and waits for it.
func (all nodes) each(do func(*node)) {
	var wg sync.WaitGroup
	for _, n := range all {
		wg.Go(func() { do(n) })
	}
	wg.Wait()
}

func (n *node) matches(patterns []wait.Pattern) bool {
	return slices.ContainsFunc(patterns, func(p wait.Pattern) bool { return p.Matches(n.resource, n.Ref.Name) })
}

// namespace corrects the plan's assumption for a kind that was not served at the start.
func (n *node) namespace() string {
	if n.resource.Kind != "" && !n.resource.Namespaced {
		return ""
	}
	return n.Ref.Namespace
}

func (n *node) collection() kube.Collection {
	return kube.Collection{Resource: n.resource.GroupVersionResource(), Kind: n.resource.Kind, Namespace: n.namespace()}
}

// body returns the object as it is sent.
func (n *node) body() *unstructured.Unstructured {
	body := ssa.Body(n.Manifest, n.namespace(), n.resource.HasStatus)
	if n.applySet != "" {
		_ = unstructured.SetNestedField(body.Object, n.applySet, "metadata", "labels", object.ApplySetLabel) // Labels that are no map are for the server to refuse.
	}
	return body
}

func (n *node) item() wait.Item { return newItem(n.Manifest, n.namespace()) }

func newItem(manifest *unstructured.Unstructured, namespace string) wait.Item {
	name := cmp.Or(manifest.GetName(), manifest.GetGenerateName())
	return wait.Item{APIVersion: manifest.GetAPIVersion(), Kind: manifest.GetKind(), Namespace: namespace, Name: name}
}

func refOf(item wait.Item) object.Ref {
	return object.Ref{Kind: item.GroupKind(), Namespace: item.Namespace, Name: item.Name}
}

// A signal is a channel that is closed the first time that it fires.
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
