package server

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/fleet"
	"github.com/upyet/upyet/internal/kube"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var seed = flag.Uint64("seed", 1, "the seed of the random steps")

// A reflector lists, and then watches from its last resource version until that expires.
type reflector struct {
	tc.Recorder
	client   metadata.ResourceInterface
	selector string
	// gap, if set, is the pause between watches, each of which reads one event. Otherwise a watch stays open.
	gap     time.Duration
	expired atomic.Int32
}

func (r *reflector) run(ctx context.Context) {
	for version := ""; kube.Sleep(ctx, max(r.gap, 10*time.Millisecond), nil); {
		if version != "" {
			version = r.watch(ctx, version)
		} else if list, err := r.client.List(ctx, metav1.ListOptions{LabelSelector: r.selector, ResourceVersion: "0"}); err == nil {
			r.Reset(snapshotOf(list))
			version = list.ResourceVersion
		}
	}
}

func (r *reflector) watch(ctx context.Context, version string) string {
	w, err := r.client.Watch(ctx, metav1.ListOptions{LabelSelector: r.selector, ResourceVersion: version, AllowWatchBookmarks: true})
	if err != nil {
		return version
	}
	defer w.Stop()
	for e := range w.ResultChan() {
		obj, ok := e.Object.(*metav1.PartialObjectMetadata)
		if !ok {
			if apierrors.IsResourceExpired(apierrors.FromObject(e.Object)) {
				r.expired.Add(1)
				return ""
			}
			break
		}
		version = obj.ResourceVersion
		if e.Type != watch.Bookmark {
			r.Record(e.Type, obj)
		}
		if r.gap > 0 {
			break
		}
	}
	return version
}

func TestEveryWatcherConvergesAfterRandomWritesOutagesAndExpiries(t *testing.T) {
	t.Parallel()
	const steps = 300
	f := newFixture(t, Options{limits: limits{events: 4, bookmarks: 100 * time.Millisecond}})
	f.a.Add(t, "stays")
	f.b.Add(t, "stays")
	ctx, cancel := context.WithCancel(t.Context())
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer cancel()

	all, lagging := &reflector{client: f.client("")}, &reflector{client: f.client(""), gap: 500 * time.Millisecond}
	selected, own := &reflector{client: f.client(""), selector: "tier=0"}, &reflector{client: f.client(f.b.Name)}
	for _, w := range []*reflector{all, lagging, selected, own} {
		watchers.Go(func() { w.run(ctx) })
	}
	var direct tc.Recorder
	watchers.Go(func() {
		kind, _ := apis.ParseType(groupResource(f.a.CRD).String())
		members := []fleet.Member{f.members[0].Member, f.members[1].Member}
		if _, err := fleet.Watch(ctx, members, fleet.Query{Types: []apis.Type{kind}}, fleet.Options{}, fleet.Handler{OnChange: func(e fleet.Event) { direct.Record(e.Type, e) }}); err != nil {
			t.Error(err)
		}
	})
	var lost atomic.Int32
	store, informer := fleet.NewInformer(f.client(""), metav1.ListOptions{}, cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		if key, _ := fleet.Key(obj); key == "a|default/stays" || key == f.b.Name+"|default/stays" {
			lost.Add(1)
		}
	}})
	watchers.Go(func() { informer.RunWithContext(ctx) })
	lagging.Await(t, f.objects(""))

	random := rand.New(rand.NewPCG(*seed, 0))
	var expiries atomic.Int32
	for step := range steps {
		s := []*tc.Member{f.a, f.b}[random.IntN(2)]
		object := s.CRD.Object(fmt.Sprint("o", random.IntN(6)))
		switch n := random.IntN(20); {
		case step%50 == 49:
			// Whatever the seed, each member's watch expires several times.
			s.Proxy.Heal()
			s.Proxy.Set(tc.Fault(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
				expiries.Add(1)
				tc.Expired()(w, req, server)
			}).Times(2).When(func(req tc.Request) bool { return req.Watch() && tc.Under("/apis/"+s.CRD.Group)(req) }))
			before := expiries.Load()
			s.Proxy.CutStreams()
			tc.Await(t, "a watch to expire", func() bool { return expiries.Load() > before })
		case n < 10:
			s.Apply(t, "default", object)
			s.Patch(t, "default", object, fmt.Sprintf(`{metadata: {labels: {tier: "%d"}}, spec: {step: %d}}`, random.IntN(2), step))
		case n < 14:
			if _, err := s.Get(t, "default", object); err == nil {
				s.Delete(t, "default", object)
			}
		case n == 14:
			s.Proxy.Refuse()
		case n == 15:
			s.Proxy.Set(tc.Status([]int{429, 500, 503}[random.IntN(3)]))
			s.Proxy.CutStreams()
		case n == 16:
			s.Proxy.CutStreams()
		default:
			s.Proxy.Heal()
		}
	}
	f.a.Proxy.Heal()
	f.b.Proxy.Heal()

	// Do not list until the watchers have caught up, because a list makes the server read the members again.
	want := f.objects("")
	all.Await(t, want)
	lagging.Await(t, want)
	direct.Await(t, want)
	selected.Await(t, f.objects("tier=0"))
	own.Await(t, f.b.Objects(t, ""))
	tc.Eventually(t, func() error {
		objects := tc.Snapshot{}
		for _, obj := range store.List() {
			objects.Add(obj.(*metav1.PartialObjectMetadata))
		}
		return objects.Diff(want)
	})
	tc.Eventually(t, func() error {
		list, err := f.client("").List(t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		return snapshotOf(list).Diff(want)
	})
	if lost.Load() > 0 || lagging.expired.Load() == 0 {
		t.Errorf("an object that stayed was deleted %d times, and the lagging watcher's version expired %d times", lost.Load(), lagging.expired.Load())
	}
}
