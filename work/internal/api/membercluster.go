package api

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The names of KubeFleet's membership API. Its version is Version.
const (
	ClusterGroup              = "cluster.kubernetes-fleet.io"
	InternalMemberClusterKind = "InternalMemberCluster"
	NodeCountProperty         = "kubernetes-fleet.io/node-count"
)

// ClusterState is what the hub wants of a member.
type ClusterState string

// The states.
const (
	Join  ClusterState = "Join"
	Leave ClusterState = "Leave"
)

// AgentType tells the agents of one member apart.
type AgentType string

// MemberAgent is the one that applies Works. The others are for networking.
const MemberAgent AgentType = "MemberAgent"

// The conditions of an agent.
const (
	Joined  ConditionType = "Joined"
	Healthy ConditionType = "Healthy"
)

// The reasons of an agent's conditions.
const (
	HasJoined   Reason = "InternalMemberClusterJoined"
	HasLeft     Reason = "InternalMemberClusterLeft"
	IsHealthy   Reason = "InternalMemberClusterHealthy"
	IsUnhealthy Reason = "InternalMemberClusterUnhealthy"
)

// defaultHeartbeatPeriod is also the default in KubeFleet's CRD.
const defaultHeartbeatPeriod = time.Minute

// InternalMemberCluster is the object through which a KubeFleet hub and a member's agents talk about membership.
type InternalMemberCluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		State                  ClusterState `json:"state"`
		HeartbeatPeriodSeconds int32        `json:"heartbeatPeriodSeconds"`
	} `json:"spec"`
	// Status is nil until an agent has written one.
	Status *ClusterStatus `json:"status"`
}

// Joins reports whether the hub wants the member in the fleet. c may be nil.
func (c *InternalMemberCluster) Joins() bool { return !c.Leaves() && c.Spec.State == Join }

// Leaves reports whether the hub wants the member out of the fleet, or has no InternalMemberCluster for it, in which case c is nil.
func (c *InternalMemberCluster) Leaves() bool {
	return c == nil || c.DeletionTimestamp != nil || c.Spec.State == Leave
}

// HeartbeatPeriod returns the time between two heartbeats. c may be nil.
func (c *InternalMemberCluster) HeartbeatPeriod() time.Duration {
	if c == nil || c.Spec.HeartbeatPeriodSeconds <= 0 {
		return defaultHeartbeatPeriod
	}
	return time.Duration(c.Spec.HeartbeatPeriodSeconds) * time.Second
}

// ClusterStatus is the part of an InternalMemberCluster's status that the agent reads.
type ClusterStatus struct {
	Agents []AgentStatus `json:"agentStatus"`
	// Namespaces is nil unless KubeFleet's Azure provider has collected them.
	Namespaces map[string]string `json:"namespaces"`
}

// AgentStatus is one agent's entry.
type AgentStatus struct {
	Type       AgentType          `json:"type"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	Heartbeat  metav1.Time        `json:"lastReceivedHeartbeat,omitzero"`
}

// Properties are what the hub's scheduler knows about a member.
type Properties struct {
	NodeCount Property
	Usage     ResourceUsage
	// Namespaces has the name of the Work that placed each, if one did. It is nil if they are not collected.
	Namespaces map[string]string
}

// Property is one entry of status.properties.
type Property struct {
	Value    string      `json:"value"`
	Observed metav1.Time `json:"observationTime"`
}

// ResourceUsage is the CPU and memory of all nodes.
type ResourceUsage struct {
	Capacity    corev1.ResourceList `json:"capacity"`
	Allocatable corev1.ResourceList `json:"allocatable"`
	Available   corev1.ResourceList `json:"available"`
	Observed    metav1.Time         `json:"observationTime"`
}
