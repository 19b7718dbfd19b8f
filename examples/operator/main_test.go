package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apply"
	"github.com/upyet/upyet/health"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/manifest"
	"github.com/upyet/upyet/wait"
)

// TestMain puts this binary on the PATH as operator.
func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"operator": main}) }

const monitor = "{apiVersion: operator.example.com/v1, kind: Monitor, metadata: {name: web}}"

var (
	dashboardCRD  = tc.CRD{Group: "perses.dev", Kind: "PersesDashboard", Versions: []string{"v1alpha2"}}
	datasourceCRD = tc.CRD{Group: "perses.dev", Kind: "PersesDatasource", Versions: []string{"v1alpha2"}}
)

// A stage is a cluster with deploy/ and a Monitor applied.
type stage struct {
	*tc.Cluster
	t *testing.T
	// kubeconfig has the token of the operator's service account, and no other right.
	kubeconfig string
}

func newStage(t *testing.T, extra ...string) *stage {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	t.Parallel()
	s := &stage{Cluster: tc.Start(t, tc.Options{NoControllers: true, NoNode: true}), t: t}
	s.apply(append([]string{"deploy", "deployment.yaml", "monitor.yaml"}, extra...)...)
	s.kubeconfig = s.AccountKubeconfig(t, operatorName)
	return s
}

func (s *stage) apply(paths ...string) {
	s.t.Helper()
	set, err := manifest.Load(s.t.Context(), manifest.Input{Paths: paths})
	tc.Must(s.t, err)
	report, err := apply.Run(s.t.Context(), s.Config(), set.Objects, apply.Options{Wait: wait.Options{Once: true}})
	if err != nil || report.State == health.Failed || report.State == health.Unknown {
		s.t.Fatalf("got %+v and %v", report, err)
	}
}

// holds waits until an object's field reads as the text.
func (s *stage) holds(document, text string, path ...string) {
	s.t.Helper()
	tc.Eventually(s.t, func() error {
		obj, err := s.Get(s.t, "default", document)
		if err != nil {
			return err
		}
		if value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...); !strings.Contains(fmt.Sprint(value), text) {
			return fmt.Errorf("%v is %v, want %s", path, value, text)
		}
		return nil
	})
}

func (s *stage) says(reason string) { s.t.Helper(); s.holds(monitor, "reason:"+reason, "status") }

func (s *stage) hasDashboard() {
	s.t.Helper()
	s.holds(dashboardCRD.Object("web"), `up{job="default/web"}`, "spec", "config", "panels")
	s.holds(datasourceCRD.Object("web"), "prometheus.monitoring", "spec", "config", "plugin")
}

func (s *stage) events(reason string) int {
	list, err := s.Client.CoreV1().Events(operatorName).List(s.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
	tc.Must(s.t, err)
	return len(list.Items)
}

// halfOfPerses installs one of its CRDs and an unrelated one, and checks that nothing comes of it.
func (s *stage) halfOfPerses(p *process) {
	s.t.Helper()
	s.says("PersesNotServed")
	s.Install(s.t, tc.NewCRD("Unrelated"))
	s.Install(s.t, dashboardCRD)
	tc.Await(s.t, "the operator to notice", func() bool { return s.events("APIPresent") == 1 })
	s.Patch(s.t, "default", monitor, "{spec: {targets: [other:80]}}")
	s.holds(tc.ConfigMap("web"), "other:80", "data")
	p.serves("/readyz", "ok")
	if _, err := s.Get(s.t, "default", dashboardCRD.Object("web")); err == nil || s.events("FeatureStarted")+s.events("Restarting") > 0 {
		s.t.Fatal("one of the two CRDs was enough")
	}
}

type process struct {
	t               *testing.T
	cmd             *exec.Cmd
	log             bytes.Buffer
	probes, metrics string
}

func (s *stage) start(flags ...string) *process {
	p := &process{t: s.t, probes: tc.FreeAddress(s.t).String(), metrics: tc.FreeAddress(s.t).String()}
	p.cmd = exec.CommandContext(s.t.Context(), "operator", append(flags,
		"--kubeconfig", s.kubeconfig, "--health-probe-bind-address", p.probes, "--metrics-bind-address", p.metrics)...)
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), "POD_NAMESPACE="+operatorName), &p.log
	tc.Must(s.t, p.cmd.Start())
	s.t.Cleanup(func() {
		if _ = p.cmd.Wait(); s.t.Failed() {
			s.t.Log(&p.log)
		}
	})
	return p
}

func (p *process) serves(path, text string) {
	p.t.Helper()
	address := p.probes
	if path == "/metrics" {
		address = p.metrics
	}
	tc.Eventually(p.t, func() error {
		req, _ := http.NewRequestWithContext(p.t.Context(), http.MethodGet, "http://"+address+path, nil)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			return err
		}
		body, err := io.ReadAll(resp.Body)
		if text == "ok" && resp.StatusCode != http.StatusOK || !strings.Contains(string(body), text) {
			err = fmt.Errorf("%s lacks %q: %.500s", path, text, body)
		}
		return errors.Join(err, resp.Body.Close())
	})
}

// stop fails if the process has ended already.
func (p *process) stop() {
	p.t.Helper()
	p.serves("/healthz", "ok")
	tc.Must(p.t, p.cmd.Process.Signal(os.Interrupt))
	tc.Must(p.t, p.cmd.Wait())
}

func TestLiveModeTakesUpPersesAndRepairsItsObjects(t *testing.T) {
	s := newStage(t)
	p := s.start("--leader-elect")
	s.halfOfPerses(p)
	s.Install(t, datasourceCRD)
	s.hasDashboard()
	s.says("PersesServed")
	p.serves("/metrics", `upyet_feature_state{feature="dashboards",state="Running"} 1`)

	s.Patch(t, "default", dashboardCRD.Object("web"), "{metadata: {labels: null}, spec: {config: {panels: null}}}")
	s.Patch(t, "default", datasourceCRD.Object("web"), "{metadata: {ownerReferences: null}, spec: {config: {plugin: null}}}")
	s.hasDashboard()
	s.Delete(t, "default", dashboardCRD.Object("web"))
	s.hasDashboard()

	s.Uninstall(t, dashboardCRD)
	s.says("PersesNotServed")
	p.serves("/metrics", `upyet_feature_state{feature="dashboards",state="Waiting"} 1`)
	s.Install(t, dashboardCRD)
	s.hasDashboard()
	p.stop()
	for line := range strings.Lines(p.log.String()) {
		if strings.Contains(line, "is forbidden: User") {
			t.Errorf("its RBAC falls short: %s", line)
		}
	}
}

func TestRestartModeExitsOnceAndThenKeepsTheDashboard(t *testing.T) {
	s := newStage(t, "watch-crds.yaml")
	p := s.start("--mode=restart")
	s.halfOfPerses(p)
	s.Install(t, datasourceCRD)
	tc.Must(t, p.cmd.Wait())

	p = s.start("--mode=restart")
	s.hasDashboard()
	s.Uninstall(t, dashboardCRD)
	s.says("PersesNotServed")
	s.Install(t, dashboardCRD)
	s.hasDashboard()
	p.stop()
	if n := s.events("Restarting"); n != 1 {
		t.Errorf("%d Events for one restart", n)
	}
}

func TestBootDuringAnOutageEndsWithEveryFeature(t *testing.T) {
	for _, mode := range []string{"live", "restart"} {
		t.Run(mode, func(t *testing.T) {
			s := newStage(t, "perses-stand-ins.yaml")
			s.StopAPIServer(t)
			p := s.start("--mode=" + mode)
			if mode == "live" {
				p.serves("/readyz/gate", "cannot reach the API server")
			}
			s.StartAPIServer(t)
			s.hasDashboard()
			p.serves("/readyz", "ok")
			p.stop()
		})
	}
}

func TestDisabledFeatureMakesNothingAndOthersObjectsAreLeftAlone(t *testing.T) {
	s := newStage(t, "perses-stand-ins.yaml")
	s.Apply(t, "default", tc.ConfigMap("web", "mine: precious"))
	p := s.start("--disable=dashboards")
	s.says("TurnedOff")
	s.says("NotConfigured")
	p.serves("/readyz", "ok")
	p.stop()
	s.holds(tc.ConfigMap("web"), "precious", "data")
	if _, err := s.Get(t, "default", dashboardCRD.Object("web")); err == nil || strings.Contains(p.log.String(), "API changed") {
		t.Error("it has looked for Perses")
	}
}
