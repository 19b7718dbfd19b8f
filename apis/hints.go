package apis

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
)

// steadyWatch is how long a watch must last to count as having worked.
const steadyWatch = 5 * time.Second

// A hintSource is a resource whose changes come before those of discovery.
type hintSource int

const (
	definitionHints hintSource = iota
	serviceHints
)

func (s hintSource) collection() kube.Collection {
	resource := schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}
	if s == serviceHints {
		resource.Group, resource.Resource = "apiregistration.k8s.io", "apiservices"
	}
	return kube.Collection{Resource: resource, MetadataOnly: true}
}

// hints is what the watches have seen. It says when to ask, never what the answer is.
type hints struct {
	wanted   bool
	watching [serviceHints + 1]bool
	// definitions holds a stamp for each CRD, by group and plural.
	definitions map[string]map[string]stamp
	// services holds the group of each APIService that is not the server's own, by name.
	services map[string]string
}

func (h *hints) aggregates(group string) bool {
	return slices.Contains(slices.Collect(maps.Values(h.services)), group)
}

// noteService reports whether the APIService stands for anything but a CRD.
func (h *hints) noteService(obj *unstructured.Unstructured, exists bool) bool {
	managed := obj.GetLabels()["kube-aggregator.kubernetes.io/automanaged"]
	if delete(h.services, obj.GetName()); exists && managed == "" {
		_, h.services[obj.GetName()], _ = strings.Cut(obj.GetName(), ".")
	}
	return managed != "true"
}

// A stamp changes with a CRD's spec. It is empty for a CRD that was deleted.
type stamp string

// watch follows a source until ctx ends. Nothing is known of the time between
// two watches, so both the end of one and the start of the next prompt a look.
func (t *Tracker) watch(ctx context.Context, source hintSource) {
	conn, col := t.client.conn, source.collection()
	var failing kube.Backoff
	// A list of every CRD is no small request, so a watch that keeps being cut is slowed down further.
	cut := kube.Backoff{Longest: 30 * time.Second}
	// A starting server refuses until its RBAC has loaded. Past that, a watch
	// that was never allowed is taken to be forbidden on purpose.
	refused := kube.Backoff{First: 2 * kube.StartupGrace, Longest: rarely}
	for allowed, refusals := false, 0; ; {
		objects, version, err := conn.List(ctx, col, kube.Filter{})
		pace := &failing
		if err == nil {
			failing.Reset()
			t.watchBegins(source, objects)
			began := time.Now()
			err = conn.Follow(ctx, col, version, func(event watch.EventType, obj *unstructured.Unstructured) { t.hint(source, event, obj) })
			t.watchEnds(source)
			if pace = &cut; !kube.Classify(err).IsPermanent() {
				allowed = true
				refused.Reset()
			}
			if time.Since(began) > steadyWatch {
				cut.Reset()
			}
		}
		if kube.Classify(err).IsPermanent() || apierrors.IsNotFound(err) {
			pace = &refused
			refusals++
		}
		delay := pace.Next(err)
		if pace == &refused && !allowed && refusals > 1 {
			delay = rarely
		}
		if !kube.Sleep(ctx, delay, nil) {
			return
		}
	}
}

func (t *Tracker) watchBegins(source hintSource, objects []*unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if source == definitionHints {
		for name, stamps := range t.hints.definitions {
			for plural := range stamps {
				t.note(name, plural, "")
			}
		}
		for _, obj := range objects {
			plural, name, _ := strings.Cut(obj.GetName(), ".")
			t.note(name, plural, stampOf(obj))
		}
	} else {
		t.hints.services = map[string]string{}
		for _, obj := range objects {
			t.hints.noteService(obj, true)
		}
	}
	t.setWatching(source, true)
}

func (t *Tracker) watchEnds(source hintSource) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setWatching(source, false)
}

func (t *Tracker) setWatching(source hintSource, on bool) {
	t.hints.watching[source] = on
	for _, g := range t.groups {
		g.wake.send()
	}
}

func (t *Tracker) hint(source hintSource, event watch.EventType, obj *unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A CRD is named PLURAL.GROUP, and an APIService VERSION.GROUP.
	plural, name, _ := strings.Cut(obj.GetName(), ".")
	g := t.groups[name]
	switch {
	case source == definitionHints && event == watch.Deleted:
		t.note(name, plural, "")
	case source == definitionHints:
		t.note(name, plural, stampOf(obj))
	case !t.hints.noteService(obj, event != watch.Deleted):
		return
	case g != nil:
		g.unsettled = time.Now().Add(kube.StartupGrace)
	}
	if g != nil {
		g.wake.send()
	}
}

// note remembers a deletion only in a group that is tracked, so that memory does not grow with others' churn.
func (t *Tracker) note(group, plural string, s stamp) {
	if t.hints.definitions == nil {
		t.hints.definitions = map[string]map[string]stamp{}
	}
	stamps := t.hints.definitions[group]
	if s == "" && t.groups[group] == nil {
		if delete(stamps, plural); len(stamps) == 0 {
			delete(t.hints.definitions, group)
		}
		return
	}
	if stamps == nil {
		stamps = map[string]stamp{}
		t.hints.definitions[group] = stamps
	}
	stamps[plural] = s
}

func stampOf(obj *unstructured.Unstructured) stamp {
	return stamp(fmt.Sprint(obj.GetUID(), "/", obj.GetGeneration()))
}
