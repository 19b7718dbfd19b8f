package membership

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/work/internal/api"
)

// behindPrefix begins the message of a Healthy condition while a Work's status may be out of date.
// It is a stored format: package health reads it. KubeFleet's own agent would leave a condition of upyet's there for good.
const behindPrefix = "the status of its Works may be out of date: "

// lastHeartbeatTimeout bounds each of the two steps of the last heartbeat, which should arrive before the next leader's first.
const lastHeartbeatTimeout = time.Second

// checkHealth returns why the member's API server is not ready, or nil.
func (m *member) checkHealth(ctx context.Context) error { return m.Member.Ready(ctx) }

// sendHeartbeat reports that the member has joined. stale, if set, is why a Work's status may be out of date.
func (m *member) sendHeartbeat(ctx context.Context, cluster *api.InternalMemberCluster, unhealthy error, stale string) error {
	agents, own := agentsOf(cluster)
	own.Heartbeat = metav1.Now()
	setCondition(own, cluster, api.Joined, metav1.ConditionTrue, api.HasJoined, "upyet agent has joined")
	switch {
	case unhealthy != nil:
		setCondition(own, cluster, api.Healthy, metav1.ConditionFalse, api.IsUnhealthy, "the member's /readyz fails: "+kube.Describe(unhealthy))
	case stale != "":
		setCondition(own, cluster, api.Healthy, metav1.ConditionTrue, api.IsHealthy, behindPrefix+stale)
	default:
		setCondition(own, cluster, api.Healthy, metav1.ConditionTrue, api.IsHealthy, "the member's /readyz passes")
	}
	var properties *api.Properties
	if m.joined != nil {
		properties = m.joined.properties.Load()
	}
	return m.Hub.UpdateMemberCluster(ctx, cluster, agents, properties)
}

// sendLastHeartbeat tells the hub that nobody keeps the statuses current. If that fails, the heartbeat's age will.
func (m *member) sendLastHeartbeat(ended context.Context) {
	probing, cancel := context.WithTimeout(context.WithoutCancel(ended), lastHeartbeatTimeout)
	defer cancel()
	unhealthy := m.checkHealth(probing)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ended), lastHeartbeatTimeout)
	defer cancel()
	if cluster, _ := m.Hub.GetMemberCluster(ctx); cluster.Joins() {
		_ = m.sendHeartbeat(ctx, cluster, unhealthy, "it has stopped")
	}
}

// reportLeft lets the hub delete the member's namespace, and then the MemberCluster.
func (m *member) reportLeft(ctx context.Context, cluster *api.InternalMemberCluster) error {
	agents, own := agentsOf(cluster)
	if !setCondition(own, cluster, api.Joined, metav1.ConditionFalse, api.HasLeft, "upyet agent has left, and the objects that it placed stay") {
		return nil
	}
	err := m.Hub.UpdateMemberCluster(ctx, cluster, agents, nil)
	if err == nil {
		m.Log.Info("Left the fleet")
	}
	return err
}

// agentsOf returns a copy of all agents' entries, and this agent's among them, which it adds if there is none.
func agentsOf(cluster *api.InternalMemberCluster) (all []api.AgentStatus, own *api.AgentStatus) {
	if cluster.Status != nil {
		all = slices.Clone(cluster.Status.Agents)
	}
	i := slices.IndexFunc(all, func(a api.AgentStatus) bool { return a.Type == api.MemberAgent })
	if i < 0 {
		i, all = len(all), append(all, api.AgentStatus{Type: api.MemberAgent})
	}
	all[i].Conditions = slices.Clone(all[i].Conditions)
	return all, &all[i]
}

func setCondition(a *api.AgentStatus, cluster *api.InternalMemberCluster, kind api.ConditionType, status metav1.ConditionStatus, reason api.Reason, message string) (changed bool) {
	return meta.SetStatusCondition(&a.Conditions, metav1.Condition{
		Type: string(kind), Status: status, Reason: string(reason), Message: health.OneLine(message), ObservedGeneration: cluster.Generation,
	})
}
