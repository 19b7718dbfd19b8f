package main

import (
	"cmp"
	"fmt"
	"os"
	"testing"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/gate/gatetest"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

// startEnvtest starts envtest's own API server. Without its binaries, envtest uses the sandbox's.
func startEnvtest(t *testing.T) *rest.Config {
	ctrl.SetLogger(logr.Discard())
	env := &envtest.Environment{
		CRDDirectoryPaths:        []string{"deploy/crd.yaml"},
		BinaryAssetsDirectory:    cmp.Or(os.Getenv("KUBEBUILDER_ASSETS"), os.Getenv("UPYET_CONTROL_PLANE")),
		ControlPlaneStartTimeout: tc.Limit, ControlPlaneStopTimeout: tc.Limit,
	}
	if env.BinaryAssetsDirectory == "" {
		env.UseExistingCluster, env.Config = new(true), tc.Start(t, tc.Options{NoControllers: true, NoNode: true}).Config()
	}
	cfg, err := env.Start()
	tc.Must(t, err)
	t.Cleanup(func() { tc.Must(t, env.Stop()) })
	return cfg
}

// With envtest the controller runs, and each change of the fake gate reconciles every Monitor.
func TestStatusFollowsTheGate(t *testing.T) {
	t.Parallel()
	mgr, err := ctrl.NewManager(startEnvtest(t), ctrl.Options{
		Scheme: newScheme(), Metrics: metricsserver.Options{BindAddress: "0"}, Controller: config.Controller{SkipNameValidation: new(true)},
	})
	tc.Must(t, err)
	g := gatetest.New(t, mgr.GetClient())
	g.Set(perses(), gate.Absent)
	tc.Must(t, (&monitorReconciler{Client: mgr.GetClient(), gate: g, dashboards: true}).SetupWithManager(mgr))
	stopped := make(chan error)
	go func() { stopped <- mgr.Start(t.Context()) }()
	t.Cleanup(func() { tc.Must(t, <-stopped) })

	m := newMonitor()
	tc.Must(t, mgr.GetClient().Create(t.Context(), m))
	awaitReason := func(want string) {
		t.Helper()
		tc.Eventually(t, func() error {
			err := mgr.GetAPIReader().Get(t.Context(), client.ObjectKeyFromObject(m), m)
			if c := meta.FindStatusCondition(m.Status.Conditions, "Dashboards"); err == nil && (c == nil || c.Reason != want) {
				return fmt.Errorf("the condition is %+v, want the reason %s", c, want)
			}
			return err
		})
	}
	awaitReason("KindNotServed")
	g.Forbid(perses(), m.Namespace, gate.Create)
	awaitReason("Forbidden")
	g.Set(perses(), gate.Usable)
	awaitReason("Served")
}
