package node

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"
)

// schedule binds the pod to the first simulated node that fits, or marks it Unschedulable.
func (s *simulator) schedule(ctx context.Context, pod *corev1.Pod) (bound bool, err error) {
	nodes := s.simulatedNodes()
	slices.SortFunc(nodes, func(a, b *corev1.Node) int { return strings.Compare(a.Name, b.Name) })
	var reasons []string
	for _, node := range nodes {
		reason := filter(pod, node)
		if reason == "" {
			var provisioning bool
			reason, provisioning, err = s.bindVolumes(ctx, pod, node)
			if err != nil || provisioning {
				return false, err
			}
		}
		if reason == "" {
			return true, s.client.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
				ObjectMeta: metav1.ObjectMeta{Name: pod.Name, UID: pod.UID},
				Target:     corev1.ObjectReference{Kind: "Node", Name: node.Name},
			}, metav1.CreateOptions{})
		}
		reasons = append(reasons, reason)
	}
	slices.Sort(reasons)
	status := pod.Status.DeepCopy()
	setCondition(status, corev1.PodCondition{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
		Message:            fmt.Sprintf("0/%d nodes are available: %s", len(nodes), strings.Join(slices.Compact(reasons), ", ")),
		LastTransitionTime: metav1.Now(),
	})
	_, err = s.writeStatus(ctx, pod, status)
	return false, err
}

// filter returns why the pod cannot run on the node, or "" if it can. Other
// pods' requests are not counted, so a node never fills up.
func filter(pod *corev1.Pod, node *corev1.Node) string {
	if !ready(node) {
		return "node is not ready"
	}
	if match, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node); !match {
		return "node does not match the pod's node affinity or selector"
	}
	taints := node.Spec.Taints
	if node.Spec.Unschedulable {
		taints = append(slices.Clone(taints), corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	for _, taint := range taints {
		tolerates := func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Background(), &taint, false) }
		if taint.Effect != corev1.TaintEffectPreferNoSchedule && !slices.ContainsFunc(pod.Spec.Tolerations, tolerates) {
			return "node has the untolerated taint " + taint.Key
		}
	}
	requests := resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{})
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if request := requests[name]; request.Cmp(node.Status.Allocatable[name]) > 0 {
			return "insufficient " + string(name)
		}
	}
	return ""
}
