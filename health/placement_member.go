package health

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The labels that KubeFleet's hub gives a Work.
const (
	placementLabel          = "kubernetes-fleet.io/parent-CRP"
	placementNamespaceLabel = "kubernetes-fleet.io/parent-placement-namespace"
	snapshotIndexLabel      = "kubernetes-fleet.io/parent-resource-snapshot-index"
)

// A placedMember is the verdict on a placement, on one member.
type placedMember struct {
	Verdict
	name string
	// waiting means that the hub has not written the member's Works for this snapshot yet.
	waiting bool
}

// membersOf returns the verdict on each selected member. Its Works say more than the
// placement does, which omits an Unknown manifest, and keeps a message until its reason changes.
func membersOf(obj *unstructured.Unstructured, env Env) (members []placedMember, warnings []string) {
	works, worksErr := worksOf(obj, env)
	var heartbeatErr error
	entries, _ := field(obj.Object, "status", "placementStatuses").([]any)
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		if name, _ := fields["clusterName"].(string); name == "" {
			continue // It stands for a member that the scheduler has not found.
		}
		m := reportedMember(obj, fields, env)
		if !m.waiting {
			index, _ := fields["observedResourceIndex"].(string)
			m.Verdict = withWorks(m.Verdict, works[memberNamespacePrefix+m.name], index, env)
			heartbeatErr = cmp.Or(m.checkHeartbeat(env), heartbeatErr)
		}
		if errors.Is(worksErr, ErrPending) {
			m.Verdict = verdict(Unknown, RelatedNotRead, "its Works have not been read yet")
		}
		members = append(members, m)
	}
	if worksErr != nil && !errors.Is(worksErr, ErrLeftOut) {
		warnings = append(warnings, OneLine(fmt.Sprintf("its Works cannot be read, so a cause may be missing or out of date: %v", worksErr)))
	}
	if apierrors.IsForbidden(heartbeatErr) {
		warnings = append(warnings, OneLine(fmt.Sprintf("its members' heartbeats cannot be read, so this may be the last report of an agent that has stopped: %v", heartbeatErr)))
	}
	return members, warnings
}

// reportedMember reads one entry of status.placementStatuses. The hub sets each condition only once those before it are True.
func reportedMember(obj *unstructured.Unstructured, fields map[string]any, env Env) (m placedMember) {
	m.name, _ = fields["clusterName"].(string)
	conditions, _ := fields["conditions"].([]any)
	for _, conditionType := range []string{"RolloutStarted", "Overridden", "WorkSynchronized"} {
		c := conditionIn(obj, conditions, conditionType)
		if c.isTrue() && !c.stale {
			continue
		}
		m.waiting, m.Verdict = true, notYet(Reason(c.reason).Or(NoStatus), "%s", cmp.Or(c.message, "the hub has not reported "+conditionType+" yet"))
		if c.isFalse() && !c.stale && conditionType != "RolloutStarted" {
			m.State = Failed
			m.Verdict = applyGrace(m.Verdict, obj, signal{since: c.since}, withoutHistory(env))
		}
		return m
	}
	steps := []string{"Applied", "Available"}
	if field(obj.Object, "spec", "strategy", "applyStrategy", "type") == "ReportDiff" {
		steps = []string{"DiffReported"}
	}
	for _, conditionType := range steps {
		switch c := conditionIn(obj, conditions, conditionType); {
		case c.stale || !c.isTrue() && !c.isFalse():
			m.Verdict = notYet(NoStatus, "the member's agent has not reported %s yet", conditionType)
			return m
		case c.isFalse():
			m.Verdict = failedPlacements(obj, fields, c, env)
			return m
		case conditionType == "DiffReported":
			diffed, _ := fields["diffedPlacements"].([]any)
			m.Verdict = verdict(Untrackable, OnlyCompared, "it only reports differences, and has found them in %d of its objects", len(diffed))
		case c.reason == "NotAllWorkAreAvailabilityTrackable":
			m.Verdict = verdict(Untrackable, NotTrackable, "some manifests cannot be tracked")
		default:
			m.Verdict = available(Ready, "all manifests are available")
		}
	}
	return m
}

// withoutHistory has a grace period timed by the timestamps of its condition, as a History has room for only one.
func withoutHistory(env Env) Env {
	env.History = nil
	return env
}

// failedPlacements returns the verdict on a member by the manifests that the hub lists for it.
func failedPlacements(obj *unstructured.Unstructured, member map[string]any, summary condition, env Env) Verdict {
	var manifests []manifestVerdict
	entries, _ := member["failedPlacements"].([]any)
	for _, entry := range entries {
		fields, _ := entry.(map[string]any)
		for _, c := range conditionsIn(obj, []any{fields["condition"]}) {
			m := readManifest(c)
			m.Kind, m.Name = "Manifest", manifestName(fields)
			manifests = append(manifests, m)
		}
	}
	if len(manifests) == 0 {
		return notYet(Reason(summary.reason).Or(NotReady), "%s", summary)
	}
	slices.SortStableFunc(manifests, worstManifestFirst)
	return byWorstManifest(manifests, summary, obj, withoutHistory(env))
}

// worksOf returns a placement's Works by their namespace.
func worksOf(obj *unstructured.Unstructured, env Env) (map[string][]*unstructured.Unstructured, error) {
	selector, err := labels.ValidatedSelectorFromSet(labels.Set{placementLabel: obj.GetName()})
	if err != nil {
		return nil, err
	}
	found, err := env.find(Query{Kind: schema.GroupVersionKind{Group: placementGroup, Version: "v1beta1", Kind: "Work"}, Selector: selector})
	works := map[string][]*unstructured.Unstructured{}
	for _, w := range found {
		if w.GetLabels()[placementNamespaceLabel] == obj.GetNamespace() && w.GetDeletionTimestamp() == nil {
			works[w.GetNamespace()] = append(works[w.GetNamespace()], w)
		}
	}
	return works, err
}

// withWorks returns the verdict on the worst Work of this snapshot. A member passes only once the hub agrees.
func withWorks(reported Verdict, works []*unstructured.Unstructured, index string, env Env) Verdict {
	var verdicts []Verdict
	for _, w := range works {
		if w.GetLabels()[snapshotIndexLabel] == index {
			verdicts = append(verdicts, reportedWork(w, withoutHistory(env)))
		}
	}
	if len(verdicts) == 0 {
		return reported
	}
	worst := slices.MinFunc(verdicts, func(a, b Verdict) int {
		return cmp.Or(worstFirst(a.State, b.State), strings.Compare(a.Message, b.Message))
	})
	if worstFirst(worst.State, Untrackable) >= 0 && worstFirst(reported.State, Untrackable) < 0 {
		return notYet(StaleStatus, "its Works are done, and the hub has not reported that yet")
	}
	return worst
}

// checkHeartbeat makes the verdict Unknown if the member's agent has stopped or is behind. It returns the error of the read.
func (m *placedMember) checkHeartbeat(env Env) error {
	clusters, err := env.find(Query{Kind: clusterKind("MemberCluster"), Name: m.name})
	switch {
	case mayStillBeRead(err):
		m.Verdict = verdict(Unknown, RelatedNotRead, "the MemberCluster %s has not been read: %v", m.name, err)
	case len(clusters) > 0:
		m.Verdict = memberAgentOf(clusters[0]).vouch(m.Verdict, env)
	case err == nil:
		m.Verdict = verdict(Unknown, AgentSilent, "it is no longer in the fleet, so nobody keeps the status current")
		m.Recheck = env.Now.Add(time.Hour) // The hub is about to drop it from the placement.
	}
	return err
}
