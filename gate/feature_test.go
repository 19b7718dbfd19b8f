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

// measures waits until the series with these label values, in the order of their names, has the value.
func measures(t *testing.T, want float64, metric string, values ...string) {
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

func TestEveryChangeGivesALogLineAnEventAndAMetric(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	api := kind(s.gadget).String()
	w := o.gated(kind(s.gadget), &gadget{})
	o.start()
	measures(t, 1, "upyet_api_state", api, "Absent")
	measures(t, 1, "upyet_feature_state", w.name, "Waiting")
	s.Install(t, s.gadget)
	measures(t, 1, "upyet_feature_state", w.name, "Running")
	measures(t, 0, "upyet_api_state", api, "Absent")
	s.Uninstall(t, s.gadget)
	o.records("FeatureStopped", w.name+" stopped: the cluster does not serve Gadget")

	measures(t, 2, "upyet_api_changes_total", api, "Absent")
	measures(t, 1, "upyet_feature_changes_total", w.name, "Running")
	// The widget is Absent too. ConfigMaps are not worth an Event.
	for reason, want := range map[string]int{"APIAbsent": 3, "APIPresent": 1, "FeatureStarted": 1, "FeatureStopped": 1, "APIUnreadable": 0} {
		if got := o.events(reason); len(got) != want {
			t.Errorf("%s: got %q, want %d", reason, got, want)
		}
	}
	for text, want := range map[string]int{"API changed": 4, "Feature started": 1, "Feature stopped": 1} {
		if got := o.lines(text); len(got) != want {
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
			s := newSite(t)
			s.Install(t, s.gadget)
			s.Apply(t, s.ns, s.gadget.Object("before"))
			o := s.operator()
			w := o.gated(kind(s.gadget), &gadget{})
			o.start()
			w.reconciles("before", 1)
			tc.Eventually(t, o.Ready)

			begin(o.proxy)
			o.proxy.CutStreams()
			o.sees(kind(s.gadget), apis.Unknown)
			o.lists("before")
			tc.Must(t, o.Ready())
			s.Apply(t, s.ns, s.gadget.Object("during"))
			o.proxy.Heal()
			w.reconciles("during", 1)
			o.sees(kind(s.gadget), apis.Present)
			w.wasSetUp(1)
		})
	}
}

func TestSignalDuringAnOutageStopsTheManager(t *testing.T) {
	s := newSite(t)
	for _, mode := range []func(*gate.Manager, string, apis.Need, gate.Setup) error{(*gate.Manager).When, (*gate.Manager).RestartWhen} {
		o := s.operator()
		o.proxy.Refuse()
		o.alwaysOn()
		tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), &corev1.ConfigMap{}, "name", name))
		tc.Must(t, mode(o.Manager, "feature", kind(s.gadget), o.worker().SetupWithManager))
		o.start()
		tc.Await(t, "the outage to be logged", func() bool { return len(o.lines("Cannot tell")) > 0 })
		o.stop()
		tc.Must(t, o.result())
	}
}

func TestRunnableThatFailsRestartsOnlyItsFeature(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	other, w := o.gated(kind(s.gadget)), o.worker()
	crash := make(chan error)
	tc.Must(t, o.When(w.name, kind(s.gadget), func(mgr ctrl.Manager) error {
		return errors.Join(w.SetupWithManager(mgr), mgr.Add(manager.RunnableFunc(func(ctx context.Context) error {
			select {
			case err := <-crash:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		})))
	}))
	o.start()
	w.reconciles("app", 1)
	crash <- errors.New("out of luck")
	w.reconciles("app", 2)
	o.records("FeatureFailed", "out of luck")
	other.wasSetUp(1)
}

func TestFeatureStartsAfreshInABetterVersion(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	need := apis.Kind{Group: s.gadget.Group, Kind: s.gadget.Kind, Versions: []string{"v2", "v1"}}
	versions := make(chan string, 10)
	tc.Must(t, o.When("versioned", need, func(ctrl.Manager) error {
		versions <- o.Result(need).Resource.Version
		return nil
	}))
	o.start()
	first := <-versions
	s.gadget.Versions = []string{"v1", "v2"}
	s.Apply(t, "", s.gadget.String())
	if second := <-versions; first != "v1" || second != "v2" {
		t.Errorf("it ran in %s, then in %s", first, second)
	}
}

func TestFeatureThatIsOffIsNeverProbed(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator(byObject(&gadget{}, nil))
	always, live, atBoot := o.alwaysOn(), o.gated(kind(s.gadget), &gadget{}), o.worker()
	tc.Must(t, o.Disable(live.name, atBoot.name))
	tc.Must(t, o.RestartWhen(atBoot.name, kind(s.widget), atBoot.SetupWithManager))
	o.start()
	always.reconciles("app", 1)
	o.atRest()
	if asked := o.proxy.Requests(tc.Under("/apis")); len(asked) > 0 {
		t.Errorf("it sent %+v", asked)
	}
	live.wasSetUp(0)
	measures(t, 1, "upyet_feature_state", live.name, "Off")
}

func TestFeatureThatKeepsFailingDoesNotFailReadiness(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	var runs atomic.Int64
	tc.Must(t, o.When("flaky", kind(s.gadget), func(mgr ctrl.Manager) error {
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

func TestMistakesAreNamed(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	setup := o.worker().SetupWithManager
	tc.Must(t, o.When("charts", kind(s.gadget), setup))
	tc.Must(t, o.Disable("chart"))
	_, plural := gate.NewManager(s.Config(), ctrl.Options{}, apis.Kind{Group: "cert-manager.io", Kind: "certificates"})
	_, noConfig := gate.NewManager(nil, ctrl.Options{})
	running := s.operator()
	running.start()
	tc.Eventually(t, running.Ready)
	for says, err := range map[string]error{
		"the name is taken":         o.RestartWhen("charts", kind(s.widget), setup),
		"a need and a setup":        o.When("nothing", nil, setup),
		`"Issuer.x.io/v1" is not a`: o.Require(apis.Kind{Group: "x.io/v1", Kind: "Issuer"}),
		`no feature "chart"`:        o.Start(t.Context()),
		"is not a kind":             plural,
		"no client configuration":   noConfig,
		"the manager has started":   running.When("late", kind(s.gadget), setup),
	} {
		if err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
