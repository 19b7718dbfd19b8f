package diff

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/upyet/upyet/internal/deploy/ssa"
	"github.com/upyet/upyet/internal/object/managed"
)

// Outdated returns the fields in which the live object lacks the manifest's content: those with another
// value, and those that its deploying manager or a rollback has set and the manifest lacks. It sends no request.
// live must be whole, with its managedFields, and in the manifest's version.
func Outdated(manifest, live *unstructured.Unstructured) []fieldpath.Path {
	c := newComparison(manifest, live)
	deployer := deployerOf(c.desired, c.entries)
	m := c.against(deployer.Manager)
	// An update owns the defaults too, but client-side apply records which fields were its own.
	record := fieldpath.MakePathOrDie("metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	if len(m.found) == 0 && !m.applied && deployer.Fields != nil && deployer.Fields.Has(record) {
		if last := lastApplied(live); last != nil {
			m.removed(nil, c.desired.Object, newComparison(last, live).desired.Object)
		}
	}
	if len(m.found) == 0 && deployer.Manager != managed.UndoManager {
		return c.undone()
	}
	return m.found
}

// Added returns the fields that the manager has set in the live object, and that the manifest lacks. Defaults are not among them.
func Added(manifest, live *unstructured.Unstructured, manager string) []fieldpath.Path {
	return newComparison(manifest, live).added(manager)
}

// Undone is Added for what kubectl rollout undo has put in the pod template.
func Undone(manifest, live *unstructured.Unstructured) []fieldpath.Path {
	return newComparison(manifest, live).undone()
}

// SameFields returns a function that reports whether the server is known to store the manifest's value
// of a field as the live object has it. The field is spelled as in a conflict. The objects are compared on its first call.
func SameFields(manifest, live *unstructured.Unstructured) func(field string) bool {
	differing := sync.OnceValue(func() []fieldpath.Path { return newComparison(manifest, live).against("").found })
	return func(field string) bool {
		return hasGoType(live.GroupVersionKind()) && !slices.ContainsFunc(differing(), func(path fieldpath.Path) bool {
			return strings.HasPrefix(path.String(), field) || strings.HasPrefix(field, path.String())
		})
	}
}

// A comparison holds a manifest and a live object in the same form.
type comparison struct {
	desired, live *unstructured.Unstructured
	entries       []managed.Entry
}

func newComparison(manifest, live *unstructured.Unstructured) comparison {
	manifest = manifest.DeepCopy()
	fillNulls(manifest.Object, live.Object)
	fillNulls(manifest.Object["stringData"], live.Object["data"])
	return comparison{canonical(ssa.Body(manifest, live.GetNamespace(), true)), ssa.Body(live, live.GetNamespace(), true), ssa.StoredOwners(live)}
}

// fillNulls replaces a null with "" where the live value is that, as Helm and server-side apply store it.
func fillNulls(manifest, live any) {
	switch manifest := manifest.(type) {
	case map[string]any:
		fields, _ := live.(map[string]any)
		for name, value := range manifest {
			if value == nil && fields[name] == "" {
				manifest[name] = ""
			}
			fillNulls(value, fields[name])
		}
	case []any:
		inLive := counterparts(live)
		for i, item := range manifest {
			fillNulls(item, inLive(i, item))
		}
	}
}

// against compares the two, and takes the manager for the one that has deployed the object.
func (c comparison) against(manager string) *matcher {
	deploys := func(e managed.Entry) bool { return e.Manager == manager && e.Subresource == "" }
	updates := func(e managed.Entry) bool { return deploys(e) && e.Operation != metav1.ManagedFieldsOperationApply }
	m := &matcher{entries: c.entries, typed: hasGoType(c.live.GroupVersionKind()), applied: !slices.ContainsFunc(c.entries, updates)}
	m.root.deployer, m.root.others = managed.Split(c.entries, deploys)
	m.compare(m.root, c.desired.Object, c.live.Object)
	return m
}

func (c comparison) added(manager string) []fieldpath.Path {
	m := c.against(manager)
	return slices.DeleteFunc(m.found, func(path fieldpath.Path) bool {
		owned := m.root.deployer
		for _, element := range path {
			owned = owned.Child(element)
		}
		_, wanted := managed.Lookup(c.desired.Object, path)
		return wanted || !owned.Any()
	})
}

func (c comparison) undone() []fieldpath.Path {
	if !slices.ContainsFunc(c.entries, func(e managed.Entry) bool {
		return e.Manager == managed.UndoManager && e.Operation == metav1.ManagedFieldsOperationUpdate && e.Subresource == ""
	}) {
		return nil
	}
	return slices.DeleteFunc(c.added(managed.UndoManager), func(path fieldpath.Path) bool { return !managed.InPodTemplate(path) })
}

// lastApplied returns the manifest that client-side apply has recorded in the object, or nil.
func lastApplied(live *unstructured.Unstructured) *unstructured.Unstructured {
	last := &unstructured.Unstructured{}
	if last.UnmarshalJSON([]byte(live.GetAnnotations()[corev1.LastAppliedConfigAnnotation])) != nil {
		return nil
	}
	return last
}

// deployerOf returns the entry of the manager that has the most of the manifest's fields, or else that of a deploy tool.
func deployerOf(desired *unstructured.Unstructured, entries []managed.Entry) (deployer managed.Entry) {
	best := 1
	for _, e := range entries {
		score := 0
		if managed.IsTool(e.Manager) && (!managed.IsManual(e.Manager) || e.Operation == metav1.ManagedFieldsOperationApply || strings.HasSuffix(e.Manager, "-apply")) {
			score = 1
		}
		for path := range e.Fields.Leaves().All() {
			if _, found := managed.Lookup(desired.Object, path); found {
				score += 2
			}
		}
		if e.Subresource == "" && score >= best {
			deployer, best = e, score
		}
	}
	return deployer
}
