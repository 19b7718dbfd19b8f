package release_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var (
	stays, leaves = tc.ConfigMap("stays"), tc.ConfigMap("leaves")
	deleteData    = release.Options{DeleteData: true}
)

func TestOldObjectsGoOnlyOnceTheNewOnesAreAvailable(t *testing.T) {
	s := newScenario(t)
	old := tc.Deployment("old", "ready")
	s.deploy(old, leaves)

	s.apply(release.Options{}, tc.Deployment("new", crashing)).Ends(wait.ExitFailed)
	s.exists(old, leaves)

	s.hideAfterWrite("/deployments")
	s.apply(release.Options{}, tc.Deployment("new", "ready")).Ends(wait.ExitUnknown)
	s.exists(old, leaves)

	s.proxy.Heal()
	s.apply(release.Options{}, tc.Deployment("new", "ready")).Ends(wait.ExitOK, pruned("old"), pruned("leaves"))
	s.absent(old, leaves)
	revisions := s.hasHistory("1 available, 2 failed, 3 unknown, 4 available")
	if r := revisions[1]; !strings.Contains(r.Cause, "InvalidImageName") || r.User == "" || revisions[3].Counts[wait.Pruned] != 2 {
		t.Errorf("%+v", revisions)
	}
	deletes := s.proxy.Requests(func(r tc.Request) bool { return r.Method == http.MethodDelete })
	if len(deletes) != 2 || !strings.HasSuffix(deletes[0].Path, "/old") {
		t.Errorf("want the workload to go before its configuration, got %v", deletes)
	}
}

func TestPruneModes(t *testing.T) {
	s := newScenario(t)
	service := func(name string) string {
		return tc.Service(name, "type: NodePort, selector: {app: web}, ports: [{port: 80, nodePort: 30200}]")
	}
	s.Apply(t, s.ns, tc.Deployment("web", "ready"))
	s.deploy(service("old"), leaves)
	s.apply(release.Options{Prune: release.PruneNone}, service("old")).Ends(wait.ExitOK)
	s.exists(leaves)

	s.writesNothing(func() {
		s.apply(release.Options{}, service("new")).Ends(wait.ExitFailed, want{State: health.Failed, Says: "Service " + s.ns + "/old, which has left the input, is in the way, use --prune before"})
		// A refusal that pruning would not cure still comes first.
		s.apply(release.Options{Prune: release.PruneBefore}, service("new"), tc.Deployment("api", "ready", "replicas: -1")).Ends(wait.ExitFailed)
	})
	s.apply(release.Options{Prune: release.PruneBefore}, service("new"), stays).Ends(wait.ExitOK, pruned("old"), pruned("leaves"))

	s.apply(release.Options{Apply: apply.Options{NoWait: true}}, tc.Deployment("api", crashing)).Ends(wait.ExitOK, pruned("stays"))
	s.hasHistory("1 available, 2 available, 3 available, 4 applied")
}

func TestOnlyWhatTheRecordNamesIsDeleted(t *testing.T) {
	s := newScenario(t)
	replaced, unlabeled := tc.ConfigMap("replaced"), tc.ConfigMap("unlabeled")
	s.deploy(stays, replaced, unlabeled)
	labeled := func(document string) string {
		return strings.Replace(document, "metadata: {", fmt.Sprintf("metadata: {labels: {applyset.kubernetes.io/part-of: %s}, ", s.live(stays).GetLabels()["applyset.kubernetes.io/part-of"]), 1)
	}
	s.Delete(t, s.ns, replaced)
	s.create("operator", labeled(replaced))
	s.create("operator", labeled(tc.ConfigMap("copy")))
	s.update("kubectl-label", unlabeled, "metadata: {labels: null}")
	s.apply(release.Options{}, stays).Ends(wait.ExitOK, kept("replaced", "another object"), kept("unlabeled", "label"))
	s.delete(deleteData).Ends(wait.ExitOK, pruned("stays"))
	s.exists(replaced, unlabeled, tc.ConfigMap("copy"))
}

func TestEntryOfAKilledRunNeedsTheLabelAndTheFieldManager(t *testing.T) {
	s := newScenario(t)
	s.deploy(stays)
	// The write of "written" arrives, that of "copied" does not, and nor does the outcome.
	s.proxy.Set(tc.Status(http.StatusServiceUnavailable).When(func(r tc.Request) bool {
		written := len(s.proxy.Requests(func(r tc.Request) bool { return isWrite(r) && strings.HasSuffix(r.Path, "/written") })) > 0
		return isWrite(r) && (strings.HasSuffix(r.Path, "/copied") || written && strings.Contains(r.Path, "/secrets"))
	}))
	r := s.apply(release.Options{}, stays, tc.ConfigMap("written"), tc.ConfigMap("copied"))
	r.Await(want{Name: "written", State: health.Available})
	r.Interrupt()
	r.Ends(wait.ExitInterrupted)
	s.hasHistory("1 available, 2 pending")

	s.proxy.Heal()
	s.create("operator", tc.ConfigMap("copied"))
	s.update("operator", tc.ConfigMap("copied"), "metadata: {labels: {applyset.kubernetes.io/part-of: "+s.live(stays).GetLabels()["applyset.kubernetes.io/part-of"]+"}}")
	s.apply(release.Options{}, stays).Ends(wait.ExitOK, pruned("written"))
	s.exists(tc.ConfigMap("copied"))
	s.hasHistory("1 available, 2 interrupted, 3 available")
}

func TestVersionsAndKindsThatChange(t *testing.T) {
	s := newScenario(t)
	d, gone := tc.NewCRD("Cache"), tc.NewCRD("Queue")
	d.Versions = []string{"v1", "v2"}
	s.Install(t, d)
	s.Install(t, gone)
	s.deploy(d.Object("a"), gone.Object("b"))
	uid := s.live(d.Object("a")).GetUID()
	s.Uninstall(t, gone)
	if items := s.deploy(strings.Replace(d.Object("a"), "/v1", "/v2", 1)).Items; len(items) != 1 || s.live(d.Object("a")).GetUID() != uid {
		t.Errorf("got %v", items)
	}
}

func TestDataIsKeptUnlessItsDeletionIsAskedFor(t *testing.T) {
	s := newScenario(t)
	d, namespace, shared := tc.NewCRD("Database"), tc.Unique(), tc.Unique()
	database, middle := d.Object("db"), tc.ConfigMap("middle")
	data := []string{tc.Namespace(namespace), tc.Claim("claim"), d.String(), database}
	s.apply(release.Options{Apply: apply.Options{NoWait: true}}, append(data, tc.Namespace(s.ns), tc.Namespace(shared), tc.In(shared, stays))...).Ends(wait.ExitOK)
	ownedBy := func(document, owner string) string {
		live := s.live(owner)
		return strings.Replace(document, "metadata: {", fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s}], ",
			live.GetAPIVersion(), live.GetKind(), live.GetName(), live.GetUID()), 1)
	}
	s.Apply(t, s.ns, ownedBy(middle, database))
	s.Apply(t, s.ns, ownedBy(tc.Claim("owned"), middle))

	for range 2 {
		s.apply(release.Options{}, tc.In(shared, stays)).Ends(wait.ExitOK,
			kept(namespace, "--delete-data"), kept("claim", "holds data"), kept("db", "PersistentVolumeClaim "+s.ns+"/owned"), kept(d.Plural()+"."+d.Group, "db"))
	}
	s.hasHistory("1 applied, 2 available")

	s.apply(deleteData, tc.In(shared, stays)).Ends(wait.ExitOK, pruned(namespace), pruned("claim"), pruned("db"), pruned(d.Plural()+"."+d.Group),
		kept(s.ns, "it holds the release"), kept(shared, "ConfigMap "+shared+"/stays"))
}

func TestRequestsToKeepAreHonored(t *testing.T) {
	s := newScenario(t)
	var documents []string
	var wants []want
	for key, value := range map[string]string{
		"helm.sh/resource-policy": "keep", "kustomize.toolkit.fluxcd.io/prune": "disabled", "argocd.argoproj.io/sync-options": "Replace=true, Prune=false",
		"cli-utils.sigs.k8s.io/on-remove": "keep", "client.lifecycle.config.k8s.io/deletion": "detach",
	} {
		name := fmt.Sprint("c", len(documents))
		documents, wants = append(documents, tc.Annotate(tc.ConfigMap(name), key, value)), append(wants, kept(name, key))
	}
	namespace := tc.Unique()
	s.deploy(append(documents, stays, tc.Namespace(namespace), tc.In(namespace, documents[0]))...)
	s.apply(deleteData, stays).Ends(wait.ExitOK, append(wants, kept(namespace, "which is kept"))...)
	if s.isLabeled(documents[0]) || len(s.deploy(stays).Items) != 2 {
		t.Error("a kept object is still in the release")
	}
}

func TestDiffAndDryRunShowWhatWouldBePruned(t *testing.T) {
	s := newScenario(t)
	secret := "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}"
	s.apply(release.Options{Apply: apply.Options{NoWait: true}}, stays, secret, tc.Claim("claim")).Ends(wait.ExitOK)
	leases := len(s.proxy.Requests(isLease))
	s.writesNothing(func() {
		s.apply(release.Options{Apply: apply.Options{DryRun: true}}, stays).Ends(wait.ExitOK, pruned("db"), kept("claim", "holds data"))
		report, err := release.Diff(t.Context(), s.cfg, s.objects([]string{stays}), release.Options{Name: "shop", Apply: apply.Options{Namespace: s.ns}})
		tc.Must(t, err)
		if c := report.Items[1]; report.ExitCode != wait.ExitNotYet || c.Action != wait.Pruned || !strings.Contains(c.Diff, "-  password: (redacted)") {
			t.Errorf("%+v", report)
		}
	})
	if len(s.proxy.Requests(isLease)) != leases {
		t.Error("it took the lock")
	}
}

func TestDeleteLeavesOnlyData(t *testing.T) {
	s := newScenario(t)
	web, claim := tc.Deployment("web", "ready"), tc.Claim("claim")
	s.apply(release.Options{Apply: apply.Options{NoWait: true}}, web, stays, claim).Ends(wait.ExitOK)
	s.update("operator", stays, "metadata: {finalizers: [example.com/hold]}")
	stuck := s.delete(release.Options{})
	stuck.Await(want{Name: "stays", State: health.Terminating, Says: "example.com/hold"})
	stuck.Interrupt()
	stuck.Ends(wait.ExitInterrupted, pruned("web"))

	s.update("operator", stays, "metadata: {finalizers: null}")
	s.delete(release.Options{}).Ends(wait.ExitOK)
	s.absent(web, stays)
	if records := s.records(); len(records) > 0 || s.isLabeled(claim) {
		t.Errorf("it has left %v, or its label", records)
	}
	if report := s.delete(release.Options{}).Ends(wait.ExitOK); len(report.Warnings) != 1 || len(s.records()) > 0 {
		t.Errorf("a second delete says %q, and leaves %v", report.Warnings, s.records())
	}
}

func TestReleaseCreatesAndDeletesItsOwnNamespace(t *testing.T) {
	s := newScenario(t)
	s.ns = tc.Unique()
	s.apply(release.Options{}, stays).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.NamespaceNotFound})
	report := s.apply(release.Options{}, stays, tc.Namespace(s.ns)).Ends(wait.ExitOK, want{Name: s.ns, State: health.Available, Action: wait.Created})
	if warnings := report.Items[1].Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
	dryRun := release.Options{DeleteData: true, Apply: apply.Options{DryRun: true}}
	s.Apply(t, s.ns, tc.Annotate(tc.Claim("theirs"), "helm.sh/resource-policy", "keep"))
	s.delete(dryRun).Ends(wait.ExitOK, kept(s.ns, "/theirs"))
	s.Apply(t, s.ns, tc.Claim("theirs"))
	s.delete(dryRun).Ends(wait.ExitOK, pruned(s.ns))
	s.delete(deleteData).Ends(wait.ExitOK, pruned("stays"), pruned(s.ns))
}

func TestDeleteObjectsRefusesThoseOfARelease(t *testing.T) {
	s := newScenario(t)
	s.deploy(stays)
	s.Apply(t, s.ns, leaves, tc.Claim("claim"))
	deleteObjects := func(documents ...string) func(context.Context, *rest.Config, release.Options) (wait.Report, error) {
		return func(ctx context.Context, cfg *rest.Config, opts release.Options) (wait.Report, error) {
			return release.DeleteObjects(ctx, cfg, s.objects(documents), opts)
		}
	}
	s.writesNothing(func() {
		s.start(release.Options{}, deleteObjects(leaves, stays)).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.OtherRelease, Says: "the release " + s.ns + "/shop"})
	})
	s.start(release.Options{Apply: apply.Options{Wait: wait.Options{Timeout: time.Minute}}}, deleteObjects(leaves, tc.Claim("claim"), tc.ConfigMap("absent"))).
		Ends(wait.ExitOK, pruned("leaves"), kept("claim", "--delete-data"), want{Name: "absent", State: health.Missing, Reason: wait.NotFound})
}

func TestWhatTheInputStillNeedsIsNotPruned(t *testing.T) {
	s := newScenario(t)
	reads := func(name string) string {
		return strings.Replace(tc.Deployment(name, "ready"), "name: app,", "name: app, envFrom: [{configMapRef: {name: stays}}, {configMapRef: {name: leaves, optional: true}}],", 1)
	}
	service := func(app string) string { return tc.Service("web", "selector: {app: "+app+"}, ports: [{port: 80}]") }
	s.deploy(reads("old"), service("old"), stays, leaves)
	s.apply(release.Options{}, reads("new"), service("old")).Ends(wait.ExitFailed, want{Name: "web", State: health.Failed, Says: "only pods of Deployment " + s.ns + "/old"})
	s.exists(reads("old"))
	s.apply(release.Options{}, reads("new"), service("new")).Ends(wait.ExitOK, pruned("old"), pruned("leaves"), kept("stays", "Deployment "+s.ns+"/new still uses it"))
	s.apply(release.Options{}, tc.Deployment("new", "ready"), service("new")).Ends(wait.ExitOK, pruned("stays"))

	s.deploy(tc.Annotate(reads("db"), "helm.sh/resource-policy", "keep"), stays)
	s.delete(release.Options{}).Ends(wait.ExitOK, kept("stays", "/db still uses it"))
}
