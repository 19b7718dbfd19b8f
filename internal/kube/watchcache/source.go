package watchcache

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
	"github.com/upyet/upyet/internal/kube/listwatch"
)

// errWatchForbidden stands for a watch that was not sent. The loop then polls, at the pace of its backoff.
var errWatchForbidden = errors.New("watching is forbidden")

// Update is a watch event, a list, or the failure of a list.
type Update struct {
	source          *source
	event           watch.EventType
	objects         []*unstructured.Unstructured
	requestedAt     time.Time
	resourceVersion string
	err             error
	permanent       bool
}

// Event returns the watch event, whose object must not be changed. That is nil if the Update is about a list.
func (u Update) Event() (watch.EventType, *unstructured.Unstructured) {
	if u.event == "" {
		return "", nil
	}
	return u.event, u.objects[0]
}

// A source lists and watches for one store, in a goroutine of its own.
type source struct {
	key     storeKey
	conn    *kube.Conn
	watch   bool
	updates chan<- Update
	refresh listwatch.Signal
	pace    pollPace

	// The rest belongs to run.
	failures                          kube.FailureTimer
	listForbiddenAt, watchForbiddenAt time.Time
}

func (s *source) run(ctx context.Context) {
	defer s.pace.setPolling(false)
	loop := listwatch.Loop{
		List: s.list,
		Watch: func(watching context.Context, version string) (string, error) {
			// A refresh ends only watching, so it drops no event that has been received.
			return s.follow(watching, version, func(event watch.EventType, obj *unstructured.Unstructured) {
				s.send(ctx, Update{event: event, objects: []*unstructured.Unstructured{obj}})
			})
		},
		Refresh: s.refresh,
	}
	loop.Run(ctx)
}

func (s *source) list(ctx context.Context, _ string) (string, error) {
	u := Update{requestedAt: time.Now()}
	u.objects, u.resourceVersion, u.err = s.listOrGet(ctx)
	u.permanent = s.failures.Expired(u.err != nil && kube.Classify(u.err).IsPermanent())
	s.pace.observe(u.objects)
	s.send(ctx, u)
	if apierrors.IsForbidden(u.err) && u.permanent {
		return "", s.pace.delay(u.err)
	}
	return u.resourceVersion, u.err
}

// listOrGet falls back to a get for a named object that may not be listed.
func (s *source) listOrGet(ctx context.Context) ([]*unstructured.Unstructured, string, error) {
	if s.key.AsTable {
		rows, err := s.conn.Rows(ctx, s.key.Collection, s.key.name)
		return rows, "", err
	}
	if time.Since(s.listForbiddenAt) > s.pace.forbiddenFor() {
		objects, version, err := s.conn.List(ctx, s.key.Collection, s.key.Filter)
		if s.key.name == "" || !apierrors.IsForbidden(err) && !apierrors.IsMethodNotSupported(err) {
			return objects, version, err
		}
	}
	obj, err := s.conn.Find(ctx, s.key.Collection, s.key.name)
	if err != nil {
		s.listForbiddenAt = time.Time{}
		return nil, "", err
	}
	if time.Since(s.listForbiddenAt) > s.pace.forbiddenFor() {
		s.listForbiddenAt, s.watchForbiddenAt = time.Now(), time.Now()
	}
	if obj == nil {
		return nil, "", nil
	}
	return []*unstructured.Unstructured{obj}, obj.GetResourceVersion(), nil
}

func (s *source) follow(ctx context.Context, version string, handle func(watch.EventType, *unstructured.Unstructured)) (string, error) {
	if !s.watch {
		<-ctx.Done()
		return version, ctx.Err()
	}
	if time.Since(s.watchForbiddenAt) <= s.pace.forbiddenFor() {
		return version, s.pace.delay(errWatchForbidden)
	}
	s.pace.setPolling(false)
	open := listwatch.Objects(s.conn, s.key.Collection, s.key.Filter)
	reached, err := listwatch.Follow(ctx, open, version, listwatch.FollowOptions{RenewEarlyClose: true}, handle)
	if kube.Classify(err).IsPermanent() {
		s.watchForbiddenAt = time.Now()
	}
	return reached, err
}

func (s *source) send(ctx context.Context, u Update) {
	if ctx.Err() != nil {
		return
	}
	u.source = s
	for _, obj := range u.objects {
		if !s.key.ManagedFields {
			trimManagedFields(obj)
			// This can hold a Secret's data.
			unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
		}
	}
	select {
	case s.updates <- u:
	case <-ctx.Done():
	}
}

// trimManagedFields keeps only when the status, or an EndpointSlice, was written. The rest is most of an object's size.
func trimManagedFields(obj *unstructured.Unstructured) {
	metadata, _ := obj.Object["metadata"].(map[string]any)
	entries, _ := metadata["managedFields"].([]any)
	var kept []any
	for _, entry := range entries {
		if fields, _ := entry.(map[string]any); fields["subresource"] == "status" || obj.GetKind() == "EndpointSlice" {
			delete(fields, "fieldsV1")
			kept = append(kept, fields)
		}
	}
	delete(metadata, "managedFields")
	if len(kept) > 0 {
		metadata["managedFields"] = kept
	}
}
