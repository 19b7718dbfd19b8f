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
	"github.com/upyet/upyet/internal/kube/watchcache"
	"github.com/upyet/upyet/internal/status/observer"
	tc "github.com/upyet/upyet/internal/testing/cluster"
	"github.com/upyet/upyet/wait"
)

// routesPerService is how many routes use one Service and its slice.
const routesPerService = 2

func sliceFor(i int, conditions ...string) string {
	return tc.Slice(fmt.Sprint("s", i), "{port: 80}", tc.Endpoint("198.18.9.1", conditions...))
}

// applyRoutes applies the routes from one number up to another, all in one namespace and on one Gateway.
func (f *fixture) applyRoutes(from, to int) {
	const writers = 8
	var writing sync.WaitGroup
	for w := range writers {
		writing.Go(func() {
			for i := from + w; i < to; i += writers {
				if i%routesPerService == 0 {
					f.Apply(f.t, f.ns, tc.Service(fmt.Sprint("s", i), "clusterIP: None", "ports: [{port: 80}]"), sliceFor(i))
				}
				document := tc.HTTPRoute(fmt.Sprint("r", i), f.parent, fmt.Sprintf("r%d.example.com", i), tc.To(fmt.Sprintf("{name: s%d, port: 80}", i-i%routesPerService)))
				f.Apply(f.t, f.ns, document)
				f.Patch(f.t, f.ns, document, "{status: {parents: ["+tc.ParentStatus(f.parent, 1, "Accepted")+"]}}", "status")
			}
		})
	}
	writing.Wait()
}

func (f *fixture) list(document string) []unstructured.Unstructured {
	list, err := f.Resource(tc.Parse(f.t, document).GroupVersionKind(), f.ns).List(f.t.Context(), metav1.ListOptions{})
	tc.Must(f.t, err)
	return list.Items
}

// rejudged observes every route, breaks one EndpointSlice, and returns the routes that were judged again, and how long that took.
func (f *fixture) rejudged() (names []string, took time.Duration) {
	available := map[string]bool{}
	o := f.start(func(s observer.Status) {
		names = append(names, s.Name)
		delete(available, s.Name)
		if s.State == health.Available {
			available[s.Name] = true
		}
	})
	defer o.Stop()
	o.Set(0, observer.Selection{Kinds: []apis.Kind{{Group: tc.GatewayAPI, Kind: "HTTPRoute"}}, Namespace: f.ns})
	routes := len(f.list(tc.HTTPRoute("r", "", "")))
	f.drive(o, func() bool { return len(available) == routes })

	names = nil
	f.Apply(f.t, f.ns, sliceFor(20, "ready: false"))
	took = f.drive(o, func() bool { return len(available) == routes-routesPerService })
	f.Apply(f.t, f.ns, sliceFor(20))
	slices.Sort(names)
	return names, took
}

// There are enough routes for all to share one watch of the slices.
func TestOneChangedSliceRejudgesOnlyItsRoutes(t *testing.T) {
	f := newFixture(t)
	f.applyRoutes(0, 2*routesPerService*watchcache.ShareAbove)
	if got, _ := f.rejudged(); fmt.Sprint(got) != "[r20 r21]" {
		t.Errorf("it judged %v", got)
	}
}

// BenchmarkRoutes calls Look on all routes, beside a plain client that only lists the same objects.
func BenchmarkRoutes(b *testing.B) {
	f, have := fixtureFor(b), 0
	for _, size := range []int{1000, 10000} {
		f.applyRoutes(have, size)
		have = size
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var looking, listing time.Duration
			var allocated uint64
			for b.Loop() {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				began := time.Now()
				report, err := wait.Look(b.Context(), f.cfg, []wait.Target{wait.Selection([]apis.Type{{Name: "httproutes"}}, f.ns, nil)}, wait.Options{})
				looking += time.Since(began)
				if err != nil || report.State != health.Available || len(report.Items) != size {
					b.Fatalf("got %s for %d routes, and %v", report.State, len(report.Items), err)
				}
				runtime.ReadMemStats(&after)
				allocated += after.TotalAlloc - before.TotalAlloc

				began = time.Now()
				for _, document := range []string{tc.HTTPRoute("r", "", ""), tc.Service("s"), sliceFor(0)} {
					f.list(document)
				}
				listing += time.Since(began)
			}
			each := float64(b.N * size)
			names, took := f.rejudged()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(looking.Microseconds())/each, "µs/route")
			b.ReportMetric(float64(allocated)/each/1024, "KiB/route")
			b.ReportMetric(float64(looking)/float64(listing), "×list")
			b.ReportMetric(float64(len(names)), "rejudged")
			b.ReportMetric(float64(took.Microseconds()), "µs/change")
		})
	}
}
