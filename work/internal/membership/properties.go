package membership

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

// runningPods selects the pods that hold resources of a node.
const runningPods = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"

// An amount is of the two resources that KubeFleet's scheduler knows.
type amount struct{ milliCPU, memory int64 }

func amountOf(list corev1.ResourceList) amount {
	return amount{list.Cpu().MilliValue(), list.Memory().Value()}
}

func (a amount) plus(b amount) amount { return amount{a.milliCPU + b.milliCPU, a.memory + b.memory} }

func (a amount) minus(b amount) amount {
	return amount{max(a.milliCPU-b.milliCPU, 0), max(a.memory-b.memory, 0)}
}

func (a amount) list() corev1.ResourceList {
	return corev1.ResourceList{
		corev1.ResourceCPU: *resource.NewMilliQuantity(a.milliCPU, resource.DecimalSI), corev1.ResourceMemory: *resource.NewQuantity(a.memory, resource.BinarySI),
	}
}

func coreCollection(resource, kind string) kube.Collection {
	return kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource(resource), Kind: kind}
}

// collect reads the member's properties. It holds one page of nodes or pods at a time.
func collect(ctx context.Context, conn *kube.Conn, withNamespaces bool) (*api.Properties, error) {
	type nodeSize struct{ capacity, allocatable amount }
	now := metav1.Now()
	nodes, err := kube.ListAs(ctx, conn, coreCollection("nodes", "Node"), kube.Filter{}, func(n corev1.Node) nodeSize {
		return nodeSize{amountOf(n.Status.Capacity), amountOf(n.Status.Allocatable)}
	})
	if err != nil {
		return nil, fmt.Errorf("list the nodes: %w", kube.Described{Err: err})
	}
	requests, err := kube.ListAs(ctx, conn, coreCollection("pods", "Pod"), kube.Filter{Fields: runningPods}, func(p corev1.Pod) amount {
		return amountOf(resourcehelper.PodRequests(&p, resourcehelper.PodResourcesOptions{}))
	})
	if err != nil {
		return nil, fmt.Errorf("list the pods: %w", kube.Described{Err: err})
	}
	var capacity, allocatable amount
	for _, node := range nodes {
		capacity, allocatable = capacity.plus(node.capacity), allocatable.plus(node.allocatable)
	}
	available := allocatable
	for _, request := range requests {
		available = available.minus(request)
	}
	properties := &api.Properties{
		NodeCount: api.Property{Value: strconv.Itoa(len(nodes)), Observed: now},
		Usage:     api.ResourceUsage{Capacity: capacity.list(), Allocatable: allocatable.list(), Available: available.list(), Observed: now},
	}
	if withNamespaces {
		properties.Namespaces, err = collectNamespaces(ctx, conn)
	}
	return properties, err
}

// collectNamespaces keeps a list current that KubeFleet's Azure provider has begun. Once the hub has
// had one, it schedules a ResourcePlacement only where that list has its namespace.
func collectNamespaces(ctx context.Context, conn *kube.Conn) (map[string]string, error) {
	col := coreCollection("namespaces", "Namespace")
	col.MetadataOnly = true
	namespaces, _, err := conn.List(ctx, col, kube.Filter{Fields: "status.phase=Active"})
	if err != nil {
		return nil, fmt.Errorf("list the namespaces: %w", kube.Described{Err: err})
	}
	works := map[string]string{}
	for _, namespace := range namespaces {
		works[namespace.GetName()] = ""
		for _, owner := range namespace.GetOwnerReferences() {
			if owner.Kind == api.AppliedWorkKind {
				works[namespace.GetName()] = owner.Name
			}
		}
	}
	return works, nil
}
