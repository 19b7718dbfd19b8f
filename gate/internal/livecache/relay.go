package livecache

import (
	toolscache "k8s.io/client-go/tools/cache"
)

// A relay passes one life's events to a handler, after those of the life
// before. It drops what is still queued once the handler is removed.
type relay struct {
	to     *registration
	after  <-chan struct{}
	handle toolscache.ResourceEventHandlerRegistration
	// told holds the objects that the handler believes to exist. The store
	// cannot say: an informer that stops drops the events that it has queued.
	told map[toolscache.ObjectName]any
}

func newRelay(to *registration, after <-chan struct{}) *relay {
	return &relay{to: to, after: after, told: map[toolscache.ObjectName]any{}}
}

func (r *relay) open() bool {
	select {
	case <-r.after:
	case <-r.to.removed:
	}
	return !closed(r.to.removed)
}

func nameOf(obj any) toolscache.ObjectName {
	name, _ := toolscache.DeletionHandlingObjectToName(obj) // It was in a store, so it has one.
	return name
}

func (r *relay) OnAdd(obj any, initial bool) {
	if r.open() {
		r.told[nameOf(obj)] = obj
		r.to.handler.OnAdd(obj, initial)
	}
}

func (r *relay) OnUpdate(old, obj any) {
	if r.open() {
		r.told[nameOf(obj)] = obj
		r.to.handler.OnUpdate(old, obj)
	}
}

func (r *relay) OnDelete(obj any) {
	if r.open() {
		delete(r.told, nameOf(obj))
		r.to.handler.OnDelete(obj)
	}
}

// sayGoodbye is for when the informer has stopped.
func (r *relay) sayGoodbye() {
	for name, obj := range r.told {
		r.OnDelete(toolscache.DeletedFinalStateUnknown{Key: name.String(), Obj: obj})
	}
}
