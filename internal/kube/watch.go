package kube

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
)

// WatchOptions qualify one watch request. Both durations must be positive.
type WatchOptions struct {
	// ResourceVersion is the version after which the events begin.
	ResourceVersion string
	// Timeout is when the server is to close the stream, in whole seconds.
	Timeout time.Duration
	// IdleTimeout is how much longer than any other read the stream may go
	// without a byte, before it fails with ErrNoAnswer.
	IdleTimeout time.Duration
}

// Watch sends one watch request, and calls handle for each event, bookmarks
// included. It returns nil when the server closes the stream cleanly, or when
// handle returns false. Unlike in client-go, a broken connection is an error.
func (c *Conn) Watch(ctx context.Context, col Collection, f Filter, opts WatchOptions, handle func(watch.EventType, *unstructured.Unstructured) bool) error {
	return watchAs(ctx, c, col, f, opts, col.unstructured, handle)
}

// watchAs decodes each event's object as Wire, and converts that to T.
func watchAs[Wire, T any](ctx context.Context, c *Conn, col Collection, f Filter, opts WatchOptions, convert func(Wire) T, handle func(watch.EventType, T) bool) error {
	req := c.read(col, f, "PartialObjectMetadata").Param("watch", "true").Param("allowWatchBookmarks", "true").
		Param("resourceVersion", opts.ResourceVersion).Param("timeoutSeconds", strconv.Itoa(int(opts.Timeout.Seconds())))
	return c.stream(ctx, req, opts.IdleTimeout, func(body io.Reader) error {
		decoder := json.NewDecoder(body)
		for {
			var event struct {
				Type   watch.EventType `json:"type"`
				Object json.RawMessage `json:"object"`
			}
			err := decoder.Decode(&event)
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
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
			if !handle(event.Type, convert(obj)) {
				return nil
			}
		}
	})
}
