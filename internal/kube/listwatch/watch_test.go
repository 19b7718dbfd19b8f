package listwatch_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// untilTimeout makes a stream last for as long as its request asked.
const untilTimeout = -1

// A stream is how one watch request goes. It has an event for each version.
type stream struct {
	versions []string
	lasts    time.Duration
	err      error
}

// A script plays one stream for each request, and then fails with errCut.
type script struct {
	streams  []stream
	requests []kube.WatchOptions
}

func (s *script) open(ctx context.Context, opts kube.WatchOptions, handle func(watch.EventType, *metav1.ObjectMeta) bool) error {
	s.requests = append(s.requests, opts)
	if len(s.requests) > len(s.streams) {
		return errCut
	}
	next := s.streams[len(s.requests)-1]
	for _, version := range next.versions {
		if !handle(watch.Modified, &metav1.ObjectMeta{ResourceVersion: version}) {
			return nil
		}
	}
	if next.lasts == untilTimeout {
		next.lasts = opts.Timeout
	}
	kube.Sleep(ctx, next.lasts, nil)
	return next.err
}

func (s *script) watchedFrom() (versions []string) {
	for _, r := range s.requests {
		versions = append(versions, r.ResourceVersion)
	}
	return versions
}

func TestFollowRenewsOnlyAWatchThatWorked(t *testing.T) {
	longLived, lenient := listwatch.FollowOptions{LongLived: true}, listwatch.FollowOptions{RenewEarlyClose: true}
	for name, c := range map[string]struct {
		opts   listwatch.FollowOptions
		stream stream
		// want is nil if the watch is to be renewed.
		want error
	}{
		"timed out":                           {stream: stream{lasts: untilTimeout}},
		"closed early":                        {stream: stream{lasts: 10 * time.Second}, want: listwatch.ErrClosedEarly},
		"stalled":                             {stream: stream{lasts: 2 * time.Minute, err: kube.ErrNoAnswer}, want: kube.ErrNoAnswer},
		"lenient, closed early":               {opts: lenient, stream: stream{lasts: 10 * time.Second}},
		"lenient, closed at once":             {opts: lenient, want: listwatch.ErrClosedEarly},
		"lenient, failed":                     {opts: lenient, stream: stream{lasts: 10 * time.Second, err: kube.ErrMalformed}, want: kube.ErrMalformed},
		"long-lived, timed out":               {opts: longLived, stream: stream{lasts: untilTimeout}},
		"long-lived, closed early":            {opts: longLived, stream: stream{lasts: 5 * time.Minute}, want: listwatch.ErrClosedEarly},
		"long-lived, with no bookmarks":       {opts: longLived, stream: stream{lasts: 2 * time.Minute, err: kube.ErrNoAnswer}},
		"long-lived, with no response at all": {opts: longLived, stream: stream{lasts: 10 * time.Second, err: kube.ErrNoAnswer}, want: kube.ErrNoAnswer},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.stream.versions = []string{"2", "3"}
				s := &script{streams: []stream{c.stream}}
				wantErr, wantFrom := c.want, []string{"1"}
				if c.want == nil {
					wantErr, wantFrom = errCut, []string{"1", "3"}
				}
				var events []string
				reached, err := listwatch.Follow(t.Context(), s.open, "1", c.opts, func(_ watch.EventType, obj *metav1.ObjectMeta) {
					events = append(events, obj.ResourceVersion)
				})
				if !errors.Is(err, wantErr) || !slices.Equal(s.watchedFrom(), wantFrom) {
					t.Errorf("got %v after watches from %v, want %v and %v", err, s.watchedFrom(), wantErr, wantFrom)
				}
				if reached != "3" || !slices.Equal(events, c.stream.versions) {
					t.Errorf("it reached %q with the events %v", reached, events)
				}
			})
		})
	}
}

func TestStalledWatchIsNoticedLongBeforeALongTimeout(t *testing.T) {
	for longLived, least := range map[bool]time.Duration{false: 30 * time.Second, true: 10 * time.Minute} {
		var s script
		_, _ = listwatch.Follow(t.Context(), s.open, "1", listwatch.FollowOptions{LongLived: longLived}, func(watch.EventType, *metav1.ObjectMeta) {})
		if r := s.requests[0]; r.Timeout < least || r.Timeout > least*3/2 || r.IdleTimeout <= 0 || r.IdleTimeout > 70*time.Second {
			t.Errorf("long-lived %t: got %+v", longLived, r)
		}
	}
}

func TestUntilRetriesWhileTheHistoryMayBeThere(t *testing.T) {
	expired, unauthorized := apierrors.NewResourceExpired("too old"), apierrors.NewUnauthorized("no")
	for name, c := range map[string]struct {
		streams  []stream
		wantFrom []string
		want     error
	}{
		"found after failures": {streams: []stream{{err: errCut}, {versions: []string{"2"}}, {versions: []string{"3", "4"}}}, wantFrom: []string{"1", "1", "2"}},
		"history expired":      {streams: []stream{{err: expired}}, wantFrom: []string{"1"}, want: expired},
		"permanent error":      {streams: []stream{{err: unauthorized}}, wantFrom: []string{"1"}, want: unauthorized},
		"never found":          {streams: []stream{{lasts: time.Hour}}, wantFrom: []string{"1"}, want: context.DeadlineExceeded},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				s := &script{streams: c.streams}
				err := listwatch.Until(ctx, s.open, "1", func(_ watch.EventType, obj *metav1.ObjectMeta) bool { return obj.ResourceVersion == "3" })
				if !errors.Is(err, c.want) || !slices.Equal(s.watchedFrom(), c.wantFrom) {
					t.Errorf("got %v after watches from %v, want %v and %v", err, s.watchedFrom(), c.want, c.wantFrom)
				}
			})
		})
	}
}
