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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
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
	"github.com/upyet/upyet/internal/kube/lease"
	"github.com/upyet/upyet/wait"
	"github.com/upyet/upyet/work/internal/agent"
	"github.com/upyet/upyet/work/internal/api"
	"github.com/upyet/upyet/work/internal/hub"
	"github.com/upyet/upyet/work/internal/member"
)

// DefaultLeaseDuration is how long a leader that has died keeps the others waiting, unless Options say otherwise.
const DefaultLeaseDuration = 20 * time.Second

// The Lease is a stored format: package health reads it too.
const (
	leaseName = "upyet-agent"
	// behindAnnotation is on the Lease while a Work's status may be out of date, and says why.
	behindAnnotation = "upyet.dev/behind"
)

// Options configure an agent.
type Options struct {
	// Rules and Grace are as for a wait.
	Rules *health.Rules
	Grace time.Duration
	// Identity tells replicas apart. One that restarts with the same leads again
	// at once. The default is the host's name with a random suffix.
	Identity string
	// LeaseDuration is in whole seconds. The Lease is renewed five times as often.
	LeaseDuration time.Duration
	// HealthAddress serves /healthz and /readyz, and MetricsAddress /metrics. Each is off if it is empty.
	HealthAddress, MetricsAddress string
	// Logger also becomes controller-runtime's, unless the program has set that.
	Logger logr.Logger
}

// controller-runtime keeps the first logger that it is given, and two calls at once race.
var setLoggerOnce sync.Once

// Run runs the agent of the named member until ctx ends. It serves the Works in
// the hub's namespace fleet-member-NAME, while it holds the Lease there.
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
		Hub: hub.Hub{Namespace: namespace}, Log: opts.Logger, Metrics: agent.NewMetrics(name),
		Judging: wait.Options{Rules: opts.Rules, Grace: opts.Grace, NoLogs: true}, // A log is not for the hub to read.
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
	// The election is on the hub. So a leader that loses the hub stops changing the member, and one that
	// loses the member stays to report that. The manager's own election would end the process in every hub outage.
	election, err := lease.NewElection(config.Hub.Conn.Config(), types.NamespacedName{Namespace: config.Hub.Namespace, Name: leaseName}, lease.Options{
		Duration: cmp.Or(opts.LeaseDuration, DefaultLeaseDuration), Identity: opts.Identity, Logger: opts.Logger,
		Annotations: map[string]string{behindAnnotation: agent.Starting}, // A new leader does not vouch for an old status.
	})
	if err != nil {
		return nil, err
	}
	discovery, err := apis.NewClient(config.Member.Config(), apis.Options{})
	if err != nil {
		return nil, err
	}
	cfg := config.Hub.Conn.Config()
	cfg.Timeout = 0 // It would end the informer's watch.
	mgr, err := gate.NewManager(cfg, manager.Options{
		Logger: opts.Logger, HealthProbeBindAddress: opts.HealthAddress, Metrics: metricsserver.Options{BindAddress: cmp.Or(opts.MetricsAddress, "0")},
		Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{config.Hub.Namespace: {}}, DefaultTransform: cache.TransformStripManagedFields()},
	})
	if err != nil {
		return nil, err
	}
	// The hub does not know this pod.
	mgr.EventSubject = corev1.ObjectReference{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: config.Hub.Namespace, Name: leaseName}
	works := apis.All(apis.Kind{Group: api.Group, Kind: api.WorkKind, Versions: []string{api.Version}})
	return mgr, errors.Join(
		mgr.Require(works),
		mgr.When("works", works, func(run manager.Manager) error {
			return run.Add(manager.RunnableFunc(func(ctx context.Context) error { return serve(ctx, run.GetCache(), election, config) }))
		}),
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

// serve runs for election only once it can list Works, as the Lease vouches for their status.
func serve(ctx context.Context, works cache.Cache, election *lease.Election, config agent.Config) error {
	kind := &unstructured.Unstructured{}
	kind.SetGroupVersionKind(api.GroupVersion().WithKind(api.WorkKind))
	informer, err := works.GetInformer(ctx, kind)
	if err != nil {
		return err
	}
	config.OnStale = func(ctx context.Context, why string) { election.SetAnnotation(ctx, behindAnnotation, why) }
	return election.Run(ctx, func(term context.Context) error {
		defer config.Log.Info("No longer leading; nothing on the member is changed meanwhile")
		a, err := agent.New(config)
		if err != nil {
			return err
		}
		observe := func(obj any) {
			if work, ok := obj.(*unstructured.Unstructured); ok {
				a.Observe(work)
			}
		}
		term, cancel := context.WithCancel(term)
		defer cancel()
		handler, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
			AddFunc: observe, UpdateFunc: func(_, obj any) { observe(obj) },
			DeleteFunc: func(obj any) {
				if name, err := toolscache.DeletionHandlingObjectToName(obj); err == nil {
					a.ObserveDeletion(name.Name)
				}
			},
		})
		if err != nil {
			cancel()
			return errors.Join(err, a.Run(term)) // That only releases its queues.
		}
		toolscache.WaitForCacheSync(term.Done(), handler.HasSynced)
		return errors.Join(a.Run(term), informer.RemoveEventHandler(handler))
	})
}
