// Command operator is a small operator with an optional API. It keeps a
// Prometheus scrape configuration for every Monitor, and a Perses dashboard and
// data source too, while the cluster serves both of those kinds.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/upyet/upyet/gate"
)

type settings struct {
	mode, disable   string
	probes, metrics string
	leaderElect     bool
}

func main() {
	var s settings
	flag.StringVar(&s.mode, "mode", "live", "How to take up Perses when it arrives: live or restart")
	flag.StringVar(&s.disable, "disable", "", "Features to turn off, separated by commas: dashboards")
	flag.StringVar(&s.probes, "health-probe-bind-address", "0", "Address of /healthz and /readyz; 0 for none")
	flag.StringVar(&s.metrics, "metrics-bind-address", "0", "Address of /metrics; 0 for none")
	flag.BoolVar(&s.leaderElect, "leader-elect", false, "Let one replica work at a time")
	flag.Parse()
	log := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil))
	ctrl.SetLogger(log)
	klog.SetLogger(log)

	err := run(ctrl.SetupSignalHandler(), s)
	switch {
	case errors.Is(err, gate.ErrRestart):
		log.Info("Exiting, to be started again by the Deployment", "reason", err.Error())
	case err != nil:
		log.Error(err, "The operator failed")
		os.Exit(1)
	}
}

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	addMonitor(scheme)
	utilruntime.Must(corev1.AddToScheme(scheme))
	return scheme
}

func run(ctx context.Context, s settings) error {
	if s.mode != "live" && s.mode != "restart" {
		return fmt.Errorf("--mode=%s is not supported; use live or restart", s.mode)
	}
	cfg, err := ctrl.GetConfig()
	if err != nil {
		return err
	}

	managed := cache.ByObject{Label: labels.SelectorFromSet(labels.Set{managedBy: operatorName})}
	mgr, err := gate.NewManager(cfg, ctrl.Options{
		Scheme: newScheme(),
		Cache:  cache.Options{ByObject: map[client.Object]cache.ByObject{&corev1.ConfigMap{}: managed, newUnstructured(dashboard()): managed, newUnstructured(datasource()): managed}},
		// An object that has lost its label has left the cache, and still has to be repaired.
		Client:                 client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.ConfigMap{}}}},
		Metrics:                metricsserver.Options{BindAddress: s.metrics},
		HealthProbeBindAddress: s.probes,
		LeaderElection:         s.leaderElect, LeaderElectionID: operatorName,
		LeaderElectionNamespace: os.Getenv("POD_NAMESPACE"), LeaderElectionReleaseOnCancel: true,
	}, dashboard(), datasource())
	if err != nil {
		return err
	}

	when := mgr.When
	if s.mode == "restart" {
		when = mgr.RestartWhen
	}
	disabled := strings.Split(s.disable, ",")
	err = errors.Join(
		newMonitorReconciler(mgr, disabled).SetupWithManager(mgr),
		when(dashboardsFeature, perses(), (&dashboardReconciler{mgr.GetClient(), mgr}).SetupWithManager),
		mgr.Disable(disabled...),
		mgr.AddHealthzCheck("ping", healthz.Ping),
	)
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
