package watchcache_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"github.com/upyet/upyet/apis"
	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/discovery"
	"github.com/upyet/upyet/internal/kube/watchcache"
	tc "github.com/upyet/upyet/internal/testing/cluster"
)

var shared = tc.Shared(tc.Options{NoControllers: true, NoNode: true})

// A fixture drives a Cache whose readers each make one query, in a namespace of its own.
type fixture struct {
	*watchcache.Cache[string]
	t         *testing.T
	cluster   *tc.Cluster
	proxy     *tc.Proxy
	namespace string

	queries map[string]watchcache.Query
	answers map[string]watchcache.Answer
	// processed has each reader that was processed, until a test clears it.
	processed map[string]bool
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	c := shared(t)
	return &fixture{
		t: t, cluster: c, proxy: c.Proxy(t), namespace: c.Namespace(t),
		queries: map[string]watchcache.Query{}, answers: map[string]watchcache.Answer{}, processed: map[string]bool{},
	}
}

func (f *fixture) start(user *rest.Config, watch bool) {
	conn, err := kube.Connect(f.proxy.Through(user))
	tc.Must(f.t, err)
	f.t.Cleanup(conn.Close)
	client, err := apis.NewClient(conn.Config(), apis.Options{})
	tc.Must(f.t, err)
	tracker := discovery.Start(f.t.Context(), client)
	f.t.Cleanup(tracker.Stop)
	f.Cache = watchcache.New[string](f.t.Context(), conn, tracker, watch)
	f.t.Cleanup(f.Stop)
}

func started(t *testing.T) *fixture {
	f := newFixture(t)
	f.start(f.cluster.Config(), true)
	return f
}

// read has the reader query ConfigMaps, by default in the fixture's namespace.
func (f *fixture) read(reader string, q watchcache.Query) {
	q.Resource, q.Kind = corev1.SchemeGroupVersion.WithResource("configmaps"), "ConfigMap"
	if q.Namespace == "" {
		q.Namespace = f.namespace
	}
	f.queries[reader] = q
	f.Enqueue(reader)
}

// readByName adds readers r0, r1 and so on, each for the ConfigMap of its name.
func (f *fixture) readByName(count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint("r", i))
		f.read(names[i], watchcache.Query{Name: names[i]})
	}
	return names
}

func (f *fixture) process() {
	f.ProcessQueue(func(reader string) {
		f.processed[reader] = true
		if q, ok := f.queries[reader]; ok {
			f.answers[reader] = f.Read(reader, q, 0)
		}
	})
}

// until applies updates until the condition holds.
func (f *fixture) until(what string, holds func() bool) {
	f.t.Helper()
	limit := time.After(tc.Limit)
	for f.process(); !holds(); f.process() {
		select {
		case u := <-f.Updates():
			f.Apply(u)
		case <-limit:
			f.t.Fatalf("gave up waiting for %s: %+v", what, f.answers)
		}
	}
}

func (f *fixture) sync() {
	f.t.Helper()
	f.until("every first list", func() bool { return f.AnsweredSince(time.Time{}) })
}

func (f *fixture) names(reader string) string {
	var names []string
	for _, obj := range f.answers[reader].Objects {
		names = append(names, obj.GetName())
	}
	return strings.Join(names, " ")
}

func (f *fixture) awaitWatches(want int) {
	f.t.Helper()
	tc.Await(f.t, fmt.Sprint(want, " watches"), func() bool { return f.proxy.Watches() == want })
}

func (f *fixture) lists() []tc.Request {
	return f.proxy.Requests(func(r tc.Request) bool { return strings.HasSuffix(r.Path, "configmaps") && !r.Watch() })
}

func (f *fixture) apply(name, metadata, value string) {
	f.cluster.Apply(f.t, f.namespace, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, %s}, data: {key: %q}}", name, metadata, value))
}

func TestQueriesShareOneWatchAboveTheLimitAndReleaseIt(t *testing.T) {
	for readers, want := range map[int]int{watchcache.ShareAbove: watchcache.ShareAbove, watchcache.ShareAbove + 1: 1} {
		t.Run(fmt.Sprint(readers), func(t *testing.T) {
			f := started(t)
			f.apply("r1", "", "")
			names := f.readByName(readers)
			f.sync()
			f.awaitWatches(want)
			if len(f.lists()) != want || f.names("r0") != "" || f.names("r1") != "r1" {
				t.Errorf("%d lists, want %d; r0 has %q, and r1 has %q", len(f.lists()), want, f.names("r0"), f.names("r1"))
			}

			f.Enqueue("r0") // Asking the same again keeps the watch.
			f.sync()
			if len(f.lists()) != want {
				t.Errorf("%d lists, want still %d", len(f.lists()), want)
			}

			clear(f.queries)
			for _, name := range names {
				f.Enqueue(name)
			}
			f.process()
			f.awaitWatches(0)
		})
	}
}

func TestClusterWideSharesAcrossNamespaces(t *testing.T) {
	f := started(t)
	f.ClusterWide = true
	f.apply("a", "", "")
	f.read("here", watchcache.Query{Name: "a"})
	for i := range watchcache.ShareAbove {
		f.read(fmt.Sprint(i), watchcache.Query{Collection: kube.Collection{Namespace: fmt.Sprint("other-", i)}, Name: "a"})
	}
	f.sync()
	if lists := f.lists(); len(lists) != 1 || lists[0].Path != "/api/v1/configmaps" || f.names("here") != "a" || f.names("0") != "" {
		t.Errorf("got the lists %+v and the answers %+v", lists, f.answers)
	}
}

func TestForbiddenSharedListFallsBackToEachObject(t *testing.T) {
	f := newFixture(t)
	var names []string
	for i := range watchcache.ShareAbove + 1 {
		names = append(names, fmt.Sprint("r", i))
	}
	f.start(f.cluster.User(t, f.namespace, tc.Rule("get", "configmaps", names...)), true)
	f.apply("r1", "", "")
	f.readByName(len(names))
	f.until("every answer", func() bool {
		return !slices.ContainsFunc(names, func(name string) bool {
			if err := f.answers[name].Err; err != nil {
				t.Fatalf("%s got %v", name, err)
			}
			return f.answers[name].RequestedAt.IsZero()
		})
	})
	f.apply("r2", "", "")
	f.until("polling to find r2", func() bool { return f.names("r1") == "r1" && f.names("r2") == "r2" })
}

func TestChangeEnqueuesOnlyTheReadersThatItAffects(t *testing.T) {
	f := started(t)
	f.read("all", watchcache.Query{})
	f.sync() // The others are now answered from this one's watch.
	f.read("name", watchcache.Query{Name: "a"})
	f.read("web", watchcache.Query{Selector: "app=web"})
	f.read("db", watchcache.Query{Selector: "app=db"})
	f.read("not-web", watchcache.Query{Selector: "app!=web"})
	f.read("new-web", watchcache.Query{Selector: "app=web", AddsOnly: true})
	f.read("owner", watchcache.Query{Owner: "u1"})
	f.sync()

	const web, db = "labels: {app: web}, ", "labels: {app: db}, "
	owner := func(controller bool) string {
		return fmt.Sprintf("ownerReferences: [{apiVersion: v1, kind: Pod, name: p, uid: u1, controller: %t}]", controller)
	}
	for _, step := range []struct {
		name   string
		change func()
		want   string
	}{
		{"add", func() { f.apply("a", web, "1") }, "all=a name=a new-web=a web=a"},
		{"modify", func() { f.apply("a", web, "2") }, "all=a name=a web=a"},
		{"relabel", func() { f.apply("a", db, "2") }, "all=a db=a name=a not-web=a web="},
		{"add with an owner", func() { f.apply("b", web+owner(false), "1") }, "all=a b new-web=b web=b"},
		{"adopt", func() { f.apply("b", web+owner(true), "1") }, "all=a b owner=b web=b"},
		{"delete", func() { f.cluster.Delete(t, f.namespace, tc.ConfigMap("a")) }, "all=b db= name= not-web="},
	} {
		clear(f.processed)
		step.change()
		f.until(step.name, func() bool { return f.processed["all"] })
		var got []string
		for _, reader := range slices.Sorted(maps.Keys(f.processed)) {
			got = append(got, reader+"="+f.names(reader))
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("%s: processed %q, want %s", step.name, got, step.want)
		}
	}
	if deleted := f.answers["name"].Deleted; deleted == nil || deleted.GetLabels()["app"] != "db" {
		t.Errorf("the deleted object's last state is %v", deleted)
	}
	if len(f.lists()) != 1 {
		t.Errorf("%d lists, want 1", len(f.lists()))
	}
}

func TestUnchangedObjectsKeepTheirPointers(t *testing.T) {
	f := started(t)
	f.apply("a", "", "1")
	f.apply("b", "", "1")
	f.read("all", watchcache.Query{})
	f.sync()
	first := f.answers["all"].Objects

	clear(f.processed)
	f.apply("b", "", "2")
	f.until("the event", func() bool { return f.processed["all"] })
	second := f.answers["all"].Objects
	if second[0] != first[0] || second[1] == first[1] {
		t.Errorf("after an event for b, the objects went from %p to %p", first, second)
	}

	clear(f.processed)
	since, lastChange := time.Now(), f.LastChange()
	f.Refresh(since)
	f.until("the list", func() bool { return f.AnsweredSince(since) })
	if f.processed["all"] || !f.LastChange().Equal(lastChange) {
		t.Error("a list with nothing new counted as a change")
	}
	f.Enqueue("all")
	f.process()
	if third := f.answers["all"].Objects; &third[0] != &second[0] {
		t.Error("a list with nothing new replaced the answer")
	}
}

func TestOutageIsAnErrorAndNeverAnEmptyAnswer(t *testing.T) {
	for name, fault := range map[string]tc.Fault{"429": tc.Status(429), "404": tc.Status(404), "other JSON": tc.Body("{}"), "connection reset": nil} {
		t.Run(name, func(t *testing.T) {
			f := started(t)
			f.apply("a", "", "")
			f.apply("b", "", "")
			f.read("all", watchcache.Query{})
			f.sync()
			f.awaitWatches(1)
			answer := func() watchcache.Answer {
				a := f.answers["all"]
				if (a.Err == nil) == (len(a.Objects) == 0) || a.Permanent {
					t.Fatalf("got %+v", a)
				}
				return a
			}

			f.proxy.Set(fault)
			if fault == nil {
				f.proxy.Refuse()
			}
			f.proxy.CutStreams()
			f.until("the error", func() bool { return answer().Err != nil })
			f.cluster.Delete(t, f.namespace, tc.ConfigMap("b"))
			f.proxy.Heal()
			f.until("the recovery", func() bool { return answer().Err == nil })
			if f.names("all") != "a" {
				t.Errorf("got %q", f.names("all"))
			}
		})
	}
}

func TestForbiddenIsPermanentOnlyOnceItPersists(t *testing.T) {
	f := newFixture(t)
	f.start(f.cluster.User(t, f.namespace), true)
	f.read("all", watchcache.Query{})
	f.sync()
	if a := f.answers["all"]; a.Err == nil || a.Permanent {
		t.Errorf("at first: got %+v", a)
	}
	f.until("a permanent error", func() bool { return f.answers["all"].Permanent })
}

func TestRefreshFindsWhatNoWatchHasDelivered(t *testing.T) {
	for name, watch := range map[string]bool{"stalled watch": true, "no watch": false} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.start(f.cluster.Config(), watch)
			f.read("all", watchcache.Query{})
			f.sync()
			if watch {
				f.awaitWatches(1)
				f.proxy.MuteStreams()
			}
			f.apply("a", "", "")

			since := time.Now()
			if f.AnsweredSince(since) || f.PendingSince(since) != 1 {
				t.Errorf("an old list counts as new; %d are pending", f.PendingSince(since))
			}
			f.until("the list", func() bool {
				f.Refresh(since) // Repeating it costs no further list.
				return f.AnsweredSince(since)
			})
			if f.names("all") != "a" || len(f.lists()) != 2 || !watch && len(f.proxy.Requests(tc.Request.Watch)) > 0 {
				t.Errorf("got %q after %+v", f.names("all"), f.proxy.Requests(nil))
			}
		})
	}
}

func TestAbandonFailsWhatHasNoFreshAnswer(t *testing.T) {
	f := started(t)
	f.apply("a", "", "")
	f.read("stale", watchcache.Query{Name: "a"})
	f.sync()
	since := time.Now()
	f.read("fresh", watchcache.Query{Name: "b"})
	f.sync()
	f.proxy.Set(tc.Hang())
	f.read("never", watchcache.Query{Name: "c"})
	f.process()
	if !f.answers["never"].RequestedAt.IsZero() || f.PendingSince(since) != 3 {
		t.Errorf("got %+v, with %d lists pending", f.answers["never"], f.PendingSince(since))
	}

	f.Abandon(since)
	f.process()
	for reader, want := range map[string]error{"stale": context.DeadlineExceeded, "never": context.DeadlineExceeded, "fresh": nil} {
		if a := f.answers[reader]; !errors.Is(a.Err, want) || len(a.Objects) > 0 {
			t.Errorf("%s: got %+v, want the error %v", reader, a, want)
		}
	}
	if !f.AnsweredSince(since) {
		t.Error("something is still pending")
	}
}
