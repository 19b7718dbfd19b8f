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

// causes writes each of the first item's as "Kind reason", as pods' names are made up.
func causes(r wait.Report) (all []string) {
	for _, c := range r.Items[0].Causes {
		all = append(all, c.Kind+" "+string(c.Reason)+strings.Repeat("+", c.More))
	}
	return all
}

func (s *scene) wantCauses(r wait.Report, all ...string) {
	s.t.Helper()
	if diff := cmp.Diff(all, causes(r)); diff != "" {
		s.t.Errorf("%s\nin %+v", diff, r.Items[0])
	}
}

// ownedBy gives the document the owner as its controller.
func (s *scene) ownedBy(namespace, owner, document string) string {
	obj, err := s.Get(s.t, namespace, owner)
	tc.Must(s.t, err)
	return strings.Replace(document, "metadata: {", fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}], ",
		obj.GetAPIVersion(), obj.GetKind(), obj.GetName(), obj.GetUID()), 1)
}

func (s *scene) customKind(kind string) tc.CRD {
	d := tc.NewCRD(kind)
	d.Status = true
	s.Install(s.t, d)
	return d
}

func TestCrashLoopShowsTheEndOfThePreviousRunsLog(t *testing.T) {
	s := newScene(t)
	var lines []string
	for i := range 30 {
		lines = append(lines, fmt.Sprint("line ", i))
	}
	web := logging(tc.Deployment("web", "oom"), append(lines, "dial postgres://shop:hunter2@db/shop")...)
	s.put(web)
	p := s.proxied()
	r := s.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "code 137 (OOMKilled)"})
	s.wantCauses(r, "Pod CrashLoopBackOff")
	if diff := cmp.Diff(append(lines[21:], "dial postgres://shop:***@db/shop"), r.Items[0].Causes[0].Log); diff != "" {
		t.Error(diff)
	}
	// A run that has just ended is asked for as the present one and as the previous one.
	asked := p.Requests(isLog)
	if len(asked) < 1 || len(asked) > 2 {
		t.Errorf("it asked for %+v", asked)
	}

	r = s.wait(wait.Options{Grace: -1, NoLogs: true}, web).Ends(wait.ExitFailed)
	if log := r.Items[0].Causes[0].Log; log != nil || len(p.Requests(isLog)) != len(asked) {
		t.Errorf("with NoLogs it read %q", log)
	}
}

func TestLogOfARunThatHasBeenCleanedUpFallsBackOnTheOther(t *testing.T) {
	s := newScene(t)
	web := logging(tc.Deployment("web", "crash"), "no database")
	s.put(web)
	isPrevious := func(r tc.Request) bool { return isLog(r) && r.Query.Get("previous") == "true" }
	s.proxied().Set(tc.Body("unable to retrieve container logs for containerd://0123").When(isPrevious))
	s.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "no database"})
}

func TestAMissingVolumeIsNamedBehindAnInitContainer(t *testing.T) {
	s := newScene(t)
	web := tc.Workload("Deployment", "web", tc.Template("web", "needs-config", "initContainers: [{name: setup, image: busybox}]", "volumes: [{name: a, configMap: {name: settings}}]"))
	s.put(web)
	r := s.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "settings  NotFound"})
	// It is named again after the verdict has changed.
	s.Patch(t, s.ns, web, "{spec: {replicas: 2}}")
	r.Await(want{State: health.NotYet, Says: "0 of 2 new replicas"})
	r.Await(want{State: health.NotYet, Says: "settings  NotFound"})
}

func TestEachProbesEventIsShown(t *testing.T) {
	s := newScene(t)
	web := strings.Replace(tc.Deployment("web", "unhealthy"), "name: app,", "name: app, livenessProbe: {tcpSocket: {port: 80}, periodSeconds: 1, failureThreshold: 2},", 1)
	s.put(web)
	s.wait(wait.Options{Grace: time.Second}, web).Ends(wait.ExitFailed,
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
			s := newScene(t)
			r := s.wait(wait.Options{}, document)
			r.Await(want{State: health.Missing})
			s.put(logging(document, "no such table"))
			r.Ends(wait.ExitFailed, want{State: health.Failed, Says: "no such table"})
		})
	}
}

func TestWhatAPodLacksIsNamedBeforeTheTimeout(t *testing.T) {
	s := newScene(t)
	web := tc.Workload("Deployment", "web", tc.Template("web", "needs-config", `volumes: [{name: a, configMap: {name: settings}},
		{name: b, secret: {secretName: present}}, {name: c, secret: {secretName: absent}}, {name: d, secret: {secretName: spare, optional: true}}]`))
	s.put(web, "{apiVersion: v1, kind: Secret, metadata: {name: present}}")
	p := s.proxied()
	r := s.wait(wait.Options{}, web)
	r.Await(want{State: health.NotYet, Says: "settings"})
	r.Interrupt()
	s.wantCauses(r.Ends(wait.ExitInterrupted), "Pod Starting", "ConfigMap NotFound", "Secret NotFound", "Event FailedMount")
	for _, asked := range p.Requests(func(r tc.Request) bool { return strings.Contains(r.Path, "/secrets") }) {
		if !strings.Contains(asked.Accept, "PartialObjectMetadata") {
			t.Errorf("%s asks for the data", asked.Path)
		}
	}
}

func TestClaimsThatKeepAPodFromStartingAreNamed(t *testing.T) {
	s := newScene(t)
	pod := tc.Pod("db", "ready", "volumes: [{name: a, persistentVolumeClaim: {claimName: absent}}, {name: b, persistentVolumeClaim: {claimName: unbound}}]")
	s.put(tc.Claim("unbound", "storageClassName: gold"), pod)
	s.wait(wait.Options{}, pod).Await(want{State: health.NotYet, Reason: health.Unschedulable})
	r := s.look(wait.Options{}, s.targets(pod)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "the storage class gold does not exist"})
	if got := causes(r); len(got) < 2 || !slices.Equal(got[:2], []string{"PersistentVolumeClaim NotFound", "PersistentVolumeClaim Unbound"}) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRecentWarningEventsAreCauses(t *testing.T) {
	s := newScene(t)
	cache := s.customKind("Cache").Object("sessions")
	s.put(cache)
	obj, err := s.Get(t, s.ns, cache)
	tc.Must(t, err)
	event := func(name, kind, reason string, age time.Duration, uid string) string {
		return fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: %s}, involvedObject: {namespace: %s, uid: %s}, type: %s, reason: %s, message: "%s", lastTimestamp: %q}`,
			name, s.ns, uid, kind, reason, name, time.Now().Add(-age).UTC().Format(time.RFC3339))
	}
	uid := string(obj.GetUID())
	s.put(event("newest", "Warning", "NoQuota", 0, uid), event("retry", "Warning", "NoQuota", time.Minute, uid), event("earlier", "Warning", "NoLicence", 2*time.Minute, uid),
		event("old", "Warning", "Old", 40*time.Minute, uid), event("normal", "Normal", "Fine", 0, uid), event("other", "Warning", "Other", 0, "other"))
	r := s.look(wait.Options{}, s.targets(cache)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "newest"})
	s.wantCauses(r, "Event NoQuota", "Event NoLicence")
}

func TestCustomObjectIsTracedToItsPods(t *testing.T) {
	s := newScene(t)
	top, middle := tc.NewCRD("Platform"), s.customKind("PodSet")
	top.Status, top.ClusterScoped = true, true
	s.Install(t, top)
	platform, cache, set := top.Object("main"), s.customKind("Cache").Object("sessions"), middle.Object("shards")
	s.Apply(t, "", platform)
	s.put(s.ownedBy("", platform, cache))
	s.put(s.ownedBy(s.ns, cache, set))
	proxy := logging(tc.Deployment("proxy", "crash", "replicas: 2"), "panic: no licence")
	shards := []string{tc.Pod("shard-0", "unpullable"), tc.Pod("shard-1", "unpullable")}
	s.put(s.ownedBy(s.ns, cache, proxy), s.ownedBy(s.ns, set, shards[0]), s.ownedBy(s.ns, set, shards[1]),
		s.ownedBy(s.ns, cache, tc.Deployment("fine", "ready")), tc.Pod("unrelated", "fail"))
	s.wait(wait.Options{}, tc.Deployment("fine", "ready")).Ends(wait.ExitOK)
	for _, shard := range shards {
		s.wait(wait.Options{}, shard).Await(want{State: health.NotYet, Says: "not found"})
	}
	s.wait(wait.Options{Grace: -1}, proxy).Ends(wait.ExitFailed)

	r := s.look(wait.Options{}, s.targets(cache)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Reason: health.NoStatus, Says: "panic: no licence"})
	s.wantCauses(r, "Deployment RollingOut", "Pod CrashLoopBackOff+", "Pod ImagePullBackOff+", "Event Failed")

	// This reads every test's namespace, which on a busy machine can outlast the search's own limit.
	tc.Eventually(t, func() error {
		r = s.look(wait.Options{}, s.targets(platform)...).Ends(wait.ExitNotYet)
		if !strings.Contains(fmt.Sprint(r.Items[0].Causes), "panic: no licence") {
			return fmt.Errorf("the log is not in %v", r.Items[0].Verdict)
		}
		return nil
	})
	if got := r.Items[0].Causes[0].Namespace; got != s.ns {
		t.Errorf("the cause is in the namespace %q", got)
	}
	// A wait says so too, long before its timeout.
	s.wait(wait.Options{}, cache).Await(want{State: health.NotYet, Says: "exited with code 1"})
}

func TestCausesThatCannotBeReadAreAdmitted(t *testing.T) {
	s := newScene(t)
	d := s.customKind("Cache")
	web, cache := tc.Deployment("web", "crash"), d.Object("sessions")
	s.put(web, cache)
	admin := s.cfg
	s.cfg = s.User(t, s.ns, tc.Rule("list watch", "deployments.apps"), tc.Rule("list watch", "replicasets.apps"), tc.Rule("list watch", "pods"))
	s.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed,
		want{State: health.Failed, Says: "the log of a pod cannot be read"}, want{State: health.Failed, Says: "Events cannot be read"})
	s.cfg = s.User(t, s.ns, tc.Rule("list watch", d.Plural()+"."+d.Group))
	s.look(wait.Options{}, s.targets(cache)...).Ends(wait.ExitNotYet, want{State: health.NotYet, Says: "the pods that it may own cannot be read"})

	s.cfg = admin
	p := s.proxied()
	p.Set(tc.Status(http.StatusBadGateway).When(isLog))
	s.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "502"})
	p.Set(tc.Hang().When(isLog))
	s.wait(wait.Options{Grace: -1}, web).Ends(wait.ExitFailed, want{State: health.Failed, Says: "ran out of time"})
}
