package health

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

const (
	// agentLease is the heartbeat of upyet agent, in the Work's namespace.
	agentLease = "upyet-agent"
	// agentBehind is on that Lease while a status may be out of date, and says why.
	agentBehind = "upyet.dev/behind"
	// clockSlack allows for the difference between the agent's clock and ours.
	clockSlack = 30 * time.Second
)

// work reads what a member's agent, upyet's or KubeFleet's, has reported to the hub.
func work(obj *unstructured.Unstructured, env Env) Verdict {
	v := reportedWork(obj, env)
	if c := conditionOf(obj, "Pruned"); c.isFalse() && !c.stale {
		v = v.warn("%s", detail("its old objects are not all gone", c.message))
	}
	return vouchedFor(v, obj, env)
}

func reportedWork(obj *unstructured.Unstructured, env Env) Verdict {
	kinds := []string{"Applied", "Available"}
	if field(obj.Object, "spec", "applyStrategy", "type") == "ReportDiff" {
		kinds = []string{"DiffReported"}
	}
	var sum condition
	for _, kind := range kinds {
		switch sum = conditionOf(obj, kind); {
		case !sum.listed():
			return notYet(NoStatus, "the member's agent has not reported %s yet", kind)
		case !sum.current:
			return notYet(StaleStatus, "the member's agent has not reported on generation %d yet", obj.GetGeneration())
		case !sum.isTrue():
			return stuckWork(obj, sum, kinds, env)
		}
	}
	switch {
	case sum.kind == "DiffReported":
		return verdict(Untrackable, OnlyCompared, "%s", detail("it only reports differences", sum.message))
	case sum.reason == "WorkNotTrackable", sum.reason == "SomeManifestsAreNotAvailabilityTrackable":
		v := verdict(Untrackable, NotTrackable, "%s", cmp.Or(sum.message, "some manifests cannot be tracked"))
		v.Causes = causesOf(manifestsOf(obj, kinds))
		return v
	}
	return available(Ready, "%s", cmp.Or(sum.message, "all manifests are available"))
}

// A manifestVerdict is on a manifest that is not available.
type manifestVerdict struct {
	Cause
	state State
	// settled means that a failure has had its grace period on the member, or that the check itself fails.
	settled bool
}

func stuckWork(obj *unstructured.Unstructured, sum condition, kinds []string, env Env) Verdict {
	manifests := slices.DeleteFunc(manifestsOf(obj, kinds), func(m manifestVerdict) bool { return m.state == Untrackable })
	worst := readManifest(sum)
	v := verdict(worst.state, worst.Reason, "%s", sum)
	if len(manifests) > 0 {
		worst = manifests[0]
		// The agent's own message goes on to name a manifest, as the causes do.
		count, _, _ := strings.Cut(sum.message, "; ")
		v = verdict(worst.state, worst.Reason, "%s", cmp.Or(count, sum.String()))
		v.Causes = causesOf(manifests)
	}
	switch {
	case v.State == Failed:
		return lasting(v, obj, signal{since: sum.since, terminal: worst.settled}, env)
	case v.State == Unknown && worst.settled:
		return lasting(v, obj, signal{since: sum.since}, env)
	case v.State == Unknown:
		v.Recheck = env.Now.Add(time.Hour) // The member may come back, and then the status changes.
	}
	return v
}

// manifestsOf gives the worst first.
func manifestsOf(obj *unstructured.Unstructured, kinds []string) (found []manifestVerdict) {
	list, _ := field(obj.Object, "status", "manifestConditions").([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		conditions, _ := fields["conditions"].([]any)
		for _, kind := range kinds {
			// Their observedGeneration is that of the object on the member, and says nothing here.
			if c := conditionIn(obj, conditions, kind); c.listed() && (!c.isTrue() || c.reason == "NotTrackable") {
				m := readManifest(c)
				m.Kind, m.Name = "Manifest", manifestName(fields)
				found = append(found, m)
				break
			}
		}
	}
	order := []State{Failed, Unknown, NotYet, Suspended, Untrackable}
	slices.SortStableFunc(found, func(a, b manifestVerdict) int {
		return cmp.Or(slices.Index(order, a.state)-slices.Index(order, b.state), prefer(b.settled, a.settled))
	})
	return found
}

// label is how upyet agent passes a verdict's state and reason on, in a message.
var label = regexp.MustCompile(`^(Unknown|NotYet|Missing|Suspended|Terminating|Failed) \((\w+)\): `)

func readManifest(c condition) manifestVerdict {
	m := manifestVerdict{Cause: Cause{Reason: Reason(c.reason).Or(NotReady), Message: OneLine(c.message)}, state: NotYet}
	unjudged := c.kind == "Available" && c.reason == "Failed"
	switch {
	case c.isTrue():
		m.state = Untrackable
		return m
	case !c.isFalse(), unjudged:
		m.state, m.settled = Unknown, unjudged
	case c.kind != "Available":
		m.state = Failed
	}
	if match := label.FindStringSubmatch(m.Message); match != nil {
		m.Reason, m.Message = Reason(match[2]).Or(m.Reason), m.Message[len(match[0]):]
		switch state := match[1]; {
		case m.state == Unknown:
		case state == Failed.String():
			m.state, m.settled = Failed, c.kind == "Available"
		case state == Suspended.String():
			m.state = Suspended
		default:
			m.state = NotYet // The Work itself is neither missing nor being deleted.
		}
	}
	return m
}

func manifestName(fields map[string]any) string {
	text := func(key string) string {
		s, _ := field(fields, "identifier", key).(string)
		return s
	}
	if text("kind") == "" || text("name") == "" {
		ordinal, _ := integer(field(fields, "identifier", "ordinal"))
		return fmt.Sprint(ordinal)
	}
	return OneLine(text("kind") + " " + strings.TrimPrefix(text("namespace")+"/"+text("name"), "/"))
}

func causesOf(manifests []manifestVerdict) (causes []Cause) {
	for _, m := range manifests {
		causes = folded(causes, m.Cause)
	}
	return causes
}

// vouchedFor withdraws a verdict whose agent has stopped or is behind, as its last
// report stays on the hub. With no Lease, as under KubeFleet's agent, the report stands.
func vouchedFor(v Verdict, obj *unstructured.Unstructured, env Env) Verdict {
	leases, err := find[coordinationv1.Lease](env, Query{Kind: coordinationv1.SchemeGroupVersion.WithKind("Lease"), Namespace: obj.GetNamespace(), Name: agentLease})
	switch {
	case errors.Is(err, ErrPending), errors.Is(err, errNoRelated):
		return v
	case err != nil:
		return v.warn("its agent's Lease cannot be read, so this may be the last report of an agent that has stopped: %v", err)
	case len(leases) == 0 || env.Now.IsZero():
		return v
	}
	spec, end := leases[0].Spec, time.Time{}
	if spec.RenewTime != nil && ptr.Deref(spec.HolderIdentity, "") != "" {
		end = spec.RenewTime.Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0))*time.Second + clockSlack)
	}
	switch behind := leases[0].Annotations[agentBehind]; {
	case !env.Now.Before(end):
		v = verdict(Unknown, AgentSilent, "no agent renews the Lease %s, so the status may be out of date; start one, or delete the Lease if it was replaced", agentLease)
		v.Recheck = env.Now.Add(time.Hour) // An agent may come back, and then the Lease changes.
	case behind != "":
		v = verdict(Unknown, AgentBehind, "%s", detail("its agent says that the status may be out of date", behind))
		v.Recheck = end
	case v.State != Unknown: // There a time to look again would mean that there is hope.
		v.Recheck = earliest(v.Recheck, end)
	}
	return v
}
