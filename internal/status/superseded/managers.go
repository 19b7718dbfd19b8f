package superseded

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/object"
	"github.com/upyet/upyet/internal/object/managed"
)

// managers are an object's, at the run's write and now.
type managers struct {
	own         string
	before, now []managed.Entry
}

// describe returns the manager's name for a message. example is a command that makes such a change without being recorded.
func (m managers) describe(e managed.Entry, example string) string {
	switch e.Manager {
	case "":
		return "an unrecorded client, such as " + example + ","
	case m.own:
		return "another run of " + strconv.Quote(e.Manager)
	}
	return strconv.Quote(e.Manager)
}

func (m managers) creator() managed.Entry {
	return first(m.now, func(e managed.Entry) bool { return e.Subresource == "" })
}

// owner returns the manager that has taken a field from the run, if there is one.
func (m managers) owner(path fieldpath.Path) managed.Entry {
	return last(m.now, func(e managed.Entry) bool { return e.Fields.Has(path) && (e.Manager != m.own || m.wrote(e)) })
}

// blame returns the manager that has changed a field. Nobody owns one that was removed, so
// that goes to whoever has written last. A write that only removes is not recorded at all.
func (m managers) blame(path fieldpath.Path, live *unstructured.Unstructured) managed.Entry {
	if owner := m.owner(path); owner.Manager != "" {
		return owner
	}
	if writer := last(m.now, func(e managed.Entry) bool { return e.Subresource == "" && m.wrote(e) }); writer.Manager != "" {
		return writer
	}
	if _, present := managed.Lookup(live.Object, path); present {
		// Two applies in one second have the same time.
		return last(m.now, func(e managed.Entry) bool { return e.Fields.Has(path) })
	}
	return managed.Entry{}
}

// wrote reports whether the manager has set something since the run's write.
func (m managers) wrote(e managed.Entry) bool {
	return !slices.ContainsFunc(m.before, func(old managed.Entry) bool {
		return old.Manager == e.Manager && old.Operation == e.Operation && old.Subresource == e.Subresource &&
			old.Time.Equal(e.Time) && e.Fields.Difference(old.Fields).Empty()
	})
}

func first(entries []managed.Entry, matches func(managed.Entry) bool) managed.Entry {
	if i := slices.IndexFunc(entries, matches); i >= 0 {
		return entries[i]
	}
	return managed.Entry{}
}

func last(entries []managed.Entry, matches func(managed.Entry) bool) managed.Entry {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	return first(entries, matches)
}

// supersedes reports whether a change makes the object another version.
func (w *Write) supersedes(by managed.Entry, path fieldpath.Path) bool {
	was, _ := managed.Lookup(w.object.Object, path)
	switch {
	case managed.IsTool(by.Manager):
		return true
	case managed.IsController(by.Manager), managed.Empty(was), managed.Named(path[len(path)-1], "caBundle"):
		// A manifest leaves such a field to be filled in, and a Go client drops an empty one.
		return false
	case by.Manager == "":
		// An operator may remove any field that it has acted on. Kubernetes' own kinds have few such.
		builtIn := object.IsBuiltIn(w.object.GroupVersionKind().GroupKind())
		return managed.InPodTemplate(path) || builtIn && !removedByController(path)
	}
	// An unknown name, such as a pipeline's own --field-manager, counts as a deploy tool if it acts like one.
	lastApplied := fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return by.Operation == metav1.ManagedFieldsOperationApply || by.Fields.Has(lastApplied) || managed.InPodTemplate(path)
}

// replacesTemplate reports whether the manager's pod template replaces the run's, so that even
// an added field makes another version. That holds for the run's own manager, and for "kubectl rollout undo".
func replacesTemplate(e managed.Entry, own string) bool {
	return e.Subresource == "" && (e.Manager == own || e.Manager == managed.UndoManager && e.Operation == metav1.ManagedFieldsOperationUpdate)
}
