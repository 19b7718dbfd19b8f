package gate_test

import (
	"errors"
	"strings"
	"testing"

	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestRestartComesOnceWhenANeedThatWasAbsentArrives(t *testing.T) {
	s := newSite(t)
	o := s.operator()
	always, w := o.alwaysOn(), o.worker()
	both := apis.All(kind(s.gadget), kind(s.widget))
	tc.Must(t, o.RestartWhen("never", kind(tc.NewCRD("Other")), w.SetupWithManager))
	tc.Must(t, o.RestartWhen("both", both, w.SetupWithManager))
	tc.Must(t, o.RestartWhen("both again", both, w.SetupWithManager))
	o.start()
	always.reconciles("app", 1)

	s.Install(t, tc.NewCRD("Unrelated"))
	s.Install(t, s.gadget)
	o.sees(kind(s.gadget), apis.Present)
	o.proxy.Refuse()
	o.sees(both, apis.Unknown)
	o.proxy.Heal()
	o.sees(both, apis.Absent)
	s.Apply(t, s.ns, tc.ConfigMap("still"))
	always.reconciles("still", 1)

	s.Install(t, s.widget)
	if err := o.result(); !errors.Is(err, gate.ErrRestart) || always.running.Load() != 0 {
		t.Errorf("Start returned %v with %d runnables left", err, always.running.Load())
	}
	if got := o.events("Restarting"); len(got) != 1 {
		t.Errorf("got %q", got)
	}
	w.wasSetUp(0)
}

func TestBootWaitsForADefiniteAnswerAndWhatWasPresentRestartsNothing(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	always, w := o.alwaysOn(), o.worker(&gadget{})
	tc.Must(t, o.RestartWhen(w.name, kind(s.gadget), w.SetupWithManager))
	o.proxy.Set(tc.Status(503).When(tc.Discovery(s.gadget.Group)))
	o.start()
	o.proxy.More(t, 10, tc.Discovery(s.gadget.Group))
	if always.running.Load() != 0 {
		t.Error("it booted without an answer")
	}
	o.proxy.Heal()
	w.reconciles("app", 1)

	s.Uninstall(t, s.gadget)
	o.sees(kind(s.gadget), apis.Absent)
	s.Install(t, s.gadget)
	s.Apply(t, s.ns, s.gadget.Object("back"))
	w.reconciles("back", 1)
	w.wasSetUp(1)
}

func TestSetupThatFailsAtBootEndsStart(t *testing.T) {
	s := newSite(t)
	s.Install(t, s.gadget)
	o := s.operator()
	tc.Must(t, o.RestartWhen("once", kind(s.gadget), func(ctrl.Manager) error { return errors.New("no certificate") }))
	o.start()
	if err := o.result(); err == nil || !strings.Contains(err.Error(), "set up once: no certificate") {
		t.Errorf("got %v", err)
	}
}
