package health

import (
	"cmp"
	"errors"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// These are stored formats, which upyet agent writes.
const (
	// agentLease is its heartbeat on a hub that is no KubeFleet, in the Work's namespace.
	agentLease = "upyet-agent"
	// agentBehindAnnotation is on that Lease while a status may be out of date, and says why.
	agentBehindAnnotation = "upyet.dev/behind"
	// agentBehindPrefix begins the message of its Healthy condition in the same case, on a KubeFleet.
	agentBehindPrefix = "the status of its Works may be out of date: "
)

const (
	memberNamespacePrefix = "fleet-member-"
	// allowedClockSkew allows for the difference between the agent's clock and ours.
	allowedClockSkew = 30 * time.Second
	// defaultHeartbeatSeconds is KubeFleet's.
	defaultHeartbeatSeconds = 60
)

// A heartbeat shows that a member's agent is at work. Its last report stays on the hub when it is not.
type heartbeat struct {
	sent, expires time.Time
	// silence says what it means if the heartbeat has expired. behind, if set, is why the agent does not vouch for its reports.
	silence, behind string
}

// vouch returns the verdict on an agent's report, which is Unknown if the agent has stopped or is behind.
func (h heartbeat) vouch(v Verdict, env Env) Verdict {
	switch {
	case env.Now.IsZero():
	case !env.Now.Before(h.expires):
		v = verdict(Unknown, AgentSilent, "%s", h.silence)
		v.Recheck = env.Now.Add(time.Hour) // An agent may come back, and then the heartbeat changes.
	case h.behind != "":
		v = verdict(Unknown, AgentBehind, "%s", detail("its agent says that the status may be out of date", h.behind))
		v.Recheck = h.expires
	case v.State != Unknown: // On an Unknown verdict, a Recheck would mean that the error may pass.
		v.Recheck = earliest(v.Recheck, h.expires)
	}
	return v
}

func leaseHeartbeat(lease *coordinationv1.Lease) heartbeat {
	h := heartbeat{
		silence: "no agent renews the Lease " + agentLease + ", so the status may be out of date; start one, or delete the Lease if it was replaced",
		behind:  lease.Annotations[agentBehindAnnotation],
	}
	if spec := lease.Spec; spec.RenewTime != nil {
		h.sent = spec.RenewTime.Time
		if ptr.Deref(spec.HolderIdentity, "") != "" {
			h.expires = h.sent.Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0))*time.Second + allowedClockSkew)
		}
	}
	return h
}

// A memberAgent is the entry of the agent that applies Works, in a MemberCluster or an InternalMemberCluster.
type memberAgent struct {
	heartbeat
	joined, healthy condition
}

// memberAgentOf lets the agent miss one heartbeat. Its sent is zero if it has sent none.
func memberAgentOf(cluster *unstructured.Unstructured) (agent memberAgent) {
	entries, _ := field(cluster.Object, "status", "agentStatus").([]any)
	for _, entry := range entries {
		if fields, _ := entry.(map[string]any); fields["type"] == "MemberAgent" {
			conditions, _ := fields["conditions"].([]any)
			agent.joined, agent.healthy = conditionIn(cluster, conditions, "Joined"), conditionIn(cluster, conditions, "Healthy")
			sent, _ := fields["lastReceivedHeartbeat"].(string)
			agent.sent, _ = time.Parse(time.RFC3339, sent)
		}
	}
	seconds, _ := integer(field(cluster.Object, "spec", "heartbeatPeriodSeconds"))
	agent.expires = agent.sent.Add(2*time.Duration(cmp.Or(seconds, defaultHeartbeatSeconds))*time.Second + allowedClockSkew)
	agent.silence = "the hub gets no heartbeats from the member's agent, so the status may be out of date"
	switch why, isBehind := strings.CutPrefix(agent.healthy.message, agentBehindPrefix); {
	case agent.joined.isFalse():
		agent.expires, agent.silence = time.Time{}, "the member has left the fleet, so nobody keeps the status current"
	case agent.healthy.isFalse():
		agent.behind = cmp.Or(agent.healthy.message, "the member is not healthy")
	case isBehind:
		agent.behind = why
	}
	return agent
}

// withHeartbeat checks the verdict on a Work against the newer of the two heartbeats that its namespace
// may have: the Lease and the InternalMemberCluster. With neither, the verdict is unchanged.
func withHeartbeat(v Verdict, namespace string, env Env) Verdict {
	leases, leaseErr := find[coordinationv1.Lease](env, Query{Kind: coordinationv1.SchemeGroupVersion.WithKind("Lease"), Namespace: namespace, Name: agentLease})
	var newest *heartbeat
	switch {
	case errors.Is(leaseErr, ErrPending):
		return verdict(Unknown, RelatedNotRead, "its agent's Lease has not been read yet")
	case errors.Is(leaseErr, errNoRelated):
		return v
	case len(leases) > 0:
		newest = new(leaseHeartbeat(leases[0]))
		if env.Now.Before(newest.expires) {
			return newest.vouch(v, env)
		}
	}
	var clusters []*unstructured.Unstructured
	var clusterErr error
	if member, _ := strings.CutPrefix(namespace, memberNamespacePrefix); member != "" && member != namespace {
		clusters, clusterErr = env.find(Query{Kind: clusterKind("InternalMemberCluster"), Namespace: namespace, Name: member})
	}
	if len(clusters) > 0 {
		if agent := memberAgentOf(clusters[0]); !agent.sent.IsZero() && (newest == nil || agent.sent.After(newest.sent)) {
			newest = &agent.heartbeat
		}
	}
	switch {
	case mayStillBeRead(clusterErr):
		return verdict(Unknown, RelatedNotRead, "its member's heartbeat has not been read: %v", clusterErr)
	case newest != nil:
		return newest.vouch(v, env)
	case leaseErr != nil:
		return v.warn("its agent's Lease cannot be read, so this may be the last report of an agent that has stopped: %v", leaseErr)
	case apierrors.IsForbidden(clusterErr):
		return v.warn("its member's heartbeat cannot be read, so this may be the last report of an agent that has stopped: %v", clusterErr)
	}
	return v
}

// mayStillBeRead reports whether a read has failed or is pending, and is neither forbidden nor left out.
func mayStillBeRead(err error) bool {
	return err != nil && !errors.Is(err, ErrLeftOut) && !apierrors.IsForbidden(err)
}

func clusterKind(kind string) schema.GroupVersionKind {
	return schema.GroupVersionKind{Group: clusterGroup, Version: "v1beta1", Kind: kind}
}
