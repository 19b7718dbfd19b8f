// Package gate is a controller-runtime manager whose parts follow their APIs.
// Controllers, watches and indexes start when the cluster serves their kinds,
// stop when it no longer does, and start again, with no restart.
//
// Only a definite answer from the API server starts or stops anything. An
// outage or a refusal never does, and never reads as an empty list.
//
// Create the manager with [NewManager], and register each optional feature with
// [Manager.When].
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
	"github.com/upyet/upyet/gate/internal/announce"
	"github.com/upyet/upyet/gate/internal/known"
	"github.com/upyet/upyet/gate/internal/livecache"
	"github.com/upyet/upyet/gate/internal/liveclient"
	"github.com/upyet/upyet/internal/kube"
)

var (
	// ErrUnknown is in the error of a read or a write for which it is not known
	// whether the kind is served, or what its objects are. For a kind that is
	// Absent, the error is one for meta.IsNoMatchError instead.
	ErrUnknown = known.ErrUnknown
	// ErrRestart is in the error from Start when a need given to RestartWhen has come to be served.
	ErrRestart = errors.New("restart to pick up a new API")
)

// stock keeps the inner manager's field unexported: started by itself, it would never hear of an API.
type stock = manager.Manager

// Manager is a manager.Manager, and can be passed wherever one is wanted. Set
// its fields, and call When, RestartWhen, Require and Disable, before Start.
type Manager struct {
	stock

	// Poll is the longest gap between two looks at an optional kind, where RBAC
	// forbids watching CRDs. The default is 5s.
	Poll time.Duration
	// EventSubject is what Events are about. The default is this pod, by
	// POD_NAME, POD_NAMESPACE and POD_UID, or else by host name and service account.
	EventSubject corev1.ObjectReference

	conn      *kube.Conn
	kinds     *known.Kinds
	cache     *livecache.Cache
	alwaysOn  *livecache.Scope
	reader    client.Reader
	announcer *announce.Announcer
	electing  bool
	// began is when the runnables were started.
	began atomic.Pointer[time.Time]

	mu      sync.Mutex
	started bool
	plan    plan
}

// NewManager is manager.New, for an operator that can do without the optional
// kinds. It sends no request, and nor do IndexField and the builder, so the API
// server may be down. Every kind that When or RestartWhen names is optional too.
//
// A controller waits for any other kind for as long as it takes, while the
// readiness check "gate" fails, unless the options set a CacheSyncTimeout.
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
		EventSubject: announce.ThisPod(opts.LeaderElectionNamespace),
		conn:         conn, kinds: known.New(discovery), electing: opts.LeaderElection,
		plan: plan{optional: slices.Clone(optional)},
	}
	m.markOptional(optional)
	if m.stock, err = manager.New(cfg, m.hook(opts)); err != nil {
		return nil, err
	}
	m.alwaysOn = m.cache.NewScope("an always-on controller")
	if m.announcer, err = announce.New(conn, m.GetLogger().WithName("gate")); err != nil {
		return nil, err
	}
	m.reader, err = liveclient.New(m.kinds, func() (client.Client, error) {
		return client.New(cfg, client.Options{HTTPClient: m.GetHTTPClient(), Scheme: m.GetScheme(), Mapper: m.GetRESTMapper()})
	})
	if err != nil {
		return nil, err
	}
	return m, errors.Join(m.AddReadyzCheck("gate", m.ready), m.AddHealthzCheck("gate", m.healthy))
}

// hook puts the live mapper, cache and client around those that the options ask for.
func (m *Manager) hook(opts manager.Options) manager.Options {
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
			Options: opts, NewCache: newCache, OnTrouble: func(kind apis.Kind, err error) { m.announcer.Trouble(kind, err) },
		})
		return m.cache, err
	}
	opts.NewClient = func(cfg *rest.Config, opts client.Options) (client.Client, error) {
		return liveclient.New(m.kinds, func() (client.Client, error) { return newClient(cfg, opts) })
	}
	if opts.Client.Cache != nil {
		opts.Client.Cache = new(*opts.Client.Cache) // The manager writes its cache into this.
	}
	if opts.Controller.CacheSyncTimeout == 0 {
		opts.Controller.CacheSyncTimeout = math.MaxInt64 // The stock two minutes would end the process in an outage.
	}
	return opts
}

// namespaces are those in which the operator may be expected to list. The last stands for all.
func namespaces(opts cache.Options) []string {
	names := slices.Collect(maps.Keys(opts.DefaultNamespaces))
	for _, settings := range opts.ByObject {
		names = slices.AppendSeq(names, maps.Keys(settings.Namespaces))
	}
	slices.Sort(names)
	return append(slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == cache.AllNamespaces }), cache.AllNamespaces)
}

// GetCache gives the cache of the always-on controllers.
func (m *Manager) GetCache() cache.Cache { return m.alwaysOn }

// GetFieldIndexer gives an indexer that takes kinds which are not served yet.
func (m *Manager) GetFieldIndexer() client.FieldIndexer { return m.alwaysOn }

// GetAPIReader gives a reader that uses no cache.
func (m *Manager) GetAPIReader() client.Reader { return m.reader }
