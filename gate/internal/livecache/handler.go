package livecache

import (
	toolscache "k8s.io/client-go/tools/cache"
)

// An instanceHandler forwards one instance's events to a registered handler,
// after those of the previous instance. It drops what is still queued once the
// handler is removed.
type instanceHandler struct {
	target          *registration
	previousDrained <-chan struct{}
	registration    toolscache.ResourceEventHandlerRegistration
	// objects holds those that the handler has seen and not seen deleted. The store
	// cannot tell, as an informer that stops drops its queued events.
	objects map[toolscache.ObjectName]any
}

func newInstanceHandler(target *registration, previousDrained <-chan struct{}) *instanceHandler {
	return &instanceHandler{target: target, previousDrained: previousDrained, objects: map[toolscache.ObjectName]any{}}
}

// ready blocks until the previous instance has drained, and reports whether the
// handler is still registered.
func (h *instanceHandler) ready() bool {
	select {
	case <-h.previousDrained:
	case <-h.target.removed:
	}
	return !isClosed(h.target.removed)
}

func nameOf(obj any) toolscache.ObjectName {
	name, _ := toolscache.DeletionHandlingObjectToName(obj) // It was in a store, so it has one.
	return name
}

func (h *instanceHandler) OnAdd(obj any, initial bool) {
	if h.ready() {
		h.objects[nameOf(obj)] = obj
		h.target.handler.OnAdd(obj, initial)
	}
}

func (h *instanceHandler) OnUpdate(old, obj any) {
	if h.ready() {
		h.objects[nameOf(obj)] = obj
		h.target.handler.OnUpdate(old, obj)
	}
}

func (h *instanceHandler) OnDelete(obj any) {
	if h.ready() {
		delete(h.objects, nameOf(obj))
		h.target.handler.OnDelete(obj)
	}
}

// deleteRemaining sends a tombstone for each remaining object. Call it after
// the informer has stopped.
func (h *instanceHandler) deleteRemaining() {
	for name, obj := range h.objects {
		h.OnDelete(toolscache.DeletedFinalStateUnknown{Key: name.String(), Obj: obj})
	}
}
