// Package work is a member agent for a fleet hub. It applies the hub's Work
// objects, which are KubeFleet's, to one cluster, and reports for each manifest
// whether it is applied and available.
//
// It never reports Available for what it could not find out, and never deletes
// anything because a request failed.
//
// [Run] is the agent that "upyet agent" starts.
package work

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/install"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/follow"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/member"
)

// DefaultLeaseDuration is how long a leader that has died keeps the others waiting, unless Options say otherwise.
const DefaultLeaseDuration = 20 * time.Second

// Options configure an agent.
type Options struct {
	// Rules and Grace are as for a wait.
	Rules *health.Rules
	Grace time.Duration
	// Skip selects objects that are reported as not trackable, whatever their health.
	// It is a pointer so that Options can be compared.
	Skip *[]wait.Pattern
	// Identity tells replicas apart. One that restarts with the same leads again
	// at once. The default is the host's name with a random suffix.
	Identity string
	// LeaseDuration is in whole seconds. The Lease is renewed five times as often.
	LeaseDuration time.Duration
	// LeaseNamespace is where the Lease is on a member of a KubeFleet. The default is kube-system.
	LeaseNamespace string
	// HealthAddress serves /healthz and /readyz, and MetricsAddress /metrics. Each is off if it is empty.
	HealthAddress, MetricsAddress string
	// Logger also becomes controller-runtime's, unless the program has set that.
	Logger logr.Logger
}

// controller-runtime keeps the first logger that it is given, and two calls at once race.
var setLoggerOnce sync.Once

// Run runs the agent of the named member until ctx ends. It serves the Works in
// the hub's namespace fleet-member-NAME.
//
// If that namespace has an InternalMemberCluster, the agent takes the place of
// KubeFleet's own: it elects a leader on the member, joins, sends heartbeats, and
// leaves when it is told to. Otherwise it serves while it holds a Lease in that namespace.
//
// Either cluster may be down, or lack its CRD, at any time. An error means that
// the arguments are unusable, or that an address cannot be listened on.
func Run(ctx context.Context, hubConfig, memberConfig *rest.Config, name string, opts Options) error {
	namespace, err := install.Namespace(name)
	if err != nil {
		return err
	}
	if opts.Logger.GetSink() == nil {
		opts.Logger = logr.New(ctrllog.NullLogSink{})
	}
	setLoggerOnce.Do(func() { ctrllog.SetLogger(opts.Logger) })
	config := agent.Config{
		Hub: hub.Hub{Member: name, Namespace: namespace}, Log: opts.Logger, Metrics: agent.NewMetrics(name),
		Judging: follow.Options{Options: wait.Options{Rules: opts.Rules, Grace: opts.Grace, Skip: ptr.Deref(opts.Skip, nil), NoLogs: true}}, // A log is not for the hub to read.
	}
	config.Hub.Conn, err = kube.Connect(hubConfig)
	if err != nil {
		return fmt.Errorf("the hub: %w", err)
	}
	defer config.Hub.Conn.Close()
	config.Member, err = kube.Connect(memberConfig)
	if err != nil {
		return fmt.Errorf("the member: %w", err)
	}
	defer config.Member.Close()
	if opts.MetricsAddress != "" {
		if err := metrics.Registry.Register(config.Metrics); err != nil {
			return fmt.Errorf("register the metrics of %s: %w", name, err)
		}
		defer metrics.Registry.Unregister(config.Metrics)
	}
	mgr, err := newManager(config, opts)
	if err != nil {
		return err
	}
	return mgr.Start(logr.NewContext(ctx, opts.Logger))
}

func newManager(config agent.Config, opts Options) (*gate.Manager, error) {
	s, err := newServer(config, opts)
	if err != nil {
		return nil, err
	}
	discovery, err := apis.NewClient(config.Member.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	mgr, err := gate.NewManager(config.Hub.Conn.Config(), manager.Options{
		Logger: opts.Logger, HealthProbeBindAddress: opts.HealthAddress, Metrics: metricsserver.Options{BindAddress: cmp.Or(opts.MetricsAddress, "0")},
	})
	if err != nil {
		return nil, err
	}
	// The hub does not know this pod.
	mgr.EventSubject = corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: config.Hub.Namespace, Name: leaseName}
	works := apis.All(apis.Kind{Group: api.Group, Kind: api.WorkKind, Versions: []string{api.Version}})
	return mgr, errors.Join(
		mgr.Require(works),
		mgr.When("works", works, func(run manager.Manager) error { return run.Add(s) }),
		mgr.AddReadyzCheck("member", servesAppliedWork(discovery)),
	)
}

func servesAppliedWork(discovery *apis.Client) healthz.Checker {
	return func(req *http.Request) error {
		if r := discovery.Check(req.Context(), member.AppliedWorkKind())[0]; r.State != apis.Present {
			return errors.New(r.Message)
		}
		return nil
	}
}
