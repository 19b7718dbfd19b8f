package work_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/internal/testing/events"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work"
	"github.com/upyet/upyet/work/internal/api"
)

func TestEachKindGetsItsConditionOnTwoMembers(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		cache, note := tc.NewCRD("Cache"), tc.NewCRD("Note")
		cache.Status, note.Status = true, true
		toWeb := "selector: {app: web}, ports: [{port: 80}]"
		balancer := tc.Service("balancer", toWeb, "type: LoadBalancer")
		rows := []struct{ manifest, before, after string }{
			{cache.Object("sessions"), notYet, well},
			{note.Object("hello"), notYet, untrackable},
			{tc.Deployment("web", "ready", "replicas: 2"), well, well},
			{tc.StatefulSet("db", "ready"), well, well},
			{tc.DaemonSet("logs", "ready"), well, well},
			{tc.Service("inside", toWeb), well, well},
			{tc.Service("headless", toWeb, "clusterIP: None"), well, well},
			{tc.Service("node", toWeb, "type: NodePort"), well, well},
			{balancer, notYet, well},
			{tc.Service("alias", "type: ExternalName, externalName: example.com"), untrackable, untrackable},
			{cache.String(), well, well},
			{note.String(), well, well},
			{"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}", well, well},
			{tc.ConfigMap("settings", "a: b"), well, well},
			{secret("password", "a: b"), well, well},
			{"{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}", well, well},
			{"{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: " + tc.Unique() + "}}", well, well},
		}
		var manifests, before, after []string
		for _, row := range rows {
			manifests, before, after = append(manifests, row.manifest), append(before, row.before), append(after, row.after)
		}
		first, second := f.newFixture(t), f.newFixtureOn(t, f.hub(t), f.second(t))
		second.work = first.work
		for _, s := range []*fixture{first, second} {
			s.start(work.Options{})
			s.putWork("", manifests...)
		}
		second.awaitConditions(someNotYet, before...)
		first.awaitConditions(someNotYet, before...)

		first.member.Patch(t, first.ns, cache.Object("sessions"), "{status: {"+tc.Conditions(1, "Ready")+"}}", "status")
		first.member.Patch(t, first.ns, note.Object("hello"), "{status: {colour: blue}}", "status")
		first.member.Patch(t, first.ns, balancer, "{status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}", "status")
		status := first.awaitConditions(allApplied+"Available=True/WorkNotTrackable", after...)
		second.awaitConditions(someNotYet, before...)
		for _, want := range []api.Identifier{
			{Ordinal: 2, Group: "apps", Version: "v1", Kind: "Deployment", Resource: "deployments", Namespace: first.ns, Name: "web"},
			{Ordinal: 10, Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition", Resource: "customresourcedefinitions", Name: "caches." + cache.Group},
		} {
			if got := status.Manifests[want.Ordinal].Identifier; got != want {
				t.Errorf("got %+v, want %+v", got, want)
			}
		}

		// On the hub, a wait reads it all back.
		look := func(s *fixture) *events.Run { return s.waitOnHub(wait.Look) }
		if item := look(first).Ends(wait.ExitOK).Items[0]; item.State != health.Untrackable {
			t.Errorf("got %+v", item)
		}
		if item := look(second).Ends(wait.ExitNotYet).Items[0]; item.Causes[0].Name != "Cache "+second.ns+"/sessions" {
			t.Errorf("got %+v", item)
		}

		// No controller rewrites anything that the agent would take for drift.
		first.toMember.Quiet(t, 2*time.Second, isWrite)
		first.deleteAndAwait()
		for _, m := range manifests[2:] {
			obj := tc.Parse(t, m)
			namespace := first.ns
			if strings.HasPrefix(obj.GetKind(), "Cluster") || obj.GetKind() == "CustomResourceDefinition" {
				namespace = ""
			}
			first.member.AwaitGone(t, namespace, m)
		}
		second.live(rows[2].manifest)
	})
}

type waitFunc func(context.Context, *rest.Config, []wait.Target, wait.Options) (wait.Report, error)

func (s *fixture) waitOnHub(run waitFunc) *events.Run {
	return events.Start(s.t, wait.Options{Grace: time.Second}, func(ctx context.Context, opts wait.Options) (wait.Report, error) {
		return run(ctx, s.hub.Config(), []wait.Target{wait.Object(api.GroupVersion().WithKind(api.WorkKind), s.hubNS, s.work)}, opts)
	})
}

func TestABadManifestStopsNoOther(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		type row struct{ manifest, want, says string }
		rows := []row{
			{tc.ConfigMap("first"), well, ""},
			{tc.NewCRD("Absent").Object("a"), undecodable, "KindNotServed"},
			{strings.Replace(tc.Deployment("old", "ready"), "apps/v1", "apps/v1beta1", 1), undecodable, "VersionNotServed"},
			{"{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}", "Applied=False/FoundGenerateName", "metadata.name"},
			{"{apiVersion: v1, kind: ConfigMap, metadata: {}}", undecodable, "metadata.name"},
			{tc.ConfigMap("first", "a: b"), "Applied=False/Duplicated", "manifest 0"},
			{tc.Deployment("negative", "ready", "replicas: -1"), notApplied, "spec.replicas"},
			{tc.Deployment("typo", "ready", "replica: 1"), notApplied, "replica"},
			{tc.In("nowhere", tc.ConfigMap("lost")), notApplied, "the namespace nowhere does not exist"},
			{"{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: hunter2!}}", undecodable, "base64"},
			{s.appliedWork(), undecodable, "the agent's own record"},
			{tc.Annotate(tc.ConfigMap("later"), "config.kubernetes.io/depends-on", "/namespaces/other/Secret/absent"), notApplied, "not in this Work"},
		}
		if !s.kubeFleet { // Its hub refuses these.
			rows = append(rows,
				row{"{metadata: {name: kindless}}", undecodable, "needs an apiVersion"},
				row{"{apiVersion: v1, kind: ConfigMap, metadata: {namespace: 7, name: numbered}}", undecodable, "needs quotes"})
		}
		rows = append(rows, row{tc.Deployment("last", "ready"), well, ""})
		var manifests, want []string
		for _, r := range rows {
			manifests, want = append(manifests, r.manifest), append(want, r.want)
		}
		s.putWork("", manifests...)
		status := s.awaitConditions(someNotApplied, want...)
		for i, r := range rows {
			if got := status.Manifests[i].Conditions[0].Message; !strings.Contains(got, r.says) || strings.Contains(got, "hunter2") {
				s.t.Errorf("manifest %d says %q, want %q", i, got, r.says)
			}
		}
		s.expectConfigMaps("first")
		s.deleteAndAwait()
		s.expectConfigMaps()
	})
}

func TestAvailableFollowsThePodsWithNoChangeToTheWork(t *testing.T) {
	withAgentOnBoth(t, func(s *fixture) {
		s.member.Apply(s.t, s.ns, secret("web"))
		s.deploy("", needsSecret("web"))

		s.member.Delete(s.t, s.ns, secret("web"))
		tc.Must(s.t, s.member.Client.CoreV1().Pods(s.ns).DeleteCollection(s.t.Context(), metav1.DeleteOptions{}, metav1.ListOptions{}))
		s.awaitConditions(someNotYet, notYet)
		s.awaitMessage("CreateContainerConfigError")
		waiting := s.waitOnHub(wait.Until)

		s.member.Apply(s.t, s.ns, secret("web"))
		if status := s.awaitConditions(allWell, well); status.Conditions[0].ObservedGeneration != 1 {
			s.t.Errorf("the Work has changed: %+v", status)
		}
		waiting.Ends(wait.ExitOK)
	})
}

func TestANewGenerationIsNeverAvailableOnTheOldPods(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		s.start(work.Options{Grace: time.Second})
		s.deploy("", tc.Deployment("web", "ready"))
		s.putWork("", tc.Deployment("web", "crash"))
		item := s.waitOnHub(wait.Until).Ends(wait.ExitFailed).Items[0]
		if item.Reason != health.CrashLoopBackOff || item.Causes[0].Name != "Deployment "+s.ns+"/web" || strings.Contains(fmt.Sprint(item), "simulating") {
			t.Errorf("got %+v, want the manifest, its reason and no log", item)
		}
		s.deploy("", tc.Deployment("web", "ready:2"))
	})
}

func TestIdleAgentSendsNothingButItsLease(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s := f.newFixture(t)
		s.start(work.Options{})
		s.deploy("", tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}, ports: [{port: 80}]"), tc.ConfigMap("a"), secret("a", "a: b"))
		stuck, compared := s.secondWork(), s.secondWork()
		stuck.putWork("", tc.Deployment("stuck", "never-ready"))
		compared.putWork("type: ReportDiff", tc.ConfigMap("absent"))
		stuck.awaitMessage("running, but not ready")
		compared.awaitMessage("FoundDiff")
		s.toHub.Quiet(t, 3*time.Second, isWrite)

		writes := func(r tc.Request) bool { return r.Method != http.MethodGet && !lease(r) }
		before := len(s.toHub.Requests(writes)) + len(s.toMember.Requests(writes))
		s.toMember.CutStreams()
		s.toHub.CutStreams()
		s.toHub.More(t, 3, lease)
		if after := slices.Concat(s.toHub.Requests(writes), s.toMember.Requests(writes)); len(after) != before {
			t.Errorf("%d more writes, among %+v", len(after)-before, after)
		}
	})
}

func TestRulesDecide(t *testing.T) {
	onBothFleets(t, func(t *testing.T, f *fleet) {
		s, d := f.newFixture(t), tc.NewCRD("Kettle")
		d.Status = true
		rules, err := manifest.LoadRules(t.Context(), manifest.Input{Paths: []string{"-"}, Stdin: strings.NewReader(fmt.Sprintf(
			"- {apiVersion: %s/v1, kind: Kettle, current: status.degrees > 99}", d.Group))})
		tc.Must(t, err)
		s.start(work.Options{Rules: rules})
		s.putWork("", d.String(), d.Object("tea"))
		s.awaitConditions(someNotYet, well, notYet)
		s.member.Patch(t, s.ns, d.Object("tea"), "{status: {degrees: 100}}", "status")
		s.awaitConditions(allWell, well, well)
		s.member.Patch(t, s.ns, d.Object("tea"), "{status: {degrees: hot}}", "status")
		s.awaitConditions(someNotYet, well, applied+"Available=False/Failed")
		s.waitOnHub(wait.Until).Ends(wait.ExitUnknown)
	})
}
