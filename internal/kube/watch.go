package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

const (
	// shortWatch is the least that a Watch lasts. Renewing it this often
	// bounds how long a proxy can swallow a stream while it answers pings.
	shortWatch = 30 * time.Second
	// longWatch is the least that Follow goes without a request.
	longWatch = 10 * time.Minute
	// bookmarkGap is a little more than the server leaves between bookmarks.
	bookmarkGap = 70 * time.Second
)

// ErrEndedEarly means that the server closed a watch in good order, but before its time.
var ErrEndedEarly = errors.New("the API server ended the watch early")

// Handler takes a watch's events, bookmarks included, and returns false to end it.
type Handler func(watch.EventType, *unstructured.Unstructured) bool

// Watch hands over each event after version. It returns nil when the server
// ends the stream in good order, or when handle returns false.
func (c *Conn) Watch(ctx context.Context, col Collection, f Filter, version string, handle Handler) error {
	span := jittered(shortWatch)
	return c.watch(ctx, col, f, version, span, span, handle)
}

// Follow watches a collection that rarely changes, with as few requests as it
// can, until that fails. A server that shuts down counts as a failure.
func (c *Conn) Follow(ctx context.Context, col Collection, version string, handle func(watch.EventType, *unstructured.Unstructured)) error {
	for {
		span, began := jittered(longWatch), time.Now()
		err := c.watch(ctx, col, Filter{}, version, span, bookmarkGap, func(event watch.EventType, obj *unstructured.Unstructured) bool {
			if version = obj.GetResourceVersion(); event != watch.Bookmark {
				handle(event, obj)
			}
			return true
		})
		switch lasted := time.Since(began); {
		case errors.Is(err, ErrNoAnswer) && lasted > bookmarkGap:
			// The stream was swallowed, or this server sends no bookmarks. A new one loses nothing.
		case err != nil:
			return err
		case lasted < span:
			return ErrEndedEarly
		}
	}
}

func jittered(least time.Duration) time.Duration {
	return (least + rand.N(least/2)).Truncate(time.Second)
}

func (c *Conn) watch(ctx context.Context, col Collection, f Filter, version string, span, quiet time.Duration, handle Handler) error {
	return follow(ctx, c, col, f, version, span, quiet, func(event watch.EventType, fields map[string]any) bool {
		return handle(event, col.unstructured(fields))
	})
}

func follow[Wire any](ctx context.Context, c *Conn, col Collection, f Filter, version string, span, quiet time.Duration, handle func(watch.EventType, Wire) bool) error {
	req := c.read(col, f, "PartialObjectMetadata").Param("watch", "true").Param("allowWatchBookmarks", "true").
		Param("resourceVersion", version).Param("timeoutSeconds", strconv.Itoa(int(span.Seconds())))
	return c.stream(ctx, req, quiet, func(body io.Reader) error {
		for decoder := json.NewDecoder(body); ; {
			var event struct {
				Type   watch.EventType `json:"type"`
				Object json.RawMessage `json:"object"`
			}
			if err := decoder.Decode(&event); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if event.Type == watch.Error {
				status, err := decode[metav1.Status](event.Object)
				return errors.Join(err, &apierrors.StatusError{ErrStatus: status})
			}
			obj, err := decode[Wire](event.Object)
			if err != nil {
				return err
			}
			if !handle(event.Type, obj) {
				return nil
			}
		}
	})
}
