package hub

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/jsonpatch"
	"github.com/upyet/upyet/work/internal/api"
)

// ErrNotJoined means that a KubeFleet hub does not want the member in the fleet, so its Works do not count.
var ErrNotJoined = errors.New("the member is not in the fleet")

func (h Hub) memberClusters() kube.Collection {
	resource := schema.GroupVersionResource{Group: api.ClusterGroup, Version: api.Version, Resource: "internalmemberclusters"}
	return kube.Collection{Resource: resource, Kind: api.InternalMemberClusterKind, Namespace: h.Namespace}
}

// GetMemberCluster reads the member's InternalMemberCluster. It returns nil if the hub says that there is none.
func (h Hub) GetMemberCluster(ctx context.Context) (cluster *api.InternalMemberCluster, _ error) {
	obj, err := h.Conn.Find(ctx, h.memberClusters(), h.Member)
	if obj != nil {
		cluster = &api.InternalMemberCluster{}
		err = runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, cluster)
	}
	if err != nil {
		return nil, fmt.Errorf("read the InternalMemberCluster on the hub: %w", kube.Described{Err: err})
	}
	return cluster, nil
}

// CheckJoined returns nil if Works count now: on a KubeFleet hub that says Join, and on any other hub.
func (h Hub) CheckJoined(ctx context.Context) error {
	if !h.KubeFleet {
		return nil
	}
	cluster, err := h.GetMemberCluster(ctx)
	if err == nil && !cluster.Joins() {
		return ErrNotJoined
	}
	return err
}

// DeletedByLeave reports whether a KubeFleet's deleted Work goes because the member's namespace
// does. That can happen with no Leave, as when the MemberCluster is deleted in the foreground.
//
// The agent may not read the namespace, but one that is terminating refuses even the dry run of a create.
func (h Hub) DeletedByLeave(ctx context.Context, w *api.Work) (bool, error) {
	if !h.KubeFleet && w.Labels[api.PlacementLabel] == "" {
		return false, nil
	}
	event := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "Event", "metadata": map[string]any{"generateName": "upyet-"}, "involvedObject": map[string]any{"namespace": h.Namespace},
	}}
	events := kube.Collection{Resource: corev1.SchemeGroupVersion.WithResource("events"), Kind: "Event", Namespace: h.Namespace}
	_, err := h.Conn.Create(ctx, events, event, kube.WriteOptions{DryRun: true})
	switch {
	case err == nil:
		return false, nil
	case apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause), kube.ObjectNotFound(err, h.Namespace):
		return true, nil
	}
	return false, fmt.Errorf("find out whether the member is leaving the fleet: %w", kube.Described{Err: err})
}

// RemoveAllFinalizers lets every Work go, with nothing deleted on the member.
func (h Hub) RemoveAllFinalizers(ctx context.Context) error {
	works, err := h.List(ctx)
	failures := []error{err}
	for _, w := range works {
		if err := h.RemoveFinalizer(ctx, w); !errors.Is(err, ErrNotFound) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// UpdateMemberCluster writes the agents' entries, and the properties unless those are nil. It fails
// with a conflict if the InternalMemberCluster has changed since it was read.
func (h Hub) UpdateMemberCluster(ctx context.Context, read *api.InternalMemberCluster, agents []api.AgentStatus, properties *api.Properties) error {
	patch := jsonpatch.AtVersion(read.ResourceVersion)
	if read.Status == nil {
		patch = jsonpatch.Set(patch, "/status", struct{}{})
	}
	patch = jsonpatch.Set(patch, "/status/agentStatus", agents)
	if properties != nil {
		patch = jsonpatch.Set(patch, "/status/properties", map[string]api.Property{api.NodeCountProperty: properties.NodeCount})
		patch = jsonpatch.Set(patch, "/status/resourceUsage", properties.Usage)
	}
	if properties != nil && properties.Namespaces != nil {
		patch = jsonpatch.Set(patch, "/status/namespaces", properties.Namespaces)
	}
	if _, err := h.Conn.JSONPatch(ctx, h.memberClusters(), h.Member, patch.Bytes(), "status"); err != nil {
		return fmt.Errorf("write the status of the InternalMemberCluster on the hub: %w", kube.Described{Err: err})
	}
	return nil
}
