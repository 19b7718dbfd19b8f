package fleet

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/metawatch"
)

// rediscoverInterval is how often a Watch repeats discovery, if its types may come to name more resources.
const rediscoverInterval = 10 * time.Second

// A memberWatch runs a session on one member.
type memberWatch struct {
	*session
	member Member
	// releaseSlot lets the next member start. It is called once this one has answered or failed.
	releaseSlot func()

	// The remaining fields are guarded by session.mu.

	// resolution is Unknown until the member's discovery has resolved the types.
	resolution apis.Result
	watches    []*resourceWatch
	// reported is the last Status that was passed to the handler.
	reported Status
}

// run resolves the types, and then starts a resourceWatch for each resource that any member finds.
func (m *memberWatch) run(ctx context.Context) {
	defer m.releaseSlot()
	conn, err := discovery.Connect(m.member.Config, m.member.Err)
	if err != nil {
		m.setResult(&m.resolution, discovery.Failure(err))
		m.finishResolving(false)
		return
	}
	defer conn.Close()
	cluster := metawatch.NewCluster(m.member.Name, conn)
	stepCtx, cancel := m.withStepTimeout(ctx)
	defer cancel()
	if !m.resolveTypes(stepCtx, conn) {
		m.finishResolving(false)
		return
	}

	var wg sync.WaitGroup
	defer wg.Wait()
	for first := true; ; first = false {
		m.mu.Lock()
		for _, resource := range m.resources[len(m.watches):] {
			w := &resourceWatch{memberWatch: m, started: time.Now()}
			m.watches = append(m.watches, w)
			wg.Go(func() { w.watch(ctx, cluster, resource) })
		}
		if len(m.watches) == 0 {
			m.releaseSlot()
		}
		if m.reported != (Status{}) {
			m.reportStatusLocked() // Discovery may have failed and then recovered.
		}
		changed, complete := m.changed, m.resolving == 0
		var rediscover <-chan time.Time
		if m.mayGrow() {
			rediscover = time.After(rediscoverInterval)
		}
		m.mu.Unlock()
		switch {
		case first:
			m.finishResolving(true)
		case m.once && complete:
			return
		case ctx.Err() != nil:
			return
		default:
			select {
			case <-changed:
			case <-rediscover:
				m.resolveTypes(ctx, conn)
			case <-ctx.Done():
			}
		}
	}
}

// withStepTimeout gives each step of a List its own timeout, so that time spent waiting for another
// member does not count.
func (m *memberWatch) withStepTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if m.once && m.opts.Timeout > 0 {
		return context.WithTimeout(ctx, m.opts.Timeout)
	}
	return context.WithCancel(ctx)
}

// resolveTypes looks the types up in the member's discovery, with retries. It reports whether that succeeded.
func (m *memberWatch) resolveTypes(ctx context.Context, conn *kube.Conn) bool {
	client, err := apis.NewClient(conn.Config(), apis.Options{})
	if err != nil {
		m.setResult(&m.resolution, discovery.Failure(err))
		return false
	}
	var backoff kube.Backoff
	for started, tries := time.Now(), 0; ; tries++ {
		found, err := client.Find(ctx, m.query.Types...)
		if err == nil {
			err = m.addResources(found)
		}
		if err == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			m.resolution = apis.Result{State: apis.Present}
			return true
		}
		if ctx.Err() == nil || tries == 0 && m.resolution.State != apis.Present { // An earlier failure is more informative than a canceled context.
			m.setResult(&m.resolution, discovery.Failure(err))
		}
		if m.once && time.Since(started) >= kube.StartupGrace || !kube.Sleep(ctx, backoff.Next(err), nil) {
			return false
		}
	}
}

// setResult stores a result under the lock, and reports any change of the member's Status.
func (m *memberWatch) setResult(field *apis.Result, r apis.Result) {
	m.mu.Lock()
	defer m.mu.Unlock()
	*field = r
	m.reportStatusLocked()
}

// reportStatusLocked passes the member's Status to the handler, if it is known and has changed.
func (m *memberWatch) reportStatusLocked() {
	status, known := m.status()
	if !known || status == m.reported {
		return
	}
	m.releaseSlot()
	m.reported = status
	if m.handler.OnStatus != nil {
		m.handler.OnStatus(status)
	}
}

// status combines the results of all resources. It is not known while one is pending and none has failed.
func (m *memberWatch) status() (status Status, known bool) {
	results := []apis.Result{m.resolution}
	for _, w := range m.watches {
		results = append(results, w.result)
	}
	if i := slices.IndexFunc(results, func(r apis.Result) bool { return r.Err != nil }); i >= 0 {
		return statusOf(m.member.Name, results[i]), true
	}
	if slices.ContainsFunc(results, func(r apis.Result) bool { return r.State == apis.Unknown }) {
		return statusOf(m.member.Name, discovery.Unanswered(time.Time{}).Result), false
	}
	if i := slices.IndexFunc(m.watches, func(w *resourceWatch) bool { return w.result.State == apis.Present }); i >= 0 {
		return statusOf(m.member.Name, m.watches[i].result), true
	}
	names := make([]string, len(m.query.Types))
	for i, t := range m.query.Types {
		names[i] = t.String()
	}
	return Status{m.member.Name, apis.Absent, apis.KindNotServed, fmt.Sprintf("the cluster does not serve %s", strings.Join(names, " or "))}, true
}

// A resourceWatch receives the events of one resource on one member.
type resourceWatch struct {
	*memberWatch
	started time.Time
	// result is guarded by session.mu.
	result apis.Result
}

func (w *resourceWatch) watch(ctx context.Context, cluster *metawatch.Cluster, resource schema.GroupResource) {
	ctx, cancel := w.withStepTimeout(ctx)
	defer cancel()
	cluster.NewWatcher(metawatch.Spec{Resource: resource, Namespace: w.query.namespace(w.member), Filter: w.query.filter()}).Run(ctx, w)
}

func (w *resourceWatch) Change(c metawatch.Change) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.handler.OnChange != nil {
		w.handler.OnChange(Event{c.Type, Object{c.Object, c.Kind}})
	}
}

func (w *resourceWatch) Status(status metawatch.Status) bool {
	w.setResult(&w.result, status.Result)
	return !w.once || status.State == apis.Unknown && time.Since(w.started) < kube.StartupGrace
}
