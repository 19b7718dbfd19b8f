package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// placementSettle is how long the hub gets to notice a change that it does not mark at once, such as a new object or an override.
const placementSettle = 3 * time.Second

// placement judges a KubeFleet's ClusterResourcePlacement or ResourcePlacement. A change to what
// it selects leaves its generation as it is, so its status counts only if its snapshot is current.
func placement(obj *unstructured.Unstructured, env Env) Verdict {
	settled := placementSettledAt(env)
	scheduled := conditionOf(obj, obj.GetKind()+"Scheduled")
	switch {
	case !scheduled.listed():
		return notYet(NoStatus, "the hub has not reported on it yet")
	case scheduled.stale:
		return stale(obj.GetGeneration())
	case scheduled.isFalse() && scheduled.reason == "InvalidResourceSelectors":
		return applyGrace(verdict(Failed, Reason(scheduled.reason), "%s", scheduled.message), obj, signal{since: scheduled.since}, env)
	}
	v := judgeMembers(obj, scheduled, env)
	if v.State == NotYet && len(v.Causes) == 0 {
		return v
	}
	snapshot, isCurrent := checkSnapshot(obj, env)
	switch passes, unmatched := v.State == Available || v.State == Untrackable, unmatchedSelector(obj); {
	case !isCurrent:
		return snapshot
	case passes && unmatched != "":
		return notYet(NothingSelected, "it selects %s, which the hub does not have", unmatched)
	case passes && env.Now.Before(settled):
		v.State, v.Reason, v.Message, v.Recheck = NotYet, StaleStatus, v.Message+"; the hub has "+placementSettle.String()+" to notice a change", settled
	case env.Now.Before(settled) && v.State == Failed:
		v.State, v.Recheck = NotYet, settled
	}
	v.Warnings = append(v.Warnings, snapshot.Warnings...)
	return v
}

// unmatchedSelector describes a resource selector that names an object which is not selected, or any one if nothing is.
func unmatchedSelector(obj *unstructured.Unstructured) string {
	selectors, _ := field(obj.Object, "spec", "resourceSelectors").([]any)
	selected, _ := field(obj.Object, "status", "selectedResources").([]any)
	names := map[string]bool{}
	kindAndName := func(item any) (kind, name string) {
		fields, _ := item.(map[string]any)
		kind, _ = fields["kind"].(string)
		name, _ = fields["name"].(string)
		return kind, name
	}
	for _, item := range selected {
		kind, name := kindAndName(item)
		names[kind+" "+name] = true
	}
	for _, selector := range selectors {
		switch kind, name := kindAndName(selector); {
		case name != "" && !names[kind+" "+name]:
			return "the " + kind + " " + name
		case len(selected) == 0:
			return "a " + kind + " with certain labels"
		}
	}
	return ""
}

// placementSettledAt is zero unless this is a wait with a settle time.
func placementSettledAt(env Env) time.Time {
	if env.History == nil || env.Settle.Duration <= 0 {
		return time.Time{}
	}
	env.History.placementSeen = cmp.Or(env.History.placementSeen, env.Now)
	return env.History.placementSeen.Add(placementSettle)
}

// judgeMembers sums up the verdicts on the members. Each one that is not Available becomes a cause, with its manifests.
func judgeMembers(obj *unstructured.Unstructured, scheduled condition, env Env) Verdict {
	members, warnings := membersOf(obj, env)
	switch {
	case len(members) > 0:
	case !scheduled.isTrue():
		return notYet(Reason(scheduled.reason).Or(NotReady), "%s", detail("no member is selected", scheduled.message))
	case asksForNoMembers(obj):
		return available(Ready, "its policy asks for no members")
	default:
		return notYet(NoMembers, "no member is selected; none has joined, or none fits its policy")
	}
	slices.SortStableFunc(members, func(a, b placedMember) int {
		return cmp.Or(worstFirst(a.State, b.State), compareBools(a.waiting, b.waiting), strings.Compare(a.name, b.name))
	})
	counts := map[State]int{}
	for _, m := range members {
		counts[m.State]++
	}
	worst := members[0]
	v := verdict(worst.State, worst.Reason, "%d of %d members have it available", counts[Available], len(members))
	if counts[Untrackable] > 0 {
		v.Message += fmt.Sprintf(", and on %d it cannot be tracked", counts[Untrackable])
	}
	switch {
	case worst.Reason == RelatedNotRead:
		return worst.Verdict
	case !scheduled.isTrue() && worstFirst(v.State, NotYet) > 0:
		v = notYet(Reason(scheduled.reason).Or(NotReady), "%s", detail(v.Message+", but its policy is not met", scheduled.message))
	}
	for _, m := range members {
		v.Recheck = earliest(v.Recheck, m.Recheck)
	}
	v.Causes, v.Warnings = memberCauses(members), warnings
	return v
}

func asksForNoMembers(obj *unstructured.Unstructured) bool {
	policy, _ := field(obj.Object, "spec", "policy").(map[string]any)
	number, _ := integer(policy["numberOfClusters"])
	return policy["placementType"] == "PickN" && number == 0 || policy["placementType"] == "PickFixed" && isEmpty(policy["clusterNames"])
}

// maxMemberCauses is how many members a placement's verdict names.
const maxMemberCauses = 20

// memberCauses counts the members that are past maxMemberCauses with the last that has their reason.
func memberCauses(members []placedMember) (causes []Cause) {
	lastWith := map[Reason]int{}
	for i, m := range members {
		last, named := lastWith[m.Reason]
		switch {
		case m.State == Available:
		case i >= maxMemberCauses && named:
			causes[last].More++
		default:
			lastWith[m.Reason] = len(causes)
			causes = append(causes, m.causes()...)
		}
	}
	return causes
}

// causes has the worst manifest in the member's own line, as a progress line shows only the first cause.
func (m placedMember) causes() []Cause {
	causes := []Cause{{Kind: "MemberCluster", Name: OneLine(m.name), Reason: m.Reason, Message: m.Message}}
	for i, manifest := range m.Causes {
		switch {
		case i > 0:
			manifest.Depth = 1
			causes = append(causes, manifest)
		case manifest.More > 0:
			causes[0].Message = OneLine(fmt.Sprintf("%s (and %d more): %s", manifest.Name, manifest.More, manifest.Message))
		default:
			causes[0].Message = OneLine(manifest.Name + ": " + manifest.Message)
		}
	}
	return causes
}
