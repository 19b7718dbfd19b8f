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
		if last = next(); last.String() != want {
			t.Fatalf("got %s, want %s", last, want)
		}
	}
	return last
}

func TestWatchGoesOnFromAListAndFollowsItsSelector(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	r.a.add(t, "old")
	from := r.list(metav1.ListOptions{}).ResourceVersion
	r.b.add(t, "new")
	r.list(metav1.ListOptions{})
	next := r.events("labelSelector=app&resourceVersion=" + from)
	expect(t, next, "ADDED new")
	for _, patch := range []string{"{spec: {size: 1}}", "{metadata: {labels: null}}", "{spec: {size: 2}}", "{metadata: {labels: {app: x}}}"} {
		r.a.Patch(t, "default", r.a.kind.Object("old"), patch)
		r.list(metav1.ListOptions{})
	}
	left := expect(t, next, "MODIFIED old", "DELETED old")
	expect(t, next, "ADDED old")
	expect(t, r.events("labelSelector=app&resourceVersion="+left.Object.ResourceVersion), "ADDED old")
}

func TestListCostsAWatchNoEvent(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{})
	next := r.events("")
	tc.Await(t, "a watch", func() bool { return r.a.proxy.Watches() > 0 })
	asked, released, listed := make(chan struct{}), make(chan struct{}), make(chan error)
	r.a.proxy.Set(tc.Fault(func(w http.ResponseWriter, req *http.Request, server http.Handler) {
		close(asked)
		select {
		case <-released:
			server.ServeHTTP(w, req)
		case <-req.Context().Done():
		}
	}).Times(1).When(func(req tc.Request) bool { return req.Path == r.path && !req.Watch() }))
	client := r.client("")
	go func() {
		_, err := client.List(t.Context(), metav1.ListOptions{})
		listed <- err
	}()
	<-asked
	r.a.add(t, "brief")
	r.a.Delete(t, "default", r.a.kind.Object("brief"))
	expect(t, next, "ADDED brief", "DELETED brief")
	close(released)
	tc.Must(t, <-listed)
}

func TestStreamingListEndsWithABookmarkAndMoreFollow(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{limits: limits{bookmarks: 50 * time.Millisecond}})
	r.a.add(t, "one")
	r.b.add(t, "two")
	next := r.events("sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true")
	end := expect(t, next, "ADDED one", "ADDED two", "BOOKMARK ")
	later := expect(t, next, "BOOKMARK ")
	if end.Object.Annotations[metav1.InitialEventsAnnotationKey] != "true" || len(later.Object.Annotations) > 0 {
		t.Errorf("got %+v, then %+v", end.Object, later.Object)
	}
	r.a.add(t, "three")
	expect(t, r.events("resourceVersion="+later.Object.ResourceVersion), "ADDED three")
}

func TestVersionThatIsTooOldOrFromAnEarlierProcessIsGone(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{limits: limits{events: 2}})
	gone := func(version string) {
		t.Helper()
		if e := r.events("resourceVersion=" + version)(); e.Type != watch.Error || e.Object.Code != http.StatusGone {
			t.Errorf("got %+v", e)
		}
	}
	old := r.list(metav1.ListOptions{}).ResourceVersion
	r.a.add(t, "a", "b", "c")
	recent := r.list(metav1.ListOptions{}).ResourceVersion
	gone(old)
	r.a.add(t, "d")
	last := expect(t, r.events("resourceVersion="+recent), "ADDED d").Object.ResourceVersion

	r.stop()
	r.start(Options{})
	gone(last)
	r.list(metav1.ListOptions{})
	gone(last)
}

func TestSlowReaderIsDroppedAndDelaysNoOther(t *testing.T) {
	t.Parallel()
	r := newRig(t, Options{limits: limits{stall: 3 * time.Second}})
	_, _, unread := r.open(http.MethodGet, "/clusters/*"+r.path+"?watch=true")
	next := r.events("")
	// This is more than the 4 MiB that a Go client takes in for a stream.
	for i := range 40 {
		name := fmt.Sprint("big", i)
		r.a.Apply(t, "default", tc.Annotate(r.a.kind.Object(name), "filler", strings.Repeat("x", 200_000)))
		expect(t, next, "ADDED "+name)
	}
	tc.Await(t, "only one watcher to be left", func() bool {
		r.store.mu.Lock()
		defer r.store.mu.Unlock()
		return r.store.views[r.members[0]][viewKey{resource: groupResource(r.a.kind)}].users == 1
	})
	if _, err := io.Copy(io.Discard, unread); err == nil {
		t.Error("the stream ended as if it were whole")
	}
}
