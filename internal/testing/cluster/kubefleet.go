package cluster

import (
	"fmt"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// MembershipCRD defines an InternalMemberCluster with any fields.
const MembershipCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: internalmemberclusters.cluster.kubernetes-fleet.io},
spec: {group: cluster.kubernetes-fleet.io, scope: Namespaced, names: {kind: InternalMemberCluster, plural: internalmemberclusters}, versions: [{name: v1beta1,
served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

// Membership stands in for KubeFleet's hub agent. Its methods are the steps that the hub
// takes for one MemberCluster, so that a test can take them in any order.
type Membership struct {
	Hub *Cluster
	// Name is the member's, and that of its ServiceAccount and of the namespace which holds that. Namespace holds its Works.
	Name, Namespace string
}

// NewMembership makes the identity of a member, with no rights yet.
func (c *Cluster) NewMembership(t testing.TB) Membership {
	t.Helper()
	name := c.Namespace(t)
	c.Apply(t, name, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: "+name+"}}")
	return Membership{Hub: c, Name: name, Namespace: "fleet-member-" + name}
}

// User returns the name of the member's identity.
func (m Membership) User() string { return "system:serviceaccount:" + m.Name + ":" + m.Name }

// Object returns a manifest that names the InternalMemberCluster.
func (m Membership) Object() string {
	return "{apiVersion: cluster.kubernetes-fleet.io/v1beta1, kind: InternalMemberCluster, metadata: {name: " + m.Name + "}}"
}

// Grant makes the member's namespace, and gives its identity the rights that KubeFleet does.
func (m Membership) Grant(t testing.TB) {
	t.Helper()
	m.Hub.Apply(t, "", Namespace(m.Namespace))
	m.Hub.Apply(t, m.Namespace, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: member}, rules: [
		{apiGroups: [cluster.kubernetes-fleet.io, placement.kubernetes-fleet.io, networking.fleet.azure.com], resources: ["*"], verbs: ["*"]},
		{apiGroups: [""], resources: [events], verbs: [get, list, watch, create, update, patch]}]}`,
		fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: member},
		roleRef: {kind: Role, name: member}, subjects: [{kind: User, name: %q}]}`, m.User()))
}

// Join does what the hub does for a new MemberCluster, with a heartbeat each second.
func (m Membership) Join(t testing.TB) {
	t.Helper()
	m.Grant(t)
	m.setState(t, "Join")
}

// Leave does what the hub does first when the MemberCluster is deleted.
func (m Membership) Leave(t testing.TB) { t.Helper(); m.setState(t, "Leave") }

func (m Membership) setState(t testing.TB, state string) {
	t.Helper()
	m.Hub.Apply(t, m.Namespace, object("cluster.kubernetes-fleet.io/v1beta1", "InternalMemberCluster", m.Name, "heartbeatPeriodSeconds: 1", "state: "+state))
}

// ClearFinalizers does what the hub does once the member has left, or has taken too long.
func (m Membership) ClearFinalizers(t testing.TB) {
	t.Helper()
	works := m.Hub.Resource(Parse(t, Work("any", "")).GroupVersionKind(), m.Namespace)
	list, err := works.List(t.Context(), metav1.ListOptions{})
	Must(t, err)
	for _, w := range list.Items {
		_, err := works.Patch(t.Context(), w.GetName(), types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`), metav1.PatchOptions{})
		if !apierrors.IsNotFound(err) {
			Must(t, err)
		}
	}
}

// DeleteNamespace does what the hub does last, and returns once that is done. It needs the controllers.
func (m Membership) DeleteNamespace(t testing.TB) {
	t.Helper()
	m.Hub.Delete(t, "", Namespace(m.Namespace))
	m.Hub.AwaitGone(t, "", Namespace(m.Namespace))
}

// AgentStatus is an agent's entry in an InternalMemberCluster.
type AgentStatus struct {
	Type       string             `json:"type"`
	Conditions []metav1.Condition `json:"conditions"`
	Heartbeat  metav1.Time        `json:"lastReceivedHeartbeat"`
}

// AwaitAgent returns the member agent's entry, once that has the condition for the present generation.
func (m Membership) AwaitAgent(t testing.TB, conditionType string, status metav1.ConditionStatus) (entry AgentStatus) {
	t.Helper()
	Eventually(t, func() error {
		obj, err := m.Hub.Get(t, m.Namespace, m.Object())
		if err != nil {
			return err
		}
		entries, _, _ := unstructured.NestedSlice(obj.Object, "status", "agentStatus")
		for _, fields := range entries {
			Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(fields.(map[string]any), &entry))
			c := meta.FindStatusCondition(entry.Conditions, conditionType)
			if entry.Type == "MemberAgent" && c != nil && c.Status == status && c.ObservedGeneration == obj.GetGeneration() {
				return nil
			}
		}
		return fmt.Errorf("%s is not %s in %v", conditionType, status, obj.Object["status"])
	})
	return entry
}

// GrantAsMemberChart gives a user the rights of KubeFleet's member chart, which may list and watch only a few kinds.
func (c *Cluster) GrantAsMemberChart(t testing.TB, user string) {
	t.Helper()
	name := Unique()
	c.Apply(t, "", `{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: `+name+`}, rules: [
		{apiGroups: ["*"], resources: ["*"], verbs: [get, create, update, patch, delete]},
		{apiGroups: ["", coordination.k8s.io, placement.kubernetes-fleet.io], resources: [nodes, pods, namespaces, leases, appliedworks], verbs: [list, watch]}]}`,
		fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %s},
		roleRef: {kind: ClusterRole, name: %[1]s}, subjects: [{kind: User, name: %q}]}`, name, user))
}
