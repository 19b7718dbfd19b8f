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

// maxBatch is the most events that a watch reads from the log at once.
const maxBatch = 256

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
	out.warn(snap.unreachable)
	out.begin(http.StatusOK)
	w := &stream{request: req, out: out, buffer: bufio.NewWriter(out)}
	if err == nil {
		for _, obj := range snap.objects {
			w.send(watch.Added, req.format.object(obj))
		}
		if req.markInitial {
			w.send(watch.Bookmark, req.format.bookmark(snap.at, true))
		}
		err = s.streamEvents(ctx, w, setOf(views), snap.at)
	}
	if err != nil {
		// An API server sends 410 inside the stream, and some clients relist only if it arrives that way.
		w.send(watch.Error, statusObject(err))
	}
	_ = w.flush()
	return nil
}

// streamEvents sends the views' events after the revision, until the watch ends or expires.
func (s *Server) streamEvents(ctx context.Context, w *stream, views viewSet, at revision) *apierrors.StatusError {
	var timeout <-chan time.Time
	if w.timeout > 0 {
		timeout = time.After(w.timeout)
	}
	tick := time.NewTicker(s.opts.limits.bookmarks)
	defer tick.Stop()
	for bookmark, last := false, false; ; {
		s.store.mu.Lock()
		events, to, ok := s.store.since(at, views, maxBatch)
		appended := s.store.appended
		s.store.mu.Unlock()
		if !ok {
			return expired(at)
		}
		for _, e := range events {
			w.change(e)
		}
		at = to
		if bookmark && w.bookmarks {
			w.send(watch.Bookmark, w.format.bookmark(at, false))
		}
		if w.flush() != nil || last {
			return nil
		}
		bookmark = false
		if len(events) == maxBatch {
			// More events may be waiting, so do not block below.
			appended = make(chan struct{})
			close(appended)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-timeout:
			bookmark, last = true, true
		case <-tick.C:
			bookmark = true
		case <-appended:
		}
	}
}

// change sends an object that enters or leaves the selection as added or deleted.
func (w *stream) change(e event) {
	switch was, is := w.selects(e.before), w.selects(e.after); {
	case was && is:
		w.send(watch.Modified, w.format.object(e.after))
	case is:
		w.send(watch.Added, w.format.object(e.after))
	case was:
		last := *e.before
		last.ResourceVersion = e.at.String()
		w.send(watch.Deleted, w.format.object(&last))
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
