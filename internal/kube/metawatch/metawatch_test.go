package metawatch_test

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/metawatch"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var shared = tc.Shared(tc.Options{NoControllers: true, NoNode: true})

// A recorder is the Handler of a running Watcher.
type recorder struct {
	*metawatch.Watcher
	stop func()

	mu     sync.Mutex
	names  map[string]bool
	status metawatch.Status
}

func (r *recorder) Change(c metawatch.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.names[c.Object.Name] = c.Type != watch.Deleted
}

func (r *recorder) Status(status metawatch.Status) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status = status
	return true
}

// await waits for the state, from a read that began no earlier than since.
func (r *recorder) await(t *testing.T, state apis.State, since time.Time) {
	t.Helper()
	tc.Await(t, state.String(), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		return r.status.State == state && !r.status.RequestedAt.Before(since)
	})
}

func (r *recorder) has(name string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.names[name]
}

func proxied(t *testing.T) (*tc.Proxy, *metawatch.Cluster) {
	t.Parallel()
	p := shared(t).Proxy(t)
	conn, err := kube.Connect(p.Config())
	tc.Must(t, err)
	t.Cleanup(conn.Close)
	return p, metawatch.NewCluster("east", conn)
}

func start(t *testing.T, cluster *metawatch.Cluster, resource, namespace string) *recorder {
	r := &recorder{Watcher: cluster.NewWatcher(metawatch.Spec{Resource: schema.ParseGroupResource(resource), Namespace: namespace}), names: map[string]bool{}}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { r.Run(ctx, r) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(r.stop)
	return r
}

func TestRefreshKeepsAWatchThatIsCurrentAndReplacesOneThatHasStalled(t *testing.T) {
	p, cluster := proxied(t)
	c := shared(t)
	namespace := c.Namespace(t)
	r := start(t, cluster, "configmaps", namespace)
	tc.Await(t, "the watch", func() bool { return p.Watches() == 1 })

	since := time.Now()
	r.Refresh()
	r.await(t, apis.Present, since)
	if lists := p.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "configmaps") && !r.Watch() }); len(lists) != 2 {
		t.Errorf("%d lists, want 2", len(lists))
	}
	if watches := p.Requests(tc.Request.Watch); len(watches) != 1 {
		t.Errorf("%d watches, want the first to go on", len(watches))
	}

	p.MuteStreams()
	c.Apply(t, namespace, tc.ConfigMap("unseen"))
	since = time.Now()
	r.Refresh()
	r.await(t, apis.Present, since)
	if !r.has("unseen") {
		t.Error("it reported a fresh read without the object that the watch had missed")
	}
}

func TestWatchersShareATrackerUntilTheLastOneStops(t *testing.T) {
	p, cluster := proxied(t)
	crds := []tc.CRD{tc.NewCRD("Cache"), tc.NewCRD("Queue")}
	first := start(t, cluster, crds[0].Plural()+"."+crds[0].Group, "")
	second := start(t, cluster, crds[1].Plural()+"."+crds[1].Group, "")
	// This one must not make the tracker forget the kind that second still waits for.
	twin := start(t, cluster, crds[1].Plural()+"."+crds[1].Group, "")
	twin.await(t, apis.Absent, time.Time{})
	tc.Await(t, "the watches of CRDs and APIServices", func() bool { return p.Watches() >= 2 })
	p.Quiet(t, 3*time.Second, nil)
	if p.Watches() != 2 {
		t.Errorf("%d watches, want 2", p.Watches())
	}

	first.stop()
	twin.stop()
	shared(t).Install(t, crds[1])
	second.await(t, apis.Present, time.Time{})
	second.stop()
	tc.Await(t, "all watches to end", func() bool { return p.Watches() == 0 })
}
