package applier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/deploy/plan"
	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/route"
	"github.com/upyet/upyet/wait"
)

var serviceKind = schema.GroupKind{Kind: "Service"}

// backends finds the objects of the input that create the pods of a Service. The
// wait sees only the cluster, so it blames the selector if the workload has not been written.
type backends struct {
	plan  *plan.Plan
	nodes nodes
	// byLabel indexes the objects that create pods by each of those pods' labels.
	byLabel func() map[podLabel][]*node
}

type podLabel struct{ namespace, key, value string }

func newBackends(p *plan.Plan, all nodes) backends {
	return backends{p, all, sync.OnceValue(func() map[podLabel][]*node {
		byLabel := map[podLabel][]*node{}
		for _, n := range all {
			for key, value := range n.podLabels() {
				label := podLabel{n.Ref.Namespace, key, value}
				byLabel[label] = append(byLabel[label], n)
			}
		}
		return byLabel
	})}
}

func (n *node) podLabels() labels.Set {
	if n.Ref.Kind == (schema.GroupKind{Kind: "Pod"}) {
		return n.Manifest.GetLabels()
	}
	set, _, _ := unstructured.NestedStringMap(n.Manifest.Object, "spec", "template", "metadata", "labels")
	return set
}

// unapplied returns a workload of the Service that has not been written, or nil.
func (b backends) unapplied(namespace, service string) *node {
	svc := b.plan.Find(object.Ref{Kind: serviceKind, Namespace: namespace, Name: service})
	if svc == nil {
		return nil
	}
	selector, _, _ := unstructured.NestedStringMap(svc.Manifest.Object, "spec", "selector")
	var candidates []*node
	for key, value := range selector {
		if with := b.byLabel()[podLabel{namespace, key, value}]; candidates == nil || len(with) < len(candidates) {
			candidates = with
		}
	}
	i := slices.IndexFunc(candidates, func(n *node) bool {
		return !n.written.fired() && labels.SelectorFromValidatedSet(selector).Matches(n.podLabels())
	})
	if i < 0 {
		return nil
	}
	return candidates[i]
}

// explain corrects the verdict on a Service with such a workload, and on a route that leads to one.
func (b backends) explain(item wait.Item) wait.Item {
	message := func(n *node) string { return fmt.Sprintf("no ready endpoints: its %s has not been applied", n.Ref) }
	if item.Reason == route.SelectorMatchesNothing && item.GroupKind() == serviceKind {
		if n := b.unapplied(item.Namespace, item.Name); n != nil {
			item.Reason, item.Message = route.NoReadyEndpoints, message(n)
		}
	}
	for i, cause := range item.Causes {
		if cause.Reason != route.SelectorMatchesNothing || cause.Kind != serviceKind.Kind {
			continue
		}
		if n := b.unapplied(cmp.Or(cause.Namespace, item.Namespace), cause.Name); n != nil {
			if strings.Contains(item.Message, cause.Message) {
				item.Reason, item.Message = route.NoReadyEndpoints, strings.Replace(item.Message, cause.Message, message(n), 1)
			}
			item.Causes = slices.Clone(item.Causes)
			item.Causes[i].Reason, item.Causes[i].Message = route.NoReadyEndpoints, message(n)
		}
	}
	return item
}
