package work_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/install"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
	"github.com/upyet/upyet/work/internal/api"
)

var addHubCRDs sync.Once

// A fleetMember is a fixture whose hub stands in for KubeFleet's. That is the second member, which has the controllers to delete a namespace.
type fleetMember struct {
	*fixture
	membership tc.Membership
}

func newFleetMember(t *testing.T) fleetMember {
	f := fleets["own CRDs"]
	return newFleetMemberOn(t, f.first(t))
}

func newFleetMemberOn(t *testing.T, member *tc.Cluster) fleetMember {
	f := fleets["own CRDs"]
	hub := f.second(t)
	addHubCRDs.Do(func() {
		hub.ApplyStream(t, f.crd(t, install.Hub))
		hub.ApplyStream(t, []byte(tc.MembershipCRD))
	})
	m := hub.NewMembership(t)
	return fleetMember{membership: m, fixture: &fixture{
		t: t, hub: hub, member: member, toHub: hub.Proxy(t), toMember: member.Proxy(t),
		name: m.Name, hubNS: m.Namespace, hubUser: m.User(), ns: member.Namespace(t), work: tc.Unique(),
	}}
}

// start gives each test's agents a Lease of their own on the shared member.
func (s fleetMember) start(opts work.Options) agent {
	opts.LeaseNamespace = s.ns
	return s.fixture.start(opts)
}

func (s fleetMember) awaitJoined(status metav1.ConditionStatus) {
	s.t.Helper()
	s.membership.AwaitAgent(s.t, "Joined", status)
}

func (s fleetMember) awaitClusterStatus(want string, path ...string) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		obj, err := s.hub.Get(s.t, s.hubNS, s.membership.Object())
		tc.Must(s.t, err)
		if got, _, _ := unstructured.NestedFieldNoCopy(obj.Object, append([]string{"status"}, path...)...); !strings.Contains(fmt.Sprint(got), want) {
			return fmt.Errorf("%s is %v, want %s", path, got, want)
		}
		return nil
	})
}

func memberCluster(r tc.Request) bool { return strings.Contains(r.Path, "/internalmemberclusters") }

func TestAMemberJoinsAndItsHeartbeatVouchesForTheStatus(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	running := s.start(work.Options{})
	tc.Await(t, "the agent to say what it lacks", func() bool { return strings.Contains(running.String(), "create the MemberCluster") })

	// Rights and a Work are not a Join.
	s.membership.Grant(t)
	s.putWork("", tc.ConfigMap("a"))
	s.membership.Leave(t)
	s.awaitJoined(metav1.ConditionFalse)
	s.expectNoRequest(s.toMember, isWrite)

	s.hub.Patch(t, s.hubNS, s.membership.Object(), "{status: {agentStatus: [{type: ServiceExportImportAgent}]}}", "status")
	s.membership.Join(t)
	s.awaitConditions(allWell, well)
	first := s.membership.AwaitAgent(t, "Healthy", metav1.ConditionTrue).Heartbeat
	tc.Await(t, "another heartbeat", func() bool {
		return s.membership.AwaitAgent(t, "Joined", metav1.ConditionTrue).Heartbeat.After(first.Time)
	})
	s.awaitClusterStatus("ServiceExportImportAgent", "agentStatus")
	_, err := s.member.Client.CoordinationV1().Leases(s.ns).Get(t.Context(), "136224848560.hub.fleet.azure.com", metav1.GetOptions{})
	tc.Must(t, err)
	s.waitOnHub(wait.Until).Ends(wait.ExitOK)

	s.toMember.Set(tc.Status(http.StatusInternalServerError).When(tc.Under("/readyz")))
	s.membership.AwaitAgent(t, "Healthy", metav1.ConditionFalse)
	s.waitOnHub(wait.Look).Ends(wait.ExitUnknown, events.Want{State: health.Unknown, Reason: health.AgentBehind, Says: "/readyz fails"})
	s.toMember.Heal()
	s.waitOnHub(wait.Until).Ends(wait.ExitOK)

	running.stop()
	s.waitOnHub(wait.Look).Ends(wait.ExitUnknown, events.Want{State: health.Unknown, Reason: health.AgentBehind, Says: "has stopped"})
	s.hub.Patch(t, s.hubNS, s.membership.Object(), `{status: {agentStatus: [{type: MemberAgent, lastReceivedHeartbeat: "2020-01-01T00:00:00Z"}]}}`, "status")
	s.waitOnHub(wait.Look).Ends(wait.ExitUnknown, events.Want{State: health.Unknown, Reason: health.AgentSilent})
}

func TestAMemberOutlastsAnOutageOfEitherCluster(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.membership.Join(t)
	running := s.start(work.Options{LeaseDuration: 5 * time.Second})
	s.deploy("", tc.ConfigMap("a"))

	s.toMember.Refuse()
	s.membership.AwaitAgent(t, "Healthy", metav1.ConditionFalse)
	tc.Await(t, "the term to end", func() bool { return strings.Contains(running.String(), "No longer leading") })
	s.toMember.Heal()
	s.waitOnHub(wait.Until).Ends(wait.ExitOK)

	s.toHub.Refuse()
	s.putWork("", tc.ConfigMap("a"), tc.ConfigMap("b"))
	tc.Await(t, "a heartbeat to fail", func() bool { return strings.Contains(running.String(), "read the InternalMemberCluster on the hub") })
	s.toHub.Heal()
	s.awaitConditions(allWell, well, well)
	s.expectNoRequest(s.toMember, deletes)
}

func TestAnAgentWithALeaseOnTheHubJoinsOnceItIsAskedTo(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.hubUser = ""
	s.membership.Grant(t)
	s.start(work.Options{})
	s.deploy("", tc.ConfigMap("a"))
	s.membership.Join(t)
	s.awaitJoined(metav1.ConditionTrue)
	s.deploy("", tc.ConfigMap("a", "k: v"))
	s.waitOnHub(wait.Until).Ends(wait.ExitOK) // The Lease that it has released is older than the heartbeat.
}

func TestAMemberReportsItsNodesAndResources(t *testing.T) {
	t.Parallel()
	member := tc.Start(t, bare)
	for _, name := range []string{"one", "two"} {
		size := func(cpu, memory string) corev1.ResourceList {
			return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)}
		}
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{Capacity: size("4", "8Gi"), Allocatable: size("3500m", "7Gi")}}
		_, err := member.Client.CoreV1().Nodes().Create(t.Context(), node, metav1.CreateOptions{})
		tc.Must(t, err)
	}
	s := newFleetMemberOn(t, member)
	pod := func(name, node, requests string) string {
		return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: %q, containers: [{name: a, image: a, resources: {requests: {%s}}}]}}", name, node, requests)
	}
	member.Apply(t, s.ns, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}",
		pod("bound", "one", "cpu: 1500m, memory: 20Gi"), pod("unbound", "", "cpu: 1"), pod("ended", "two", "cpu: 2"))
	member.Patch(t, s.ns, pod("ended", "", ""), "{status: {phase: Succeeded}}", "status")

	s.membership.Join(t)
	s.hub.Patch(t, s.hubNS, s.membership.Object(), `{status: {namespaces: {gone: ""}}}`, "status")
	s.start(work.Options{})
	s.awaitClusterStatus("2", "properties", api.NodeCountProperty, "value")
	s.awaitClusterStatus("map[cpu:8 memory:16Gi]", "resourceUsage", "capacity")
	s.awaitClusterStatus("map[cpu:7 memory:14Gi]", "resourceUsage", "allocatable")
	s.awaitClusterStatus("map[cpu:5500m memory:0]", "resourceUsage", "available")
	s.awaitClusterStatus(s.ns+":", "namespaces")
}

func TestLeavingDeletesNothingAndARejoinAdopts(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		// admin keeps the agent's rights when the namespace has lost its Role, which is when it could do harm.
		admin bool
		// leave takes the steps before the namespace is deleted.
		leave func(s fleetMember, running agent)
	}{
		"by the member": {leave: func(s fleetMember, _ agent) {
			s.membership.Leave(s.t)
			s.awaitJoined(metav1.ConditionFalse) // The hub need not clear any finalizer.
		}},
		"with a restart in the middle": {leave: func(s fleetMember, running agent) {
			finalizers := func(r tc.Request) bool { return isWrite(r) && strings.HasSuffix(r.Path, s.work) }
			s.toHub.Set(tc.Status(http.StatusServiceUnavailable).When(finalizers))
			s.membership.Leave(s.t)
			s.toHub.More(s.t, 2, finalizers)
			s.awaitClusterStatus(string(api.HasJoined), "agentStatus") // It has not left while a finalizer is there.
			running.stop()
			s.toHub.Heal()
			s.start(work.Options{})
			s.awaitJoined(metav1.ConditionFalse)
		}},
		"with the Work deleted just before": {leave: func(s fleetMember, _ agent) {
			s.deleteWork()
			s.toMember.More(s.t, 1, func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/appliedworks/"+s.work) })
			s.toMember.Quiet(s.t, 500*time.Millisecond, deletes)
			s.membership.Leave(s.t)
			s.awaitJoined(metav1.ConditionFalse)
		}},
		"forced while the agent is stopped": {admin: true, leave: func(s fleetMember, running agent) {
			running.stop()
			s.membership.Leave(s.t)
			s.membership.ClearFinalizers(s.t)
			s.start(work.Options{})
		}},
		"forced while the agent has not heard of it": {admin: true, leave: func(s fleetMember, _ agent) {
			// Its watch of the InternalMemberCluster fails, and its next heartbeat is far off.
			s.hub.Patch(s.t, s.hubNS, s.membership.Object(), "{spec: {heartbeatPeriodSeconds: 600}}")
			s.awaitJoined(metav1.ConditionTrue)
			lists := func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/internalmemberclusters") }
			s.toHub.Set(tc.Hang().When(lists))
			s.toHub.CutStreams()
			s.toHub.More(s.t, 1, func(r tc.Request) bool { return r.Watch() && strings.HasSuffix(r.Path, "/works") })
			s.hub.Patch(s.t, s.hubNS, s.membership.Object(), "{spec: {state: Leave}}")
			s.membership.ClearFinalizers(s.t)
			s.toHub.More(s.t, 2, memberCluster)
			if obj, err := s.hub.Get(s.t, s.hubNS, tc.Work(s.work, "")); err != nil || len(obj.GetFinalizers()) > 0 {
				s.t.Fatalf("the finalizer is back: %v, %v", obj, err)
			}
			s.toHub.Heal()
		}},
		"with no Leave": {admin: true, leave: func(s fleetMember, _ agent) {
			// This is the worst order in which a namespace can be emptied: the Work goes while the hub still says Join.
			hold := "{metadata: {finalizers: [test.example/hold]}}"
			s.hub.Patch(s.t, s.hubNS, s.membership.Object(), hold)
			cluster, err := s.hub.Get(s.t, s.hubNS, s.membership.Object())
			tc.Must(s.t, err)
			joined, err := cluster.MarshalJSON()
			tc.Must(s.t, err)
			s.toHub.Set(tc.Body(string(joined)).When(func(r tc.Request) bool { return memberCluster(r) && strings.Contains(r.Path, "clusters/") }))
			s.hub.Delete(s.t, "", tc.Namespace(s.hubNS))
			s.hub.AwaitGone(s.t, s.hubNS, tc.Work(s.work, ""))
			s.hub.Patch(s.t, s.hubNS, s.membership.Object(), "{metadata: {finalizers: null}}")
			s.toHub.Heal()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newFleetMember(t)
			if c.admin {
				s.hubUser = ""
			}
			s.membership.Join(t)
			running := s.start(work.Options{})
			s.deploy("", tc.ConfigMap("a"), tc.ConfigMap("b"))
			uid := s.live(tc.ConfigMap("a")).GetUID()

			c.leave(s, running)
			s.membership.DeleteNamespace(t)
			s.expectNoRequest(s.toMember, deletes)

			s.membership.Join(t)
			s.deploy("whenToTakeOver: Never", tc.ConfigMap("a", "k: v"))
			s.expectConfigMaps("a[k:v]")
			if s.live(tc.ConfigMap("a")).GetUID() != uid {
				t.Error("the object was made again")
			}
		})
	}
}

// KubeFleet's hub does this with the binding from before the leave.
func TestAWorkThatIsReplacedAfterARejoinKeepsItsObjects(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.membership.Join(t)
	s.start(work.Options{})
	s.deploy("", tc.ConfigMap("a"))
	s.membership.Leave(t)
	s.awaitJoined(metav1.ConditionFalse)
	s.membership.DeleteNamespace(t)
	s.membership.Join(t)
	s.deploy("", tc.ConfigMap("a"))

	s.deleteWork()
	s.hub.AwaitGone(t, s.hubNS, tc.Work(s.work, ""))
	s.deploy("", tc.ConfigMap("a"))
	s.expectNoRequest(s.toMember, deletes)

	s.deleteWork()
	s.member.AwaitGone(t, "", s.appliedWork())
	s.expectConfigMaps()
}

func TestADeletedWorkOfAMemberIsCleanedUp(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.membership.Join(t)
	s.start(work.Options{})
	s.deploy("", tc.ConfigMap("a"))
	s.toHub.Set(tc.Status(http.StatusServiceUnavailable).When(func(r tc.Request) bool { return r.Query.Has("dryRun") }))
	s.deleteWork()
	s.awaitMessage("find out whether the member is leaving the fleet")
	s.expectConfigMaps("a")
	s.toHub.Heal()
	s.awaitCleanUp()
	s.expectConfigMaps()
}

func TestAMemberLetsAPodWithNoProbeSettle(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.membership.Join(t)
	running := s.start(work.Options{})
	s.putWork("", tc.Unprobed(tc.Deployment("web", "crash:2s")))
	s.awaitMessage("CrashLoopBackOff")
	if strings.Contains(running.String(), "Available=True") {
		t.Error("it was available before its first crash")
	}
}

func TestUnderTheChartsRoleNothingHangsAndCausesAreNamed(t *testing.T) {
	t.Parallel()
	s := newFleetMember(t)
	s.memberUser = tc.Unique()
	s.member.GrantAsMemberChart(t, s.memberUser)
	s.membership.Join(t)
	jobs, err := wait.ParsePattern("jobs")
	tc.Must(t, err)
	typo, err := wait.ParsePattern("jbos")
	tc.Must(t, err)
	running := s.start(work.Options{Grace: time.Second, Skip: &[]wait.Pattern{jobs, typo}})

	service := tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")
	s.putWork("", tc.Deployment("web", "crash"), service, tc.Deployment("typo", "ready", "replicas: -1"))
	s.awaitConditions(someNotApplied, applied+"Available=False/CrashLoopBackOff", applied+"Available=False/NotYetCrashLoopBackOff", "Applied=False/Invalid")
	s.awaitMessage("Pod web-")

	s.putWork("", tc.Deployment("web", "ready"), service, tc.Service("external", "ports: [{port: 80}]"), tc.Job("broken", "fail", "backoffLimit: 0"), tc.ConfigMap("a"))
	s.awaitConditions(allApplied+"Available=True/WorkNotTrackable", well, well, untrackable, untrackable, well)
	for _, text := range []string{"judged by their pods", "only its own status is judged", "--skip names it"} {
		s.awaitMessage(text)
	}
	for text, want := range map[string]int{"polled with get": 1, "skip=jbos": 1, "skip=jobs": 0} {
		if got := strings.Count(running.String(), text); got != want {
			t.Errorf("the log has %q %d times", text, got)
		}
	}

	s.member.Delete(t, s.ns, tc.ConfigMap("a"))
	s.awaitConfigMaps("a")
	s.deleteAndAwait()
	s.expectConfigMaps()
}
