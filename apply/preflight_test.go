package apply_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

var noWait = apply.Options{NoWait: true}

func rejected(name string, reason health.Reason, says string) want {
	return want{Name: name, State: health.Failed, Reason: reason, Action: wait.Rejected, Says: says}
}

func notApplied(name string) want {
	return want{Name: name, State: health.NotYet, Reason: apply.NotApplied, Action: wait.NotApplied}
}

// requestsOf returns the requests that match, of those that do sends.
func (s *scenario) requestsOf(matches func(tc.Request) bool, do func()) []tc.Request {
	before := len(s.proxy.Requests(matches))
	do()
	return s.proxy.Requests(matches)[before:]
}

func (s *scenario) writesNothing(do func()) {
	s.t.Helper()
	if writes := s.requestsOf(isWrite, do); len(writes) > 0 {
		s.t.Errorf("it wrote %v", writes)
	}
}

func TestOneRefusalAndNothingIsWritten(t *testing.T) {
	service := func(app string) string { return tc.Service("front", "selector: {app: "+app+"}, ports: [{port: 80}]") }
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: new}, rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]}"
	mount := strings.Replace(tc.Deployment("web", "ready"), "name: app,", "name: app, volumeMounts: [{name: config, mountPath: /a}],", 1)
	for name, c := range map[string]struct {
		document string
		want     want
	}{
		"an immutable field":       {tc.Workload("Deployment", "web", tc.Template("next", "ready")), rejected("web", apply.ImmutableField, "spec.selector")},
		"an invalid new object":    {tc.Deployment("other", "ready", "replicas: -1"), rejected("other", apply.Invalid, "spec.replicas")},
		"a misspelt kind":          {tc.Workload("Deploymnet", "web"), rejected("web", "KindNotServed", "check its kind")},
		"a name that is no object": {mount, rejected("web", apply.Invalid, `Not found: "config"`)},
		"a missing namespace":      {tc.In("absent", tc.ConfigMap("other")), rejected("other", apply.NamespaceNotFound, "--create-namespace")},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.apply(noWait, service("web"), tc.Deployment("web", "ready")).Ends(wait.ExitOK)
			s.writesNothing(func() {
				report := s.run(tc.ConfigMap("config"), role, service("next"), c.document).Ends(wait.ExitFailed, c.want, notApplied("config"), notApplied("front"))
				if !strings.Contains(fmt.Sprint(report.Warnings), "nothing was written") {
					t.Errorf("the warnings are %q", report.Warnings)
				}
			})
		})
	}
}

func TestWithoutPreflightEarlierStagesAreWritten(t *testing.T) {
	s := newScenario(t)
	s.run(tc.ConfigMap("config", "key: old")).Ends(wait.ExitOK)
	s.apply(apply.Options{NoPreflight: true}, tc.ConfigMap("config", "key: new"), tc.Deployment("web", "ready", "replicas: -1")).
		Ends(wait.ExitFailed, want{Name: "config", State: health.Available, Action: wait.Configured})
	if dryRuns := s.proxy.Requests(isDryRun); len(dryRuns) > 0 {
		t.Errorf("it sent %v", dryRuns)
	}
}

func TestWhatThePreflightCosts(t *testing.T) {
	s := newScenario(t)
	const count = 20
	documents := func(first string) (all []string) {
		all = append(all, tc.ConfigMap("first", "key: "+first))
		for i := range count - 1 {
			all = append(all, tc.ConfigMap(fmt.Sprint("c", i)))
		}
		return all
	}
	ofOneObject := func(r tc.Request) bool { return strings.Contains(r.Path, "/configmaps/") }
	for _, step := range []struct {
		name      string
		documents []string
		requests  int
	}{
		{"a first install", documents("a"), count},
		{"no change", documents("a"), count},
		{"a new object", append(documents("a"), tc.ConfigMap("new")), count + 1},
		{"one change", documents("b"), count + 1},
	} {
		requests := s.requestsOf(ofOneObject, func() { s.apply(noWait, step.documents...).Ends(wait.ExitOK) })
		if len(requests) != step.requests {
			t.Errorf("%s took %d requests, want %d", step.name, len(requests), step.requests)
		}
	}
}

func TestRefusalThatTheInputCuresDoesNotStopTheRun(t *testing.T) {
	quota := func(count int) string {
		return fmt.Sprintf("{apiVersion: v1, kind: ResourceQuota, metadata: {name: limit}, spec: {hard: {services: %d}}}", count)
	}
	nodePort := func(name string, port int) string {
		return tc.Service(name, fmt.Sprintf("type: NodePort, ports: [{port: 80, nodePort: %d}]", port))
	}
	// Each returns the input of the second run.
	for name, prepare := range map[string]func(*scenario) []string{
		"a namespace": func(*scenario) []string {
			namespace := tc.Unique()
			return []string{tc.In(namespace, tc.ConfigMap("inside")), tc.Namespace(namespace)}
		},
		"a schema": func(s *scenario) []string {
			d := sizedCRD("")
			s.apply(noWait, d.String(), d.Object("a", "size: 1")).Ends(wait.ExitOK)
			d.Schema = sizedCRD("color: {type: string}").Schema
			return []string{d.Object("a", "size: 1, color: red"), d.String()}
		},
		"a quota": func(s *scenario) []string {
			s.Apply(s.t, s.ns, quota(0))
			s.refuses(tc.Service("new", "ports: [{port: 80}]"), "exceeded quota")
			return []string{tc.Service("new", "ports: [{port: 80}]"), quota(1)}
		},
		"a class and an account": func(s *scenario) []string {
			return []string{
				tc.Pod("a", "ready", "priorityClassName: "+s.ns), tc.Pod("b", "ready", "serviceAccountName: new"),
				"{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: " + s.ns + "}, value: 1}", "{apiVersion: v1, kind: ServiceAccount, metadata: {name: new}}",
			}
		},
		"a node port": func(s *scenario) []string {
			s.apply(noWait, nodePort("old", 30019)).Ends(wait.ExitOK)
			return []string{nodePort("new", 30019), nodePort("old", 30020)}
		},
		"a role": func(s *scenario) []string {
			s.cfg = s.User(s.t, s.ns, tc.Rule("get create patch", "configmaps"), tc.Rule("get create patch escalate bind", "roles.rbac.authorization.k8s.io"),
				tc.Rule("get create patch", "rolebindings.rbac.authorization.k8s.io"))
			return []string{
				tc.Service("new", "ports: [{port: 80}]"),
				"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: more}, rules: [{apiGroups: [''], resources: [services], verbs: ['*']}]}",
				"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: more}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: more}, " +
					"subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: 'system:authenticated'}]}",
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.apply(noWait, tc.ConfigMap("config", "key: old")).Ends(wait.ExitOK)
			documents := append(prepare(s), tc.ConfigMap("config", "key: new"))
			s.apply(apply.Options{NoWait: true, ForceConflicts: true}, documents...).Ends(wait.ExitOK, want{Name: "config", State: health.Untrackable, Action: wait.Configured})
		})
	}
}

// sizedCRD returns a kind whose spec has a size, and any further properties.
func sizedCRD(properties string) tc.CRD {
	d := tc.NewCRD("Cache")
	d.Schema = "{type: object, properties: {spec: {type: object, properties: {size: {type: integer}, " + properties + "}}}}"
	return d
}

// refuses returns once the server refuses the object in a dry run.
func (s *scenario) refuses(document, says string) {
	tc.Eventually(s.t, func() error {
		report, _ := s.apply(dryRun, document).Result()
		if item := report.Items[0]; !strings.Contains(item.Message, says) {
			return fmt.Errorf("got %v", item)
		}
		return nil
	})
}

func TestDeferredObjectIsValidatedBeforeTheNextStage(t *testing.T) {
	s := newScenario(t)
	s.run(tc.ConfigMap("config", "key: old")).Ends(wait.ExitOK)
	namespace := tc.Unique()
	s.run(tc.ConfigMap("config", "key: new"), tc.Namespace(namespace), tc.In(namespace, tc.Deployment("web", "ready", "replicas: -1"))).
		Ends(wait.ExitFailed, rejected("web", apply.Invalid, "spec.replicas"), notApplied("config"))
}

func TestNothingChangesWhileAnObjectCannotBeValidated(t *testing.T) {
	secret := func(value string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {key: " + value + "}}"
	}
	t.Run("an outage", func(t *testing.T) {
		s := newScenario(t)
		s.run(tc.ConfigMap("config", "key: old"), secret("old")).Ends(wait.ExitOK)
		s.proxy.Set(tc.Status(http.StatusInternalServerError).When(func(r tc.Request) bool { return isDryRun(r) && strings.Contains(r.Path, "/secrets/") }))
		s.writesNothing(func() {
			s.apply(apply.Options{Wait: wait.Options{Timeout: time.Second}}, tc.ConfigMap("config", "key: new"), secret("new")).Ends(wait.ExitUnknown)
		})
		r := s.run(tc.ConfigMap("config", "key: new"), secret("new"))
		r.Await(want{Name: "db", State: health.Unknown})
		s.proxy.Heal()
		r.Ends(wait.ExitOK, want{Name: "db", State: health.Available, Action: wait.Configured})
	})
	t.Run("a webhook that is down", func(t *testing.T) {
		s := newScenario(t)
		s.run(tc.ConfigMap("config", "key: old"), secret("old")).Ends(wait.ExitOK)
		hook := webhook(s.ns, "{service: {namespace: "+s.ns+", name: guard}}")
		s.installWebhook(hook, "failed calling webhook")
		once := apply.Options{Wait: wait.Options{Once: true}}
		s.writesNothing(func() {
			s.apply(once, tc.ConfigMap("config", "key: new"), secret("new")).
				Ends(wait.ExitNotYet, want{Name: "db", State: health.NotYet, Reason: apply.WebhookNotReady, Says: "--preflight=false"})
		})
		// The input may bring its backend.
		s.apply(once, tc.ConfigMap("config", "key: new"), secret("new"), tc.Deployment("guard", "never-ready")).
			Ends(wait.ExitNotYet, want{Name: "guard", State: health.NotYet, Action: wait.Created})
	})
}

func TestRecreateThatMayNotDeleteWritesNothing(t *testing.T) {
	s := newScenario(t)
	s.apply(noWait, tc.ConfigMap("config", "key: old"), tc.Job("migrate", "complete:1ms")).Ends(wait.ExitOK)
	s.cfg = s.User(t, s.ns, tc.Rule("get create patch", "configmaps"), tc.Rule("get create patch", "jobs.batch"))
	s.apply(apply.Options{Recreate: patterns(t, "job")}, tc.ConfigMap("config", "key: new"), tc.Job("migrate", "complete:2ms")).
		Ends(wait.ExitFailed, rejected("migrate", "Forbidden", "cannot delete"), notApplied("config"))
}
