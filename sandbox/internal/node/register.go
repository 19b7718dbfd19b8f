package node

import (
	"context"
	"fmt"
	goruntime "runtime"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/retry"
)

const hostIP = "127.0.0.1"

func (s *simulator) register(ctx context.Context) error {
	_, err := s.client.CoreV1().Nodes().Create(ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{
		Name: Name,
		Labels: map[string]string{
			Label:                  "true",
			corev1.LabelHostname:   Name,
			corev1.LabelOSStable:   "linux",
			corev1.LabelArchStable: goruntime.GOARCH,
		},
	}}, metav1.CreateOptions{})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("create Node %s: %w", Name, err)
	}
	if err := s.publishAPIServer(ctx); err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node, err := s.client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		return s.ensureNodeReady(ctx, node)
	})
}

func (s *simulator) syncNode(ctx context.Context, name string) error {
	node, err := s.nodes.Get(name)
	if err != nil || !simulated(node) {
		return err
	}
	return s.ensureNodeReady(ctx, node.DeepCopy())
}

func (s *simulator) ensureNodeReady(ctx context.Context, node *corev1.Node) error {
	nodes := s.client.CoreV1().Nodes()
	if !ready(node) || node.Status.DaemonEndpoints.KubeletEndpoint.Port != s.logPort {
		node.Status.DaemonEndpoints.KubeletEndpoint.Port = s.logPort
		capacity := corev1.ResourceList{
			corev1.ResourceCPU:    resource.MustParse("64"),
			corev1.ResourceMemory: resource.MustParse("256Gi"),
			corev1.ResourcePods:   resource.MustParse("100000"),
		}
		node.Status.Capacity, node.Status.Allocatable = capacity, capacity
		node.Status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: hostIP}}
		node.Status.NodeInfo.ContainerRuntimeVersion = "simulated://none"
		node.Status.Conditions = []corev1.NodeCondition{{
			Type: corev1.NodeReady, Status: corev1.ConditionTrue,
			Reason: "Simulated", Message: "this node runs no container",
			LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
		}}
		var err error
		node, err = nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{})
		if err != nil {
			return err
		}
	}
	// Admission taints every new Node, and the controller that would remove the
	// taint may not be running.
	notReady := func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeNotReady }
	if !slices.ContainsFunc(node.Spec.Taints, notReady) {
		return nil
	}
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, notReady)
	_, err := nodes.Update(ctx, node, metav1.UpdateOptions{})
	return err
}

// renewLeases keeps a joined control plane's node lifecycle controller from
// marking the nodes as not ready. A failed renewal is made up for by the next.
func (s *simulator) renewLeases(ctx context.Context) {
	leases := s.client.CoordinationV1().Leases(corev1.NamespaceNodeLease)
	for {
		for _, node := range s.simulatedNodes() {
			lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: node.Name}}
			if found, err := leases.Get(ctx, node.Name, metav1.GetOptions{}); err == nil {
				lease = found
			}
			lease.Spec = coordinationv1.LeaseSpec{
				HolderIdentity: &node.Name, LeaseDurationSeconds: new(int32(40)), RenewTime: new(metav1.NowMicro()),
			}
			_, _ = leases.Update(ctx, lease, metav1.UpdateOptions{}) // An update creates a missing Lease.
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(10 * time.Second):
		}
	}
}

func (s *simulator) simulatedNodes() []*corev1.Node {
	nodes, _ := s.nodes.List(labels.SelectorFromSet(labels.Set{Label: "true"}))
	return nodes
}

func simulated(node *corev1.Node) bool { return node.Labels[Label] == "true" }

func ready(node *corev1.Node) bool {
	return slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
		return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
	})
}
