package health

import (
	"cmp"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// memberCluster judges a member of a KubeFleet. The hub sums up all its agents in Joined, and copies the rest from the InternalMemberCluster.
func memberCluster(obj *unstructured.Unstructured, env Env) Verdict {
	switch joined := conditionOf(obj, "Joined"); {
	case !joined.listed():
		return notYet(NoStatus, "the hub has not reported on it yet")
	case joined.stale:
		return stale(obj.GetGeneration())
	case !joined.isTrue() && memberAgentOf(obj).joined.isTrue():
		return notYet(NotJoined, "%s", joined)
	}
	return internalMemberCluster(obj, env)
}

func internalMemberCluster(obj *unstructured.Unstructured, env Env) Verdict {
	agent := memberAgentOf(obj)
	v := available(Ready, "%s, and reports it healthy", cmp.Or(agent.joined.message, "its agent has joined"))
	switch {
	case !agent.joined.listed():
		return notYet(NotJoined, "no agent has joined; start one on the member, with the identity that the MemberCluster names")
	case agent.joined.stale:
		return stale(obj.GetGeneration())
	case !agent.joined.isTrue():
		return notYet(NotJoined, "%s", agent.joined)
	case !agent.healthy.listed():
		v = notYet(NoStatus, "its agent has not reported whether it is healthy")
	case !agent.healthy.isTrue():
		v, agent.behind = notYet(NotReady, "%s", agent.healthy), ""
	}
	return agent.vouch(v, env)
}
