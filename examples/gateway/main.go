// Command gateway is a small HTTP gateway. It serves Ingresses always, and
// HTTPRoutes while the cluster serves Gateway API. Package gate starts and
// stops that part, and package route says where each rule leads.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	gatewayv1 "sigs.k8s.io/gateway-api/apis/v1"
	gatewayv1beta1 "sigs.k8s.io/gateway-api/apis/v1beta1"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
)

type settings struct {
	listen, probes string
	class          string
	// address and port are where clients reach the gateway.
	address    string
	port       int
	gatewayAPI bool
}

func main() {
	var s settings
	flag.StringVar(&s.listen, "listen", "127.0.0.1:8080", "Address to serve HTTP on")
	flag.StringVar(&s.address, "address", "127.0.0.1", "IP address or DNS name to publish in statuses")
	flag.IntVar(&s.port, "port", 0, "Port that clients use, which a Gateway's listener must have; by default that of --listen")
	flag.StringVar(&s.class, "class", "example", "The class of the Ingresses to serve")
	flag.BoolVar(&s.gatewayAPI, "gateway-api", true, "Serve HTTPRoutes while the cluster serves Gateway API; if false, never look for it")
	flag.StringVar(&s.probes, "health-probe-bind-address", "0", "Address of /healthz and /readyz; 0 for none")
	flag.Parse()
	log := logr.FromSlogHandler(slog.NewTextHandler(os.Stderr, nil))
	ctrl.SetLogger(log)
	klog.SetLogger(log)
	if err := run(ctrl.SetupSignalHandler(), s); err != nil {
		log.Error(err, "The gateway failed")
		os.Exit(1)
	}
}

func (s settings) addressIsIP() bool {
	_, err := netip.ParseAddr(s.address)
	return err == nil
}

func gatewayKind(kind, version string) apis.Kind {
	return apis.Kind{Group: gatewayv1.GroupName, Kind: kind, Versions: []string{version}}
}

// grants returns the kind of ReferenceGrants, which is not part of the
// feature's need. Every release of Gateway API serves this version.
func grants() apis.Kind { return gatewayKind("ReferenceGrant", "v1beta1") }

func run(ctx context.Context, s settings) error {
	if !s.addressIsIP() && len(validation.IsDNS1123Subdomain(s.address)) > 0 {
		return fmt.Errorf("--address=%s is neither an IP address nor a DNS name; a port goes in --port", s.address)
	}
	cfg, err := ctrl.GetConfig()
	if err != nil {
		return err
	}
	scheme := runtime.NewScheme()
	groups := runtime.NewSchemeBuilder(corev1.AddToScheme, discoveryv1.AddToScheme, networkingv1.AddToScheme, gatewayv1.Install, gatewayv1beta1.Install)
	if err := groups.AddToScheme(scheme); err != nil {
		return err
	}
	var optional []apis.Kind
	if s.gatewayAPI {
		optional = append(optional, grants())
	}
	mgr, err := gate.NewManager(cfg, ctrl.Options{Scheme: scheme, Metrics: metricsserver.Options{BindAddress: "0"}, HealthProbeBindAddress: s.probes}, optional...)
	if err != nil {
		return err
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	if s.port == 0 {
		s.port = listener.Addr().(*net.TCPAddr).Port
	}
	p := newProxy()
	server := &http.Server{Handler: p, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute}
	err = errors.Join(
		(&ingresses{Client: mgr.GetClient(), settings: s, table: &p.ingresses}).SetupWithManager(mgr),
		mgr.Add(&manager.Server{Name: "gateway", Server: server, Listener: listener}),
		mgr.AddHealthzCheck("ping", healthz.Ping),
	)
	if s.gatewayAPI {
		need := apis.All(gatewayKind("GatewayClass", "v1"), gatewayKind("Gateway", "v1"), gatewayKind("HTTPRoute", "v1"))
		err = errors.Join(err, mgr.When("httproutes", need, func(run manager.Manager) error {
			// Each run has a table of its own, so that its routes are removed when it
			// stops. During a shutdown they stay, for the last requests.
			r := &httpRoutes{Client: run.GetClient(), settings: s, table: &table{}}
			p.routes.Store(r.table)
			return errors.Join(r.SetupWithManager(run, mgr), run.Add(manager.RunnableFunc(func(runCtx context.Context) error {
				<-runCtx.Done()
				if ctx.Err() == nil {
					p.routes.CompareAndSwap(r.table, nil)
				}
				return nil
			})))
		}))
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}
