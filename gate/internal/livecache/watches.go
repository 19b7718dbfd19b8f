package livecache

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/upyet/upyet/apis"
)

// A Watch is a kind, and who watches or indexes it.
type Watch struct {
	By   string
	Kind apis.Kind
}

// An expectedWatch is one that a controller starts, on the leader alone.
type expectedWatch struct {
	controller string
	informer   *informer
}

// Expect records the kinds that a controller will watch through the Scope. Call
// it before the controller starts. It does nothing for any other runnable.
func (s *Scope) Expect(runnable manager.Runnable) {
	name, objects := s.sourcesOf(runnable)
	for _, obj := range objects {
		i, err := s.cache.informerFor(obj)
		if err != nil {
			continue // GetInformer reports that.
		}
		s.mu.Lock()
		s.expected = append(s.expected, expectedWatch{name, i})
		s.mu.Unlock()
	}
}

// sourcesOf returns a controller's name, and the objects of its source.Kinds on
// the Scope. controller-runtime offers no way to ask short of starting them,
// which a standby must not, so this reads its fields.
func (s *Scope) sourcesOf(runnable manager.Runnable) (name string, objects []client.Object) {
	controller := reflect.Indirect(reflect.ValueOf(runnable))
	if !isInternal(controller, "Controller[") {
		return "", nil
	}
	field := controller.FieldByName("startWatches")
	if field.Kind() != reflect.Slice {
		return "", nil
	}
	for _, source := range reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Seq2() {
		kind := reflect.Indirect(source.Elem())
		if !isInternal(kind, "Kind[") {
			continue
		}
		scope, _ := kind.FieldByName("Cache").Interface().(*Scope)
		if obj, ok := kind.FieldByName("Type").Interface().(client.Object); ok && scope == s {
			objects = append(objects, obj)
		}
	}
	return controller.FieldByName("Name").String(), objects
}

// isInternal reports whether a value is of one of controller-runtime's internal generic types.
func isInternal(v reflect.Value, prefix string) bool {
	return v.Kind() == reflect.Struct && strings.HasPrefix(v.Type().PkgPath(), "sigs.k8s.io/controller-runtime/pkg/internal/") && strings.HasPrefix(v.Type().Name(), prefix)
}

// Required returns the watches and indexes, started or expected, of kinds that are not optional.
func (s *Scope) Required() []Watch {
	var watches []Watch
	named := map[*informer]bool{}
	for _, w := range s.expectedWatches() {
		named[w.informer] = true
		watches = append(watches, Watch{"the controller " + w.controller, w.informer.kind})
	}
	for _, h := range s.allHandles() {
		if h.isWatch() && !named[h.informer] {
			watches = append(watches, Watch{s.owner, h.informer.kind})
		}
	}
	return slices.DeleteFunc(watches, func(w Watch) bool { return s.cache.kinds.Optional(w.Kind) })
}

func (s *Scope) expectedWatches() []expectedWatch {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.expected)
}

// Unsynced returns a message for each of the Scope's watches and indexes that
// has not synced, and for each expected one whose required kind is not served.
func (s *Scope) Unsynced() []string {
	var pending []string
	named := map[*informer]bool{}
	for _, w := range s.expectedWatches() {
		kind := w.informer.kind
		if status := s.cache.kinds.Get(kind); !s.cache.kinds.Optional(kind) && status.Err() != nil {
			named[w.informer] = true
			pending = append(pending, fmt.Sprintf("the controller %s needs %s: %s", w.controller, kind, status.Latest.Message))
		}
	}
	for _, h := range s.allHandles() {
		if reason := h.informer.pending(); reason != "" && h.isWatch() && !named[h.informer] {
			pending = append(pending, fmt.Sprintf("%s: %s", h.informer.kind, reason))
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.informerErrors, func(_ string, seen time.Time) bool { return time.Since(seen) > sourceRetryPeriod })
	return slices.AppendSeq(pending, maps.Keys(s.informerErrors))
}
