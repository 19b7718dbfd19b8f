package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	tc "github.com/upyet/upyet/internal/testing/cluster"
)

func (e wireEvent) String() string { return fmt.Sprint(e.Type, " ", e.Object.Name) }

func expect(t *testing.T, next func() wireEvent, events ...string) (last wireEvent) {
	t.Helper()
	for _, want := range events {
		last = next()
		if last.String() != want {
			t.Fatalf("got %s, want %s", last, want)
		}
	}
	return last
}

func TestWatchResumesFromAListAndFollowsItsSelector(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	f.a.Add(t, "old")
	from := f.list(metav1.ListOptions{}).ResourceVersion
	f.b.Add(t, "new")
	f.list(metav1.ListOptions{})
	next := f.events("labelSelector=app&resourceVersion=" + from)
	expect(t, next, "ADDED new")
	for _, patch := range []string{"{spec: {size: 1}}", "{metadata: {labels: null}}", "{spec: {size: 2}}", "{metadata: {labels: {app: x}}}"} {
		f.a.Patch(t, "default", f.a.CRD.Object("old"), patch)
		f.list(metav1.ListOptions{})
	}
	left := expect(t, next, "MODIFIED old", "DELETED old")
	expect(t, next, "ADDED old")
	expect(t, f.events("labelSelector=app&resourceVersion="+left.Object.ResourceVersion), "ADDED old")
}

func TestWatchLosesNoEventDuringAList(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{})
	next := f.events("")
	tc.Await(t, "a watch", func() bool { return f.a.Proxy.Watches() > 0 })
	requested, released, listed := make(chan struct{}), make(chan struct{}), make(chan error)
	f.a.Proxy.Set(tc.Fault(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		close(requested)
		select {
		case <-released:
			server.ServeHTTP(w, req)
		case <-req.Context().Done():
		}
	}).Times(1).When(func(req tc.Request) bool { return req.Path == f.path && !req.Watch() }))
	client := f.client("")
	go func() {
		_, err := client.List(t.Context(), metav1.ListOptions{})
		listed <- err
	}()
	<-requested
	f.a.Add(t, "brief")
	f.a.Delete(t, "default", f.a.CRD.Object("brief"))
	expect(t, next, "ADDED brief", "DELETED brief")
	close(released)
	tc.Must(t, <-listed)
}

func TestStreamingListEndsWithABookmarkAndMoreFollow(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{limits: limits{bookmarks: 50 * time.Millisecond}})
	f.a.Add(t, "one")
	f.b.Add(t, "two")
	next := f.events("sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
	end := expect(t, next, "ADDED one", "ADDED two", "BOOKMARK ")
	later := expect(t, next, "BOOKMARK ")
	if end.Object.Annotations[metav1.InitialEventsAnnotationKey] != "true" || len(later.Object.Annotations) > 0 {
		t.Errorf("got %+v, then %+v", end.Object, later.Object)
	}
	f.a.Add(t, "three")
	expect(t, f.events("resourceVersion="+later.Object.ResourceVersion), "ADDED three")
}

func TestVersionThatIsTooOldOrFromAnEarlierProcessIsGone(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{limits: limits{events: 2}})
	gone := func(version string) {
		t.Helper()
		if e := f.events("resourceVersion=" + version)(); e.Type != watch.Error || e.Object.Code != http.StatusGone {
			t.Errorf("got %+v", e)
		}
	}
	old := f.list(metav1.ListOptions{}).ResourceVersion
	f.a.Add(t, "a", "b", "c")
	recent := f.list(metav1.ListOptions{}).ResourceVersion
	gone(old)
	f.a.Add(t, "d")
	last := expect(t, f.events("resourceVersion="+recent), "ADDED d").Object.ResourceVersion

	f.stop()
	f.start(Options{})
	gone(last)
	f.list(metav1.ListOptions{})
	gone(last)
}

func TestSlowReaderIsDroppedAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t, Options{limits: limits{writeTimeout: 3 * time.Second}})
	_, _, unread := f.open(http.MethodGet, "/clusters/*"+f.path+"?watch=true")
	next := f.events("")
	// This is more than the 4 MiB that a Go client takes in for a stream.
	for i := range 40 {
		name := fmt.Sprint("big", i)
		f.a.Apply(t, "default", tc.Annotate(f.a.CRD.Object(name), "filler", strings.Repeat("x", 200_000)))
		expect(t, next, "ADDED "+name)
	}
	tc.Await(t, "only one watcher to be left", func() bool {
		f.store.mu.Lock()
		defer f.store.mu.Unlock()
		return f.store.views[f.members[0]][viewKey{resource: groupResource(f.a.CRD)}].users == 1
	})
	if _, err := io.Copy(io.Discard, unread); err == nil {
		t.Error("the stream ended as if it were whole")
	}
}
