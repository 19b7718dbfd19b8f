package observer_test

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/health"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/status/observer"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// sharing is how many routes use one Service and its slice.
const sharing = 2

func farmSlice(i int, conditions ...string) string {
	return tc.Slice(fmt.Sprint("s", i), "{port: 80}", tc.Endpoint("198.18.9.1", conditions...))
}

// farm puts the routes from one number up to another, all in one namespace and on one Gateway.
func (s *scene) farm(from, to int) {
	const writers = 8
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := from + w; i < to; i += writers {
				if i%sharing == 0 {
					s.Apply(s.t, s.ns, tc.Service(fmt.Sprint("s", i), "clusterIP: None", "ports: [{port: 80}]"), farmSlice(i))
				}
				document := tc.HTTPRoute(fmt.Sprint("r", i), s.parent, fmt.Sprintf("r%d.example.com", i), tc.To(fmt.Sprintf("{name: s%d, port: 80}", i-i%sharing)))
				s.Apply(s.t, s.ns, document)
				s.Patch(s.t, s.ns, document, "{status: {parents: ["+tc.ParentStatus(s.parent, 1, "Accepted")+"]}}", "status")
			}
		})
	}
	writing.Wait()
}

func (s *scene) list(document string) []unstructured.Unstructured {
	list, err := s.Resource(tc.Parse(s.t, document).GroupVersionKind(), s.ns).List(s.t.Context(), metav1.ListOptions{})
	tc.Must(s.t, err)
	return list.Items
}

// rejudged observes every route, breaks one EndpointSlice, and returns the routes that were judged again, and how long that took.
func (s *scene) rejudged() (names []string, took time.Duration) {
	conn, err := kube.Connect(s.cfg)
	tc.Must(s.t, err)
	defer conn.Close()
	client, err := apis.NewClient(s.cfg, apis.Options{})
	tc.Must(s.t, err)
	available := map[string]bool{}
	o := observer.Start(s.t.Context(), conn, client, observer.Options{
		OnStatus: func(status observer.Status) {
			names = append(names, status.Name)
			delete(available, status.Name)
			if status.State == health.Available {
				available[status.Name] = true
			}
		},
		OnGone: func(observer.ID) {},
	})
	defer o.Stop()
	o.Set(0, observer.Selection{Kinds: []apis.Kind{{Group: tc.GatewayAPI, Kind: "HTTPRoute"}}, Namespace: s.ns})

	until := func(count int) {
		limit := time.Now().Add(tc.Limit)
		o.Sync()
		for len(available) != count || o.Unread(observer.Cutoff{}).Any {
			o.Wait(s.t.Context(), limit)
			began := time.Now()
			if began.After(limit) {
				s.t.Fatalf("%d routes are available, want %d", len(available), count)
			}
			o.Sync()
			took += time.Since(began)
		}
	}
	routes := len(s.list(tc.HTTPRoute("r", "", "")))
	until(routes)
	names, took = nil, 0
	s.Apply(s.t, s.ns, farmSlice(20, "ready: false"))
	until(routes - sharing)
	s.Apply(s.t, s.ns, farmSlice(20))
	slices.Sort(names)
	return names, took
}

// There are enough routes for all to share one watch of the slices.
func TestOneChangedSliceRejudgesOnlyItsRoutes(t *testing.T) {
	s := newScene(t)
	s.farm(0, 2*sharing*watchcache.ShareAbove)
	if got, _ := s.rejudged(); fmt.Sprint(got) != "[r20 r21]" {
		t.Errorf("it judged %v", got)
	}
}

// BenchmarkRoutes takes a look at all routes, beside a plain client that only lists the same objects.
func BenchmarkRoutes(b *testing.B) {
	s, have := sceneFor(b), 0
	for _, size := range []int{1000, 10000} {
		s.farm(have, size)
		have = size
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var looking, listing time.Duration
			var allocated uint64
			for b.Loop() {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				began := time.Now()
				report, err := wait.Look(b.Context(), s.cfg, []wait.Target{wait.Selection([]apis.Type{{Name: "httproutes"}}, s.ns, nil)}, wait.Options{})
				if looking += time.Since(began); err != nil || report.State != health.Available || len(report.Items) != size {
					b.Fatalf("got %s for %d routes, and %v", report.State, len(report.Items), err)
				}
				runtime.ReadMemStats(&after)
				allocated += after.TotalAlloc - before.TotalAlloc

				began = time.Now()
				for _, document := range []string{tc.HTTPRoute("r", "", ""), tc.Service("s"), farmSlice(0)} {
					s.list(document)
				}
				listing += time.Since(began)
			}
			each := float64(b.N * size)
			names, took := s.rejudged()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(looking.Microseconds())/each, "µs/route")
			b.ReportMetric(float64(allocated)/each/1024, "KiB/route")
			b.ReportMetric(float64(looking)/float64(listing), "×list")
			b.ReportMetric(float64(len(names)), "rejudged")
			b.ReportMetric(float64(took.Microseconds()), "µs/change")
		})
	}
}
