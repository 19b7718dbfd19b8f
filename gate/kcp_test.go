package gate_test

import (
	"testing"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func TestFeatureFollowsAnAPIBinding(t *testing.T) {
	t.Parallel()
	tc.OnKCP(t, func(t *testing.T, w *tc.KCPWorkspace) {
		follow := func(t *testing.T, env *testEnv, o *operator, settle func()) {
			c := o.gated(kind(env.gadget), &gadget{})
			o.start()
			for _, name := range []string{"first", "second"} {
				settle()
				w.Bind(t, env.gadget)
				w.Apply(t, env.ns, env.gadget.Object(name))
				c.awaitReconciles(name, 1)
				o.awaitGadgets(name)
				w.Unbind(t, env.gadget)
				c.awaitStopped()
			}
			c.checkSetups(2)
		}
		t.Run("watching", func(t *testing.T) {
			t.Parallel()
			env := newTestEnvOn(t, w.Cluster)
			o := env.operator()
			follow(t, env, o, func() { o.proxy.Quiet(t, idle, tc.Discovery(env.gadget.Group)) })
		})
		t.Run("allowed to watch only CRDs", func(t *testing.T) {
			t.Parallel()
			env := newTestEnvOn(t, w.Cluster)
			o := env.operator(impersonate(w.Tenant(t,
				tc.Rule("list watch", "customresourcedefinitions.apiextensions.k8s.io"), tc.Rule("list watch", "configmaps"),
				tc.Rule("list watch", "gadgets."+env.gadget.Group), tc.Rule("create", "events"))))
			follow(t, env, o, func() { o.proxy.More(t, 20, tc.Discovery(env.gadget.Group)) })
		})
	})
}
