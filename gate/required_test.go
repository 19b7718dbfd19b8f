package gate_test

import (
	"strings"
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestStandbyIsNotReadyWhileAControllerLacksARequiredKind(t *testing.T) {
	env := newTestEnv(t)
	env.Install(t, env.gadget)
	own, ofFeature := tc.NewCRD("Own"), tc.NewCRD("OfFeature")
	leader, standby := env.operator(withLeaderElection), env.operator(withLeaderElection)
	always, feature := standby.alwaysOn(newUnstructured(own), &widget{}), standby.gated(kind(env.gadget), newUnstructured(ofFeature))
	leader.start()
	<-leader.Elected()
	standby.start()

	for c, d := range map[*testController]tc.CRD{always: own, feature: ofFeature} {
		standby.awaitNotReady("the controller " + c.name + " needs " + kind(d).String())
		standby.awaitEvent("RequiredAPIAbsent", "the controller "+c.name+" cannot work without "+kind(d).String())
	}
	env.Install(t, own)
	env.Install(t, ofFeature)
	tc.Eventually(t, standby.Ready)
	if requests := standby.proxy.Requests(tc.Under("/apis/" + own.Group + "/v1/")); len(requests) > 0 {
		t.Errorf("the standby has started an informer: %+v", requests)
	}

	env.Uninstall(t, own)
	standby.awaitNotReady("the controller " + always.name + " needs")
	leader.stop()
	<-standby.Elected()
	feature.awaitReconciles("app", 1)
	standby.awaitNotReady("the controller " + always.name + " needs")

	// Each absence is reported once, and that of the optional widget never.
	tc.Await(t, "three Events", func() bool { return len(standby.events("RequiredAPIAbsent")) == 3 })
	if lines := standby.logLines("A required API is not served"); len(lines) != 3 || !strings.Contains(lines[0], `"error"=`) {
		t.Errorf("the log has %q", lines)
	}
	if warnings := env.warnings(); len(warnings) != 3 {
		t.Errorf("got the Warning Events %q", warnings)
	}
}

func TestRequiredKindOfNoControllerIsReportedToo(t *testing.T) {
	env := newTestEnv(t)
	indexed := tc.NewCRD("Indexed")
	o := env.operator()
	tc.Must(t, o.Require(kind(env.gadget)))
	tc.Must(t, o.GetFieldIndexer().IndexField(t.Context(), newUnstructured(indexed), "name", name))
	o.start()
	o.awaitEvent("RequiredAPIAbsent", "the operator cannot work without "+kind(env.gadget).String())
	o.awaitEvent("RequiredAPIAbsent", "an always-on controller cannot work without "+kind(indexed).String())
}
