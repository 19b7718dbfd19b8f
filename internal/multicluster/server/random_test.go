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

// A reflector lists, and watches on from its last version, until that has expired.
type reflector struct {
	tc.View
	client   metadata.ResourceInterface
	selector string
	// gap is the time between two watches, each of which then takes one event. With none, a watch lasts.
	gap     time.Duration
	expired atomic.Int32
}

func (r *reflector) run(ctx context.Context) {
	for version := ""; kube.Sleep(ctx, max(r.gap, 10*time.Millisecond), nil); {
		if version != "" {
			version = r.watch(ctx, version)
		} else if list, err := r.client.List(ctx, metav1.ListOptions{LabelSelector: r.selector, ResourceVersion: "0"}); err == nil {
			r.Reset(factsOf(list))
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
		if version = obj.ResourceVersion; e.Type != watch.Bookmark {
			r.Take(e.Type, obj)
		}
		if r.gap > 0 {
			break
		}
	}
	return version
}

func TestRandomWritesOutagesAndExpiriesLeaveEveryWatcherWithTheTruth(t *testing.T) {
	t.Parallel()
	const steps = 300
	r := newRig(t, Options{limits: limits{events: 4, bookmarks: 100 * time.Millisecond}})
	r.a.add(t, "stays")
	r.b.add(t, "stays")
	ctx, cancel := context.WithCancel(t.Context())
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer cancel()

	all, lagging := &reflector{client: r.client("")}, &reflector{client: r.client(""), gap: 500 * time.Millisecond}
	selected, own := &reflector{client: r.client(""), selector: "tier=0"}, &reflector{client: r.client(r.b.name)}
	for _, w := range []*reflector{all, lagging, selected, own} {
		watchers.Go(func() { w.run(ctx) })
	}
	var direct tc.View
	watchers.Go(func() {
		kind, _ := apis.ParseType(groupResource(r.a.kind).String())
		members := []fleet.Member{r.members[0].Member, r.members[1].Member}
		if _, err := fleet.Watch(ctx, members, fleet.Query{Types: []apis.Type{kind}}, fleet.Options{}, fleet.Handler{OnChange: func(e fleet.Event) { direct.Take(e.Type, e) }}); err != nil {
			t.Error(err)
		}
	})
	var lost atomic.Int32
	store, informer := fleet.NewInformer(r.client(""), metav1.ListOptions{}, cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		if key, _ := fleet.Key(obj); key == "a|default/stays" || key == r.b.name+"|default/stays" {
			lost.Add(1)
		}
	}})
	watchers.Go(func() { informer.RunWithContext(ctx) })
	lagging.Reaches(t, r.truth(""))

	random := rand.New(rand.NewPCG(*seed, 0))
	var expiries atomic.Int32
	for step := range steps {
		s := []site{r.a, r.b}[random.IntN(2)]
		object := s.kind.Object(fmt.Sprint("o", random.IntN(6)))
		switch n := random.IntN(20); {
		case step%50 == 49:
			// Whatever the seed, each member's watch expires several times.
			s.proxy.Heal()
			s.proxy.Set(tc.Fault(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
				expiries.Add(1)
				tc.Expired()(w, req, server)
			}).Times(2).When(func(req tc.Request) bool { return req.Watch() && tc.Under("/apis/"+s.kind.Group)(req) }))
			before := expiries.Load()
			s.proxy.CutStreams()
			tc.Await(t, "a watch to expire", func() bool { return expiries.Load() > before })
		case n < 10:
			s.Apply(t, "default", object)
			s.Patch(t, "default", object, fmt.Sprintf(`{metadata: {labels: {tier: "%d"}}, spec: {step: %d}}`, random.IntN(2), step))
		case n < 14:
			if _, err := s.Get(t, "default", object); err == nil {
				s.Delete(t, "default", object)
			}
		case n == 14:
			s.proxy.Refuse()
		case n == 15:
			s.proxy.Set(tc.Status([]int{429, 500, 503}[random.IntN(3)]))
			s.proxy.CutStreams()
		case n == 16:
			s.proxy.CutStreams()
		default:
			s.proxy.Heal()
		}
	}
	r.a.proxy.Heal()
	r.b.proxy.Heal()

	// No list is asked for until the watchers are there, as that would have the members read again.
	truth := r.truth("")
	all.Reaches(t, truth)
	lagging.Reaches(t, truth)
	direct.Reaches(t, truth)
	selected.Reaches(t, r.truth("tier=0"))
	own.Reaches(t, r.b.truth(t, ""))
	tc.Eventually(t, func() error {
		facts := tc.Facts{}
		for _, obj := range store.List() {
			facts.Add(obj.(*metav1.PartialObjectMetadata))
		}
		return facts.Diff(truth)
	})
	tc.Eventually(t, func() error {
		list, err := r.client("").List(t.Context(), metav1.ListOptions{})
		if err != nil {
			return err
		}
		return factsOf(list).Diff(truth)
	})
	if lost.Load() > 0 || lagging.expired.Load() == 0 {
		t.Errorf("an object that stayed was deleted %d times, and the lagging watcher's version expired %d times", lost.Load(), lagging.expired.Load())
	}
}
