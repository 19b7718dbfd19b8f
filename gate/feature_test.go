package gate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	ctrlmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// awaitMetric waits until the series with these label values, in the order of
// their names, has the value.
func awaitMetric(t *testing.T, want float64, metric string, values ...string) {
	t.Helper()
	tc.Await(t, fmt.Sprint(metric, values, " to be ", want), func() bool {
		families, err := ctrlmetrics.Registry.Gather()
		tc.Must(t, err)
		for _, family := range families {
			for _, m := range family.GetMetric() {
				var got []string
				for _, label := range m.GetLabel() {
					got = append(got, label.GetValue())
				}
				if family.GetName() == metric && fmt.Sprint(got) == fmt.Sprint(values) {
					return m.GetGauge().GetValue()+m.GetCounter().GetValue() == want
				}
			}
		}
		return false
	})
}

func TestEveryChangeRecordsALogLineAnEventAndAMetric(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	api := kind(env.gadget).String()
	c := o.gated(kind(env.gadget), &gadget{})
	o.start()
	awaitMetric(t, 1, "upyet_api_state", api, "Absent")
	awaitMetric(t, 1, "upyet_feature_state", c.name, "Waiting")
	env.Install(t, env.gadget)
	awaitMetric(t, 1, "upyet_feature_state", c.name, "Running")
	awaitMetric(t, 0, "upyet_api_state", api, "Absent")
	env.Uninstall(t, env.gadget)
	o.awaitEvent("FeatureStopped", c.name+" stopped: the cluster does not serve Gadget")

	awaitMetric(t, 2, "upyet_api_changes_total", api, "Absent")
	awaitMetric(t, 1, "upyet_feature_changes_total", c.name, "Running")
	// The widget is Absent too. ConfigMaps are required and Present, so they get no Event.
	for reason, want := range map[string]int{"APIAbsent": 3, "APIPresent": 1, "FeatureStarted": 1, "FeatureStopped": 1, "APIUnreadable": 0} {
		if got := o.events(reason); len(got) != want {
			t.Errorf("%s: got %q, want %d", reason, got, want)
		}
	}
	for text, want := range map[string]int{"API changed": 4, "Feature started": 1, "Feature stopped": 1} {
		if got := o.logLines(text); len(got) != want {
			t.Errorf("got %q, want %d", got, want)
		}
	}
}

func TestOutageOfAnyKindStopsNothing(t *testing.T) {
	for name, begin := range map[string]func(*tc.Proxy){
		"refused": (*tc.Proxy).Refuse,
		"hangs":   func(p *tc.Proxy) { p.Set(tc.Hang()) },
		"401":     func(p *tc.Proxy) { p.Set(tc.Status(401)) },
		"403":     func(p *tc.Proxy) { p.Set(tc.Status(403)) },
		"404":     func(p *tc.Proxy) { p.Set(tc.Status(404)) },
		"429":     func(p *tc.Proxy) { p.Set(tc.Status(429)) },
		"500":     func(p *tc.Proxy) { p.Set(tc.Status(500)) },
		"502":     func(p *tc.Proxy) { p.Set(tc.Status(502)) },
		"HTML":    func(p *tc.Proxy) { p.Set(tc.Body("<html>")) },
	} {
		t.Run(name, func(t *testing.T) {
			env := newTestEnv(t)
			env.Install(t, env.gadget)
			env.Apply(t, env.ns, env.gadget.Object("before"))
			o := env.operator()
			c := o.gated(kind(env.gadget), &gadget{})
			o.start()
			c.awaitReconciles("before", 1)
			tc.Eventually(t, o.Ready)

			begin(o.proxy)
			o.proxy.CutStreams()
			o.awaitState(kind(env.gadget), apis.Unknown)
			o.awaitGadgets("before")
			tc.Must(t, o.Ready())
			env.Apply(t, env.ns, env.gadget.Object("during"))
			o.proxy.Heal()
			c.awaitReconciles("during", 1)
			o.awaitState(kind(env.gadget), apis.Present)
			c.checkSetups(1)
		})
	}
}

func TestSignalDuringAnOutageStopsTheManager(t *testing.T) {
	env := newTestEnv(t)
	for _, mode := range []func(*gate.Manager, string, apis.Need, gate.Setup) error{(*gate.Manager).When, (*gate.Manager).RestartWhen} {
		o := env.operator()
		o.proxy.Refuse()
		o.alwaysOn()
		tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
		tc.Must(t, mode(o.Manager, "feature", kind(env.gadget), o.newController().SetupWithManager))
		o.start()
		tc.Await(t, "the outage to be logged", func() bool { return len(o.logLines("Cannot tell")) > 0 })
		o.stop()
		tc.Must(t, o.result())
	}
}

func TestRunnableThatFailsRestartsOnlyItsFeature(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	other, c := o.gated(kind(env.gadget)), o.newController()
	crash := make(chan error)
	tc.Must(t, o.When(c.name, kind(env.gadget), func(mgr ctrl.Manager) error {
		return errors.Join(c.SetupWithManager(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			select {
			case err := <-crash:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})))
	}))
	o.start()
	c.awaitReconciles("app", 1)
	crash <- errors.New("out of luck")
	c.awaitReconciles("app", 2)
	o.awaitEvent("FeatureFailed", "out of luck")
	other.checkSetups(1)
}

func TestFeatureRestartsInABetterVersion(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	need := apis.Kind{Group: env.gadget.Group, Kind: env.gadget.Kind, Versions: []string{"v2", "v1"}}
	versions := make(chan string, 10)
	tc.Must(t, o.When("versioned", need, func(ctrl.Manager) error {
		versions <- o.Result(need).Resource.Version
		return nil
	}))
	o.start()
	first := <-versions
	env.gadget.Versions = []string{"v1", "v2"}
	env.Apply(t, "", env.gadget.String())
	if second := <-versions; first != "v1" || second != "v2" {
		t.Errorf("it ran in %s, then in %s", first, second)
	}
}

func TestDisabledFeatureSendsNoRequest(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator(byObject(&gadget{}, nil))
	always, live, once := o.alwaysOn(), o.gated(kind(env.gadget), &gadget{}), o.newController()
	tc.Must(t, o.Disable(live.name, once.name))
	tc.Must(t, o.RestartWhen(once.name, kind(env.widget), once.SetupWithManager))
	o.start()
	always.awaitReconciles("app", 1)
	o.awaitIdle()
	if requests := o.proxy.Requests(tc.Under("/apis")); len(requests) > 0 {
		t.Errorf("it sent %+v", requests)
	}
	live.checkSetups(0)
	awaitMetric(t, 1, "upyet_feature_state", live.name, "Off")
}

func TestFeatureThatKeepsFailingDoesNotFailReadiness(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	var runs atomic.Int64
	tc.Must(t, o.When("flaky", kind(env.gadget), func(mgr ctrl.Manager) error {
		return mgr.Add(manager.RunnableFunc(func(context.Context) error {
			if err := o.Ready(); err != nil && strings.Contains(err.Error(), "flaky") && runs.Load() > 0 {
				t.Errorf("a retry fails readiness: %v", err)
			}
			runs.Add(1)
			return errors.New("again")
		}))
	}))
	o.start()
	tc.Await(t, "retries", func() bool { return runs.Load() > 3 })
	if got := o.events("FeatureFailed"); len(got) != 1 {
		t.Errorf("got %q", got)
	}
}

func TestMisuseReturnsClearErrors(t *testing.T) {
	env := newTestEnv(t)
	o := env.operator()
	setup := o.newController().SetupWithManager
	tc.Must(t, o.When("charts", kind(env.gadget), setup))
	tc.Must(t, o.Disable("chart"))
	_, plural := gate.NewManager(env.Config(), ctrl.Options{}, apis.Kind{Group: "cert-manager.io", Kind: "certificates"})
	_, noConfig := gate.NewManager(nil, ctrl.Options{})
	running := env.operator()
	running.start()
	tc.Eventually(t, running.Ready)
	for want, err := range map[string]error{
		"the name is taken":         o.RestartWhen("charts", kind(env.widget), setup),
		"a need and a setup":        o.When("nothing", nil, setup),
		`"Issuer.x.io/v1" is not a`: o.Require(apis.Kind{Group: "x.io/v1", Kind: "Issuer"}),
		`no feature "chart"`:        o.Start(t.Context()),
		"is not a kind":             plural,
		"no client configuration":   noConfig,
		"the manager has started":   running.When("late", kind(env.gadget), setup),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
