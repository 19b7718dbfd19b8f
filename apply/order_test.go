package apply_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

func TestStagesWaitForWritesAndNotForAvailability(t *testing.T) {
	s := newScenario(t)
	ns := tc.Unique()
	s.run(webhook(ns, noService), tc.In(ns, tc.Deployment("web", "never-ready")), tc.In(ns, tc.ConfigMap("config")), tc.Namespace(ns)).
		Await(want{Name: ns, State: health.Available, Says: "ValidatingWebhookConfiguration"})
	if diff := cmp.Diff([]string{"namespaces", "configmaps", "deployments", "validatingwebhookconfigurations"}, s.written()); diff != "" {
		t.Error(diff)
	}
}

func TestCustomObjectFollowsItsDefinitionInOneRun(t *testing.T) {
	for name, opts := range map[string]wait.Options{"waiting": {}, "once": {Once: true}} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			d := tc.NewCRD("Cache")
			d.ClusterScoped = true
			report := s.apply(apply.Options{Wait: opts}, d.Object("sessions"), d.String()).Ends(wait.ExitOK, want{Name: "sessions", State: health.Available, Action: wait.Created})
			if first := report.Items[0]; first.Name != "sessions" || first.Namespace != "" {
				t.Errorf("the first item is %s", first)
			}
		})
	}
}

func TestNewFieldAndItsSchemaGoInOneRun(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	d.Schema = "{type: object, properties: {spec: {type: object, properties: {old: {type: integer}}}}}"
	s.run(d.String(), d.Object("a")).Ends(wait.ExitOK)
	d.Schema = "{type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}"
	s.apply(apply.Options{DryRun: true}, d.String(), d.Object("a", "size: 1")).Ends(wait.ExitOK, want{Name: "a", State: health.Untrackable, Reason: apply.NotValidated})
	s.run(d.String(), d.Object("a", "size: 1")).Ends(wait.ExitOK, want{Name: "a", State: health.Available, Action: wait.Configured})
}

func TestKindThatNobodyDefinesWaitsAndBlocksNothing(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Cache")
	d.ClusterScoped = true
	after := dependsOn(tc.ConfigMap("after"), d.Group+"/Cache/sessions")
	r := s.run(d.Object("sessions"), after, webhook(s.ns, noService))
	r.Await(want{Name: "sessions", State: health.Missing, Reason: "KindNotServed", Action: wait.NotApplied})
	r.Await(want{Name: s.ns, State: health.Available})
	s.Install(t, d)
	r.Ends(wait.ExitOK, want{Name: "sessions", State: health.Available, Action: wait.Created}, want{Name: "after", State: health.Available})

	s.apply(apply.Options{Wait: wait.Options{Once: true}}, tc.NewCRD("Other").Object("a")).Ends(wait.ExitNotYet, want{State: health.Missing})
}

func TestVersionOrSpellingThatWillNeverBeServedSendsNothing(t *testing.T) {
	d := tc.NewCRD("Cache")
	for name, c := range map[string]struct {
		documents []string
		says      string
	}{
		"served kind":  {[]string{strings.Replace(tc.Deployment("web", "ready"), "apps/v1", "apps/v1beta1", 1)}, "served as v1, not v1beta1"},
		"defined kind": {[]string{d.String(), strings.Replace(d.Object("a"), "/v1", "/v2", 1)}, "serves v1, not v2"},
		"spelling":     {[]string{strings.Replace(tc.ConfigMap("a"), "ConfigMap", "Configmap", 1)}, "spelled ConfigMap"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.run(append(c.documents, tc.ConfigMap("fine"))...).Ends(wait.ExitFailed,
				want{State: health.Failed, Action: wait.Rejected, Says: c.says}, want{Name: "fine", State: health.NotYet, Action: wait.NotApplied})
			if got := s.written(); got != nil {
				t.Errorf("it wrote %v", got)
			}
		})
	}
}

func TestRejectionIsNotRetriedAndStopsLaterStages(t *testing.T) {
	for name, c := range map[string]struct {
		document string
		reason   health.Reason
		says     string
	}{
		"invalid value":                        {tc.ConfigMap("bad", `"no spaces": x`), apply.Invalid, "data[no spaces]"},
		"unknown field, which the server 500s": {`{apiVersion: v1, kind: ConfigMap, metadata: {name: bad}, dtaa: {}}`, apply.Invalid, "dtaa"},
		"wrong type":                           {tc.ConfigMap("bad", "port: 80"), apply.Invalid, "expected string"},
		"no namespace":                         {tc.In("absent", tc.ConfigMap("bad")), apply.NamespaceNotFound, "namespace absent"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			web := tc.Deployment("web", "ready")
			s.run(web, c.document, tc.ConfigMap("good")).Ends(wait.ExitFailed,
				want{Name: "bad", State: health.Failed, Reason: c.reason, Action: wait.Rejected, Says: c.says},
				want{Name: "good", State: health.Available, Action: wait.Created},
				want{Name: "web", State: health.NotYet, Action: wait.NotApplied})
			s.absent(s.ns, web)
			if writes := s.proxy.Requests(isWrite); len(writes) != 2 {
				t.Errorf("%d writes, want 2", len(writes))
			}
		})
	}
}

func TestDependsOnWaitsForAvailable(t *testing.T) {
	s := newScenario(t)
	// The dependent is of an earlier stage than what it needs.
	job, config := tc.Job("migrate", "complete", "suspend: true"), dependsOn(tc.ConfigMap("after"), "batch/namespaces/"+s.ns+"/Job/migrate")
	r := s.run(config, job)
	r.Await(want{Name: "after", State: health.NotYet, Reason: apply.WaitingForDependency, Says: "to be available"})
	s.absent(s.ns, config)
	s.Patch(t, s.ns, job, "spec: {suspend: false}")
	r.Ends(wait.ExitOK)
}

func TestFailedDependencyEndsTheRun(t *testing.T) {
	s := newScenario(t)
	web := dependsOn(tc.Deployment("web", "ready"), "batch/Job/migrate")
	s.run(web, tc.Job("migrate", "fail", "backoffLimit: 0")).Ends(wait.ExitFailed, want{Name: "web", State: health.NotYet, Action: wait.NotApplied})
	s.absent(s.ns, web)

	// The same Job, now outside the input.
	s.run(web).Ends(wait.ExitFailed, want{Name: "web", State: health.Failed, Action: wait.NotApplied, Says: "Job migrate"})
	s.absent(s.ns, web)
}

func TestDependencyOutsideTheInputIsAwaited(t *testing.T) {
	s := newScenario(t)
	r := s.run(dependsOn(tc.ConfigMap("after"), "/namespaces/"+s.ns+"/ConfigMap/theirs"))
	r.Await(want{State: health.NotYet, Says: "does not exist"})
	s.Apply(t, s.ns, tc.ConfigMap("theirs"))
	r.Ends(wait.ExitOK)
}

func TestFailedDependencyOutsideTheInputShowsItsLog(t *testing.T) {
	s := newScenario(t)
	s.Apply(t, s.ns, tc.Job("migrate", "fail", "backoffLimit: 0"))
	report := s.run(dependsOn(tc.ConfigMap("a"), "batch/Job/migrate")).Ends(wait.ExitFailed)
	if causes := report.Items[0].Causes; len(causes) == 0 || len(causes[0].Log) == 0 {
		t.Errorf("no log in %+v", causes)
	}
}

func TestDependentsShareTheWaitForAnOutsideDependency(t *testing.T) {
	s := newScenario(t)
	var documents []string
	for _, c := range configMaps(5) {
		documents = append(documents, dependsOn(c, "/Secret/theirs"))
	}
	r := s.run(documents...)
	tc.Await(t, "each dependent to name the cause", func() bool {
		waiting := map[string]bool{}
		for _, item := range r.Events() {
			if strings.HasSuffix(item.Message, "does not exist") {
				waiting[item.Name] = true
			}
		}
		return len(waiting) == len(documents)
	})
	if lists := s.proxy.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/secrets") && !r.Watch() }); len(lists) != 1 {
		t.Errorf("got %+v, want one list", lists)
	}
	s.Apply(t, s.ns, "{apiVersion: v1, kind: Secret, metadata: {name: theirs}}")
	r.Ends(wait.ExitOK)
}

func TestACycleIsRefusedBeforeAnyRequest(t *testing.T) {
	s := newScenario(t)
	report, err := s.run(dependsOn(tc.ConfigMap("a"), "/ConfigMap/a")).Result()
	if requests := s.proxy.Requests(nil); err == nil || report.ExitCode != wait.ExitUsage || len(requests) > 0 {
		t.Errorf("got %v, exit code %d and %v", err, report.ExitCode, requests)
	}
}

func TestUnusableInputSendsNothing(t *testing.T) {
	role := func(ns, verb string) string {
		return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: twice, namespace: %s}, rules: [{nonResourceURLs: [/x], verbs: [%s]}]}`, ns, verb)
	}
	for says, documents := range map[string][]string{
		"cycle: ConfigMap":        {dependsOn(tc.ConfigMap("a"), "/ConfigMap/b"), dependsOn(tc.ConfigMap("b"), "/ConfigMap/a")},
		"cycle: Namespace":        {dependsOn(tc.Namespace("loop"), "/namespaces/loop/ConfigMap/a"), tc.In("loop", tc.ConfigMap("a"))},
		"is neither":              {dependsOn(tc.ConfigMap("a"), "configmap-b")},
		"differently, at in.yaml": {role("a", "get"), role("b", "post")},
		"is not base64":           {`{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {key: "hunter2!"}}`},
		"must be text":            {`{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: 1234}}`},
	} {
		t.Run(says, func(t *testing.T) {
			s := newScenario(t)
			_, err := s.run(append(documents, tc.ConfigMap("fine"))...).Result()
			var located *manifest.Error
			if !errors.As(err, &located) || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") || s.written() != nil {
				t.Errorf("got %v, and it wrote %v", err, s.written())
			}
		})
	}
}

func TestWebhookThatIsNotUpIsRetriedAndBlocksNothing(t *testing.T) {
	s := newScenario(t)
	hook := webhook(s.ns, noService)
	secret := `{apiVersion: v1, kind: Secret, metadata: {name: guarded}}`
	s.installWebhook(hook, "failed calling webhook")
	r := s.run(secret, tc.Deployment("web", "ready"))
	r.Await(want{Name: "guarded", State: health.NotYet, Reason: apply.WebhookNotReady, Action: wait.NotApplied})
	r.Await(want{Name: "web", State: health.Available})
	s.Delete(t, "", hook)
	r.Ends(wait.ExitOK, want{Name: "guarded", State: health.Available, Action: wait.Created})
}

// installWebhook applies a webhook for Secrets, and returns once it is in effect.
func (s *scenario) installWebhook(hook, says string) {
	s.Apply(s.t, "", hook)
	probe := tc.Parse(s.t, `{apiVersion: v1, kind: Secret, metadata: {name: probe}}`)
	tc.Eventually(s.t, func() error {
		_, err := s.Resource(probe.GroupVersionKind(), s.ns).Create(s.t.Context(), probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
		if err == nil || !strings.Contains(err.Error(), says) {
			return errors.Join(errors.New("the webhook is not in effect"), err)
		}
		return nil
	})
}

// argo-cd#12840
func TestClaimDoesNotBlockThePodThatBindsIt(t *testing.T) {
	s := newScenario(t)
	pod := dependsOn(tc.Pod("app", "ready", "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"), "/PersistentVolumeClaim/data")
	s.run(pod, tc.Claim("data")).Ends(wait.ExitOK, want{Name: "data", State: health.Available, Reason: health.Bound})
}

func TestPodInANewNamespaceWaitsForItsServiceAccount(t *testing.T) {
	s := newScenario(t)
	r := s.run(tc.Pod("app", "ready", "serviceAccountName: late"))
	r.Await(want{State: health.NotYet, Reason: apply.AdmissionNotReady})
	s.Apply(t, s.ns, "{apiVersion: v1, kind: ServiceAccount, metadata: {name: late}}")
	r.Ends(wait.ExitOK)
}

func TestObjectThatIsBeingDeletedIsCreatedAgain(t *testing.T) {
	s := newScenario(t)
	terminating := `{apiVersion: v1, kind: ConfigMap, metadata: {name: a, finalizers: [example.com/hold]}}`
	s.Apply(t, s.ns, terminating)
	s.Delete(t, s.ns, terminating)
	r := s.run(tc.ConfigMap("a"))
	r.Await(want{State: health.Terminating, Action: wait.NotApplied})
	s.Patch(t, s.ns, terminating, "metadata: {finalizers: null}")
	r.Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created})
}

func TestSkippedObjectIsStillApplied(t *testing.T) {
	s := newScenario(t)
	web := tc.Deployment("web", "never-ready")
	s.apply(apply.Options{Wait: wait.Options{Skip: patterns(t, "deploy")}}, web).
		Ends(wait.ExitOK, want{Name: "web", State: health.Untrackable, Reason: wait.Skipped, Action: wait.Created})
	s.live(web)
}

func TestSkipDoesNotTurnDependsOnOff(t *testing.T) {
	s := newScenario(t)
	after := dependsOn(tc.ConfigMap("after"), "batch/Job/migrate")
	s.apply(apply.Options{Wait: wait.Options{Skip: patterns(t, "job")}}, after, tc.Job("migrate", "fail", "backoffLimit: 0")).
		Ends(wait.ExitFailed, want{Name: "after", State: health.Failed, Action: wait.NotApplied, Says: "which is skipped"})
	s.absent(s.ns, after)
}

func TestRunThatBringsTheFixIsNotFailedByTheOldDeadline(t *testing.T) {
	s := newScenario(t)
	web := strings.Replace(tc.Deployment("web", "needs-config", "progressDeadlineSeconds: 1"), "name: app,", "name: app, envFrom: [{configMapRef: {name: config}}],", 1)
	overdue := want{Name: "web", State: health.Failed, Reason: health.ProgressDeadlineExceeded}
	longGrace := apply.Options{Wait: wait.Options{Grace: time.Hour}}
	s.apply(longGrace, web).Ends(wait.ExitFailed, overdue)
	s.apply(longGrace, web).Ends(wait.ExitFailed, overdue)
	s.apply(apply.Options{Wait: wait.Options{Grace: time.Second}}, web, tc.ConfigMap("unrelated")).Ends(wait.ExitFailed, want{Name: "web", State: health.Failed})
	s.apply(longGrace, web, tc.ConfigMap("config"), dependsOn(tc.ConfigMap("after"), "apps/Deployment/web")).Ends(wait.ExitOK)
}

func TestFailureThatClearsBeforeItIsConfirmedStopsNothing(t *testing.T) {
	s := newScenario(t)
	d := tc.NewCRD("Migration")
	d.Status = true
	s.Install(t, d)
	migration := d.Object("migrate")
	r := s.run(migration, dependsOn(tc.ConfigMap("after"), d.Group+"/Migration/migrate"))
	r.Await(want{Name: "migrate", State: health.NotYet})
	tc.Await(t, "its watch", func() bool { return s.proxy.Watches() > 0 })
	release := make(chan struct{})
	s.proxy.Set(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-release:
			server.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	s.Patch(t, s.ns, migration, `status: {conditions: [{type: Stalled, status: "True"}]}`, "status")
	r.Await(want{Name: "migrate", State: health.Failed})
	s.Patch(t, s.ns, migration, `status: {conditions: [{type: Ready, status: "True"}]}`, "status")
	close(release)
	r.Ends(wait.ExitOK)
}

func TestRunAgainAfterAnInterruptAppliesTheRest(t *testing.T) {
	s := newScenario(t)
	documents := []string{tc.ConfigMap("config"), tc.Deployment("web", "ready"), webhook(s.ns, noService)}
	s.proxy.Set(tc.Hang().When(func(r tc.Request) bool { return isWrite(r) && strings.Contains(r.Path, "deployments") }))
	r := s.run(documents...)
	tc.Eventually(t, func() error {
		if got := s.written(); len(got) < 2 {
			return fmt.Errorf("it wrote only %v", got)
		}
		return nil
	})
	r.Interrupt()
	report := r.Ends(wait.ExitInterrupted, want{Name: "web", State: health.Unknown}, want{Name: s.ns, State: health.NotYet, Action: wait.NotApplied})
	if action := report.Items[1].Action; action != "" {
		t.Errorf("a write with no answer is reported as %s", action)
	}
	s.proxy.Heal()
	s.run(documents...).Ends(wait.ExitOK, want{Name: "config", State: health.Available, Action: wait.Unchanged})
}

func TestTimeoutCoversApplying(t *testing.T) {
	s := newScenario(t)
	s.apply(apply.Options{Wait: wait.Options{Timeout: 3 * time.Second}}, dependsOn(tc.ConfigMap("after"), "apps/Deployment/web"), tc.Deployment("web", "never-ready")).
		Ends(wait.ExitNotYet, want{Name: "after", State: health.NotYet, Action: wait.NotApplied})
}

func patterns(t *testing.T, text string) []wait.Pattern {
	p, err := wait.ParsePattern(text)
	tc.Must(t, err)
	return []wait.Pattern{p}
}
