package release_test

import (
	"encoding/base64"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/release"
	"github.com/upyet/upyet/wait"
)

var recordGolden = flag.Bool("record", false, "write the golden record, if there is none")

func secretNamed(name string) string {
	return "{apiVersion: v1, kind: Secret, metadata: {name: " + name + "}}"
}

func TestUnchangedRunSendsNoObjectAndAddsNoRevision(t *testing.T) {
	s := newScenario(t)
	documents := []string{tc.Deployment("web", "ready"), tc.Service("web", "selector: {app: web}, ports: [{port: 80}]")}
	for i := range 30 {
		documents = append(documents, tc.ConfigMap(fmt.Sprint("c", i)))
	}
	s.deploy(documents...)
	slices.Reverse(documents)
	patches := func() int {
		return len(s.proxy.Requests(func(r tc.Request) bool { return r.Method == http.MethodPatch && !strings.Contains(r.Path, "/secrets/") }))
	}
	before := patches()
	s.deploy(documents...)
	if sent := patches() - before; sent > 0 {
		t.Errorf("it sent %d objects", sent)
	}
	s.writesNothing(func() { s.deploy(documents...) })
	s.hasHistory("1 available")
}

func TestGeneratedNameIsRecordedAndPrunedByTheNextRun(t *testing.T) {
	s := newScenario(t)
	const generated = "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: run-}}"
	first := s.deploy(generated).Items[0].Name
	s.apply(release.Options{}, generated).Ends(wait.ExitOK, pruned(first))
}

func TestLargeReleaseIsSplit(t *testing.T) {
	s := newScenario(t)
	count := 60
	if testing.Short() {
		count = 2
	}
	random, data := rand.NewChaCha8([32]byte{}), make([]byte, 700_000)
	var objects []manifest.Object
	for i := range count {
		_, _ = random.Read(data)
		obj := s.objects([]string{tc.ConfigMap(fmt.Sprint("c", i))})[0]
		obj.Object["data"] = map[string]any{"a": base64.StdEncoding.EncodeToString(data)}
		objects = append(objects, obj)
	}
	opts := release.Options{Name: "shop", Apply: apply.Options{Namespace: s.ns}}
	report, err := release.Apply(t.Context(), s.cfg, objects, opts)
	if err != nil || report.ExitCode != wait.ExitOK || len(s.records()) < 4 {
		t.Fatalf("%v, exit code %d, in %v", err, report.ExitCode, s.records())
	}
	s.deploy(stays)
	s.rollback(1).Ends(wait.ExitOK)
	if s.live(tc.ConfigMap("c0")).Object["data"].(map[string]any)["a"] != objects[0].Object["data"].(map[string]any)["a"] {
		t.Error("the rollback has restored other data")
	}
}

func TestReleaseAboveTheLimitIsRefusedBeforeAnyRequest(t *testing.T) {
	s := newScenario(t)
	objects := s.objects([]string{stays})
	for i := range 10_000 {
		objects = append(objects, manifest.Object{Unstructured: objects[0].DeepCopy()})
		objects[i+1].SetName(fmt.Sprint("c", i))
	}
	_, err := release.Apply(t.Context(), s.cfg, objects, release.Options{Name: "shop"})
	if err == nil || !strings.Contains(err.Error(), "the limit is 10000") || len(s.proxy.Requests(nil)) > 0 {
		t.Errorf("got %v after %d requests", err, len(s.proxy.Requests(nil)))
	}
}

func TestUnusableRecordDeletesNothing(t *testing.T) {
	parent := secretNamed("upyet.release.shop")
	for name, c := range map[string]struct {
		damage func(s *scenario, revision string)
		says   string
	}{
		"a changed index":    {func(s *scenario, _ string) { s.update("a", parent, "data: {data: aHVudGVyMg==}") }, "is damaged"},
		"a newer format":     {func(s *scenario, _ string) { s.update("a", parent, "metadata: {annotations: {upyet.dev/format: '2'}}") }, "upgrade upyet"},
		"a changed revision": {func(s *scenario, revision string) { s.update("a", revision, "data: {data: aHVudGVyMg==}") }, "has been changed"},
		"a missing revision": {func(s *scenario, revision string) { s.Delete(s.t, s.ns, revision) }, "is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScenario(t)
			s.deploy(stays, leaves)
			c.damage(s, secretNamed(s.records()[1]))
			unusable := want{State: health.Failed, Reason: release.RecordUnusable, Says: c.says}
			s.writesNothing(func() {
				s.apply(release.Options{}, stays).Ends(wait.ExitFailed, unusable)
				s.delete(release.Options{}).Ends(wait.ExitFailed, unusable)
			})
		})
	}
}

func TestRecordThatCannotBeReadIsNotAbsent(t *testing.T) {
	s := newScenario(t)
	s.deploy(stays)
	s.proxy.Set(tc.Status(http.StatusForbidden).When(func(r tc.Request) bool { return strings.Contains(r.Path, "/secrets") }))
	r := s.delete(release.Options{})
	if _, err := release.History(t.Context(), s.cfg, s.ns, "shop"); err == nil || errors.Is(err, release.ErrNotFound) {
		t.Errorf("got %v", err)
	}
	r.Ends(wait.ExitUnknown)
}

// TestGoldenRecordOpens restores a record of format 1 as a backup would. Never rewrite that file: clusters hold such records.
func TestGoldenRecordOpens(t *testing.T) {
	const path = "testdata/format-1.yaml"
	s := newScenario(t)
	s.ns = "golden"
	s.Apply(t, "", tc.Namespace(s.ns))
	config, foreign := tc.ConfigMap("config", "a: one"), tc.ConfigMap("foreign", "a: theirs")
	if _, err := os.Stat(path); *recordGolden && err != nil {
		s.deploy(config, leaves)
		s.create("kubectl-create", foreign)
		s.apply(release.Options{}, tc.ConfigMap("config", "a: two"), tc.ConfigMap("foreign", "a: ours"), tc.Deployment("web", crashing)).Ends(wait.ExitFailed)
		secrets, err := s.Client.CoreV1().Secrets(s.ns).List(t.Context(), metav1.ListOptions{})
		tc.Must(t, err)
		for i, secret := range secrets.Items {
			secrets.Items[i].ObjectMeta = metav1.ObjectMeta{Name: secret.Name, Labels: secret.Labels, Annotations: secret.Annotations}
		}
		text, err := yaml.Marshal(secrets.Items)
		tc.Must(t, err)
		tc.Must(t, os.WriteFile(path, text, 0o600))
		t.Skip("recorded")
	}

	text, err := os.ReadFile(path)
	tc.Must(t, err)
	var secrets []corev1.Secret
	tc.Must(t, yaml.Unmarshal(text, &secrets))
	for _, secret := range secrets {
		_, err := s.Client.CoreV1().Secrets(s.ns).Create(t.Context(), &secret, metav1.CreateOptions{})
		tc.Must(t, err)
	}
	if r := s.hasHistory("1 available, 2 failed")[1]; !strings.HasPrefix(r.Cause, "Deployment golden/web") || r.Counts[wait.Created] != 1 || r.Time.IsZero() {
		t.Errorf("%+v", r)
	}
	releases, err := release.List(t.Context(), s.cfg, s.ns)
	if err != nil || len(releases) != 1 || releases[0].Objects != 3 {
		t.Errorf("%+v and %v", releases, err)
	}
	s.rollback(0).Ends(wait.ExitOK, want{Name: "leaves", State: health.Available, Action: wait.Created})
	s.hasData(config, "a:one")
	s.delete(release.Options{}).Ends(wait.ExitOK)
}
