package watchcache

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
)

const (
	// steadyWatch is how long a watch must last to count as having worked.
	steadyWatch = time.Second
	// refusalMemory is how long a verb that RBAC forbade is not tried again.
	refusalMemory = 30 * time.Second
)

// Update is a watch event, a full read, or the failure of a full read.
type Update struct {
	source   *source
	event    watch.EventType
	objects  []*unstructured.Unstructured
	asked    time.Time
	version  string
	err      error
	hopeless bool
}

// A source lists and watches for one feed, in a goroutine of its own.
type source struct {
	key   feedKey
	conn  *kube.Conn
	watch bool
	out   chan<- Update
	wake  chan struct{}

	listRefused, watchRefused time.Time
}

// refresh asks for a full read. It is the only method that other goroutines call.
func (s *source) refresh() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// run answers every failed watch with a full read. That read is what decides
// whether the server is reachable, and it turns into polling where watches are
// forbidden or keep being cut.
func (s *source) run(ctx context.Context) {
	var backoff kube.Backoff
	var refusals kube.FailureTimer
	for {
		u := Update{asked: time.Now()}
		u.objects, u.version, u.err = s.read(ctx)
		u.hopeless = refusals.Expired(u.err != nil && kube.Classify(u.err).IsPermanent())
		if !s.send(ctx, u) {
			return
		}

		err := u.err
		switch {
		case err == nil && !s.watch:
			select {
			case <-ctx.Done():
			case <-s.wake:
			}
			continue
		case err == nil && time.Since(s.watchRefused) > refusalMemory:
			began := time.Now()
			if err = s.follow(ctx, u.version); err == nil {
				continue
			}
			if kube.Classify(err).IsPermanent() {
				s.watchRefused = time.Now()
			}
			if time.Since(began) > steadyWatch {
				backoff.Reset()
			}
		}
		if !kube.Sleep(ctx, backoff.Next(err), s.wake) {
			return
		}
	}
}

// read lists, and falls back to get for a named object that may not be listed.
func (s *source) read(ctx context.Context) ([]*unstructured.Unstructured, string, error) {
	if time.Since(s.listRefused) > refusalMemory {
		objects, version, err := s.conn.List(ctx, s.key.Collection, s.key.Filter)
		if s.key.name == "" || !apierrors.IsForbidden(err) && !apierrors.IsMethodNotSupported(err) {
			return objects, version, err
		}
	}
	obj, err := s.conn.Find(ctx, s.key.Collection, s.key.name)
	if err != nil {
		s.listRefused = time.Time{}
		return nil, "", err
	}
	if time.Since(s.listRefused) > refusalMemory {
		s.listRefused, s.watchRefused = time.Now(), time.Now()
	}
	if obj == nil {
		return nil, "", nil
	}
	return []*unstructured.Unstructured{obj}, obj.GetResourceVersion(), nil
}

// follow renews the watch until it fails. It returns nil if a refresh was asked for.
func (s *source) follow(ctx context.Context, version string) error {
	watching, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		for {
			began := time.Now()
			err := s.conn.Watch(watching, s.key.Collection, s.key.Filter, version, func(event watch.EventType, obj *unstructured.Unstructured) bool {
				version = obj.GetResourceVersion()
				return s.send(ctx, Update{event: event, objects: []*unstructured.Unstructured{obj}})
			})
			if err == nil && time.Since(began) < steadyWatch {
				err = kube.ErrMalformed
			}
			if err != nil {
				ended <- err
				return
			}
		}
	}()
	select {
	case err := <-ended:
		return err
	case <-s.wake:
		cancel()
		<-ended
		return nil
	}
}

func (s *source) send(ctx context.Context, u Update) bool {
	if ctx.Err() != nil {
		return false
	}
	u.source = s
	for _, obj := range u.objects {
		if !s.key.ManagedFields {
			trimManagedFields(obj)
		}
		// This can hold a Secret's data.
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	select {
	case s.out <- u:
		return true
	case <-ctx.Done():
		return false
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
