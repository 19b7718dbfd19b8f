package health_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	. "github.com/upyet/upyet/health"
)

const (
	placementAPI = "placement.kubernetes-fleet.io/v1beta1 "
	clusterAPI   = "cluster.kubernetes-fleet.io/v1beta1 "
)

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role allows it"))

// without is a cluster in which one kind cannot be read.
type without struct {
	cluster
	kind string
	err  error
}

func (w without) Find(q Query) ([]*unstructured.Unstructured, error) {
	if q.Kind.Kind == w.kind {
		return nil, w.err
	}
	return w.cluster.Find(q)
}

// member returns a MemberCluster or an InternalMemberCluster, whose agent has sent a heartbeat at the start.
func member(kind, name string, agentConditions ...string) *unstructured.Unstructured {
	return object(clusterAPI+kind, fmt.Sprintf(`metadata: {name: %s}, spec: {heartbeatPeriodSeconds: 10}, status: {conditions: [%s],
		agentStatus: [{type: ServiceExportImportAgent}, {type: MemberAgent, lastReceivedHeartbeat: "2026-01-01T00:00:00Z", conditions: [%s]}]}`,
		name, reported("Joined", "True", "Joined", 2), strings.Join(agentConditions, ", ")))
}

var joined, healthy = reported("Joined", "True", "Joined", 2), reported("Healthy", "True", "Healthy", 2)

func TestMemberCluster(t *testing.T) {
	behind := strings.Replace(healthy, "so it is", `"the status of its Works may be out of date: it has stopped"`, 1)
	for name, c := range map[string]struct {
		agent []string
		age   time.Duration
		want  want
	}{
		"no agent":              {nil, 0, want{NotYet, NotJoined, "start one"}},
		"joined":                {[]string{joined, healthy}, 49 * time.Second, want{Available, Ready, ""}},
		"silent":                {[]string{joined, healthy}, 50 * time.Second, want{Unknown, AgentSilent, ""}},
		"stopped":               {[]string{joined, behind}, 0, want{Unknown, AgentBehind, "it has stopped"}},
		"not healthy":           {[]string{joined, reported("Healthy", "False", "Unhealthy", 2)}, 0, want{NotYet, NotReady, "Healthy is False"}},
		"health not reported":   {[]string{joined}, 0, want{NotYet, NoStatus, ""}},
		"left":                  {[]string{reported("Joined", "False", "Left", 2), healthy}, 0, want{NotYet, NotJoined, "Joined is False"}},
		"an earlier generation": {[]string{reported("Joined", "True", "Joined", 1), healthy}, 0, want{NotYet, StaleStatus, ""}},
	} {
		for _, kind := range []string{"MemberCluster", "InternalMemberCluster"} {
			t.Run(kind+" "+name, func(t *testing.T) { c.want.check(t, Judge(member(kind, "eu", c.agent...), Env{Now: start.Add(c.age)})) })
		}
	}
}

// placedWork is the Work of the placement app on a member, for snapshot 1. manifest is its manifest's Available condition.
func placedWork(member, manifest string) *unstructured.Unstructured {
	status := "True"
	if !strings.Contains(manifest, `"True"`) {
		status = "False"
	}
	return object(workKind, fmt.Sprintf(`metadata: {namespace: fleet-member-%s, labels: {kubernetes-fleet.io/parent-resource-snapshot-index: "1"}},
		status: {conditions: [%s, %s], manifestConditions: [{identifier: {kind: Deployment, name: web}, conditions: [%s]}]}`,
		member, reported("Applied", "True", "Applied", 2), reported("Available", status, "Summary", 2), manifest))
}

func TestWorkIsCheckedAgainstTheNewerHeartbeat(t *testing.T) {
	beating := member("InternalMemberCluster", "eu", joined, healthy)
	released := func(renewed string) *unstructured.Unstructured {
		return object("coordination.k8s.io/v1 Lease", `metadata: {name: upyet-agent}, spec: {renewTime: "`+renewed+`T00:00:00.000000Z"}`)
	}
	for name, c := range map[string]struct {
		related Related
		age     time.Duration
		want    want
	}{
		"a heartbeat":          {cluster{beating}, 0, want{Available, Ready, ""}},
		"an old heartbeat":     {cluster{beating}, time.Minute, want{Unknown, AgentSilent, "no heartbeats"}},
		"an older Lease":       {cluster{beating, released("2025-12-31")}, 0, want{Available, Ready, ""}},
		"a newer Lease":        {cluster{beating, released("2026-01-02")}, 0, want{Unknown, AgentSilent, "Lease"}},
		"a member that's left": {cluster{member("InternalMemberCluster", "eu", reported("Joined", "False", "Left", 2))}, 0, want{Unknown, AgentSilent, "has left"}},
		"forbidden":            {without{nil, "InternalMemberCluster", errForbidden}, 0, want{Available, Ready, "heartbeat cannot be read"}},
		"an outage":            {without{nil, "InternalMemberCluster", errors.New("down")}, 0, want{Unknown, RelatedNotRead, "down"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, Judge(placedWork("eu", reported("Available", "True", "Available", 1)), Env{Now: start.Add(c.age), Related: c.related}))
		})
	}
}

// onMember returns an entry of placementStatuses. Each condition up to last is True.
func onMember(name, last, status, reason string, extra ...string) string {
	var conditions []string
	steps := []string{"RolloutStarted", "Overridden", "WorkSynchronized", "Applied", "Available"}
	for _, step := range steps[:slices.Index(steps, last)] {
		conditions = append(conditions, reported(step, "True", step, 2))
	}
	return fmt.Sprintf(`{clusterName: %s, observedResourceIndex: "1", conditions: [%s], %s}`,
		name, strings.Join(append(conditions, reported(last, status, reason, 2)), ", "), strings.Join(extra, ", "))
}

func placementOf(scheduled string, members ...string) *unstructured.Unstructured {
	return object(placementAPI+"ClusterResourcePlacement", fmt.Sprintf(`status: {observedResourceIndex: "1", conditions: [%s], placementStatuses: [%s]}`, scheduled, strings.Join(members, ", ")))
}

func snapshotOf(name, metadata string, objects ...string) *unstructured.Unstructured {
	return object(placementAPI+"ClusterResourceSnapshot", fmt.Sprintf("metadata: {name: %s, %s}, spec: {selectedResources: [%s]}", name, metadata, strings.Join(objects, ", ")))
}

const (
	isLatest = `labels: {kubernetes-fleet.io/is-latest-snapshot: "true"}`
	taken    = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {k: v}}"
)

var (
	scheduled   = reported("ClusterResourcePlacementScheduled", "True", "Scheduled", 2)
	availableEU = onMember("eu", "Available", "True", "AllWorkAreAvailable")
	crashing    = strings.Replace(reported("Available", "False", "CrashLoopBackOff", 1), "so it is", `"Failed (CrashLoopBackOff): exit code 1"`, 1)
	failedEU    = onMember("eu", "Available", "False", "NotAllWorkAreAvailable", "failedPlacements: [{kind: Deployment, name: web, condition: "+crashing+"}]")
	settings    = object("v1 ConfigMap", "metadata: {name: settings}, data: {k: v}")
	twoMembers  = cluster{member("MemberCluster", "eu", joined, healthy), member("MemberCluster", "us", joined, healthy)}
	currentHub  = append(cluster{snapshotOf("app-1-snapshot", isLatest, taken), settings}, twoMembers...)
)

func TestPlacementShowsEachMembersCause(t *testing.T) {
	unmet := reported("ClusterResourcePlacementScheduled", "False", "PolicyUnfulfilled", 2)
	blockedUS := onMember("us", "RolloutStarted", "False", "RolloutNotStartedYet")
	selecting := func(selectors, selected string) *unstructured.Unstructured {
		fields := object("v1 Any", "selectors: ["+selectors+"], selected: ["+selected+"]").Object
		return with(with(placementOf(scheduled, availableEU), fields["selectors"], "spec", "resourceSelectors"), fields["selected"], "status", "selectedResources")
	}
	withWork := func(manifest string) cluster { return append(cluster{placedWork("eu", manifest)}, currentHub...) }
	for name, c := range map[string]struct {
		placement *unstructured.Unstructured
		related   Related
		age       time.Duration
		want      want
	}{
		"no status":                 {placementOf(""), currentHub, 0, want{NotYet, NoStatus, ""}},
		"an earlier generation":     {placementOf(reported("ClusterResourcePlacementScheduled", "True", "Scheduled", 1), availableEU), currentHub, 0, want{NotYet, StaleStatus, ""}},
		"bad selectors":             {placementOf(reported("ClusterResourcePlacementScheduled", "False", "InvalidResourceSelectors", 2)), currentHub, time.Hour, want{Failed, "InvalidResourceSelectors", ""}},
		"an empty fleet":            {placementOf(scheduled), currentHub, 0, want{NotYet, NoMembers, ""}},
		"no members on purpose":     {with(placementOf(scheduled), "PickFixed", "spec", "policy", "placementType"), currentHub, 0, want{Available, Ready, ""}},
		"too few members":           {placementOf(unmet, availableEU, "{conditions: []}"), currentHub, 0, want{NotYet, "PolicyUnfulfilled", "1 of 1 members"}},
		"available":                 {placementOf(scheduled, availableEU), currentHub, 0, want{Available, Ready, "1 of 1 members"}},
		"a name with a typo":        {selecting("{kind: Namespace, name: shop}, {kind: Namespace, name: shopp}", "{kind: Namespace, name: shop}"), currentHub, 0, want{NotYet, NothingSelected, "Namespace shopp"}},
		"labels that match nothing": {selecting("{kind: Namespace, labelSelector: {}}", ""), currentHub, 0, want{NotYet, NothingSelected, "a Namespace"}},
		"selectors that match":      {selecting("{kind: Namespace, name: shop}, {kind: ClusterRole}", "{kind: Namespace, name: shop}"), currentHub, 0, want{Available, Ready, ""}},
		"not trackable":             {placementOf(scheduled, onMember("eu", "Available", "True", "NotAllWorkAreAvailabilityTrackable")), currentHub, 0, want{Untrackable, NotTrackable, "eu"}},
		"a member's turn":           {placementOf(scheduled, availableEU, blockedUS), currentHub, 0, want{NotYet, "RolloutNotStartedYet", "MemberCluster  us"}},
		"a crash":                   {placementOf(scheduled, blockedUS, failedEU), currentHub, 0, want{Failed, CrashLoopBackOff, "eu  CrashLoopBackOff Deployment web: exit code 1"}},
		"a bad override":            {placementOf(scheduled, onMember("eu", "Overridden", "False", "OverriddenFailed")), currentHub, time.Hour, want{Failed, "OverriddenFailed", ""}},
		"a silent member":           {placementOf(scheduled, availableEU), currentHub, time.Minute, want{Unknown, AgentSilent, "eu"}},
		"a member that's gone":      {placementOf(scheduled, onMember("gone", "Available", "True", "Available")), currentHub, 0, want{Unknown, AgentSilent, "no longer in the fleet"}},

		"a crash that the hub has not seen": {placementOf(scheduled, availableEU), withWork(crashing), 0, want{Failed, CrashLoopBackOff, ""}},
		"a fix that the hub has not seen":   {placementOf(scheduled, failedEU), withWork(reported("Available", "True", "Available", 1)), 0, want{NotYet, StaleStatus, ""}},
		"Works that may not be read":        {placementOf(scheduled, failedEU), without{currentHub, "Work", errForbidden}, 0, want{Failed, CrashLoopBackOff, "Works cannot be read"}},
		"members that may not be read":      {placementOf(scheduled, availableEU), without{currentHub, "MemberCluster", errForbidden}, 0, want{Available, Ready, "heartbeats cannot be read"}},
		"members that are not read yet":     {placementOf(scheduled, availableEU), without{currentHub, "MemberCluster", ErrPending}, 0, want{Unknown, RelatedNotRead, ""}},
		"nothing but its status":            {placementOf(scheduled, availableEU), nil, 0, want{Available, Ready, ""}},
	} {
		t.Run(name, func(t *testing.T) {
			c.want.check(t, Judge(c.placement, Env{Now: start.Add(c.age), Related: c.related}))
		})
	}
}

func TestPlacementNeitherPassesNorFailsOnTheSnapshotBefore(t *testing.T) {
	hub := func(objects ...*unstructured.Unstructured) cluster { return append(objects, twoMembers...) }
	latest := snapshotOf("app-1-snapshot", isLatest, taken)
	noticed := func(at string) cluster {
		return hub(snapshotOf("app-1-snapshot", isLatest+`, annotations: {kubernetes-fleet.io/next-resource-snapshot-candidate-detection-time: "`+at+`"}`, taken), settings)
	}
	first := snapshotOf("app-1-snapshot", isLatest+`, annotations: {kubernetes-fleet.io/number-of-resource-snapshots: "2"}`)
	changed := want{NotYet, StaleStatus, "ConfigMap settings has changed"}
	for name, c := range map[string]struct {
		related Related
		want    want
	}{
		"a newer snapshot":             {hub(snapshotOf("app-1-snapshot", "", taken), settings), want{NotYet, StaleStatus, "not the latest"}},
		"no snapshot":                  {hub(settings), want{NotYet, StaleStatus, "not the latest"}},
		"a changed value":              {hub(latest, with(settings.DeepCopy(), "w", "data", "k")), changed},
		"a new field":                  {hub(latest, with(settings.DeepCopy(), "v", "data", "new")), changed},
		"a new label":                  {hub(latest, with(settings.DeepCopy(), "v", "metadata", "labels", "new")), changed},
		"a deleted object":             {hub(latest), changed},
		"a change in the second part":  {hub(first, snapshotOf("app-1-0", "", taken)), changed},
		"a change that the hub marked": {noticed("2025-12-31T23:55:01Z"), want{NotYet, StaleStatus, "has noticed a change"}},
		"a forbidden snapshot":         {without{currentHub, "ClusterResourceSnapshot", errForbidden}, want{Unknown, RelatedNotRead, ""}},
		"an outage":                    {without{currentHub, "ConfigMap", errors.New("down")}, want{Unknown, RelatedNotRead, "down"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, status := range []string{availableEU, failedEU} {
				c.want.check(t, Judge(placementOf(scheduled, status), Env{Now: start, Related: c.related}))
			}
		})
	}

	service := "{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{port: 80}]}}"
	for name, related := range map[string]Related{
		"a change that was undone": noticed("2025-12-31T23:55:00Z"),
		"what the hub allocates":   hub(snapshotOf("app-1-snapshot", isLatest, service), object("v1 Service", "spec: {clusterIP: 10.0.0.1, ports: [{port: 80, nodePort: 30000}]}")),
		"a forbidden object":       without{currentHub, "ConfigMap", errForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			want{Available, Ready, ""}.check(t, Judge(placementOf(scheduled, availableEU), Env{Now: start, Related: related}))
		})
	}
}

func TestAWaitGivesTheHubTimeToNoticeAChange(t *testing.T) {
	env := Env{Now: start, Related: currentHub, History: &History{}, Settle: Settle{Duration: DefaultSettle}}
	v := Judge(placementOf(scheduled, availableEU), env)
	want{NotYet, StaleStatus, "3s to notice a change"}.check(t, v)
	env.Now = v.Recheck
	want{Available, Ready, ""}.check(t, Judge(placementOf(scheduled, availableEU), env))
}
