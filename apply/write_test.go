package apply_test

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

var dryRun = apply.Options{DryRun: true}

func TestActionSaysWhatTheWriteDid(t *testing.T) {
	for name, count := range map[string]int{"read one by one": 1, "read by a list": 20} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			for _, step := range []struct {
				value  string
				action wait.Action
			}{{"a", wait.Created}, {"a", wait.Unchanged}, {"b", wait.Configured}} {
				documents := []string{tc.Deployment("web", "ready:"+step.value)}
				for i := range count {
					documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i), "key: "+step.value))
				}
				for _, opts := range []apply.Options{dryRun, {}} {
					for _, item := range s.apply(opts, documents...).Ends(wait.ExitOK).Items {
						if item.Action != step.action {
							t.Errorf("dry run %t: %s was %s, want %s", opts.DryRun, item, item.Action, step.action)
						}
					}
				}
			}
		})
	}
}

func TestConflictNamesTheOtherManager(t *testing.T) {
	s := newScenario(t)
	s.Apply(t, s.ns, tc.ConfigMap("a", "key: theirs"))
	ours := tc.ConfigMap("a", "key: ours")
	s.run(ours).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Conflict, Says: `"test" manages .data.key`})
	if got := s.data(ours)["key"]; got != "theirs" {
		t.Errorf("a refused apply left %q", got)
	}
	s.apply(apply.Options{ForceConflicts: true}, ours).Ends(wait.ExitOK)
	if got := s.data(ours)["key"]; got != "ours" {
		t.Errorf("a forced apply left %q", got)
	}
}

func TestObjectsOfKubectlApplyAreTakenOver(t *testing.T) {
	old := tc.ConfigMap("a", "changed: old", "removed: old")
	for name, create := range map[string]func(*scenario) error{
		"client side": func(s *scenario) error {
			obj := tc.Parse(s.t, tc.Annotate(old, corev1.LastAppliedConfigAnnotation, "{}"))
			_, err := s.Resource(obj.GroupVersionKind(), s.ns).Create(s.t.Context(), obj, metav1.CreateOptions{FieldManager: "kubectl-client-side-apply"})
			return err
		},
		"server side": func(s *scenario) error {
			obj := tc.Parse(s.t, old)
			_, err := s.Resource(obj.GroupVersionKind(), s.ns).Apply(s.t.Context(), "a", obj, metav1.ApplyOptions{FieldManager: "kubectl"})
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			tc.Must(t, create(s))
			s.Patch(t, s.ns, old, "data: {theirs: kept}")
			version := s.live(old).GetResourceVersion()
			s.apply(dryRun, tc.ConfigMap("a", "changed: new")).Ends(wait.ExitOK, want{State: health.Untrackable, Action: wait.Configured})
			if s.live(old).GetResourceVersion() != version {
				t.Error("the dry run changed the object")
			}

			s.run(tc.ConfigMap("a", "changed: new")).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Configured})
			if diff := cmp.Diff(map[string]string{"changed": "new", "theirs": "kept"}, s.data(old)); diff != "" {
				t.Error(diff)
			}
			if annotations := s.live(old).GetAnnotations(); len(annotations) > 0 {
				t.Errorf("left behind: %v", annotations)
			}
		})
	}
}

func TestObjectWithOnlyANameIsUnchangedTheSecondTime(t *testing.T) {
	s := newScenario(t)
	bare := tc.Namespace(tc.Unique())
	s.run(bare).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created})
	s.run(bare).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Unchanged})
}

// kapp#333
func TestJobWithTTLZeroIsAvailable(t *testing.T) {
	s := newScenario(t)
	job := tc.Job("once", "complete", "ttlSecondsAfterFinished: 0")
	// The first list comes back only after the Job has gone.
	late := tc.Fault(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		for r.Context().Err() == nil {
			if _, err := s.Client.BatchV1().Jobs(s.ns).Get(r.Context(), "once", metav1.GetOptions{}); err != nil {
				break
			}
		}
		server.ServeHTTP(w, r)
	})
	s.proxy.Set(late.When(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "/jobs") }))
	s.run(job).Ends(wait.ExitOK, want{State: health.Available, Reason: health.Completed})
	s.absent(s.ns, job)
}

func TestGenerateNameIsCreatedEveryTimeAndNeverTwice(t *testing.T) {
	s := newScenario(t)
	generated := `{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-, labels: {made: here}}}`
	count := func(want int) {
		t.Helper()
		list, err := s.Client.CoreV1().ConfigMaps(s.ns).List(t.Context(), metav1.ListOptions{LabelSelector: "made"})
		tc.Must(t, err)
		if len(list.Items) != want {
			t.Fatalf("%d objects, want %d", len(list.Items), want)
		}
	}
	if items := s.run(generated, generated).Ends(wait.ExitOK).Items; len(items) != 2 || items[0].Name == items[1].Name {
		t.Errorf("got %v", items)
	}
	count(2)

	s.proxy.Set(tc.Status(http.StatusTooManyRequests).Times(1).When(isWrite))
	s.run(generated).Ends(wait.ExitOK)
	count(3)

	s.proxy.Set(tc.CutBody().When(isWrite))
	s.run(generated).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: apply.OutcomeUnknown})
	count(4)
}

func TestDryRunStoresNothingAndSaysWhatItCouldNotCheck(t *testing.T) {
	s := newScenario(t)
	d, ns := tc.NewCRD("Cache"), tc.Unique()
	account := "{apiVersion: v1, kind: ServiceAccount, metadata: {name: new}}"
	web := dependsOn(tc.Deployment("web", "never-ready"), "/Pod/pod")
	documents := []string{tc.Namespace(ns), tc.In(ns, tc.ConfigMap("inside")), d.String(), d.Object("sessions"), account, tc.Pod("pod", "ready", "serviceAccountName: new"), web}
	notValidated := func(name string) want {
		return want{Name: name, State: health.Untrackable, Reason: apply.NotValidated, Action: wait.NotApplied}
	}
	s.apply(dryRun, documents...).Ends(wait.ExitOK, notValidated("inside"), notValidated("sessions"), notValidated("pod"),
		want{Name: "web", State: health.Untrackable, Reason: apply.DryRun, Action: wait.Created})
	s.absent("", tc.Namespace(ns), d.String())
	s.absent(s.ns, account, web)

	strict := apply.Options{DryRun: true, Wait: wait.Options{Strict: true}}
	s.apply(strict, documents...).Ends(wait.ExitUnknown)
	s.apply(strict, account).Ends(wait.ExitOK)
	s.apply(dryRun, tc.Deployment("web", "ready", "replicas: -1")).Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Invalid, Says: "spec.replicas"})
}

func TestKeyRemovedFromStringDataGoesAway(t *testing.T) {
	s := newScenario(t)
	secret := func(data string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: " + data + "}"
	}
	theirs := tc.Parse(t, secret("{kept: a, inherited: c}"))
	_, err := s.Resource(theirs.GroupVersionKind(), s.ns).Apply(t.Context(), "db", theirs, metav1.ApplyOptions{FieldManager: "kubectl"})
	tc.Must(t, err)
	s.run(secret("{kept: a, removed: b}")).Ends(wait.ExitOK)
	s.run(secret("{kept: a}")).Ends(wait.ExitOK)
	if diff := cmp.Diff(map[string]string{"kept": "YQ=="}, s.data(secret("{}"))); diff != "" {
		t.Error(diff)
	}
}

func TestSecretThatTheServerRepeatsIsNotReported(t *testing.T) {
	s := newScenario(t)
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		var secret corev1.Secret
		if json.NewDecoder(r.Body).Decode(&review) != nil || json.Unmarshal(review.Request.Object.Raw, &secret) != nil {
			return
		}
		review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{
			Code: http.StatusInternalServerError, Message: fmt.Sprintf("too weak: %s in %s", secret.Data["password"], review.Request.Object.Raw),
		}}
		_ = json.NewEncoder(w).Encode(review)
	}))
	defer server.Close()
	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	s.installWebhook(webhook(s.ns, fmt.Sprintf("{url: %q, caBundle: %q}", server.URL, base64.StdEncoding.EncodeToString(bundle))), "too weak")

	r := s.run(`{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}`)
	r.Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Denied, Says: "too weak: ***"})
	misplaced := s.run(`{apiVersion: v1, kind: Secret, metadata: {name: db}, type: {password: hunter2}}`)
	misplaced.Ends(wait.ExitFailed, want{State: health.Failed, Reason: apply.Invalid, Says: "expected string"})
	if output := fmt.Sprintf("%#v %#v", r.Events(), misplaced.Events()); strings.Contains(output, "hunter2") || strings.Contains(output, "aHVudGVyMg") {
		t.Error(output)
	}
}

func TestSavedObjectCanBeAppliedAgain(t *testing.T) {
	s := newScenario(t)
	web := tc.Deployment("web", "ready")
	s.run(web).Ends(wait.ExitOK)
	saved, err := s.live(web).MarshalJSON()
	tc.Must(t, err)
	s.Delete(t, s.ns, web)
	s.run(string(saved)).Ends(wait.ExitOK, want{State: health.Available, Action: wait.Created})
}

func TestApplySurvivesAFlakyServer(t *testing.T) {
	all := func(tc.Request) bool { return true }
	for name, fault := range map[string]tc.Fault{
		"500s at the start": tc.Status(500).Times(8).When(all),
		"403s at the start": tc.Status(403).Times(4).When(all),
		"500s on writes":    tc.Status(500).Times(4).When(isWrite),
		"429s on writes":    tc.Status(429).Times(2).When(isWrite),
		"404s on writes":    tc.Status(404).Times(2).When(isWrite),
		"lost answers":      tc.CutBody().Times(2).When(isWrite),
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.proxy.Set(fault)
			r := s.run(tc.ConfigMap("config"), tc.Deployment("web", "ready"))
			r.Ends(wait.ExitOK, want{Name: "config", State: health.Available, Action: wait.Created})
			r.Never(health.Missing, health.Failed)
		})
	}
}

func TestServerThatIsDownAtTheStart(t *testing.T) {
	s := newScenario(t)
	s.proxy.Refuse()
	documents := []string{tc.ConfigMap("config"), tc.NewCRD("Cache").Object("sessions")}
	for _, opts := range []apply.Options{{Wait: wait.Options{Timeout: time.Second}}, dryRun} {
		r := s.apply(opts, documents...)
		r.Ends(wait.ExitUnknown, want{Name: "config", State: health.Unknown, Action: wait.NotApplied}, want{Name: "sessions", State: health.Unknown})
		r.Never(health.Missing)
	}

	r := s.run(documents[0])
	r.Await(want{State: health.Unknown, Reason: "Unreachable"})
	s.proxy.Heal()
	r.Ends(wait.ExitOK)
}

func TestRefusedCredentials(t *testing.T) {
	t.Run("a forbidden write is a rejection", func(t *testing.T) {
		s := newScenario(t)
		s.cfg = s.User(t, s.ns, tc.Rule("get", "configmaps"))
		s.run(tc.ConfigMap("a")).Ends(wait.ExitFailed, want{State: health.Failed, Reason: "Forbidden", Action: wait.Rejected, Says: "cannot patch"})
	})
	t.Run("a write that cannot be read back is unknown", func(t *testing.T) {
		s := newScenario(t)
		s.cfg = s.User(t, s.ns, tc.Rule("create patch", "configmaps"))
		s.run(tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Forbidden", Action: wait.Created})
	})
	t.Run("a bad token is unknown", func(t *testing.T) {
		s := newScenario(t)
		s.cfg.BearerToken = "expired"
		s.run(tc.ConfigMap("a")).Ends(wait.ExitUnknown, want{State: health.Unknown, Reason: "Unauthorized", Action: wait.NotApplied})
	})
}
