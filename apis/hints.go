package apis

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/upyet/upyet/internal/kube"
)

// A hintSource is a resource whose changes come before those of discovery.
type hintSource int

const (
	crdHints hintSource = iota
	apiServiceHints
	apiBindingHints
)

// collection returns what to watch. For APIBindings, discovery has to supply the resource.
func (s hintSource) collection() kube.Collection {
	switch s {
	case crdHints:
		return kube.Collection{Resource: schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}, MetadataOnly: true}
	case apiServiceHints:
		return kube.Collection{Resource: schema.GroupVersionResource{Group: "apiregistration.k8s.io", Version: "v1", Resource: "apiservices"}, MetadataOnly: true}
	default:
		return kube.Collection{Kind: "APIBinding"}
	}
}

// hints is what the watches have seen. It says when to read discovery, never what the answer is.
type hints struct {
	wanted   bool
	watching [apiBindingHints + 1]bool
	// crds holds the generation of each CRD, by group and plural.
	crds map[string]map[string]crdGeneration
	// apiServices holds the group of each APIService that is not the server's own, by name.
	apiServices map[string]string
	bindings    bindings
}

// mayMissKinds reports whether a kind can come or go with no event, other than by an APIService.
func (h *hints) mayMissKinds() bool {
	return !h.watching[crdHints] || h.bindings.served != Absent && !h.watching[apiBindingHints]
}

func (h *hints) isAggregated(group string) bool {
	return slices.Contains(slices.Collect(maps.Values(h.apiServices)), group)
}

// recordAPIService stores or removes an APIService, and reports whether it stands for anything but a CRD.
func (h *hints) recordAPIService(obj *unstructured.Unstructured, exists bool) bool {
	managed := obj.GetLabels()["kube-aggregator.kubernetes.io/automanaged"]
	delete(h.apiServices, obj.GetName())
	if exists && managed == "" {
		_, h.apiServices[obj.GetName()], _ = strings.Cut(obj.GetName(), ".")
	}
	return managed != "true"
}

// A crdGeneration changes with a CRD's UID and spec, and when its deletion begins. It is empty for a CRD that is gone.
type crdGeneration string

func generationOf(obj *unstructured.Unstructured) crdGeneration {
	return crdGeneration(fmt.Sprint(obj.GetUID(), "/", obj.GetGeneration(), "/", obj.GetDeletionTimestamp() != nil))
}

// hintsListed replaces a source's hints with a list. Nothing is known of the time
// between two watches, so both this and hintsInterrupted have discovery read again.
func (t *Tracker) hintsListed(source hintSource, objects []*unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch source {
	case crdHints:
		for group, generations := range t.hints.crds {
			for plural := range generations {
				t.recordCRD(group, plural, "")
			}
		}
		for _, obj := range objects {
			plural, group, _ := strings.Cut(obj.GetName(), ".")
			t.recordCRD(group, plural, generationOf(obj))
		}
	case apiServiceHints:
		t.hints.apiServices = map[string]string{}
		for _, obj := range objects {
			t.hints.recordAPIService(obj, true)
		}
	case apiBindingHints:
		t.recordBindings(objects)
	}
	t.setWatching(source, true)
}

func (t *Tracker) hintsInterrupted(source hintSource) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.setWatching(source, false)
}

func (t *Tracker) setWatching(source hintSource, watching bool) {
	t.hints.watching[source] = watching
	for _, g := range t.groups {
		g.wake.Send()
	}
}

// hintChanged records a watch event, and wakes the group that it is about.
func (t *Tracker) hintChanged(source hintSource, event watch.EventType, obj *unstructured.Unstructured) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if source == apiBindingHints {
		var schemas boundSchemas
		if event != watch.Deleted {
			schemas = schemasOf(obj)
		}
		t.recordBinding(obj.GetName(), schemas)
		return
	}
	// A CRD is named PLURAL.GROUP, and an APIService VERSION.GROUP.
	plural, name, _ := strings.Cut(obj.GetName(), ".")
	g := t.groups[name]
	switch {
	case source == crdHints && event == watch.Deleted:
		t.recordCRD(name, plural, "")
	case source == crdHints:
		t.recordCRD(name, plural, generationOf(obj))
	default:
		relevant := t.hints.recordAPIService(obj, event != watch.Deleted)
		if !relevant || g == nil {
			return
		}
		g.mayLagUntil = time.Now().Add(kube.StartupGrace)
	}
	if g != nil {
		g.wake.Send()
	}
}

// recordCRD remembers a deletion only in a group that is tracked, so that memory does not grow with others' churn.
func (t *Tracker) recordCRD(group, plural string, generation crdGeneration) {
	if t.hints.crds == nil {
		t.hints.crds = map[string]map[string]crdGeneration{}
	}
	generations := t.hints.crds[group]
	if generation == "" && t.groups[group] == nil {
		delete(generations, plural)
		if len(generations) == 0 {
			delete(t.hints.crds, group)
		}
		return
	}
	if generations == nil {
		generations = map[string]crdGeneration{}
		t.hints.crds[group] = generations
	}
	generations[plural] = generation
}
