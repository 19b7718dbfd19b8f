package metawatch

import (
	"context"
	"errors"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// Cluster makes the Watchers of one cluster, which share their discovery
// requests and their watches of CRDs. It is safe for concurrent use.
type Cluster struct {
	name        string
	conn        *kube.Conn
	isWorkspace bool

	mu sync.Mutex
	// trackers are keyed by namespace. A tracker confirms that a kind has gone
	// with a list, which the credentials may allow only in that namespace.
	trackers map[string]*sharedTracker
}

// A sharedTracker runs for as long as a Watcher uses it.
type sharedTracker struct {
	*discovery.Tracker
	// users counts the running Watchers of each resource.
	users map[schema.GroupResource]int
}

// NewCluster returns a Cluster whose objects are annotated with name. It sends no request.
func NewCluster(name string, conn *kube.Conn) *Cluster {
	return &Cluster{name: name, conn: conn, isWorkspace: isWorkspace(conn.Config().Host), trackers: map[string]*sharedTracker{}}
}

// NewWatcher returns a Watcher that sends no request before Run.
func (c *Cluster) NewWatcher(spec Spec) *Watcher {
	return &Watcher{cluster: c, spec: spec, refresh: listwatch.NewSignal(), objects: store{}}
}

// acquireTracker returns a running tracker for the spec. The caller must call release when it is done with that.
func (c *Cluster) acquireTracker(spec Spec) (tracker *apis.Tracker, release func(), err error) {
	cfg := c.conn.Config()
	if strings.HasSuffix(strings.TrimRight(cfg.Host, "/"), "/clusters/*") {
		return nil, nil, discovery.MarkUnusable(errors.New("it is a wildcard over many clusters, whose equal names would collide; name those clusters instead"))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	shared := c.trackers[spec.Namespace]
	if shared == nil {
		client, err := apis.NewClient(cfg, apis.Options{Namespaces: []string{spec.Namespace}})
		if err != nil {
			return nil, nil, err
		}
		// It outlives the context of the Watcher that happens to start it.
		shared = &sharedTracker{Tracker: discovery.Start(context.Background(), client), users: map[schema.GroupResource]int{}}
		c.trackers[spec.Namespace] = shared
	}
	shared.users[spec.Resource]++
	return shared.Tracker.Tracker, func() { c.releaseTracker(spec) }, nil
}

func (c *Cluster) releaseTracker(spec Spec) {
	c.mu.Lock()
	defer c.mu.Unlock()
	shared := c.trackers[spec.Namespace]
	shared.users[spec.Resource]--
	if shared.users[spec.Resource] == 0 {
		delete(shared.users, spec.Resource)
		shared.Forget(spec.kind())
	}
	if len(shared.users) == 0 {
		delete(c.trackers, spec.Namespace)
		shared.Stop()
	}
}
