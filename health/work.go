package health

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// work reads what a member's agent, upyet's or KubeFleet's, has reported to the hub.
func work(obj *unstructured.Unstructured, env Env) Verdict {
	v := reportedWork(obj, env)
	if c := conditionOf(obj, "Pruned"); c.isFalse() && !c.stale {
		v = v.warn("%s", detail("its old objects are not all gone", c.message))
	}
	return withHeartbeat(v, obj.GetNamespace(), env)
}

func reportedWork(obj *unstructured.Unstructured, env Env) Verdict {
	conditionTypes := []string{"Applied", "Available"}
	if field(obj.Object, "spec", "applyStrategy", "type") == "ReportDiff" {
		conditionTypes = []string{"DiffReported"}
	}
	var summary condition
	for _, conditionType := range conditionTypes {
		summary = conditionOf(obj, conditionType)
		switch {
		case !summary.listed():
			return notYet(NoStatus, "the member's agent has not reported %s yet", conditionType)
		case !summary.current:
			return notYet(StaleStatus, "the member's agent has not reported on generation %d yet", obj.GetGeneration())
		case !summary.isTrue():
			return unavailableWork(obj, summary, conditionTypes, env)
		}
	}
	switch {
	case summary.conditionType == "DiffReported":
		return verdict(Untrackable, OnlyCompared, "%s", detail("it only reports differences", summary.message))
	case summary.reason == "WorkNotTrackable", summary.reason == "SomeManifestsAreNotAvailabilityTrackable":
		v := verdict(Untrackable, NotTrackable, "%s", cmp.Or(summary.message, "some manifests cannot be tracked"))
		v.Causes = causesOf(manifestsOf(obj, conditionTypes))
		return v
	}
	return available(Ready, "%s", cmp.Or(summary.message, "all manifests are available"))
}

// A manifestVerdict is the verdict on a manifest that is not available.
type manifestVerdict struct {
	Cause
	state State
	// final means that a failure has had its grace period on the member, or that the check itself fails.
	final bool
}

func unavailableWork(obj *unstructured.Unstructured, summary condition, conditionTypes []string, env Env) Verdict {
	manifests := slices.DeleteFunc(manifestsOf(obj, conditionTypes), func(m manifestVerdict) bool { return m.state == Untrackable })
	return byWorstManifest(manifests, summary, obj, env)
}

// byWorstManifest returns the verdict for a summary that is not True. The manifests are worst first, and there may be none.
func byWorstManifest(manifests []manifestVerdict, summary condition, obj *unstructured.Unstructured, env Env) Verdict {
	worst := readManifest(summary)
	v := verdict(worst.state, worst.Reason, "%s", summary)
	if len(manifests) > 0 {
		worst = manifests[0]
		// The agent's own message goes on to name a manifest, as the causes do.
		count, _, _ := strings.Cut(summary.message, "; ")
		v = verdict(worst.state, worst.Reason, "%s", cmp.Or(count, summary.String()))
		v.Causes = causesOf(manifests)
	}
	switch {
	case v.State == Failed:
		return applyGrace(v, obj, signal{since: summary.since, terminal: worst.final}, env)
	case v.State == Unknown && worst.final:
		return applyGrace(v, obj, signal{since: summary.since}, env)
	case v.State == Unknown:
		v.Recheck = env.Now.Add(time.Hour) // The member may come back, and then the status changes.
	}
	return v
}

// manifestsOf returns the verdicts on a Work's manifests, worst first.
func manifestsOf(obj *unstructured.Unstructured, conditionTypes []string) (found []manifestVerdict) {
	list, _ := field(obj.Object, "status", "manifestConditions").([]any)
	for _, item := range list {
		fields, _ := item.(map[string]any)
		conditions, _ := fields["conditions"].([]any)
		for _, conditionType := range conditionTypes {
			// Their observedGeneration is that of the object on the member, and says nothing here.
			if c := conditionIn(obj, conditions, conditionType); c.listed() && (!c.isTrue() || c.reason == "NotTrackable") {
				m := readManifest(c)
				m.Kind, m.Name = "Manifest", manifestName(fields["identifier"])
				found = append(found, m)
				break
			}
		}
	}
	slices.SortStableFunc(found, worstManifestFirst)
	return found
}

func worstManifestFirst(a, b manifestVerdict) int {
	return cmp.Or(worstFirst(a.state, b.state), compareBools(b.final, a.final))
}

// worstFirst orders the states of the parts of a Work or a placement.
func worstFirst(a, b State) int {
	order := []State{Failed, Unknown, NotYet, Suspended, Untrackable, Available}
	return slices.Index(order, a) - slices.Index(order, b)
}

// verdictPrefix matches the state and reason that upyet agent puts before a message. It is a stored format.
var verdictPrefix = regexp.MustCompile(`^(Unknown|NotYet|Missing|Suspended|Terminating|Failed) \((\w+)\): `)

func readManifest(c condition) manifestVerdict {
	m := manifestVerdict{Cause: Cause{Reason: Reason(c.reason).Or(NotReady), Message: OneLine(c.message)}, state: NotYet}
	checkFailed := c.conditionType == "Available" && c.reason == "Failed"
	switch {
	case c.isTrue():
		m.state = Untrackable
		return m
	case !c.isFalse(), checkFailed:
		m.state, m.final = Unknown, checkFailed
	case c.conditionType != "Available":
		m.state = Failed
	}
	if match := verdictPrefix.FindStringSubmatch(m.Message); match != nil {
		m.Reason, m.Message = Reason(match[2]).Or(m.Reason), m.Message[len(match[0]):]
		switch state := match[1]; {
		case m.state == Unknown:
		case state == Failed.String():
			m.state, m.final = Failed, c.conditionType == "Available"
		case state == Suspended.String():
			m.state = Suspended
		default:
			m.state = NotYet // The Work itself is neither missing nor being deleted.
		}
	}
	return m
}

func manifestName(identifier any) string {
	fields, _ := identifier.(map[string]any)
	text := func(key string) string {
		s, _ := fields[key].(string)
		return s
	}
	if text("kind") == "" || text("name") == "" {
		ordinal, _ := integer(fields["ordinal"])
		return fmt.Sprint(ordinal)
	}
	return OneLine(text("kind") + " " + strings.TrimPrefix(text("namespace")+"/"+text("name"), "/"))
}

func causesOf(manifests []manifestVerdict) (causes []Cause) {
	for _, m := range manifests {
		causes = mergeCause(causes, m.Cause)
	}
	return causes
}
