package server

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

// batch is the most events that a watcher takes from the log at once.
const batch = 256

// A stream is one watch. Once a write has failed it sends nothing more.
type stream struct {
	*request
	out    *response
	buffer *bufio.Writer
}

func (s *Server) watch(ctx context.Context, out *response, req *request) *apierrors.StatusError {
	views, err := s.store.open(ctx, req)
	if err != nil {
		return err
	}
	defer s.store.release(views)
	snap, err := s.store.snapshot(req, views)
	if err != nil && !apierrors.IsResourceExpired(err) {
		return err
	}
	out.warn(snap.dark)
	out.begin(http.StatusOK)
	w := &stream{request: req, out: out, buffer: bufio.NewWriter(out)}
	if err == nil {
		for _, obj := range snap.objects {
			w.send(watch.Added, req.form.one(obj))
		}
		if req.markInitial {
			w.send(watch.Bookmark, req.form.bookmark(snap.at, true))
		}
		err = s.follow(ctx, w, setOf(views), snap.at)
	}
	if err != nil {
		// An API server says 410 in the stream, and some clients give up only if it comes that way.
		w.send(watch.Error, statusObject(err))
	}
	_ = w.flush()
	return nil
}

func (s *Server) follow(ctx context.Context, w *stream, views viewSet, at revision) *apierrors.StatusError {
	var timeout <-chan time.Time
	if w.timeout > 0 {
		timeout = time.After(w.timeout)
	}
	tick := time.NewTicker(s.opts.limits.bookmarks)
	defer tick.Stop()
	for bookmark, last := false, false; ; {
		s.store.mu.Lock()
		events, to, ok := s.store.since(at, views, batch)
		logged := s.store.logged
		s.store.mu.Unlock()
		if !ok {
			return expired(at)
		}
		for _, e := range events {
			w.change(e)
		}
		if at = to; bookmark && w.bookmarks {
			w.send(watch.Bookmark, w.form.bookmark(at, false))
		}
		if w.flush() != nil || last {
			return nil
		}
		if bookmark = false; len(events) == batch {
			logged = make(chan struct{})
			close(logged)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-timeout:
			bookmark, last = true, true
		case <-tick.C:
			bookmark = true
		case <-logged:
		}
	}
}

// change sends an object that enters or leaves the selection as added or deleted.
func (w *stream) change(e event) {
	switch was, is := w.selects(e.before), w.selects(e.after); {
	case was && is:
		w.send(watch.Modified, w.form.one(e.after))
	case is:
		w.send(watch.Added, w.form.one(e.after))
	case was:
		last := *e.before
		last.ResourceVersion = e.at.String()
		w.send(watch.Deleted, w.form.one(&last))
	}
}

func (w *stream) send(event watch.EventType, obj runtime.Object) {
	// The buffer keeps the error for flush.
	_ = json.NewEncoder(w.buffer).Encode(metav1.WatchEvent{Type: string(event), Object: runtime.RawExtension{Object: obj}})
}

func (w *stream) flush() error {
	if err := w.buffer.Flush(); err != nil {
		return err
	}
	return w.out.flush()
}
