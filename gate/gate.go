// Package gate is a controller-runtime manager that runs controllers while
// their APIs are served. Controllers, watches and indexes start when the
// cluster serves their kinds, stop when it no longer does, and start again,
// with no restart of the process.
//
// Start with [NewManager], in place of manager.New, and pass the setup of each
// optional controller to [Manager.When]. A setup and the kinds that it needs
// are called a feature, and each start of it is a run.
//
// A reconciler that always runs holds an [Interface], and asks [Manager.Access]
// whether it can use a kind. Package gatetest has a fake for its tests.
//
// Only a definite answer from the API server starts or stops anything. An
// outage or a denied request makes a kind's state Unknown, which is the zero
// value, and never reads as an empty list.
//
// [Manager.Start] blocks, and returns with its goroutines gone. The package
// never prints: it reports changes through the manager's logger, Events and
// metrics.
package gate

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/gate/internal/kindstate"
	"github.com/upyet/upyet/gate/internal/livecache"
	"github.com/upyet/upyet/gate/internal/liveclient"
	"github.com/upyet/upyet/gate/internal/recorder"
	"github.com/upyet/upyet/gate/internal/rights"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

var (
	// ErrUnknown is wrapped by the error of a read or a write when it is not known
	// whether the kind is served, or what its objects are. For a kind that is
	// Absent, the error satisfies meta.IsNoMatchError instead.
	ErrUnknown = kindstate.ErrUnknown
	// ErrRestart is wrapped by the error from Start when a need passed to
	// RestartWhen has become Present.
	ErrRestart = errors.New("restart to pick up a new API")
)

// IgnoreAbsent returns nil for the error of a read or a write whose kind is
// Absent, and otherwise the error. So a list of an optional kind can count as
// empty, while one that could not be read still fails.
func IgnoreAbsent(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return err
}

// delegate is an alias that keeps the embedded manager's field unexported. If
// it were started directly, no API would be tracked.
type delegate = manager.Manager

// Manager is a manager.Manager, and can be passed wherever one is wanted. Set
// its fields, and call When, RestartWhen, Require and Disable, before Start.
type Manager struct {
	delegate

	// Poll is the longest interval between two discovery requests for an optional
	// kind, where RBAC forbids watching CRDs or, on kcp, APIBindings. It is also
	// how often a missing right is reviewed; others take 12 times as long. The default is 5s.
	Poll time.Duration
	// EventSubject is the involved object of Events. The default is this pod, from
	// POD_NAME, POD_NAMESPACE and POD_UID, or else from the host name and the
	// service account.
	EventSubject corev1.ObjectReference

	// runnables is the delegate.
	runnables      runnableRecorder
	conn           *kube.Conn
	kinds          *kindstate.Store
	rights         *rights.Reviews
	cache          *livecache.Cache
	alwaysOn       *livecache.Scope
	reader         client.Reader
	recorder       *recorder.Recorder
	leaderElection bool
	// startedAt is when the runnables were started.
	startedAt atomic.Pointer[time.Time]

	// watchesChanged has the required kinds checked after a feature has started.
	watchesChanged listwatch.Signal
	// askedEarly logs the first question that came before any answer could.
	askedEarly sync.Once

	mu       sync.Mutex
	started  bool
	registry registry
}

// NewManager is like manager.New, for an operator that can run without the
// optional kinds. It sends no request, and nor do IndexField and the builder,
// so the API server may be down. Every kind that When or RestartWhen names is
// optional too.
//
// A controller waits for any other kind without a timeout, unless the options
// set a CacheSyncTimeout. Meanwhile the readiness check "gate" fails, on a
// standby too, and an error and an Event name the controller and the kind.
func NewManager(cfg *rest.Config, opts manager.Options, optional ...apis.Kind) (*Manager, error) {
	m, err := newManager(cfg, opts, optional)
	if err != nil {
		return nil, fmt.Errorf("make the manager: %w", err)
	}
	return m, nil
}

func newManager(cfg *rest.Config, opts manager.Options, optional []apis.Kind) (*Manager, error) {
	if err := checkKinds(optional); err != nil {
		return nil, err
	}
	conn, err := kube.Connect(cfg)
	if err != nil {
		return nil, err
	}
	discovery, err := apis.NewClient(conn.Config(), apis.Options{Namespaces: namespaces(opts.Cache)})
	if err != nil {
		return nil, err
	}
	m := &Manager{
		EventSubject: recorder.ThisPod(opts.LeaderElectionNamespace),
		conn:         conn, kinds: kindstate.New(discovery), leaderElection: opts.LeaderElection,
		registry: registry{optional: slices.Clone(optional)}, watchesChanged: listwatch.NewSignal(),
	}
	m.rights = rights.New(conn, m.kinds.AccessChanged)
	m.markOptional(optional)
	m.delegate = &m.runnables
	m.runnables.Manager, err = manager.New(cfg, m.wrapOptions(opts))
	if err != nil {
		return nil, err
	}
	m.alwaysOn = m.cache.NewScope("an always-on controller")
	m.recorder, err = recorder.New(conn, m.GetLogger().WithName("gate"))
	if err != nil {
		return nil, err
	}
	m.reader, err = liveclient.New(m.kinds, func() (client.Client, error) {
		return client.New(cfg, client.Options{HTTPClient: m.GetHTTPClient(), Scheme: m.GetScheme(), Mapper: m.GetRESTMapper()})
	}, m.rights.Invalidate)
	if err != nil {
		return nil, err
	}
	return m, errors.Join(m.AddReadyzCheck("gate", m.ready), m.AddHealthzCheck("gate", m.healthy))
}

// wrapOptions wraps the options' RESTMapper, cache and client in those that
// follow the kinds' states.
func (m *Manager) wrapOptions(opts manager.Options) manager.Options {
	newMapper, newCache, newClient := opts.MapperProvider, opts.NewCache, opts.NewClient
	if newMapper == nil {
		newMapper = apiutil.NewDynamicRESTMapper
	}
	if newCache == nil {
		newCache = cache.New
	}
	if newClient == nil {
		newClient = client.New
	}
	opts.MapperProvider = func(cfg *rest.Config, httpClient *http.Client) (meta.RESTMapper, error) {
		return liveclient.NewMapper(m.kinds, func() (meta.RESTMapper, error) { return newMapper(cfg, httpClient) })
	}
	opts.NewCache = func(cfg *rest.Config, opts cache.Options) (_ cache.Cache, err error) {
		m.cache, err = livecache.New(cfg, m.kinds, livecache.Options{
			Options: opts, NewCache: newCache, OnUnreadable: func(kind apis.Kind, err error) { m.recorder.Unreadable(kind, err) },
		})
		return m.cache, err
	}
	opts.NewClient = func(cfg *rest.Config, opts client.Options) (client.Client, error) {
		return liveclient.New(m.kinds, func() (client.Client, error) { return newClient(cfg, opts) }, m.rights.Invalidate)
	}
	if opts.Client.Cache != nil {
		opts.Client.Cache = new(*opts.Client.Cache) // The manager writes its cache into this.
	}
	if opts.Controller.CacheSyncTimeout == 0 {
		opts.Controller.CacheSyncTimeout = math.MaxInt64 // The default of two minutes would end the process in an outage.
	}
	return opts
}

// namespaces returns the namespaces in which the operator may be allowed to
// list. The last is cache.AllNamespaces.
func namespaces(opts cache.Options) []string {
	names := slices.Collect(maps.Keys(opts.DefaultNamespaces))
	for _, settings := range opts.ByObject {
		names = slices.AppendSeq(names, maps.Keys(settings.Namespaces))
	}
	slices.Sort(names)
	return append(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == cache.AllNamespaces }), cache.AllNamespaces)
}

// GetCache returns the cache of the always-on controllers: those that belong to no feature.
func (m *Manager) GetCache() cache.Cache { return m.alwaysOn }

// GetFieldIndexer returns an indexer that accepts kinds which are not served yet.
func (m *Manager) GetFieldIndexer() client.FieldIndexer { return m.alwaysOn }

// GetAPIReader returns a reader that uses no cache.
func (m *Manager) GetAPIReader() client.Reader { return m.reader }
