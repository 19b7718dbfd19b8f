package wait_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// logging makes the document's container log the lines.
func logging(document string, lines ...string) string {
	return strings.Replace(document, "name: app,", fmt.Sprintf("name: app, env: [{name: SANDBOX_LOG, value: %q}],", strings.Join(lines, "\n")), 1)
}

func isLog(r tc.Request) bool { return strings.HasSuffix(r.Path, "/log") }

// causes returns the first item's causes as "Kind reason", as pods' names are generated.
func causes(r wait.Report) (all []string) {
	for _, c := range r.Items[0].Causes {
		all = append(all, c.Kind+" "+string(c.Reason)+strings.Repeat("+", c.More))
	}
	return all
}

func (f *fixture) wantCauses(r wait.Report, all ...string) {
	f.t.Helper()
	if diff := cmp.Diff(all, causes(r)); diff != "" {
		f.t.Errorf("%s\nin %+v", diff, r.Items[0])
	}
}

// ownedBy returns the document with the owner as its controller.
func (f *fixture) ownedBy(namespace, owner, document string) string {
	obj, err := f.Get(f.t, namespace, owner)
	tc.Must(f.t, err)
	return strings.Replace(document, "metadata: {", fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}], ",
		obj.GetAPIVersion(), obj.GetKind(), obj.GetName(), obj.GetUID()), 1)
}

func (f *fixture) customKind(kind string) tc.CRD {
	d := tc.NewCRD(kind)
	d.Status = true
	f.Install(f.t, d)
	return d
}

func TestCrashLoopShowsTheEndOfThePreviousRunsLog(t *testing.T) {
	f := newFixture(t)
	var lines []string
	for i := range 30 {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	web := logging(tc.Deployment("web", "oom"), append(lines, "dial postgres://shop:hunter2@db/shop")...)
	f.apply(web)
	p := f.proxied()
	r := f.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "code 137 (OOMKilled)"})
	f.wantCauses(r, "Pod CrashLoopBackOff")
	if diff := cmp.Diff(append(lines[21:], "dial postgres://shop:***@db/shop"), r.Items[0].Causes[0].Log); diff != "" {
		t.Error(diff)
	}
	// A run that has just ended is asked for as the current one and as the previous one.
	asked := p.Requests(isLog)
	if len(asked) < 1 || len(asked) > 2 {
		t.Errorf("it asked for %+v", asked)
	}

	r = f.wait(wait.Options{Grace: -1, NoLogs: true}, web).Ends(wait.ExitFailed)
	if log := r.Items[0].Causes[0].Log; log != nil || len(p.Requests(isLog)) != len(asked) {
		t.Errorf("with NoLogs it read %q", log)
	}
}

func TestLogOfARunThatHasBeenCleanedUpFallsBackOnTheOther(t *testing.T) {
	f := newFixture(t)
	web := logging(tc.Deployment("web", "crash"), "no database")
	f.apply(web)
	isPrevious := func(r tc.Request) bool { return isLog(r) && r.Query.Get("previous") == "true" }
	f.proxied().Set(tc.Body("unable to retrieve container logs for containerd://0123").When(isPrevious))
	f.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "no database"})
}

func TestAMissingVolumeIsNamedBehindAnInitContainer(t *testing.T) {
	f := newFixture(t)
	web := tc.Workload("Deployment", "web", tc.Template("web", "needs-config", "initContainers: [{name: setup, image: busybox}]", "volumes: [{name: a, configMap: {name: settings}}]"))
	f.apply(web)
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "settings  NotFound"})
	// It is named again after the verdict has changed.
	f.Patch(t, f.ns, web, "{spec: {replicas: 2}}")
	r.Await(want{State: health.NotYet, Says: "0 of 2 new replicas"})
	r.Await(want{State: health.NotYet, Says: "settings  NotFound"})
}

func TestEachProbesEventIsShown(t *testing.T) {
	f := newFixture(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "name: app,", "name: app, livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 1, failureThreshold: 2},", 1)
	f.apply(web)
	f.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed,
		want{State: health.Failed, Says: "Liveness probe failed"}, want{State: health.Failed, Says: "Readiness probe failed"})
}

func TestFailedJobsAndPodsShowTheirLog(t *testing.T) {
	for name, document := range map[string]string{
		"a Job": tc.Job("task", "fail", "backoffLimit: 0"),
		"a Pod": tc.Pod("task", "fail", "restartPolicy: Never"),
		// The controller deletes this one's pod when it gives up.
		"a Job that restarts in place": strings.Replace(tc.Job("task", "fail:1s", "backoffLimit: 3"), "Never", "OnFailure", 1),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			r := f.wait(wait.Options{}, document)
			r.Await(want{State: health.Missing})
			f.apply(logging(document, "no such table"))
			r.Ends(wait.ExitFailed, want{State: health.Failed, Says: "no such table"})
		})
	}
}

func TestWhatAPodLacksIsNamedBeforeTheTimeout(t *testing.T) {
	f := newFixture(t)
	web := tc.Workload("Deployment", "web", tc.Template("web", "needs-config", `volumes: [{name: a, configMap: {name: settings}},
		{name: b, secret: {secretName: present}}, {name: c, secret: {secretName: absent}}, {name: d, secret: {secretName: spare, optional: true}}]`))
	f.apply(web, "{apiVersion: v1, kind: Secret, metadata: {name: present}}")
	p := f.proxied()
	r := f.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "settings"})
	r.Interrupt()
	f.wantCauses(r.Ends(wait.ExitInterrupted), "Pod Starting", "ConfigMap NotFound", "Secret NotFound", "Event FailedMount")
	for _, asked := range p.Requests(func(r tc.Request) bool { return strings.Contains(r.Path, "/secrets") }) {
		if !strings.Contains(asked.Accept, "PartialObjectMetadata") {
			t.Errorf("%s asks for the data", asked.Path)
		}
	}
}

func TestClaimsThatKeepAPodFromStartingAreNamed(t *testing.T) {
	f := newFixture(t)
	pod := tc.Pod("db", "ready", "volumes: [{name: a, persistentVolumeClaim: {claimName: absent}}, {name: b, persistentVolumeClaim: {claimName: unbound}}]")
	f.apply(tc.Claim("unbound", "storageClassName: gold"), pod)
	f.wait(wait.Options{}, pod).Await(want{State: health.NotYet, Reason: health.Unschedulable})
	r := f.look(wait.Options{}, f.targets(pod)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "the storage class gold does not exist"})
	if got := causes(r); len(got) < 2 || !slices.Equal(got[:2], []string{"PersistentVolumeClaim NotFound", "PersistentVolumeClaim Unbound"}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRecentWarningEventsAreCauses(t *testing.T) {
	f := newFixture(t)
	cache := f.customKind("Cache").Object("sessions")
	f.apply(cache)
	obj, err := f.Get(t, f.ns, cache)
	tc.Must(t, err)
	event := func(name, kind, reason string, age time.Duration, uid string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: %s}, involvedObject: {namespace: %s, uid: %s}, type: %s, reason: %s, message: "%s", lastTimestamp: %q}`,
			name, f.ns, uid, kind, reason, name, time.Now().Add(-age).UTC().Format(time.RFC3339))
	}
	uid := string(obj.GetUID())
	f.apply(event("newest", "Warning", "NoQuota", 0, uid), event("retry", "Warning", "NoQuota", time.Minute, uid), event("earlier", "Warning", "NoLicence", 2*time.Minute, uid),
		event("old", "Warning", "Old", 40*time.Minute, uid), event("normal", "Normal", "Fine", 0, uid), event("other", "Warning", "Other", 0, "other"))
	r := f.look(wait.Options{}, f.targets(cache)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "newest"})
	f.wantCauses(r, "Event NoQuota", "Event NoLicence")
}

func TestCustomObjectIsTracedToItsPods(t *testing.T) {
	f := newFixture(t)
	top, middle := tc.NewCRD("Platform"), f.customKind("PodSet")
	top.Status, top.ClusterScoped = true, true
	f.Install(t, top)
	platform, cache, set := top.Object("main"), f.customKind("Cache").Object("sessions"), middle.Object("shards")
	f.Apply(t, "", platform)
	f.apply(f.ownedBy("", platform, cache))
	f.apply(f.ownedBy(f.ns, cache, set))
	proxy := logging(tc.Deployment("proxy", "crash", "replicas: 2"), "panic: no licence")
	shards := []string{tc.Pod("shard-0", "unpullable"), tc.Pod("shard-1", "unpullable")}
	f.apply(f.ownedBy(f.ns, cache, proxy), f.ownedBy(f.ns, set, shards[0]), f.ownedBy(f.ns, set, shards[1]),
		f.ownedBy(f.ns, cache, tc.Deployment("fine", "ready")), tc.Pod("unrelated", "fail"))
	f.wait(wait.Options{}, tc.Deployment("fine", "ready")).Ends(wait.ExitOK)
	for _, shard := range shards {
		f.wait(wait.Options{}, shard).Await(want{State: health.NotYet, Says: "not found"})
	}
	f.wait(wait.Options{Grace: -1}, proxy).Ends(wait.ExitFailed)

	// On a busy machine the search can outlast its own limit, and then warns of that.
	lookInTime := func(document string) (r wait.Report) {
		tc.Eventually(t, func() error {
			r = f.look(wait.Options{}, f.targets(document)...).Ends(wait.ExitNotYet, want{State: health.NotYet})
			if v := r.Items[0].Verdict; len(v.Warnings) > 0 || !strings.Contains(fmt.Sprint(v.Causes), "panic: no licence") {
				return fmt.Errorf("the search is incomplete: %v", v)
			}
			return nil
		})
		return r
	}
	f.wantCauses(lookInTime(cache), "Deployment RollingOut", "Pod CrashLoopBackOff+", "Pod ImagePullBackOff+", "Event Failed")

	r := lookInTime(platform)
	if got := r.Items[0].Causes[0].Namespace; got != f.ns {
		t.Errorf("the cause is in the namespace %q", got)
	}
	// A wait says so too, long before its timeout.
	f.wait(wait.Options{}, cache).Await(want{State: health.NotYet, Says: "exited with code 1"})
}

func TestCausesThatCannotBeReadBecomeWarnings(t *testing.T) {
	f := newFixture(t)
	d := f.customKind("Cache")
	web, cache := tc.Deployment("web", "crash"), d.Object("sessions")
	f.apply(web, cache)
	admin := f.cfg
	f.cfg = f.User(t, f.ns, tc.Rule("list watch", "deployments.apps"), tc.Rule("list watch", "replicasets.apps"), tc.Rule("list watch", "pods"))
	f.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed,
		want{State: health.Failed, Says: "the log of a pod cannot be read"}, want{State: health.Failed, Says: "Events cannot be read"})
	f.cfg = f.User(t, f.ns, tc.Rule("list watch", d.Plural()+"."+d.Group))
	f.look(wait.Options{}, f.targets(cache)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "the pods that it may own cannot be read"})

	f.cfg = admin
	p := f.proxied()
	p.Set(tc.Status(http.StatusBadGateway).When(isLog))
	f.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "502"})
	p.Set(tc.Hang().When(isLog))
	f.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "ran out of time"})
}
