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
	env := newTestEnv(t)
	o := env.operator()
	always, c := o.alwaysOn(), o.newController()
	both := apis.All(kind(env.gadget), kind(env.widget))
	tc.Must(t, o.RestartWhen("never", kind(tc.NewCRD("Other")), c.SetupWithManager))
	tc.Must(t, o.RestartWhen("both", both, c.SetupWithManager))
	tc.Must(t, o.RestartWhen("both again", both, c.SetupWithManager))
	o.start()
	always.awaitReconciles("app", 1)

	env.Install(t, tc.NewCRD("Unrelated"))
	env.Install(t, env.gadget)
	o.awaitState(kind(env.gadget), apis.Present)
	o.proxy.Refuse()
	o.awaitState(both, apis.Unknown)
	o.proxy.Heal()
	o.awaitState(both, apis.Absent)
	env.Apply(t, env.ns, tc.ConfigMap("still"))
	always.awaitReconciles("still", 1)

	env.Install(t, env.widget)
	if err := o.result(); !errors.Is(err, gate.ErrRestart) || always.running.Load() != 0 {
		t.Errorf("Start returned %v with %d runnables left", err, always.running.Load())
	}
	if got := o.events("Restarting"); len(got) != 1 {
		t.Errorf("got %q", got)
	}
	c.checkSetups(0)
}

func TestBootWaitsForADefiniteAnswerAndWhatWasPresentRestartsNothing(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	always, c := o.alwaysOn(), o.newController(&gadget{})
	tc.Must(t, o.RestartWhen(c.name, kind(env.gadget), c.SetupWithManager))
	o.proxy.Set(tc.Status(503).When(tc.Discovery(env.gadget.Group)))
	o.start()
	o.proxy.More(t, 10, tc.Discovery(env.gadget.Group))
	if always.running.Load() != 0 {
		t.Error("it booted without an answer")
	}
	o.proxy.Heal()
	c.awaitReconciles("app", 1)

	env.Uninstall(t, env.gadget)
	o.awaitState(kind(env.gadget), apis.Absent)
	env.Install(t, env.gadget)
	env.Apply(t, env.ns, env.gadget.Object("back"))
	c.awaitReconciles("back", 1)
	c.checkSetups(1)
}

func TestSetupThatFailsAtBootEndsStart(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	o := env.operator()
	tc.Must(t, o.RestartWhen("once", kind(env.gadget), func(ctrl.Manager) error { return errors.New("no certificate") }))
	o.start()
	if err := o.result(); err == nil || !strings.Contains(err.Error(), "set up once: no certificate") {
		t.Errorf("got %v", err)
	}
}
