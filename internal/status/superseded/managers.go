package superseded

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// An entry is one of managedFields. The zero value represents a manager that is not recorded.
type entry struct {
	metav1.ManagedFieldsEntry
	fields *fieldpath.Set
}

// entriesOf returns the object's managedFields, oldest first.
func entriesOf(obj *unstructured.Unstructured) (entries []entry) {
	for _, e := range obj.GetManagedFields() {
		fields := &fieldpath.Set{}
		if e.FieldsV1 != nil && fields.FromJSON(bytes.NewReader(e.FieldsV1.GetRawBytes())) == nil {
			if e.Time == nil {
				e.Time = &metav1.Time{}
			}
			entries = append(entries, entry{e, fields})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.Time.Compare(b.Time.Time) })
	return entries
}

// managers are an object's, at the run's write and now.
type managers struct {
	own         string
	before, now []entry
}

// describe returns the manager's name for a message. example is a command that makes such a change without being recorded.
func (m managers) describe(e entry, example string) string {
	switch e.Manager {
	case "":
		return "an unrecorded client, such as " + example + ","
	case m.own:
		return "another run of " + strconv.Quote(e.Manager)
	}
	return strconv.Quote(e.Manager)
}

func (m managers) creator() entry {
	return first(m.now, func(e entry) bool { return e.Subresource == "" })
}

// owner returns the manager that has taken a field from the run, if there is one.
func (m managers) owner(path fieldpath.Path) entry {
	return last(m.now, func(e entry) bool { return e.fields.Has(path) && (e.Manager != m.own || m.wrote(e)) })
}

// blame returns the manager that has changed a field. Nobody owns one that was removed, so
// that goes to whoever has written last. A write that only removes is not recorded at all.
func (m managers) blame(path fieldpath.Path, live *unstructured.Unstructured) entry {
	if owner := m.owner(path); owner.Manager != "" {
		return owner
	}
	if writer := last(m.now, func(e entry) bool { return e.Subresource == "" && m.wrote(e) }); writer.Manager != "" {
		return writer
	}
	if _, present := lookup(live, path); present {
		// Two applies in one second have the same time.
		return last(m.now, func(e entry) bool { return e.fields.Has(path) })
	}
	return entry{}
}

// wrote reports whether the manager has set something since the run's write.
func (m managers) wrote(e entry) bool {
	return !slices.ContainsFunc(m.before, func(old entry) bool {
		return old.Manager == e.Manager && old.Operation == e.Operation && old.Subresource == e.Subresource &&
			old.Time.Equal(e.Time) && e.fields.Difference(old.fields).Empty()
	})
}

func first(entries []entry, matches func(entry) bool) entry {
	if i := slices.IndexFunc(entries, matches); i >= 0 {
		return entries[i]
	}
	return entry{}
}

func last(entries []entry, matches func(entry) bool) entry {
	entries = slices.Clone(entries)
	slices.Reverse(entries)
	return first(entries, matches)
}

// The server records only a manager's name, so that is what tells a deploy tool from a controller.
var (
	toolName = regexp.MustCompile(`(?i)^(?:kubectl|oc$|k9s|helm|upyet|argocd|kustomize|flux|kapp|kpt|werf|nelm|skaffold|tanka|timoni|tilt|devspace|` +
		`terraform|hashicorp|pulumi|ansible|openapi-generator|spinnaker|octopus|fleet-?agent|work-api-agent|configsync)`)
	controllerName = regexp.MustCompile(`(?i)controller|operator|^manager$|(?:cert|trust)-manager|injector|webhook|admission|scaler|scheduler|reloader|istio|pilot-discovery|keda|^kube(?:let|-)`)
)

func isController(manager string) bool {
	return !toolName.MatchString(manager) && controllerName.MatchString(manager)
}

// supersedes reports whether a change makes the object another version.
func (w *Write) supersedes(by entry, path fieldpath.Path) bool {
	was, _ := lookup(w.object, path)
	switch {
	case toolName.MatchString(by.Manager):
		return true
	case isController(by.Manager), empty(was), named(path[len(path)-1], "caBundle"):
		// A manifest leaves such a field to be filled in, and a Go client drops an empty one.
		return false
	case by.Manager == "":
		// An operator may remove any field that it has acted on. Kubernetes' own kinds have few such.
		group := w.object.GroupVersionKind().Group
		builtIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
		return inTemplate(path) || builtIn && !removedByController(path)
	}
	// An unknown name, such as a pipeline's own --field-manager, counts as a deploy tool if it acts like one.
	lastApplied := fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	return by.Operation == metav1.ManagedFieldsOperationApply || by.fields.Has(lastApplied) || inTemplate(path)
}

// replacesTemplate reports whether the manager's pod template replaces the run's, so that even
// an added field makes another version. That holds for the run's own manager, and for "kubectl
// rollout undo", the only one of kubectl's commands that updates under the bare name "kubectl".
func replacesTemplate(e entry, own string) bool {
	return e.Subresource == "" && (e.Manager == own || e.Manager == "kubectl" && e.Operation == metav1.ManagedFieldsOperationUpdate)
}
