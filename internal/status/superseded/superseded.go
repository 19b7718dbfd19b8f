// Package superseded answers whether an object still holds what a run wrote,
// and who changed it if not. It does no I/O, and never quotes a field's value.
package superseded

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/object/managed"
	"github.com/upyet/upyet/internal/phrase"
)

// Write is the server's response to a write, so it includes what admission has changed.
type Write struct {
	object  *unstructured.Unstructured
	manager string
	// fields are those that the manifest set.
	fields func() []fieldpath.Path
}

// NewWrite returns the Write of an object, which must have its managedFields and must not be changed.
func NewWrite(object *unstructured.Unstructured, manager string) *Write {
	return &Write{object: object, manager: manager, fields: sync.OnceValue(func() (fields []fieldpath.Path) {
		for _, entry := range managed.Entries(object) {
			if entry.Manager == manager && entry.Subresource == "" {
				entry.Fields.Leaves().Iterate(func(path fieldpath.Path) { fields = append(fields, path.Copy()) })
			}
		}
		return fields
	})}
}

// Intact reports whether there is nothing for Compare to find. It needs no
// managedFields, and with metadataOnly nothing of the live object but its metadata.
func (w *Write) Intact(live *unstructured.Unstructured, metadataOnly bool) bool {
	switch {
	case live.GetUID() != w.object.GetUID():
		return false
	case live.GetResourceVersion() == w.object.GetResourceVersion(), live.GetAPIVersion() != w.object.GetAPIVersion():
		return true
	}
	sameGeneration := live.GetGeneration() > 0 && live.GetGeneration() == w.object.GetGeneration()
	if !sameGeneration && (metadataOnly || !reflect.DeepEqual(content(w.object), content(live))) {
		return false
	}
	return !slices.ContainsFunc(w.fields(), func(path fieldpath.Path) bool { return managed.Under(path, "metadata") && w.changed(path, live) })
}

func content(obj *unstructured.Unstructured) map[string]any {
	fields := maps.Clone(obj.Object)
	delete(fields, "metadata")
	delete(fields, "status")
	return fields
}

// Result is what has become of a write. Its strings are messages for the user.
type Result struct {
	// Superseded says how a person or a deploy tool has changed it. It is empty if none has.
	Superseded string
	// ScaledToZero supersedes it too, unless the object has an autoscaler.
	ScaledToZero string
	// Warnings are about controllers' changes.
	Warnings []string
}

// Compare returns how the live object differs from the write. It needs the whole object, with its managedFields.
func (w *Write) Compare(live *unstructured.Unstructured) (r Result) {
	managers := managers{own: w.manager, before: managed.Entries(w.object), now: managed.Entries(live)}
	if live.GetUID() != w.object.GetUID() {
		creator := managers.creator()
		message := "it was deleted after this run wrote it, and " + managers.describe(creator, "kubectl create") + " has made another of its name"
		if managed.IsController(creator.Manager) {
			return Result{Warnings: []string{message}}
		}
		return Result{Superseded: message}
	}

	replicas := managed.Replicas()
	const undo = "kubectl rollout undo or set env"
	byTools, byControllers := changes{}, changes{}
	for _, path := range w.fields() {
		if !w.changed(path, live) || path.Equals(replicas) {
			continue
		}
		was, _ := managed.Lookup(w.object.Object, path)
		switch by := managers.blame(path, live); {
		case by.Subresource != "":
			// An autoscaler's count, or a controller's bookkeeping beside the status.
		case w.supersedes(by, path):
			byTools.add(managers.describe(by, undo), path)
		case by.Manager != "", !managed.Empty(was) && !removedByController(path):
			byControllers.add(managers.describe(by, undo), path)
		}
	}
	for _, entry := range managers.now {
		if replacesTemplate(entry, w.manager) {
			for _, path := range w.addedToTemplate(entry, live) {
				byTools.add(managers.describe(entry, undo), path)
			}
		}
	}
	r.Superseded, r.Warnings = strings.Join(byTools.messages(), "; "), byControllers.messages()

	if was, _ := managed.Lookup(w.object.Object, replicas); !managed.Empty(was) && isZero(live, replicas) {
		by := managers.owner(replicas)
		message := managers.describe(by, "kubectl scale") + " has scaled it to 0 since this run wrote it"
		if managed.IsController(by.Manager) {
			r.Warnings = append(r.Warnings, message)
		} else {
			r.ScaledToZero = message
		}
	}
	return r
}

// changed reports whether the field differs. It ignores an empty map, in which the manifest has set nothing.
func (w *Write) changed(path fieldpath.Path, live *unstructured.Unstructured) bool {
	was, _ := managed.Lookup(w.object.Object, path)
	if fields, isMap := was.(map[string]any); was == nil || isMap && len(fields) == 0 || ignored(path) {
		return false
	}
	now, _ := managed.Lookup(live.Object, path)
	return !reflect.DeepEqual(was, now)
}

// addedToTemplate returns the fields that the manager has added to the pod template, such as one more argument.
func (w *Write) addedToTemplate(by managed.Entry, live *unstructured.Unstructured) (added []fieldpath.Path) {
	by.Fields.Leaves().Iterate(func(path fieldpath.Path) {
		_, was := managed.Lookup(w.object.Object, path)
		if now, _ := managed.Lookup(live.Object, path); managed.InPodTemplate(path) && !was && !managed.Empty(now) && !ignored(path) {
			added = append(added, path.Copy())
		}
	})
	return added
}

// changes maps a manager to the fields that it has changed.
type changes map[string][]string

func (c changes) add(manager string, path fieldpath.Path) {
	c[manager] = append(c[manager], managed.Format(path))
}

func (c changes) messages() (messages []string) {
	for _, manager := range slices.Sorted(maps.Keys(c)) {
		fields := c[manager]
		// What is in the spec says more than a label does.
		slices.SortStableFunc(fields, func(a, b string) int {
			return cmp.Compare(strings.Count(a, "metadata."), strings.Count(b, "metadata."))
		})
		messages = append(messages, manager+" has changed "+phrase.List(fields)+" since this run wrote it")
	}
	return messages
}
