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

// A testEnv is a cluster with deploy/ and a Monitor applied.
type testEnv struct {
	*tc.Cluster
	t *testing.T
	// kubeconfig has the token of the operator's service account, and no other permission.
	kubeconfig string
}

func newTestEnv(t *testing.T, extra ...string) *testEnv {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot send another an interrupt on Windows")
	}
	t.Parallel()
	env := &testEnv{Cluster: tc.Start(t, tc.Options{NoControllers: true, NoNode: true}), t: t}
	env.apply(append([]string{"deploy", "deployment.yaml", "monitor.yaml"}, extra...)...)
	env.kubeconfig = env.AccountKubeconfig(t, operatorName)
	return env
}

func (env *testEnv) apply(paths ...string) {
	env.t.Helper()
	set, err := manifest.Load(env.t.Context(), manifest.Input{Paths: paths})
	tc.Must(env.t, err)
	report, err := apply.Run(env.t.Context(), env.Config(), set.Objects, apply.Options{Wait: wait.Options{Once: true}})
	if err != nil || report.State == health.Failed || report.State == health.Unknown {
		env.t.Fatalf("got %+v and %v", report, err)
	}
}

// awaitField waits until an object's field contains the text.
func (env *testEnv) awaitField(document, text string, path ...string) {
	env.t.Helper()
	tc.Eventually(env.t, func() error {
		obj, err := env.Get(env.t, "default", document)
		if err != nil {
			return err
		}
		if value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...); !strings.Contains(fmt.Sprint(value), text) {
			return fmt.Errorf("%v is %v, want %s", path, value, text)
		}
		return nil
	})
}

func (env *testEnv) awaitReason(reason string) {
	env.t.Helper()
	env.awaitField(monitor, "reason:"+reason, "status")
}

func (env *testEnv) awaitDashboard() {
	env.t.Helper()
	env.awaitField(dashboardCRD.Object("web"), `up{job="default/web"}`, "spec", "config", "panels")
	env.awaitField(datasourceCRD.Object("web"), "prometheus.monitoring", "spec", "config", "plugin")
}

func (env *testEnv) events(reason string) int {
	list, err := env.Client.CoreV1().Events(operatorName).List(env.t.Context(), metav1.ListOptions{FieldSelector: "reason=" + reason})
	tc.Must(env.t, err)
	return len(list.Items)
}

// installHalfOfPerses installs one of its CRDs and an unrelated one, and checks
// that the feature does not start.
func (env *testEnv) installHalfOfPerses(p *process) {
	env.t.Helper()
	env.awaitReason("KindNotServed")
	env.Install(env.t, tc.NewCRD("Unrelated"))
	env.Install(env.t, dashboardCRD)
	tc.Await(env.t, "the operator to notice", func() bool { return env.events("APIPresent") == 1 })
	env.Patch(env.t, "default", monitor, "{spec: {targets: [other:80]}}")
	env.awaitField(tc.ConfigMap("web"), "other:80", "data")
	p.awaitResponse("/readyz", "ok")
	if _, err := env.Get(env.t, "default", dashboardCRD.Object("web")); err == nil || env.events("FeatureStarted")+env.events("Restarting") > 0 {
		env.t.Fatal("one of the two CRDs was enough")
	}
}

type process struct {
	t               *testing.T
	cmd             *exec.Cmd
	log             bytes.Buffer
	probes, metrics string
}

func (env *testEnv) start(flags ...string) *process {
	p := &process{t: env.t, probes: tc.FreeAddress(env.t).String(), metrics: tc.FreeAddress(env.t).String()}
	p.cmd = exec.CommandContext(env.t.Context(), "operator", append(flags,
		"--kubeconfig", env.kubeconfig, "--health-probe-bind-address", p.probes, "--metrics-bind-address", p.metrics)...)
	p.cmd.Env, p.cmd.Stderr = append(os.Environ(), "POD_NAMESPACE="+operatorName), &p.log
	tc.Must(env.t, p.cmd.Start())
	env.t.Cleanup(func() {
		_ = p.cmd.Wait()
		if env.t.Failed() {
			env.t.Log(&p.log)
		}
	})
	return p
}

func (p *process) awaitResponse(path, text string) {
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
	p.awaitResponse("/healthz", "ok")
	tc.Must(p.t, p.cmd.Process.Signal(os.Interrupt))
	tc.Must(p.t, p.cmd.Wait())
}

func TestLiveModeDetectsPersesAndRepairsItsObjects(t *testing.T) {
	env := newTestEnv(t)
	p := env.start("--leader-elect")
	env.installHalfOfPerses(p)
	env.Install(t, datasourceCRD)
	env.awaitDashboard()
	env.awaitReason("Served")
	p.awaitResponse("/metrics", `upyet_feature_state{feature="dashboards",state="Running"} 1`)

	env.Patch(t, "default", dashboardCRD.Object("web"), "{metadata: {labels: null}, spec: {config: {panels: null}}}")
	env.Patch(t, "default", datasourceCRD.Object("web"), "{metadata: {ownerReferences: null}, spec: {config: {plugin: null}}}")
	env.awaitDashboard()
	env.Delete(t, "default", dashboardCRD.Object("web"))
	env.awaitDashboard()

	env.Uninstall(t, dashboardCRD)
	env.awaitReason("KindNotServed")
	p.awaitResponse("/metrics", `upyet_feature_state{feature="dashboards",state="Waiting"} 1`)
	env.Install(t, dashboardCRD)
	env.awaitDashboard()
	p.stop()
	for line := range strings.Lines(p.log.String()) {
		if strings.Contains(line, "is forbidden: User") {
			t.Errorf("its RBAC falls short: %s", line)
		}
	}
}

func TestRestartModeExitsOnceAndThenKeepsTheDashboard(t *testing.T) {
	env := newTestEnv(t, "watch-crds.yaml")
	p := env.start("--mode=restart")
	env.installHalfOfPerses(p)
	env.Install(t, datasourceCRD)
	tc.Must(t, p.cmd.Wait())

	p = env.start("--mode=restart")
	env.awaitDashboard()
	env.Uninstall(t, dashboardCRD)
	env.awaitReason("KindNotServed")
	env.Install(t, dashboardCRD)
	env.awaitDashboard()
	p.stop()
	if n := env.events("Restarting"); n != 1 {
		t.Errorf("%d Events for one restart", n)
	}
}

func TestBootDuringAnOutageEndsWithEveryFeature(t *testing.T) {
	for _, mode := range []string{"live", "restart"} {
		t.Run(mode, func(t *testing.T) {
			env := newTestEnv(t, "perses-stubs.yaml")
			env.StopAPIServer(t)
			p := env.start("--mode=" + mode)
			if mode == "live" {
				p.awaitResponse("/readyz/gate", "cannot reach the API server")
			}
			env.StartAPIServer(t)
			env.awaitDashboard()
			p.awaitResponse("/readyz", "ok")
			p.stop()
		})
	}
}

func TestDisabledFeatureCreatesNothingAndForeignObjectsAreLeftAlone(t *testing.T) {
	env := newTestEnv(t, "perses-stubs.yaml")
	env.Apply(t, "default", tc.ConfigMap("web", "mine: precious"))
	p := env.start("--disable=dashboards")
	env.awaitReason("TurnedOff")
	env.awaitReason("NotConfigured")
	p.awaitResponse("/readyz", "ok")
	p.stop()
	env.awaitField(tc.ConfigMap("web"), "precious", "data")
	if _, err := env.Get(t, "default", dashboardCRD.Object("web")); err == nil || strings.Contains(p.log.String(), "API changed") {
		t.Error("it has asked discovery about Perses")
	}
}
